"""Firmware's tasks and handlers as threads, against a kernel that is simulated."""

import collections
import json
import random
import statistics
import struct

from captures import folded
from support import BUILD, ROOT, TestCase, json_lines, json_object, main, run as start, traceloom
from tracegen import frames, rtos, snapshot
from viewing import check_calls, check_ranges_add_up, plain_frames, view

UNLIKE = ["sensor", "logger", "motor", "idle"]
TWINS = [*UNLIKE, "motor"]
REGISTERS = {"TRCTRACEIDR": 2, "TRCCONFIGR": 0x811, "TRCIDR0": 0x280006e1, "TRCIDR1": 0x4100f421,
             "TRCIDR2": 4, "TRCIDR8": 0}
ETM4 = "etmv4,id=2," + ",".join(f"{name}={value}" for name, value in REGISTERS.items())


def threads(profile, key="instructions", kind="task"):
    return sorted((each["name"], each[key]) for each in profile["threads"] if each["kind"] == kind)


def true_tasks(run, key="instructions"):
    return sorted((task.name, getattr(task, key)) for task in run.tasks)


def by_name(rows):
    sums = collections.Counter()
    for name, count in rows:
        sums[name] += count
    return sums


def codes(profile):
    return [warning["code"] for warning in profile["warnings"]]


class Case(TestCase):
    def words(self, run, trace, *sources, core="Cortex-M33"):
        folder = self.scratch()
        (folder / "trace").write_bytes(trace)
        (folder / "code").write_bytes(rtos.program(run.isa))
        return [folder / "trace", "--elf", folder / "code", "--core", core, "--framing",
                "frames" if len(sources) > 1 else "none",
                *(word for source in sources for word in ("--source", source))]

    def cortex_m(self, run, **options):
        return self.words(run, run.etm4(**options), ETM4)

    def cortex_r(self, run, has_ids=False, **options):
        return self.words(run, run.etm3(has_ids=has_ids, **options),
                          f"etmv3,ETMCR={has_ids << 14},ETMIDR=0x4104f230,ETMCCER=0x9ba",
                          core="Cortex-R5")

    def both(self, run, etm, swo):
        return self.words(run, frames.interleave({2: etm, 1: swo}, 200), ETM4, "itm,id=1")

    def check_handlers(self, profile, run, unit):
        self.assertEqual({each["name"] for each in profile["handlers"]}, set(run.runs))
        for row in profile["handlers"]:
            runs = run.runs[row["name"]]
            self.assertEqual((row["count"], row["tail_chained"], row["nested"]),
                             (len(runs), run.chained[row["name"]], run.nested[row["name"]]))
            self.assertEqual(row["preempted"], sum(own.cycles < whole for own, whole in runs))
            if unit == "instructions":
                costs = {"own": [own.instructions for own, _ in runs]}
            else:
                costs = {"own": [own.cycles for own, _ in runs],
                         "elapsed": [whole for _, whole in runs]}
            for key, true in costs.items():
                found = row[f"{key}_{unit}"]
                self.assertEqual(
                    [found[each] for each in ("minimum", "median", "maximum", "total")],
                    [min(true), statistics.median_low(true), max(true), sum(true)], (row, key))

    def check_bounds(self, profile, run):
        """No task is wrong by more than it says is guessed."""
        found, true = by_name(threads(profile)), by_name(true_tasks(run))
        guessed = sum(each.get("guessed", 0) for each in profile["threads"])
        self.assertEqual((set(found), sum(found.values())), (set(true), sum(true.values())))
        self.assertLessEqual(sum((found - true).values()), guessed)
        self.assertEqual(codes(profile), ["unknown_task"] * bool(guessed))
        return guessed


