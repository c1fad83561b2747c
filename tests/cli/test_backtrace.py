"""Each thread's stack at a moment, and where its sources are."""

import re
import shlex
import subprocess
import urllib.request

from captures import by_hand, coverage, random_snapshot, traced
from support import (DEMO, ROOT, TRACELOOM, TestCase, json_lines, json_object, main, needs_cross,
                     traceloom)
from systems import SystemCase, with_kernel
from tracegen.code import Code
from tracegen.linux import DATA_FAULT, System
from tracegen.unit import Settings

# Each function has 0x100 bytes, from 0x1000 on.
FUNCTIONS = {
    "start": "bl work; bl work; end: b end", "work": "bl leaf; nop; ret", "leaf": "nop; nop; ret",
    "handler": "nop; eret", "other": "bl leaf; b other", "halt": "b halt"}
BEGIN = "sync; on; address 1000 a64 el=1 id=1; atoms EE;"  # which leads into leaf
FAULT = "exception 12; address 1204;"


def stacks(found):
    return [[(frame["function"], frame["address"]) for frame in thread["frames"]]
            for thread in found["threads"]]


def names(thread):
    return [frame["function"] for frame in thread["frames"]]


class ByHand(TestCase):
    IN_LEAF = [("leaf", "0x1204"), ("work", "0x1100"), ("start", "0x1000")]

    def backtrace(self, text, *words, **settings):
        capture = by_hand(self.scratch(), FUNCTIONS, text, **settings)
        return json_object("backtrace", capture, *words)

    def test_every_moment_has_its_instruction(self):
        text = (BEGIN + "exception 14; address 1204; address 1300; atoms E; address 1204; atoms E;"
                "address 1104; atoms E; address 1004")
        found = [stacks(self.backtrace(text, "--at", at))[0] for at in range(9)]
        self.assertEqual([int(stack[0][1], 16) for stack in found],
                         [0x1000, 0x1100, 0x1200, 0x1300, 0x1304, 0x1204, 0x1208, 0x1104, 0x1108])
        self.assertEqual(found[4][1:], self.IN_LEAF)

    def test_a_moment_between_timestamps_is_an_estimate(self):
        found = self.backtrace("sync; on; address 1000 a64; time 100; atoms EEE; address 1104;"
                               "time 150", "--at", 135, timestamps=True)
        self.assertEqual((stacks(found), found["threads"][0]["resolution"]), ([self.IN_LEAF], 50))

    def test_the_fault(self):
        found = self.backtrace(BEGIN + FAULT + "address 1500; atoms EEEE")
        self.assertEqual((found["exception"], stacks(found)), ("DataFault", [self.IN_LEAF]))
        self.assertEqual(found["threads"][0]["frames"][1]["return_address"], "0x1104")

    def test_a_fault_that_is_mended_is_passed_over(self):
        found = self.backtrace(BEGIN + FAULT + "address 1300; atoms E; address 1204; atoms E;"
                               "address 1104; atoms E")
        self.assertNotIn("exception", found)
        self.assertEqual(stacks(found), [[("work", "0x1108"), ("start", "0x1000")]])

    def test_other_threads_are_as_they_were_at_the_fault(self):
        found = self.backtrace(
            "sync; on; address 1400 a64 el=1 id=2; atoms E; exception 14; address 1204;"
            "on; address 1000 a64 el=1 id=1; atoms EE;" + FAULT
            + "on; address 1204 a64 el=1 id=2; atoms E; address 1404; atoms E")
        self.assertEqual([(each["id"], each["state"], names(each)) for each in found["threads"]],
                         [(1, "faulted", ["leaf", "work", "start"]),
                          (2, "waiting", ["leaf", "other", "[unknown]"])])

    def test_frames_that_the_trace_cannot_know(self):
        for text, origins in (
                ("sync; on; address 1100 a64; atoms EE", ["trace", "trace", "unknown"]),
                (BEGIN + "overflow; sync; on; address 1104 a64 el=1 id=1; atoms E",
                 ["trace", "assumed"])):
            frames = self.backtrace(text)["threads"][0]["frames"]
            self.assertEqual([frame["origin"] for frame in frames], origins)

    def test_a_task_is_known_before_its_returns_show_it(self):
        switch = "exception 14; address 1204; address 1300; atoms E;"
        found = self.backtrace(BEGIN.replace("id=1", "") + switch + "address 1400; atoms E;"
                               + switch + "address 1204; atoms E; address 1104; atoms E",
                               "--at", 9)
        self.assertEqual(stacks(found), [self.IN_LEAF, [("leaf", "0x1204"), ("other", "0x1400")]])
        self.assertEqual([each["name"] for each in found["threads"]], ["start", "other"])

    def test_sources_that_no_clock_relates(self):
        folder = self.scratch()
        random_snapshot(folder, 1, [Settings()] * 2, 200)
        for words, is_unaligned in (([], True), (["--id", 0x10], False)):
            found = json_object("backtrace", folder, "--at", 50, *words)
            self.assertEqual(found["unaligned"], is_unaligned)


