"""The viewer's answers, which it decodes from checkpoints, beside those of a plain whole decode."""

import random

from captures import DEMO_INSTRUCTIONS, armnn_stream, by_hand, copy_demo, spans, uia_log
from support import DEMO, ROOT, TestCase, json_lines, json_object, main
from tracegen import elf, frames, snapshot, uia
from tracegen.a64 import RandomProgram
from tracegen.armnn import Process
from tracegen.code import Code
from tracegen.linux import System
from tracegen.repeat import PERIOD, Repeater
from tracegen.unit import Settings, Unit
from viewing import (ASLEEP, INSTRUCTION, LOST, WIDTH, boxes, check_calls, check_ranges_add_up,
                     plain_frames, view)

PROGRAM = RandomProgram(random.Random(1), 0x400000, 200)
BLOCKS_A_FUNCTION = 8
IDLE = (b"\1" + bytes(15)) * 4096  # Frames of the null ID put checkpoints among few instructions.
PIECES = 16


def write(folder, trace, settings):
    ends = PROGRAM.starts[::BLOCKS_A_FUNCTION] + [PROGRAM.base + len(PROGRAM.code)]
    functions = {f"f{index}": range(start - PROGRAM.base, end - PROGRAM.base)
                 for index, (start, end) in enumerate(zip(ends, ends[1:]))}
    snapshot.write(folder, trace, [snapshot.Source(each.registers(0x10 + index))
                                   for index, each in enumerate(settings)], [])
    (folder / "code.elf").write_bytes(elf.firmware(PROGRAM.code, PROGRAM.base, functions))
    return [folder, "--elf", folder / "code.elf"]