class Flow(Case):
    def test_tasks_that_block_at_one_address(self):
        run = rtos.Run(1, "t32", UNLIKE[:3], 5000, rate=0)
        words = self.cortex_m(run)
        profile = json_object("profile", *words)
        self.assertEqual((threads(profile), codes(profile)), (true_tasks(run), []))
        self.assertEqual(threads(profile, "cycles"), true_tasks(run, "cycles"))
        self.assertEqual(folded(*words), run.stacks)

    def test_preempted_tasks_are_right_or_said_to_be_guessed(self):
        for seed in range(6):
            run = rtos.Run(seed, "t32" if seed % 2 else "a32", UNLIKE, 6000)
            words = self.cortex_m(run) if seed % 2 else self.cortex_r(run)
            profile = json_object("profile", *words)
            self.assertLess(self.check_bounds(profile, run), profile["instructions"] / 50)
            self.check_handlers(profile, run, "cycles" if seed % 2 else "instructions")
            self.assertEqual(profile, json_object("profile", *words, "--plain"))

    def test_twins_are_two_threads_whose_shares_are_a_guess(self):
        run = rtos.Run(2, "t32", TWINS, 6000)
        profile = json_object("profile", *self.cortex_m(run))
        self.check_bounds(profile, run)
        motors = [each for each in profile["threads"] if each["name"] == "motor"]
        self.assertEqual(len({each["id"] for each in motors}), 2)
        for each in motors:
            self.assertGreater(each["guessed"], 0.8 * each["instructions"])

    def test_a_cortex_m_with_etmv3(self):
        run = rtos.Run(3, "t32", UNLIKE, 6000)
        profile = json_object("profile", *self.words(run, run.etm3(), "etmv3", core="Cortex-M4"))
        self.check_bounds(profile, run)
        self.check_handlers(profile, run, "instructions")

    def test_a_cortex_r_names_its_handlers_past_the_vector_table(self):
        run = rtos.Run(4, "a32", UNLIKE, 3000)
        profile = json_object("profile", *self.cortex_r(run))
        self.assertEqual({each["name"]: each["function"] for each in profile["handlers"]},
                         {"Call": "switch", "IRQ": "tick", "FIQ": "urgent"})

    def test_every_way_to_leave_a_cortex_r_handler(self):
        run = rtos.Run(4, "a32", UNLIKE, 1000)
        words = self.cortex_r(run)
        expected, code = json_object("profile", *words), words[2].read_bytes()
        for opcode in (0xe25ef004, 0xe1b0f00e, 0xe8fd9fff):  # SUBS PC, LR; MOVS PC, LR; LDM ^
            words[2].write_bytes(code.replace(struct.pack("<I", rtos.OPCODES["a32"]["eret"]),
                                              struct.pack("<I", opcode)))
            self.assertEqual(json_object("profile", *words)["threads"], expected["threads"])

    def test_the_time_asleep(self):
        run = rtos.Run(5, "t32", UNLIKE, 6000)
        profile = json_object("profile", *self.cortex_m(run))
        self.assertAlmostEqual(profile["asleep_cycles"], run.asleep, delta=run.asleep / 100)
        self.assertEqual([each["name"] for each in profile["threads"] if each["asleep"]], ["idle"])

    def test_the_threads_of_a_long_trace_change_nothing(self):
        run = rtos.Run(6, "t32", TWINS, 8000)
        words = self.words(run, run.etm4() * 60, ETM4)
        profile = json_object("profile", *words, "--threads", 1)
        self.assertEqual(profile, json_object("profile", *words, "--threads", 3))
        self.assertEqual([name for name, _ in threads(profile)], sorted(["reset", *TWINS]))


