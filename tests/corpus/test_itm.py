"""Times, samples and text from an ITM, in profiles and timelines."""

import collections
import json

from captures import spans
from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus, traceloom

CASES = CORPUS / "cases"
RTOS = CORPUS / "workloads/rtos"
FIRMWARE = ("--elf", RTOS / "firmware.elf")


def events(*words):
    done = traceloom("export", *words, "--format", "chrome", "-o", "-")
    return [each for each in json.loads(done.stdout)["traceEvents"] if each["ph"] != "M"]


@needs_corpus
class Itm(TestCase):
    def test_a_local_timestamp_dates_what_came_before(self):
        self.assertEqual(spans(CASES / "itm-handler-times.bin"), {"SysTick": (10, 200, 200)})
        self.assertEqual(
            [(each["name"], each["ts"]) for each in events(CASES / "itm-text-times.bin")],
            [("a", 1), ("b", 2), ("c", 3)])

    def test_the_handlers_of_real_firmware_take_as_long_as_they_did(self):
        truth = json.loads((RTOS / "truth.json").read_text())["exceptions"]
        self.assertEqual(spans(RTOS / "swo.bin"), {
            name.replace("IRQ", "Interrupt "):
            (each["completed"], each["elapsed_cycles"]["min"], each["elapsed_cycles"]["max"])
            for name, each in truth.items() if each["completed"]})

    def test_each_core_has_its_own_handlers(self):
        self.assertEqual(spans(CASES / "firmware/itm-two-cores.bin"),
                         {"SysTick (ID 0x1)": (20, 100, 100), "SysTick (ID 0x2)": (20, 900, 900)})
        threads = json_object("profile", CASES / "firmware/itm-two-cores.bin")["threads"]
        self.assertEqual({each["name"] for each in threads if each["kind"] == "task"},
                         {"[thread mode] (ID 0x1)", "[thread mode] (ID 0x2)"})

    def test_sleep_is_sampled_too(self):
        profile = json_object("profile", CASES / "itm-mostly-asleep.bin", "--elf", CASES / "m4.elf")
        self.assertEqual({each["name"]: each["samples"] for each in profile["functions"]},
                         {"[asleep]": 180, "work": 20})

    def test_samples_are_not_enough_for_a_compiler(self):
        done = traceloom("export", CASES / "itm-mostly-asleep.bin", "--elf", CASES / "m4.elf",
                         "--format", "autofdo", "-o", "-", status=1)
        self.assertIn("needs instruction trace, and there are only samples", done.stderr)
        self.assertNotIn("--elf", done.stderr)

    def test_the_fault_has_one_time_in_both_sources(self):
        self.assertEqual([each["ts"] for each in events(RTOS / "etm-itm", *FIRMWARE)
                          if each["name"] == "HardFault" and each["ph"] != "E"], [7286.811] * 2)
        found = json_lines("decode", RTOS / "etm-itm", "--from", 7286700, "--to", 7286900)
        self.assertEqual([each["id"] for each in found if each.get("type") == "HardFault"], [1, 2])

    def test_both_sources_number_exceptions_alike(self):
        found = {1: [], 2: []}
        for each in json_lines("decode", RTOS / "etm-itm", "--to", 5400000):
            if each["kind"] == "exception":
                found[each["id"]].append(each["number"])
        self.assertIn(56, found[1])
        self.assertEqual(found[1][:200], found[2][:200])

    def test_a_timeline_has_watches_and_the_names_of_handlers(self):
        counts = collections.Counter(each["name"] for each in events(RTOS / "swo.bin", *FIRMWARE)
                                     if each["ph"] in "BC")
        self.assertEqual(
            [counts[name] for name in ("pxCurrentTCB", "flow_rate", "TIMER0_IRQHandler")],
            [546, 128, 762])

    def test_a_lost_byte_costs_one_line(self):
        done = traceloom("log", CASES / "itm-one-byte-lost.bin", "--port", 0, "--strict", status=3)
        self.assertEqual(done.stdout.splitlines().count("motor: 80 Hz ok"), 55)

    def test_ports_keep_their_own_lines(self):
        self.assertEqual({each["name"] for each in events(CASES / "stress/itm-two-ports.bin")},
                         {"pump started", "valve opened"})


if __name__ == "__main__":
    main()
