"""The workers' branches give the call sites and the timeline that taking each run by itself gives.
"""

import hashlib
import random

from captures import functions, traced
from support import DEMO, TestCase, main, needs_cross, traceloom
from tracegen import snapshot
from tracegen.a64 import RandomProgram
from tracegen.frames import BARRIER
from tracegen.older import OlderUnit, a32_code
from tracegen.unit import Settings

# `twice` has no lines, and ends in a jump. `quiet` has more stacks than one branch holds.
SOURCE = r"""#include <setjmp.h>
__asm__(".pushsection .text.twice, \"ax\"; .type twice, %function; twice:"
        "stp x0, x30, [sp, -16]!; mov x1, x0; mov x0, 3; blr x1;"
        "ldp x1, x30, [sp], 16; mov x0, 2; br x1; .size twice, . - twice; .popsection");
void twice(int (*call)(int));
volatile int sink;
jmp_buf back;
__attribute__((noinline)) int spread(int n) {
    if (n < 2)
        return sink;
    int one = spread(n - 1);
    if (n == 9)
        __asm__ volatile("mov x8, 172; svc 0" ::: "x0", "x8");
    return sink = one + spread(n - 2);
}
__attribute__((noinline)) int quiet(int n) {
    return n < 2 ? sink : (sink = quiet(n - 1) + quiet(n - 2));
}
__attribute__((noinline)) int leave(int n) {
    if (!n)
        longjmp(back, 1);
    return sink = leave(n - 1);
}
int main(void) {
    spread(12);
    quiet(20);
    for (int i = 0; i < 20; i++) {
        twice(spread);
        if (!setjmp(back))
            twice(leave);
    }
    return 0;
}
"""


class Branches(TestCase):
    def assert_same_as_plain(self, *words):
        fast, *others = (
            [hashlib.sha256(traceloom("export", *words, "--format", name, "-o", "-", *way,
                                      text=False).stdout).digest() for name in ("pprof", "fxt")]
            for way in (["--threads=1"], ["--threads=3"], ["--threads=1", "--plain"]))
        self.assertEqual(others, [fast, fast])
        return fast

    def test_the_demo(self):
        self.assertNotEqual(self.assert_same_as_plain(DEMO),
                            self.assert_same_as_plain(DEMO, "--from=36745", "--to=42110"))

    def test_cycle_counts_between_all_the_ranges(self):
        for ptm in (False, True):
            chance = random.Random(ptm)
            program = RandomProgram(chance, 0x8000, 300)
            unit = OlderUnit(ptm, cycles=True)
            code = a32_code(program)
            source = snapshot.Source({"ETMCR": unit.control, "ETMTRACEIDR": 0x10, "ETMCCER": 0,
                                      "ETMIDR": 0x411cf312 if ptm else 0x410cf250},
                                     "PTM1.1" if ptm else "ETM3.5", "Cortex-A15")
            folder = snapshot.write(self.scratch(), unit.run(program.run(chance, 3000)), [source],
                                    [snapshot.Dump("code.bin", 0, 0x8000, len(code))], False)
            (folder / "code.bin").write_bytes(code)
            self.assert_same_as_plain(folder)
            timed = functions(folder)
            self.assertEqual(timed, functions(folder, "--plain"))
            self.assertGreater(timed["[code.bin]"]["cycles"], 3000)

    @needs_cross
    def test_recursion_jumps_and_code_with_no_lines(self):
        folder = traced(self.scratch(), SOURCE, "-O1", "-g", "-static",
                        settings=Settings(timestamps=True, cycles=True))
        once = (folder / "trace.bin").read_bytes() + BARRIER
        (folder / "trace.bin").write_bytes(once * ((1 << 19) // len(once) + 1))
        self.assert_same_as_plain(folder)

    @needs_cross
    def test_with_no_time(self):
        self.assert_same_as_plain(traced(self.scratch(), SOURCE, "-O2", "-g", "-static"))


if __name__ == "__main__":
    main()
