"""The address that is worked out for an instruction is the one that it has under QEMU."""

import re
import subprocess

from support import TestCase, json_lines, main, run
from tracegen import cortex_m, itm
from watching import PLAIN, pc, read, written

SOURCE = """
    typedef struct { int gain; short low, high; unsigned char flags[4]; } channel;
    channel channels[3];
    volatile unsigned ticks, seed, errors;
    volatile short level;
    volatile unsigned char state;
    volatile float mean;
    static volatile int history[8];
    #define APART __attribute__((noinline))
    APART unsigned next(void) { return seed = seed * 5 + (seed >> 3) + 1; }
    APART void tune(channel *own, int by) { own->gain += by; own->flags[by & 3]++; own->low--; }
    APART void advance(unsigned event) {
        switch (event & 7) {
        case 0: state = 1; break;
        case 1: level++; /* It falls through. */
        case 2: errors++; break;
        case 3: channels[2].high = level; break;
        case 4: tune(&channels[1], event); ticks++; break;
        case 5: *(event & 8 ? &ticks : &errors) = 0; break;
        case 6: if (event & 16) level = -1; else state = 2; break;
        default: for (int i = 0; i < 8; i++) history[i] = ticks;
        }
    }
    APART void work(void) {
        for (int i = 0; i < 150; i++) {
            advance(next() >> 2);
            channels[0].gain = history[i & 7] + state;
    #ifdef __ARM_FP
            if (seed & 4) mean = mean * 0.5f + level;
    #endif
        }
    }
    void reset(void) {
        *(volatile unsigned *)0xe000ed88 = 15 << 20; /* This turns the FPU on. */
        work();
        *(volatile unsigned *)0xe000ed0c = 0x05fa0004; /* This reset ends QEMU. */
        for (;;) {}
    }
    __attribute__((section(".vectors"), used))
    static void *const vectors[] = {(void *)0x20002000, reset};
"""
ACCESS = re.compile(r"(?m)^ *(\w+):\s+v?(ldr|str)s?([bh]?)(?:[a-z]{2})?(?:\.w)?\s+[rsl]\w+, "
                    r"\[(r\d+|lr)(?:, #(-?\w+))?\]")


def addresses(board, program):
    """By PC, for each access with a plain offset: its packet, and the addresses that it had."""
    listing = run("llvm-objdump-19", "-d", "--no-show-raw-insn", program).stdout
    accesses = {int(place, 16): rest for place, *rest in ACCESS.findall(listing)}
    log = run("qemu-system-arm", "-M", board.machine, "-nodefaults", "-display", "none",
              "-no-reboot", "-singlestep", "-d", "cpu,nochain", "-kernel", program,
              stdin=subprocess.DEVNULL, timeout=10).stderr
    found = {}
    for state in log.split("R00=")[1:]:
        registers = [int(value, 16) for value in re.findall(r"R\d\d=(\w+)", "R00=" + state)]
        if len(registers) == 16 and registers[15] in accesses:
            verb, size, base, offset = accesses[registers[15]]
            packet = (written if verb == "str" else read)(0, 0, {"b": 1, "h": 2, "": 4}[size])
            found.setdefault(registers[15], (packet, set()))[1].add(
                registers[int(base.replace("lr", "r14")[1:])] + int(offset or "0", 0))
    return found


class Addresses(TestCase):
    def check(self, board, program):
        """Returns how many of the instructions with one variable have its name, and of how many."""
        symbols = {name: range(int(start, 16), int(start, 16) + int(size, 16))
                   for start, size, name in re.findall(
                       r"(?m)^(\w+) (\w+) [bBdDrR] (\w+)", run("llvm-nm", "-S", program).stdout)}
        found = addresses(board, program)
        trace = self.scratch() / "swo.bin"
        trace.write_bytes(itm.SYNC + b"".join(pc(0, place) + packet
                                              for place, (packet, _) in found.items()))
        listed = json_lines("decode", trace, "--elf", program, *PLAIN)
        names = [each.get("variable") for each in listed if each["type"] != "pc"]
        named = fixed = 0
        for name, (place, (_, had)) in zip(names, found.items(), strict=True):
            fixed += len(had) == 1 and any(min(had) in each for each in symbols.values())
            if name:
                named += 1
                self.assertTrue(len(had) == 1 and min(had) in symbols[re.match(r"\w+", name)[0]],
                                f"{place:#x}: {name}, {had}")
        return named, fixed

    def test_each_core_and_level_of_optimisation(self):
        folder = self.scratch()
        (folder / "main.c").write_text(SOURCE)
        for board in (cortex_m.M0, cortex_m.M3, cortex_m.M4F):
            for level in ("-O0", "-O2", "-Oz"):
                with self.subTest(flags=board.flags, level=level):
                    program = cortex_m.build(board, [folder / "main.c"], folder / "main.elf", level,
                                             "-Wl,--entry=reset", "-mno-outline")
                    named, fixed = self.check(board, program)
                    self.assertGreater(named, max(0.6 * fixed, 9))


if __name__ == "__main__":
    main()
