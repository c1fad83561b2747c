"""The tasks, handlers and stacks of firmware, against those of its emulation."""

import collections
import json
import statistics

from captures import folded, functions
from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus, traceloom

RTOS = CORPUS / "workloads/rtos"
ELF = ["--elf", RTOS / "firmware.elf"]
MEMORY = ["--memory", f"{RTOS}/ram.bin@0x38000000"]


def name_of(exception):
    return exception.replace("IRQ", "Interrupt ")


def tasks(profile, *keys):
    return sorted((each["name"], *(each[key] for key in keys)) for each in profile["threads"]
                  if each["kind"] == "task" and each["name"] not in ("Reset_Handler",
                                                                     "[unknown task]"))


def codes(profile):
    return [warning["code"] for warning in profile["warnings"]]


@needs_corpus
class Rtos(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.truth = json.loads((RTOS / "truth.json").read_text())

    def true_tasks(self, *keys):
        return sorted((name, *(each[key] for key in keys))
                      for name, each in self.truth["tasks"].items())

    def test_counts_with_stacks_lose_nothing_after_an_exception(self):
        total = json_object("stats", RTOS / "etm")["sources"][0]["instructions"]
        for threads in (1, 2):
            text = traceloom("export", RTOS / "etm", *ELF, "--format=callgrind", "-o", "-",
                             "--threads", threads).stdout
            self.assertIn(f"\nsummary: {total}\n", text)

    def test_tasks_with_a_watch_and_memory(self):
        profile = json_object("profile", RTOS / "etm-itm", *ELF, *MEMORY)
        self.assertEqual(tasks(profile, "function", "instructions", "cycles", "turns"),
                         self.true_tasks("entry", "instructions", "cycles", "switch_ins"))
        self.assertEqual(codes(profile), [])
        startup, = [each for each in profile["threads"] if each["name"] == "Reset_Handler"]
        self.assertEqual(startup["instructions"], self.truth["startup"]["instructions"])
        # The trace does not say when its first count began.
        first = next(each for each in json_lines("decode", RTOS / "etm", "--to", 5000100)
                     if each["kind"] == "cycles")
        self.assertEqual(startup["cycles"] + first["count"], self.truth["startup"]["cycles"])
        self.assertAlmostEqual(profile["asleep_cycles"] / self.truth["sleep_cycles"], 1, delta=0.02)

    def test_tasks_from_the_flow_alone(self):
        profile = json_object("profile", RTOS / "etm", *ELF)
        self.assertEqual(tasks(profile, "instructions", "cycles"),
                         sorted(each[1:] for each in
                                self.true_tasks("entry", "instructions", "cycles")))
        self.assertEqual({each["name"] for each in profile["threads"] if each["guessed"]},
                         {"motor_task"})
        self.assertEqual(codes(profile), ["unknown_task"])
        self.assertEqual(tasks(json_object("profile", RTOS / "etm", *ELF, *MEMORY), "instructions"),
                         self.true_tasks("instructions"))

    def test_tasks_from_swo_alone(self):
        profile = json_object("profile", RTOS / "swo.bin", *ELF, *MEMORY)
        self.assertEqual(tasks(profile, "ticks", "turns"), self.true_tasks("cycles", "switch_ins"))
        text = "".join(each["text"] + "\n" for each in self.truth["lines"]
                       if each["task"] == "shell")
        written = json_lines("decode", RTOS / "swo.bin", *ELF, *MEMORY, "--thread", "shell")
        self.assertEqual("".join(chr(int(each["value"], 16)) for each in written
                                 if each["kind"] == "write"), text)

    def instructions_since(self, first):
        """Each task's share of the instructions from one on, with the handlers that stop it."""
        sums = collections.Counter()
        ends = [each[0] for each in self.truth["schedule"][1:]] + [self.truth["instructions"]]
        for (start, _, name), end in zip(self.truth["schedule"], ends):
            sums[name] += max(end - max(start, first), 0)
        return +sums

    def test_tasks_in_short_buffers(self):
        for name, key, known in (("etb-wrapped.bin", "etb", {}),
                                 ("mtb.bin", "mtb", {"motor_task": "motor_b"})):
            found = tasks(json_object("profile", RTOS / name, *ELF, *MEMORY), "instructions")
            true = self.instructions_since(self.truth[key]["first_instruction"])
            self.assertCountEqual([known.get(name, name) for name, _ in found], true)
            for name, count in found:
                self.assertLessEqual(count, true[known.get(name, name)])

    def test_handlers(self):
        for name, unit in (("etm", "cycles"), ("etm", "ticks"), ("swo.bin", "ticks"),
                           ("etm-itm", "cycles")):
            profile = json_object("profile", RTOS / name, *ELF)
            rows = {each["name"]: each for each in profile["handlers"]}
            spans = {each["name"]: each for each in profile["spans"]}
            threads = {each["name"]: each for each in profile["threads"]}
            self.assertCountEqual(rows, map(name_of, self.truth["exceptions"]))
            for exception, true in self.truth["exceptions"].items():
                row, thread = rows[name_of(exception)], threads[name_of(exception)]
                for key in ("number", "count", "tail_chained", "nested", "preempted"):
                    self.assertEqual(row[key], true[key], (name, exception, key))
                self.assertEqual((row["function"], thread["function"]), (true["handler"],) * 2)
                if name != "swo.bin":
                    self.assertEqual((thread["instructions"], thread["cycles"]),
                                     (true["instructions"], true["cycles"]))
                if not true["completed"]:
                    continue
                for key in ("own", "elapsed"):
                    found = row[f"{key}_{unit}"]
                    self.assertEqual([found[each] for each in ("minimum", "maximum", "total")],
                                     list(true[f"{key}_cycles"].values()), (name, exception, key))
                span = spans[name_of(exception)]
                self.assertEqual([span[each] for each in ("count", "minimum", "maximum", "total")],
                                 [true["completed"], *true["elapsed_cycles"].values()])

    def test_the_median_is_that_of_the_calls(self):
        rows = json_object("profile", RTOS / "swo.bin", *ELF)["handlers"]
        row, = [each for each in rows if each["function"] == "TIMER0_IRQHandler"]
        calls = json_lines("decode", RTOS / "etm", "--calls", "--thread", "TIMER0_IRQHandler")
        self.assertEqual(row["elapsed_ticks"]["median"], statistics.median_low(
            each["elapsed_cycles"] for each in calls
            if each["kind"] == "leave" and each["depth"] == 1))

    def test_the_schedule(self):
        events = json.loads(traceloom("export", RTOS / "etm-itm", *ELF, *MEMORY, "--format",
                                      "chrome", "-o", "-").stdout)["traceEvents"]
        track, = [(each["pid"], each["tid"]) for each in events
                  if each["name"] == "thread_name" and each["args"]["name"] == "running"]
        turns = [(each["name"].split()[0], round(each["ts"] * 1000)) for each in events
                 if each["ph"] == "B" and (each["pid"], each["tid"]) == track
                 and each["name"].split()[0] in self.truth["tasks"]]
        found = [turn for last, turn in zip([("", 0)] + turns, turns) if last[0] != turn[0]]
        true = [(name, cycle) for _, cycle, name in self.truth["schedule"]]
        self.assertEqual([(name, time - found[0][1]) for name, time in found],
                         [(name, cycle - true[0][1]) for name, cycle in true])

    def test_stacks(self):
        """A handler's function stays below one that it jumps to, and a fault lies on its cause."""
        faulted = ";".join(["shell", *reversed(self.truth["tasks"]["shell"]["final_stack"])])
        named, unnamed = collections.Counter(), collections.Counter()
        for stack, count in self.truth["stacks"].items():
            root, *frames = stack.split(";")
            handler = self.truth["exceptions"].get(root, {}).get("handler", frames[0])
            frames = [handler] * (frames[0] != handler) + frames
            frames = (faulted.split(";") if root == "HardFault" else [root]) + frames
            named[";".join(frames[frames[0] not in self.truth["tasks"]:])] += count
            unnamed[";".join(frames[1:])] += count
        self.assertEqual(folded(RTOS / "etm-itm", *ELF, *MEMORY), named)
        self.assertEqual(folded(RTOS / "etm", *ELF), unnamed)
        self.assertEqual(folded(RTOS / "etm", *ELF, "--plain"), unnamed)

    def test_the_idle_task_has_neither_the_handlers_nor_the_sleep(self):
        found = functions(RTOS / "etm", *ELF)
        self.assertEqual(found, functions(RTOS / "etm", *ELF, "--plain"))
        idle = found["idle_task"]
        self.assertEqual((idle["inclusive"], idle["cycles"]), (4906, 5607))
        self.assertAlmostEqual(idle["ticks"], idle["cycles"], delta=20)
        self.assertEqual(found["memset"]["instructions"], 17865)

    def test_a_cortex_r_whose_code_is_missing_gets_no_tasks(self):
        capture = CORPUS / "captures/field/am243x-r5-freertos/snapshot"
        profile = json_object("profile", capture, status=1)
        self.assertEqual((profile["threads"], profile["handlers"]), ([], []))


if __name__ == "__main__":
    main()