class Linux(SystemCase):
    def test_a_thread_that_waits_for_another_core(self):
        code = Code({"main": "bl work; svc 93", "work": "bl leaf; ret", "leaf": "nop 3; ret",
                     "serve": "bl leaf; b.ne serve; svc 93"})
        system = System()
        tool = self.start(system, 100, "/tool", code)
        worker = tool.clone(101, "serve", "worker")
        tool.run(until="leaf", cpu=0)
        worker.run(*[True] * 9, False, cpu=0)
        tool.run(cpu=1)
        words = self.words(system)
        at = json_object("calls", *words, "--function", "leaf", "--thread", 101)["slowest"][0]["at"]
        found = json_object("backtrace", *words, "--at", at)["threads"]
        self.assertEqual([(each["name"], each["state"], names(each)) for each in found],
                         [("worker", "running", ["leaf", "serve", "[unknown]"]),
                          ("tool", "waiting", ["work", "main"])])
        found = json_object("backtrace", *words, "--at", at, "--thread", 100)["threads"]
        self.assertEqual([each["id"] for each in found], [100])

    def test_a_page_fault_is_a_fault_only_if_the_thread_dies(self):
        code = Code({"main": "bl work; svc 93", "work": "nop; bad: nop; ret"})
        kernel = Code({"head": "_text: nop", "vectors": "_stext: nop; b sleep; sleep: b sleep"})
        self.install_vmlinux(kernel)
        for dies in (False, True):
            system = with_kernel(code=kernel)
            tool = self.start(system, 100, "/tool", code).run(until="bad")
            tool.interrupt(DATA_FAULT).run(until="sleep")
            if dies:
                tool.exit()
            found = json_object("backtrace", *self.words(system))
            self.assertEqual((found.get("exception"), names(found["threads"][0])),
                             ("DataFault", ["work", "main"]) if dies
                             else (None, ["vectors", "work", "main"]))


class Demo(TestCase):
    def test_the_recipe_of_the_manual(self):
        """Each command prints the lines that the manual shows after it."""
        manual = (ROOT / "docs/calls.md").read_text()
        steps = re.findall(r"^\$ build/traceloom (.*)\n((?:[^$`\n].*\n|\n)*)", manual, re.M)
        self.assertEqual([command.split()[0] for command, _ in steps],
                         ["calls", "backtrace", "decode", "view"])
        for command, shown in steps[:3]:
            lines = traceloom(*shlex.split(command), cwd=ROOT).stdout.splitlines()
            for line in filter(None, shown.splitlines()):
                self.assertIn(line, lines + ["..."])
        with subprocess.Popen([TRACELOOM, *shlex.split(steps[3][0])], cwd=ROOT, encoding="utf-8",
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as viewer:
            try:
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with direct.open(viewer.stdout.readline().strip(), timeout=60) as page:
                    self.assertIn(b"<html", page.read())
            finally:
                viewer.terminate()

    def test_the_end_of_a_window(self):
        self.assertEqual(stacks(json_object("backtrace", DEMO, "--to", 40359)),
                         stacks(json_object("backtrace", DEMO, "--at", 40359)))

    def test_a_moment_outside_the_trace(self):
        self.assertIn("outside", traceloom("backtrace", DEMO, "--at", 10**9, status=1).stderr)
        self.assertIn("--at", traceloom("backtrace", DEMO, "--at", "soon", status=2).stderr)

    def test_a_source_map_applies_to_every_output(self):
        words = [DEMO, "--source-map", "./de=/no", "--source-map", "./=/my src/"]
        moved = "/my src/demo.c"
        frames = json_object("backtrace", *words)["threads"][0]["frames"]
        lines = json_object("profile", *words, "--by", "line")["lines"]
        listed = json_lines("decode", *words, "--instructions", "--last", 5)
        self.assertEqual({each["file"] for each in frames + lines + listed if "file" in each},
                         {moved})
        self.assertEqual(coverage(*words)["SF"], [[moved]])
        self.assertIn(moved, traceloom("export", *words, "--format", "callgrind", "-o", "-").stdout)

    def test_the_longest_source_map_applies(self):
        found = json_object("backtrace", DEMO, "--source-map", "./demo.c=a=b.c",
                            "--source-map", ".=x")
        self.assertEqual(found["threads"][0]["frames"][0]["file"], "a=b.c")
        for wrong in ("src", "=src", "src="):
            done = traceloom("backtrace", DEMO, "--source-map", wrong, status=2)
            self.assertIn("OLD=NEW", done.stderr)


@needs_cross
class Programs(TestCase):
    def test_inlined_frames_have_the_lines_of_their_calls(self):
        source = """volatile int sink;
            __attribute__((noipa)) void leaf(void) { sink = 2; }
            static inline __attribute__((always_inline)) void inner(void) { leaf(); sink = 1; }
            static inline __attribute__((always_inline)) void outer(void) { inner(); }
            int main(void) { outer(); return 0; }"""
        capture = traced(self.scratch(), source, "-O1", "-static")
        at = json_object("calls", capture, "--function", "leaf")["slowest"][0]["at"]
        frames = json_object("backtrace", capture, "--at", at)["threads"][0]["frames"]
        self.assertEqual(
            [(each["function"], each["line"], each.get("inlined")) for each in frames[:4]],
            [("leaf", 2, None), ("inner", 3, True), ("outer", 4, True), ("main", 5, None)])


if __name__ == "__main__":
    main()
