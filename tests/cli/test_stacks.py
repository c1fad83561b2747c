"""Call stacks, of real programs and of trace that is written by hand."""

import json
import re

from captures import by_hand, folded, functions, traced
from support import TestCase, json_object, main, needs_cross, run, traceloom
from tracegen import elf, snapshot
from tracegen.code import Code
from tracegen.etm4 import encode
from tracegen.unit import Settings

PROGRAM = """
#include <setjmp.h>
static jmp_buf back;
volatile int sink;
#define KEPT __attribute__((noipa))
KEPT int leaf(int n) { return sink = n; }
KEPT int tail(int n) { return leaf(n + 1); }
KEPT int down(int n) { if (n) down(n - 1); return sink++; }
KEPT void thrower(void) { longjmp(back, 1); }
KEPT void middle(void) { thrower(); sink++; }
KEPT void after(void) { sink++; }
int main(void) { tail(1); down(2); if (!setjmp(back)) middle(); after(); down(2000); return 0; }
"""

# Each function has 0x100 bytes, from 0x1000 on.
FUNCTIONS = {
    "start": "bl work; bl work; end: b end", "work": "bl leaf; nop; ret", "leaf": "nop; nop; ret",
    "handler": "bl leaf; eret", "other": "bl leaf; b other"}
BEGIN = "sync; on; address 1000 a64 el=1 id=1; atoms EE;"  # which leads into leaf
INTERRUPT = "exception 14; address 1204; address 1300; atoms EE; address 1304; atoms E;"


def assembly(codes):
    return "".join(
        f".balign 256; .type {name}, %function; {name}: {code}; .size {name}, . - {name}\n"
        for name, code in codes.items())


@needs_cross
class Programs(TestCase):
    def test_tail_calls_recursion_and_longjmp(self):
        capture = traced(self.scratch(), PROGRAM, "-O2", "-static")
        stacks = folded(capture)
        self.assertEqual(stacks, folded(capture, "--plain"))
        below_main = {stack.partition(";main;")[2] for stack in stacks}
        for stack in ("tail", "leaf", "down;down;down", "middle;thrower", "after"):
            self.assertIn(stack, below_main)
        self.assertEqual([stack for stack in below_main if "after" in stack], ["after"])
        self.assertIn(";".join(["down"] * 2001), below_main)
        found = functions(capture)
        self.assertEqual([found[name]["calls"] for name in ("tail", "leaf", "down")], [1, 0, 2004])
        self.assertEqual(found["down"]["inclusive"], found["down"]["instructions"])
        self.assertEqual(found["_start"]["inclusive"], sum(stacks.values()))


