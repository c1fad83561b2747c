"""The fault of the RTOS workload against its truth, and the wild call of the firmware cases."""

import json

from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus

RTOS = CORPUS / "workloads/rtos"
CASES = CORPUS / "cases/firmware"
ELF = ["--elf", RTOS / "firmware.elf"]


def frames(thread):
    return [frame for frame in thread["frames"] if not frame.get("inlined")]


@needs_corpus
class Crash(TestCase):
    def check_fault(self, found, truth):
        self.assertEqual(found["exception"], "HardFault")
        self.assertEqual(
            [{"address": each["address"], "function": each["function"],
              "line": f"{each['file'].split('/')[-1]}:{each['line']}",
              **{key: each[key] for key in ("return_address",) if key in each}}
             for each in frames(found["threads"][0])], truth["fault"]["call_stack"])
        self.assertEqual(found["branches"][-1]["from"]["address"],
                         truth["fault"]["last_instructions"][-1]["address"])

    def test_the_whole_trace(self):
        self.check_fault(json_object("backtrace", RTOS / "etm", *ELF),
                         json.loads((RTOS / "truth.json").read_text()))

    def test_every_trace_with_either_memory(self):
        truth = json.loads((RTOS / "truth.json").read_text())
        for trace in ("etm", "etm-itm", "etb-wrapped.bin", "mtb.bin"):
            for memory in ("ram.bin@0x38000000", "fault.core"):
                with self.subTest(trace=trace, memory=memory):
                    found = json_object("backtrace", RTOS / trace, *ELF, "--memory", RTOS / memory)
                    self.check_fault(found, truth)
                    self.assertEqual(found["threads"][0]["name"], truth["fault"]["task"])
                    self.assertNotIn("memory_disagrees", str(found["warnings"]))
                    self.assertEqual(
                        sorted((each["name"], [frame["function"] for frame in frames(each)])
                               for each in found["threads"]
                               if frames(each)[-1]["function"] != "Reset_Handler"),
                        sorted((name, task["final_stack"])
                               for name, task in truth["tasks"].items()))

    def test_one_task_alone(self):
        found = json_object("backtrace", RTOS / "mtb.bin", *ELF, "--memory", RTOS / "fault.core",
                            "--thread", "sensor")
        self.assertEqual([(each["name"], each["frames"][-1]["function"])
                          for each in found["threads"]], [("sensor", "sensor_task")])

    def test_a_buffer_that_has_only_the_handler(self):
        truth = json.loads((RTOS / "truth.json").read_text())
        data = (RTOS / "mtb.bin").read_bytes()
        end = int(truth["mtb"]["position"], 16) & len(data) - 8
        path = self.scratch() / "end.bin"
        path.write_bytes(data[end - 256:end])
        found = json_object("backtrace", path, *ELF, "--source", "mtb", "--write-pointer", 4,
                            "--memory", RTOS / "fault.core")
        stacks = {each["name"]: [frame["function"] for frame in frames(each)]
                  for each in found["threads"]}
        self.assertEqual(stacks["[core file]"], truth["tasks"]["shell"]["final_stack"])

    def test_a_wild_call(self):
        words = [CASES / "wild-call.bin", "--elf", CASES / "wild.elf"]
        wild = json_object("backtrace", *words)["wild_branch"]
        self.assertEqual((wild["from"]["function"], wild["to"]["address"]),
                         ("dispatch", "0xdeadbeee"))
        lines = json_lines("decode", *words, "--instructions", "--last", 4)
        self.assertEqual([(each["kind"], each.get("function")) for each in lines],
                         [("instruction", "dispatch"), ("exception", None),
                          ("instruction", "HardFault_Handler"), ("loop", "HardFault_Handler")])


if __name__ == "__main__":
    main()