class Evidence(Case):
    def test_context_ids(self):
        run = rtos.Run(1, "a32", TWINS, 6000)
        words = self.cortex_r(run, has_ids=True)
        profile = json_object("profile", *words)
        self.assertEqual({each["id"]: (each["name"], each["instructions"])
                          for each in profile["threads"] if each["kind"] == "task"},
                         {100 + number: (task.name, task.instructions)
                          for number, task in enumerate(run.tasks)})
        self.assertEqual(json_object("profile", *words, "--thread", 105)["instructions"],
                         run.tasks[5].instructions)

    def test_a_lone_task_keeps_its_context_id(self):
        run = rtos.Run(1, "a32", [], 3)
        profile = json_object("profile", *self.cortex_r(run, has_ids=True), "--thread", 100)
        self.assertEqual(profile["instructions"], run.tasks[0].instructions)

    def test_watch_task_pointer(self):
        run = rtos.Run(2, "t32", TWINS, 6000)
        hint = "a DWT watch on the kernel's current task"
        self.assertIn(hint, traceloom("profile", *self.cortex_m(run)).stderr)
        self.assertNotIn(hint, traceloom("profile", *self.both(run, run.etm4(), run.swo())).stderr)

    def test_a_watch_with_or_without_a_common_clock(self):
        run = rtos.Run(2, "t32", TWINS, 6000)
        for is_timed, options in ((True, {}), (True, {"has_global_time": False}), (False, {})):
            words = self.both(run, run.etm4(is_timed=is_timed), run.swo(**options))
            profile = json_object("profile", *words)
            self.assertEqual(threads(profile), true_tasks(run))
            self.assertNotIn("unknown_task", codes(profile))
            self.assertEqual(folded(*words), run.stacks)
            self.check_handlers(profile, run, "cycles" if is_timed else "ticks")

    def test_a_watch_beside_a_trace_that_starts_late(self):
        run = rtos.Run(3, "t32", TWINS, 8000)
        profile = json_object("profile", *self.both(
            run, run.etm4([range(3000)], is_timed=False), run.swo()))
        self.assertEqual([name for name, count in threads(profile) if count], sorted(TWINS))
        self.assertLess(sum(each.get("guessed", 0) for each in profile["threads"]), 50)

    def test_swo_alone(self):
        run = rtos.Run(4, "t32", TWINS, 6000)
        profile = json_object("profile", *self.words(run, run.swo(), "itm"))
        self.check_handlers(profile, run, "ticks")
        found = dict(threads(profile, "ticks"))
        for number, task in enumerate(run.tasks[1:], 1):
            if number != run.current:
                self.assertEqual(found[f"task {rtos.block_of(number):#x}"], task.cycles)
        self.assertEqual(sorted(each["name"] for each in profile["spans"]), sorted(run.runs))

    def test_names_from_memory(self):
        demo = ROOT / "examples/demo/firmware"
        words = [demo / "mtb.bin", "--elf", demo / "logger.elf", "--memory", demo / "halted.core"]
        self.assertIn("storage", dict(threads(json_object("profile", *words))))
        self.assertNotIn("storage", dict(threads(json_object("profile", *words[:3]))))


class Damage(Case):
    def test_a_trace_that_starts_anywhere(self):
        for isa in ("t32", "a32"):
            run = rtos.Run(1, isa, UNLIKE, 4000)
            for first in range(300, 420, 11):
                cuts = [range(first)]
                words = (self.cortex_m if isa == "t32" else self.cortex_r)(run, cuts=cuts)
                self.assertEqual([name for name, _ in threads(json_object("profile", *words))],
                                 sorted(UNLIKE), (isa, first))

    def test_losses_add_no_tasks(self):
        for seed in range(4):
            run = rtos.Run(seed, "t32" if seed % 2 else "a32", UNLIKE, 12000)
            cuts = [range(at, at + 60) for at in range(1000, 12000, 700)]
            words = (self.cortex_m if seed % 2 else self.cortex_r)(run, cuts=cuts)
            profile = json_object("profile", *words)
            found = [each for each in threads(profile) if each[0] != "[unknown task]"]
            self.assertEqual([name for name, _ in found], sorted(["reset", *UNLIKE]))
            for (_, count), (name, true) in zip(found, true_tasks(run)):
                self.assertTrue(0.8 * true <= count <= true, (seed, name, count, true))
            for row in profile["handlers"]:
                true = [own.instructions for own, _ in run.runs[row["name"]]]
                self.assertEqual((row["own_instructions"]["minimum"],
                                  row["own_instructions"]["maximum"]), (min(true), max(true)))

    def test_every_instruction_of_a_damaged_trace_has_one_thread(self):
        chance = random.Random(1)
        for seed in range(8):
            run = rtos.Run(seed, "t32" if seed % 2 else "a32", TWINS, 3000)
            words = self.both(run, run.etm4(), run.swo()) if seed % 2 else self.cortex_r(run)
            trace = bytearray(words[0].read_bytes())
            for _ in range(20):
                trace[chance.randrange(100, len(trace))] = chance.randrange(256)
            words[0].write_bytes(trace)
            profile = json_object("profile", *words)
            self.assertEqual(profile, json_object("profile", *words, "--plain"))
            self.assertEqual(sum(each["instructions"] for each in profile["threads"]),
                             sum(each.get("instructions", 0)
                                 for each in json_object("stats", *words)["sources"]))

    def test_each_allocation_may_fail(self):
        run, folder = rtos.Run(1, "t32", TWINS, 400), self.scratch()
        (folder / "code").write_bytes(rtos.program("t32"))
        trace = frames.interleave({2: run.etm4([range(200, 220)]), 1: run.swo()}, 50)
        snapshot.write(folder, trace, [snapshot.Source(REGISTERS, core="Cortex-M33"),
                                       snapshot.Source({"ITMTCR": 0x1080f}, "ITM", "Cortex-M33")])
        for name in ("reports", "chrome"):
            done = start(BUILD / "tests/fail_allocations", folder, name, folder / "out",
                         folder / "code", folder)
            self.assertGreater(int(done.stdout), 50)