class ByHand(TestCase):
    def capture(self, text, **settings):
        return by_hand(self.scratch(), FUNCTIONS, text, **settings)

    def check(self, text, expected):
        capture = self.capture(text)
        self.assertEqual(folded(capture), expected)
        self.assertEqual(folded(capture, "--plain"), expected)

    def test_a_damaged_call_does_not_stand_for_a_sound_one(self):
        rest = "address 1104; atoms E;"
        sound = "address 1100; atoms EE;" + rest
        damaged = "address 1100; atoms N; address 1200; atoms E;" + rest
        for first, second in ((sound, damaged), (damaged, sound)):
            capture = self.capture(BEGIN + "atoms E;" + rest + first + second + "address 1004")
            for flags in ((), ("--plain",)):
                self.assertEqual(functions(capture, *flags)["leaf"]["calls"], 2)

    def test_an_interrupt_nests(self):
        self.check(
            BEGIN + INTERRUPT + "address 1204; atoms E; address 1104; atoms E; address 1004", {
                "start": 1, "start;work": 3, "start;work;leaf": 3, "start;work;leaf;handler": 2,
                "start;work;leaf;handler;leaf": 3})

    def test_a_handler_that_switches_tasks(self):
        self.check(
            BEGIN + INTERRUPT + "address 1400; atoms E;" + INTERRUPT.replace("1204", "1208") +
            "address 1204; atoms E; address 1104; atoms E; address 1004; atoms E", {
                "start": 2, "start;work": 3, "start;work;leaf": 3, "other": 1, "other;leaf": 2,
                "handler": 4, "handler;leaf": 6})

    def test_a_second_task_in_a_function_of_the_first(self):
        second = INTERRUPT.replace("1204", "1100")
        self.check(
            BEGIN + INTERRUPT + "address 1000; atoms E;" + second + "address 1204; atoms E",
            {"start": 2, "start;work": 1, "start;work;leaf": 3, "handler": 4, "handler;leaf": 6})

    def test_tasks_that_stop_at_one_address(self):
        """The first goes on, though the handler returns to where it interrupted the second."""
        text = (BEGIN + INTERRUPT + "address 1400; atoms E;" + INTERRUPT +
                "address 1204; atoms E; address 1104; atoms E; address 1004; atoms E")
        self.check(text, {"start": 2, "start;work": 3, "start;work;leaf": 3, "other": 1,
                          "other;leaf": 1, "handler": 4, "handler;leaf": 6})
        self.assertEqual(json_object("profile", self.capture(text))["warnings"], [])

    def test_each_thread_has_its_stack(self):
        self.check(
            BEGIN + "on; address 1400 a64 el=1 id=2; atoms E;"
            "on; address 1200 a64 el=1 id=1; atoms E; address 1104;"
            "on; address 1200 a64 el=1 id=2; atoms E",
            {"start": 1, "start;work": 1, "start;work;leaf": 3, "other": 1, "other;leaf": 3})

    def test_a_stack_past_the_limit_is_a_loss(self):
        folder = self.scratch()
        code = Code({"down": "bl down"})
        (folder / "code").write_bytes(elf.program(code, 0x1000))
        for calls, status, codes in ((24 * 43690, 0, []), (24 * 43691, 3, ["stack_limit"])):
            trace = encode("sync; on; address 1000 a64 el=1 id=1") + b"\xd4" * (calls // 24)
            snapshot.write(folder, trace, [snapshot.Source(Settings().registers())],
                           [snapshot.Dump("code", elf.TEXT_OFFSET, 0x1000, code.size)], False)
            profile = json_object("profile", folder, "--strict", status=status)
            self.assertEqual(profile["instructions"], calls)
            self.assertEqual([each["code"] for each in profile["warnings"]], codes)

    def test_a_start_in_mid_call(self):
        self.check(
            "sync; on; address 1204 a64; atoms E; address 1104; atoms E; address 1004;"
            "atoms EE", {"leaf": 2, "work": 2, "start": 1, "start;work": 1})

    def test_a_gap(self):
        self.check(
            BEGIN + "overflow; sync; on; address 1104 a64 el=1 id=1; atoms E; address 1004;"
            "atoms E", {"start": 2, "start;work": 3})

    def test_cycles_and_time(self):
        text = ("sync threshold=0; on; address 1000 a64; time 100; cycles 0; atoms EE; cycles 20;"
                "time 104; atoms E; address 1104; cycles 7; time 110")
        capture = self.capture(text, cycles=True, timestamps=True)
        found = functions(capture, "--rate", 1000000)
        self.assertEqual({name: (each["cycles"], each["ns"])
                          for name, each in found.items()},
                         {"start": (10, 2000), "work": (10, 2000), "leaf": (7, 6000)})
        self.assertEqual(found["work"]["inclusive_cycles"], 17)

    def test_time_follows_the_cycles(self):
        capture = self.capture(
            "sync threshold=0; on; address 1000 a64; cycles 0; atoms E; cycles 1; time 100;"
            "atoms E; cycles 97; atoms E; address 1104; cycles 3; time 300",
            cycles=True, timestamps=True)
        self.assertEqual({name: each.get("ticks", 0) for name, each in functions(capture).items()},
                         {"start": 0, "work": 194, "leaf": 6})

    def test_the_page_has_its_own_units(self):
        done = traceloom("export", self.capture(BEGIN), "--format", "html", "-o", "-")
        self.assertNotIn("1 ns", done.stderr)

    def test_the_timeline(self):
        done = traceloom("export", self.capture(BEGIN + INTERRUPT + "address 1204; atoms E"),
                         "--format", "chrome", "-o", "-")
        self.assertIn("one instruction or record is shown as 1 ns", done.stderr)
        events = [(each["ph"], each["name"], round(each["ts"] * 1000))
                  for each in json.loads(done.stdout)["traceEvents"] if each["ph"] != "M"]
        self.assertEqual(events, [("B", "start", 0), ("B", "work", 1), ("B", "leaf", 2),
                                  ("i", "IRQ", 3), ("B", "handler", 3), ("B", "leaf", 4),
                                  ("E", "leaf", 7), ("E", "handler", 8), ("E", "leaf", 10),
                                  ("E", "work", 10), ("E", "start", 10)])


@needs_cross
class CortexM(TestCase):
    def test_interrupts_that_nest_and_chain(self):
        folder = self.scratch()
        codes = {"start": "bl work; b start", "work": "nop; nop; bx lr",
                 "tick": "push {lr}; bl work; pop {pc}", "uart": "nop; bx lr"}
        run("llvm-mc", "-triple=thumbv7m", "-filetype=obj", "-o", folder / "code.o",
            input=assembly(codes))
        run("aarch64-linux-gnu-ld", "-marmelf", "-e0", "-Ttext=0x1000", "code.o", "-o", "code",
            cwd=folder)
        leave = "atoms E; address fffffff8 t32; eret;"
        (folder / "trace").write_bytes(encode(
            "sync; on; address 1000 t32 a32; atoms E; exception 15; address 1102 t32;"
            "address 1200 t32; exception 16; address 1202 t32; address 1300 t32;" + leave
            + "address 1202 t32; atoms EE; address 1206 t32;" + leave
            + "exception 16; address fffffffe t32; address 1300 t32;" + leave
            + "exception 16; address fffffff8 t32; address 1300 t32;" + leave
            + "address 1102 t32; atoms E; address 1004 t32; atoms E"))
        words = [folder / "trace", "--elf", folder / "code", "--core", "Cortex-M7"]
        self.assertEqual(folded(*words),
                         {"start": 2, "start;work": 3, "tick": 3, "tick;work": 3, "uart": 6})
        # A handler's work is not that of the code which it interrupted.
        self.assertEqual({name: each["inclusive"] for name, each in functions(*words).items()},
                         {"start": 5, "work": 6, "tick": 6, "uart": 6})


@needs_cross
class Names(TestCase):
    def test_demangling_inlining_and_separate_debug_files(self):
        source = """volatile int sink;
            static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
            __attribute__((noipa)) void f(int n) __asm__("_ZN5space4workEi");
            void f(int n) { inner(); sink = n; }
            int main(void) { f(2); return 0; }"""
        folder = traced(self.scratch(), source, "-O1", "-static")
        for words in (["--only-keep-debug", "program", "program.debug"],
                      ["--strip-all", "--add-gnu-debuglink=program.debug", "program"]):
            run("aarch64-linux-gnu-objcopy", *words, cwd=folder)
        listing = traceloom("decode", folder, "--instructions", "--function", "space::work").stdout
        self.assertEqual({*re.findall(r"function=(\S+)", listing)}, {"space::work(int)"})
        self.assertRegex(listing, r"inlined=inner file=\S*program.c line=2: str w")


if __name__ == "__main__":
    main()
