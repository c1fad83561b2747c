"""A window of a large capture costs few bytes, and equals the plain filter over all of it."""

import collections
import functools
import os
import random

from captures import folded
from support import TestCase, json_object, main, traceloom
from tracegen import elf, frames, ports, snapshot
from tracegen.a64 import RandomProgram
from tracegen.code import Code
from tracegen.etm4 import varint
from tracegen.linux import Clock, System
from tracegen.older import OlderUnit, a32_code
from tracegen.repeat import PERIOD, START, Repeater
from tracegen.unit import Settings

LARGE = 9 << 20  # A smaller capture is decoded whole.
LONG = 40 << 20  # Stacks are not followed through so much.
PROGRAM = RandomProgram(random.Random(1), 0x400000, 100)
SEEDS = int(os.environ.get("TRACELOOM_SEEDS", 1))
UNKNOWN = "[unknown callers]"


def padding(size):
    """Frames of the null ID, which make a capture large and leave it quick to decode."""
    return (b"\1" + bytes(15)) * (size // 16)


@functools.lru_cache
def repeater(sources, framed=True):
    settings = Settings(dense_time=True, cycles=True, return_stack=sources > 1, sync_period=1024)
    return Repeater(list(PROGRAM.run(random.Random(2), 4000)), settings, sources, framed)


class Seeking(TestCase):
    def assert_as_plain(self, words, low, high):
        """Returns how many bytes of the sources the window took."""
        words = (*words, "--from", low, "--to", high)
        listed, plain = (traceloom("decode", *words, *twin, text=False).stdout
                         for twin in ([], ["--plain"]))
        self.assertTrue(listed == plain, words)
        stats = json_object("stats", *words)
        self.assertEqual(sum(each["ranges"] for each in stats["sources"]), plain.count(b" range "))
        return sum(each["bytes"] for each in stats["sources"])


class Snapshots(Seeking):
    COPIES = 60

    def trace(self, sources, numbers=range(COPIES)):
        return b"".join(repeater(sources).copy(number) + padding(LARGE // len(numbers))
                        for number in numbers)

    def write(self, trace, sources, framed=True):
        folder = snapshot.write(
            self.scratch(), trace,
            [snapshot.Source(repeater(min(sources, 2)).settings.registers(0x10 + index))
             for index in range(sources)],
            [snapshot.Dump("code.bin", 0, PROGRAM.base, len(PROGRAM.code))], framed)
        (folder / "code.bin").write_bytes(PROGRAM.code)
        return folder

    def check(self, words, seed, copies=COPIES, count=2):
        """Returns the largest share of the trace that one of some windows took."""
        chance = random.Random(seed)
        whole = sum(each["bytes"] for each in json_object("stats", *words)["sources"])
        starts = [START + chance.randrange((copies - 1) * PERIOD) for _ in range(count)]
        return max(self.assert_as_plain(words, low, low + PERIOD // chance.randrange(2, 8))
                   for low in starts) / whole

    def test_several_sources(self):
        folder = self.write(self.trace(2), 2)
        self.assertLess(self.check([folder], 1), 0.15)
        end = START + self.COPIES * PERIOD
        self.assert_as_plain([folder], 0, START + 5)
        self.assert_as_plain([folder], end - 9000, end)
        words = ("decode", folder, "--order", "time", "--from", "-90000")
        self.assertEqual(traceloom(*words).stdout, traceloom(*words, "--plain").stdout)
        self.assertIn("nothing matches", traceloom("stats", folder, "--from", end, status=1).stderr)

    def test_no_frames(self):
        own = repeater(1, False)
        copies = LARGE // len(own.bytes) + 1
        folder = self.write(b"".join(map(own.copy, range(copies))), 1, False)
        self.assertLess(self.check([folder], 2, copies, 1), 0.05)

    def test_a_source_that_is_silent_or_mostly_so(self):
        trace = self.trace(1)
        middle = len(trace) // self.COPIES * 30
        trace = trace[:middle] + repeater(2).copy(30) + trace[middle + len(trace) // self.COPIES:]
        folder = self.write(trace, 3)
        self.check([folder], 3, count=1)
        self.assert_as_plain([folder], START + 30 * PERIOD, START + 30 * PERIOD + 99999)

    def test_raw_dumps(self):
        folder = self.write(self.trace(2), 2)
        sources = [f"--source=etmv4,id={each}," + ",".join(
            f"{name}={value}" for name, value in repeater(2).settings.registers(each).items())
            for each in repeater(2).ids]
        words = [folder / "trace.bin", *sources, "--bin", f"{folder}/code.bin@{PROGRAM.base}"]
        self.assertLess(self.check(words, 4, count=1), 0.15)
        idle = ports.tpiu(padding(4096), 4096) * (LARGE // self.COPIES // 4096 + 1)
        words[0].write_bytes(b"".join(ports.tpiu(repeater(2).copy(number), 1024) + idle
                                      for number in range(self.COPIES)))
        self.assertLess(self.check([*words, "--framing", "tpiu"], 5, count=1), 0.2)

    def test_older_protocols(self):
        steps = list(PROGRAM.run(random.Random(3), 2000))
        for name, ptm, identity in (("ETM3.5", False, 0x410cf250), ("PTM1.1", True, 0x411cf312)):
            run = OlderUnit(ptm).run(steps)
            trace = b"".join(
                frames.frame([(0x10, run + b"\x42" + varint(START + number * PERIOD))])
                + padding(LARGE // self.COPIES) for number in range(self.COPIES))
            registers = {"ETMCR": 1 << 28, "ETMTRACEIDR": 0x10, "ETMIDR": identity,
                         "ETMCCER": 0x344008f2}
            folder = snapshot.write(self.scratch(), trace,
                                    [snapshot.Source(registers, name, "Cortex-A15")],
                                    [snapshot.Dump("code.bin", 0, PROGRAM.base, len(PROGRAM.code))])
            (folder / "code.bin").write_bytes(a32_code(PROGRAM))
            low = START + 40 * PERIOD
            self.assertLess(self.assert_as_plain([folder], low, low + PERIOD), 12 * len(run))

    def test_damage(self):
        copies = LARGE // len(repeater(2).bytes) + 1
        sound = b"".join(map(repeater(2).copy, range(copies)))
        for seed in range(SEEDS):
            chance = random.Random(seed)
            number = chance.randrange(20, copies - 4)
            trace = bytearray(sound)
            # Bytes are lost or overwritten in the window, just before it, and far from it.
            for place in (number + 1, number, number - 1, number // 2):
                at = int((place + chance.random()) * len(repeater(2).bytes))
                trace[at:at + chance.choice((1, 16, 100))] = bytes(chance.choice((0, 16)))
            with self.subTest(seed):
                self.assert_as_plain([self.write(trace, 2)], START + number * PERIOD,
                                     START + (number + 2) * PERIOD)

    def test_a_slip_that_is_passed_over_is_no_loss(self):
        copies = LARGE // len(repeater(2).bytes) + 1
        trace = b"".join(map(repeater(2).copy, range(copies)))
        folder = self.write(trace[:100000] + trace[100005:], 2)
        traceloom("stats", folder, "--strict", "--from", "-100000")

    def test_time_that_goes_back(self):
        for seed, numbers in enumerate(([0] * 60, [*range(30)] * 2, [*range(58), 0, 1],
                                        [*range(30), *range(27, 57)], range(59, -1, -1))):
            with self.subTest(seed):
                folder = self.write(self.trace(2, numbers), 2)
                low = START + numbers[0 if seed == 2 else 28] * PERIOD
                self.assert_as_plain([folder], low + 5000, low + 90000)

    def test_time_that_goes_back_by_less_than_the_samples_are_apart(self):
        own = repeater(1)
        copies = 3 * LARGE // len(own.bytes)
        for seed in range(SEEDS):
            chance = random.Random(seed)
            turn, back = chance.randrange(30, copies - 30), chance.randrange(4, 20)
            numbers = [*range(turn), *range(turn - back, copies)]
            folder = self.write(b"".join(map(own.copy, numbers)), 1)
            low = START + (turn - chance.randrange(back) - 1) * PERIOD
            once = json_object("stats", folder, "--from", START, "--to", START + PERIOD - 1)
            twice = json_object("stats", folder, "--from", low, "--to", low + PERIOD - 1)
            self.assertEqual(twice["sources"][0]["instructions"],
                             2 * once["sources"][0]["instructions"], seed)

    def test_a_buffer_that_has_wrapped(self):
        own = repeater(1)
        copies = LARGE // len(own.bytes) + 1
        folder = self.write(b"".join(own.copy((number + 100) % copies)
                                     for number in range(copies)), 1)
        for number in (0, copies - 50):
            low = START + number * PERIOD
            self.assertLess(self.assert_as_plain([folder], low, low + PERIOD), LARGE // 10)


class Recordings(Seeking):
    CODE = Code({"main": "bl outer; b main", "outer": "nop; bl inner; ret",
                 "inner": "nop 3; b.ne inner; ret"})
    TURNS = 40

    def record(self, clock):
        """Two threads change CPUs in the middle of their calls."""
        folder = self.scratch()
        (folder / "tool").write_bytes(elf.program(self.CODE, 0x401000))
        system = System(clock)
        first = system.start(100, "/tool", self.CODE, 0x401000)
        threads = (first, first.clone(101, "main", "second"))
        for turn in range(self.TURNS):
            for index, thread in enumerate(threads):
                thread.run(*[False] * bool(turn), until="inner", cpu=(turn + index) % 2)
                for _ in range(20):
                    thread.run(True, until="inner")
            system.save_trace()
            for cpu in range(2):
                system.recording.trace(cpu, 0, padding(LONG // self.TURNS * 2 // 3))
        return system.write(folder / "perf.data"), "--symfs", folder

    def test_a_window_has_exact_costs_and_no_wrong_stacks(self):
        for clock in (Clock.PERF, Clock.OTHER):
            words = self.record(clock)
            span, = json_object("info", *words)["captures"][0]["times"]
            step = (span["to"] - span["from"]) // self.TURNS
            early, late = ((span["from"] + turn * step, span["from"] + (turn + 2) * step)
                           for turn in (6, 34))
            whole = sum(each["bytes"] for each in json_object("stats", *words)["sources"])
            self.assertLess(self.assert_as_plain(words, *late), whole / 2)

            window = (*words, "--from", early[0], "--to", early[1])
            self.assertEqual(folded(*window), folded(*window, "--plain"))

            window = (*words, "--from", late[0], "--to", late[1])
            found, plain = collections.Counter(), folded(*window, "--plain")
            for stack, count in folded(*window).items():
                self.assertTrue(stack.startswith(UNKNOWN + ";"), stack)
                found[next(each for each in plain
                           if each.endswith(stack[len(UNKNOWN) + 1:]))] += count
            self.assertEqual(found, plain)

    def test_read_from_start(self):
        words = (*self.record(Clock.PERF), "--from", "-20us")
        warning, = json_object("profile", *words)["warnings"]
        self.assertEqual(warning["code"], "unknown_callers")
        self.assertIn("--plain follows the stacks from the start", warning["message"])
        self.assertEqual(json_object("profile", *words, "--plain")["warnings"], [])


if __name__ == "__main__":
    main()