def sparse_snapshot(folder, *settings):
    """The sources' trace is cut at any byte, and spread over many sections."""
    chance = random.Random(len(settings))
    traces = [Unit(each).run(PROGRAM.run(chance, 5000)) for each in settings]
    return write(folder, b"".join(
        frames.frame((0x10 + index, each[len(each) * n // PIECES:len(each) * (n + 1) // PIECES])
                     for index, each in enumerate(traces)) + IDLE for n in range(PIECES)), settings)


class Checkpoints(TestCase):
    def test_every_kind_of_axis(self):
        for unit, settings in (
                ("ticks", Settings(timestamps=True, dense_time=True, return_stack=True)),
                ("ticks", Settings(timestamps=True, dense_time=True, cycles=True, speculation=8)),
                ("instructions", Settings(sync_period=300, switch_period=700)),
                ("cycles", Settings(cycles=True))):
            with self.subTest(settings):
                words = sparse_snapshot(self.scratch(), settings)
                viewer = view(self, *words)
                axis = viewer.status["axis"]
                self.assertEqual(axis["unit"], unit)
                self.assertEqual("no timestamps" in axis["remark"], unit != "ticks")
                self.assertEqual(axis["resolution"] > 0, unit != "instructions")
                check_ranges_add_up(self, viewer, *words)
                if unit != "cycles":
                    check_calls(self, viewer, plain_frames(viewer, *words), 60,
                                slack=axis["resolution"] / 2)

    def test_filters(self):
        timed = Settings(timestamps=True, dense_time=True, cycles=True, switch_period=400)
        words = sparse_snapshot(self.scratch(), timed, Settings(timestamps=True, context_id=8))
        for more in ([], ["--thread", 1], ["--from", "+9000", "--to", "+20000"],
                     ["--from", "8000instructions"], ["--to", "3000cycles"]):
            with self.subTest(more):
                check_ranges_add_up(self, view(self, *words, *more), *words, *more)

    def test_answers_do_not_depend_on_threads(self):
        words = sparse_snapshot(self.scratch(), Settings(timestamps=True, sync_period=256))
        one, four = (view(self, *words, "--threads", count) for count in (1, 4))
        self.assertEqual(one.status, four.status)
        self.assertEqual(one.ask("figures", 100, 20000)["frames"],
                         four.ask("figures", 100, 20000)["frames"])

    def test_a_wide_view_is_coarse_and_its_figures_are_exact(self):
        repeater = Repeater(list(PROGRAM.run(random.Random(2), 5000)), Settings(dense_time=True))
        words = write(self.scratch(), b"".join(map(repeater.copy, range(320))), [repeater.settings])
        viewer = view(self, *words)
        wide = viewer.ask("picture", 0, viewer.length, width=WIDTH)
        self.assertTrue(wide["coarse"] and wide["boxes"])
        self.assertFalse(viewer.ask("picture", 0, viewer.length / 50, width=WIDTH)["coarse"])
        halves = [viewer.ask("figures", *each)["instructions"]
                  for each in ((0, viewer.length / 2), (viewer.length / 2, viewer.length))]
        self.assertEqual(sum(halves), json_object("stats", *words)["sources"][0]["instructions"])

    def test_a_thread_that_changes_cores(self):
        code = Code({"main": "bl work; svc 93", "work": "bl leaf; b.ne work; ret",
                     "leaf": "nop 30; ret"})
        folder = self.scratch()
        (folder / "tool").write_bytes(elf.program(code, 0x401000))
        system = System()
        tool = system.start(100, "/tool", code, 0x401000)
        other = system.start(200, "/tool", code, 0x401000)
        for cpu in (0, 1, 0):
            for thread in (tool, other):
                thread.run(until="leaf", cpu=cpu)
                thread.run(True, until="work", cpu=cpu)
        tool.run(False, cpu=1)
        words = [system.write(folder / "perf.data"), "--symfs", folder]
        viewer = view(self, *words)
        check_ranges_add_up(self, viewer, *words)
        slowest = viewer.ask("slowest", name="work")
        self.assertEqual((slowest["compared"], viewer.tracks[slowest["call"]["track"]]["name"]),
                         (1, "tool 100"))
        drawn = boxes(viewer, 0, viewer.length)
        self.assertIn(("work", ASLEEP), {(box.name, box.flags) for box in drawn})
        cores = {box.track for box in drawn if box.name == "tool 100"}
        self.assertEqual([viewer.tracks[each]["kind"] for each in cores], ["core", "core"])


class Demo(TestCase):
    def setUp(self):
        self.viewer = view(self, DEMO, "--source-map", f".={ROOT}/examples/demo")

    def test_a_row_has_few_boxes_for_each_pixel(self):
        picture = self.viewer.ask("picture", 0, self.viewer.length, width=50)
        rows = [tuple(box[:2]) for box in picture["boxes"]]
        self.assertLessEqual(max(map(rows.count, set(rows))), 2 * 50)
        self.assertGreater(max(box[5] for box in picture["boxes"]), 10)

    def test_instructions_when_zoomed_in(self):
        addresses = [each["address"] for each in json_lines("decode", DEMO, "--instructions")
                     if each["kind"] == "instruction"]
        drawn = sorted((box for box in boxes(self.viewer, 50000.2, 50039.8)
                        if box.flags & INSTRUCTION), key=lambda box: box.start)
        self.assertEqual([box.name.split(" @ ")[1] for box in drawn], addresses[50000:50040])

    def test_stepping_meets_every_call(self):
        expected = json_object("calls", DEMO, "--function", "partition")
        for direction, place in (("next", -1), ("previous", self.viewer.length)):
            lengths = []
            while call := self.viewer.ask(direction, place, name="partition").get("call"):
                place = call["from"]
                lengths.append(call["to"] - place)
            self.assertEqual(len(lengths), expected["count"])
        slowest = self.viewer.ask("slowest", name="partition")
        self.assertEqual(slowest["compared"], expected["count"])
        self.assertEqual(slowest["call"]["to"] - slowest["call"]["from"], max(lengths))

    def test_a_call_has_its_stack_source_and_counts(self):
        call = self.viewer.ask("slowest", name="partition")["call"]
        answer = self.viewer.ask("call", call["from"], track=call["track"], row=call["row"])
        self.assertEqual(answer["callers"][:3], ["start", "shuffle_and_sort", "sort"])
        own = self.viewer.ask("figures", call["from"], call["to"], track=call["track"])
        self.assertEqual(sum(each["count"] for each in answer["executed"]),
                         next(row[1] for row in own["functions"] if row[0] == "partition"))
        lines = (ROOT / "examples/demo/demo.c").read_text().splitlines()
        shown = {number: text for number, text, _ in answer["sources"][0]["lines"]}
        for each in answer["executed"]:
            self.assertEqual(shown[each["line"]], lines[each["line"] - 1])

    def test_search(self):
        self.assertEqual({row[0] for row in self.viewer.ask("functions", name="SORT")["functions"]},
                         {"sort", "shuffle_and_sort"})
        self.assertNotIn("call", self.viewer.ask("slowest", name="no such function"))


class Sorts(TestCase):
    def test_a_window_is_the_first_view(self):
        axis = view(self, DEMO, "--from", 36745, "--to", 42110).status["axis"]
        self.assertEqual((axis["from"], axis["to"]), (36745, 42111))

    def test_a_caller_that_is_first_seen_in_a_return_has_no_start(self):
        folder = copy_demo(self.scratch())
        (folder / "trace.bin").write_bytes((DEMO / "trace.bin").read_bytes()[2048:])
        viewer = view(self, folder)
        for name in ("sort", "partition", "shuffle_and_sort"):
            self.assertEqual(viewer.ask("slowest", name=name)["compared"],
                             json_object("calls", folder, "--function", name)["count"], name)

    def test_a_call_that_never_returns_is_not_compared(self):
        functions = {"start": "bl work; bl work; bl work; b start", "work": "bl leaf; ret",
                     "leaf": "b.ne out; ret; out: br"}
        returning = "atoms EENE; address 1104; atoms E; address 1004;"
        for rest in ("atoms EEEE; address 1008;", "atoms EE; on; address 1008 a64;"):
            capture = by_hand(self.scratch(), functions,
                              "sync; on; address 1000 a64;" + returning + rest + "atoms E")
            for name in ("work", "leaf"):
                self.assertEqual(view(self, capture).ask("slowest", name=name)["compared"],
                                 json_object("calls", capture, "--function", name)["count"])

    def test_damage_is_a_gap(self):
        folder = copy_demo(self.scratch())
        with open(folder / "trace.bin", "r+b") as trace:
            trace.seek(4001)
            trace.write(b"\x08" * 13)
        viewer = view(self, folder)
        self.assertTrue(viewer.status["warnings"])
        self.assertIn("gaps", {viewer.tracks[box.track]["kind"]
                               for box in boxes(viewer, 0, viewer.length) if box.flags & LOST})
        check_ranges_add_up(self, viewer, folder)

    def test_logs_spans_and_counters_of_several_captures(self):
        folder = self.scratch()
        build = uia.Build()
        (folder / "uia.bin").write_bytes(uia_log(build))
        (folder / "armnn.bin").write_bytes(b"".join(armnn_stream(Process())))
        words = [folder / "uia.bin", folder / "armnn.bin", *build.write(folder)]
        viewer = view(self, *words)
        drawn = {(viewer.tracks[box.track]["kind"], box.name)
                 for box in boxes(viewer, 0, viewer.length)}
        self.assertLessEqual({("spans", "conv"), ("counter", "depth")}, drawn)
        self.assertTrue(any(kind == "instants" and "text" in name for kind, name in drawn))
        almost_all = viewer.ask("figures", -1, viewer.length - 0.5)["spans"]
        self.assertEqual({name: (count, least, most)
                          for name, count, least, _, most, *_ in almost_all}, spans(*words))

    def test_many_texts_are_merged_and_none_is_lost(self):
        folder = self.scratch()
        build = uia.Build()
        (folder / "log.bin").write_bytes(b"".join(
            build.packet([build.record(10 * n, "print", "%d", n)], n, size=100)
            for n in range(3000)))
        viewer = view(self, folder / "log.bin", *build.write(folder))
        for width in (1, 7, WIDTH):
            picture = viewer.ask("picture", 0, viewer.length, width=width)
            self.assertEqual(sum(box[5] for box in picture["boxes"]), 3000)
        unit = viewer.length / 2999
        self.assertEqual([box.name for box in boxes(viewer, 1999.5 * unit, 2002.5 * unit)],
                         ["2000", "2001", "2002"])

    def test_runs_that_follow_one_another_do_not_nest(self):
        folder = copy_demo(self.scratch())
        (folder / "trace.bin").write_bytes((DEMO / "trace.bin").read_bytes() * 3)
        once, thrice = (view(self, each) for each in (DEMO, folder))
        figures = [each.ask("figures", 0, each.length) for each in (once, thrice)]
        self.assertEqual(figures[1]["instructions"], 3 * DEMO_INSTRUCTIONS)
        self.assertEqual(*([row[0] for row in each["frames"] if not row[2]] for each in figures))
        self.assertEqual([row[3] for row in figures[1]["functions"] if row[0] == "start"], [0])

    def test_time_that_goes_back(self):
        folder = copy_demo(self.scratch())
        (folder / "trace.bin").write_bytes((DEMO / "trace.bin").read_bytes() * 30)
        viewer = view(self, folder)
        self.assertIn("Timestamps go back", viewer.status["axis"]["remark"])
        check_ranges_add_up(self, viewer, folder)

    def test_a_buffer_that_has_wrapped(self):
        repeater = Repeater(list(PROGRAM.run(random.Random(2), 2000)), Settings(dense_time=True))
        copies = [repeater.copy(number) for number in range(100)]
        words = write(self.scratch(), b"".join(copies[40:] + copies[:40]), [repeater.settings])
        check_ranges_add_up(self, view(self, *words), *words)

    def test_a_wild_timestamp_is_not_in_the_first_view(self):
        repeater = Repeater(list(PROGRAM.run(random.Random(2), 2000)), Settings(dense_time=True))
        words = write(self.scratch(), b"".join(map(repeater.copy, (0, 1, 2, 3, 8000, 5, 6, 7, 8))),
                      [repeater.settings])
        axis = view(self, *words).status["axis"]
        self.assertEqual((axis["from"], round(axis["to"] / PERIOD)), (0, 9))

    def test_random_damage(self):
        chance = random.Random(3)
        words = sparse_snapshot(self.scratch(), Settings(timestamps=True, dense_time=True),
                                Settings(cycles=True, sync_period=256))
        trace = bytearray((words[0] / "trace.bin").read_bytes())
        used = [at for at in range(len(trace)) if trace[at] > 1]
        for _ in range(6):
            for at in chance.sample(used, 10):
                trace[at] = chance.randrange(256)
            (words[0] / "trace.bin").write_bytes(trace)
            viewer = view(self, *words)
            self.assertTrue(boxes(viewer, 0, viewer.length))
            check_ranges_add_up(self, viewer, *words)
            viewer.stop()


if __name__ == "__main__":
    main()