class Consumers(Case):
    def setUp(self):
        self.simulated = rtos.Run(7, "t32", TWINS, 4000)
        self.capture = self.both(self.simulated, self.simulated.etm4(), self.simulated.swo())

    def test_a_filter_takes_a_name_a_function_or_an_id(self):
        rows = json_object("profile", *self.capture)["threads"]
        for word in ("motor", "PendSV", "device", *(str(each["id"]) for each in rows[:4])):
            true = sum(each["instructions"] for each in rows
                       if word in (each["name"], each["function"], str(each["id"])))
            words = [*self.capture, "--thread", word]
            self.assertEqual(sum(folded(*words).values()), true)
            self.assertEqual(sum(each["instructions"] for each in json_lines("decode", *words)
                                 if each["kind"] == "range"), true)
        self.assertIn("nothing matches",
                      traceloom("profile", *self.capture, "--thread", "none", status=1).stderr)

    def test_each_has_a_track(self):
        events = json.loads(traceloom("export", *self.capture, "--format", "chrome", "-o",
                                      "-").stdout)["traceEvents"]
        tracks = {each["tid"]: each["args"]["name"] for each in events
                  if each["name"] == "thread_name"}
        shown = collections.defaultdict(set)
        for each in events:
            if each["ph"] == "B":
                shown[tracks[each["tid"]]].add(each["name"])
        self.assertEqual([names for track, names in shown.items() if track.startswith("motor")],
                         [{"motor", "wait", "block", "ramp", "helper"}] * 2)
        self.assertEqual(shown["switch (PendSV)"], {"switch", "choose"})

    def test_a_call_has_no_handler_but_is_held_up_by_it(self):
        found = json_object("calls", *self.capture, "--function", "ramp")
        self.assertEqual((found["instructions"]["minimum"], found["instructions"]["maximum"]),
                         (17, 17))
        self.assertIn("interrupt", [each["kind"] for each in found["slowest"][0]["causes"]])
        for call in found["slowest"]:
            self.assertEqual(sum(each["cost"] for each in call["causes"]), call["elapsed_cycles"])

    def test_a_handler_that_runs_lies_on_what_it_has_stopped(self):
        at = json_object("calls", *self.capture, "--function", "device")["slowest"][0]["start"]
        first, *others = json_object("backtrace", *self.capture, "--at", at + 1)["threads"]
        self.assertEqual((first["name"], first["frames"][0]["function"]), ("Interrupt 1", "device"))
        self.assertIn(first["frames"][-1]["function"], TWINS)
        self.assertLessEqual({each["name"] for each in others}, {"reset", *TWINS})

    def test_the_viewer(self):
        viewer = view(self, *self.capture)
        check_ranges_add_up(self, viewer, *self.capture)
        check_calls(self, viewer, plain_frames(viewer, *self.capture))
        self.assertEqual(viewer.ask("slowest", name="ramp")["compared"],
                         json_object("calls", *self.capture, "--function", "ramp")["count"])


if __name__ == "__main__":
    main()
