"""A circular buffer is read oldest first, by its write pointer or by finding its seam."""

import random
import re

from damage import Outcome, flipped
from support import TestCase, json_lines, json_object, main, traceloom
from tracegen import itm, snapshot
from tracegen.a64 import RandomProgram
from tracegen.frames import frame, interleave, ring
from tracegen.older import OlderUnit, a32_code
from tracegen.repeat import Repeater
from tracegen.unit import Settings, Unit

TIMED = Settings(timestamps=True, return_stack=True, sync_period=512)
UNTIMED = Settings(sync_period=512)
PROGRAM = RandomProgram(random.Random(3), 0x400000, 300)
SIZE = 4096


def steps(seed, count):
    return list(PROGRAM.run(random.Random(seed), count))


def run(time, count=3000, settings=TIMED):
    return Unit(settings, time).run(steps(time, count))


def stopped(trace, trace_id=0x10):
    """In frames, of which the last is surely padded."""
    return frame([(trace_id, trace), (0, bytes(2))])


def rotated(kept, pointer):
    return kept[len(kept) - pointer:] + kept[:len(kept) - pointer]


LONG = run(5000, 8000)
WHOLE = stopped(LONG)


class Case(TestCase):
    code = PROGRAM.code

    def snapshot(self, data, framed=True):
        folder = snapshot.write(
            self.scratch(), data, [snapshot.Source(TIMED.registers())],
            [snapshot.Dump("code.bin", 0, PROGRAM.base, len(PROGRAM.code))], framed)
        (folder / "code.bin").write_bytes(self.code)
        return folder

    def dump(self, data):
        """The words that give it as a raw file, and then its code."""
        folder = self.snapshot(data)
        return [folder / "trace.bin", "--bin", f"{folder}/code.bin@{PROGRAM.base}"]

    def result(self, *words, **options):
        """The path's digest, and the codes of the warnings."""
        stats = json_object("stats", *words, **options)
        return stats["sources"][0]["path_digest"], [each["code"] for each in stats["warnings"]]

    def order(self, *words):
        (buffer,) = json_object("info", *words)["buffers"]
        return buffer["order"], buffer["oldest"]


class Rings(Case):
    def check(self, whole, pointers):
        kept = whole[-SIZE:]
        expected = self.result(*self.dump(kept))
        self.assertEqual(expected[1], [])
        for pointer in pointers:
            with self.subTest(pointer=pointer):
                words = self.dump(rotated(kept, pointer))
                self.assertEqual(self.result(*words), expected)
                self.assertEqual(self.result(*words, "--write-pointer", pointer), expected)
                self.assertEqual(self.order(words[0]), ("wrapped", pointer))

    def test_with_timestamps(self):
        self.check(WHOLE, (16, 160, 2000, SIZE - 160, SIZE - 16))

    def test_without_timestamps(self):
        self.check(stopped(run(5000, 8000, UNTIMED)), (32, 1600, SIZE - 32))

    def test_etmv3_and_ptm(self):
        self.code = a32_code(PROGRAM)
        for ptm in (False, True):
            self.check(stopped(OlderUnit(ptm, sync_period=512).run(steps(1, 8000))), (48, 2400))

    def test_a_large_buffer(self):
        size = 272 << 10
        repeater = Repeater(steps(1, 3000), TIMED, framed=False)
        untimed = run(1, 3000, UNTIMED)
        for trace in (b"".join(map(repeater.copy, range(size // len(repeater.bytes) + 1))),
                      untimed * (size // len(untimed) + 1)):
            kept = stopped(trace)[-size:]
            for pointer in (64, 200000, size - 64):
                self.assertEqual(self.order(self.snapshot(rotated(kept, pointer))),
                                 ("wrapped", pointer))

    def test_itm_alone(self):
        lines = "".join(f"line {number}\n" for number in range(400))
        data, pointer = ring(stopped(itm.text(0, lines), 1), SIZE)
        for flags in ([], ["--write-pointer", pointer]):
            shown = traceloom("log", self.dump(data)[0], "--port", 0, *flags).stdout
            self.assertTrue(lines.endswith(shown[8:]) and len(shown) > 1700, shown)

    def test_an_itm_takes_the_high_bits_of_its_time_from_the_other_trace(self):
        start = 5 << 26
        writes = itm.global_time(start) + b"".join(
            itm.text(0, "tick\n") + itm.global_low(start + 10 * turn) for turn in range(700))
        trace = run(start, 8000)[:len(writes)]
        data, _ = ring(interleave({1: writes, 0x10: trace}, 40) + stopped(b""), SIZE)
        times = [each["value"] for each in json_lines("decode", *self.dump(data))
                 if (each["id"], each["kind"]) == (1, "timestamp")]
        self.assertEqual(times[-100:], [start + 10 * turn for turn in range(600, 700)])

    def test_one_source_of_two_may_start_at_the_first_byte(self):
        other = run(9, 8000, UNTIMED)
        newer = frame([(0x10, LONG[:1800]), (0x11, other[3000:3100]), (0, bytes(2))])
        words = self.dump(newer + frame([(0x11, other[:3000])])[len(newer) - SIZE:])
        self.assertEqual(self.order(*words, "--write-pointer", len(newer)), ("wrapped", len(newer)))
        self.assertNotIn("stale_bytes", self.result(*words)[1])

    def test_a_snapshot_and_a_pipe(self):
        data, pointer = ring(WHOLE, SIZE)
        expected = self.result(self.snapshot(WHOLE[-SIZE:]))
        for flags in ([], ["--write-pointer", pointer]):
            self.assertEqual(self.result(self.snapshot(data), *flags), expected)
            self.assertEqual(
                self.result("-", *self.dump(b"")[1:], *flags, input=data, text=False), expected)

    def test_info_says_what_was_worked_out(self):
        data, pointer = ring(WHOLE, SIZE)
        self.assertRegex(traceloom("info", *self.dump(data)).stdout,
                         f"(?s)wrapped: .* at {pointer:#x},.*assumed --write-pointer {pointer:#x}")

    def test_a_buffer_that_has_not_wrapped(self):
        written = stopped(run(7, 800))
        expected, _ = self.result(*self.dump(written))
        for before, warnings in ((b"", []), (random.Random(1).randbytes(SIZE), ["stale_bytes"]),
                                 (WHOLE[16:SIZE + 16], ["stale_bytes"])):
            data, pointer = ring(written, SIZE, before)
            for flags in ([], ["--write-pointer", pointer]):
                self.assertEqual(self.result(*self.dump(data), *flags), (expected, warnings))


class UnmarkedSeams(Case):
    def ranges(self, folder, *flags):
        return [(each["start"], each["end"]) for each in json_lines("decode", folder, *flags)
                if each["kind"] == "range"]

    def test_the_pointer_needs_no_mark(self):
        for pointer in (1, 2001, SIZE - 1):
            folder = self.snapshot(rotated(LONG[-SIZE:], pointer), False)
            self.assertEqual(self.result(folder, "--write-pointer", pointer),
                             self.result(self.snapshot(LONG[-SIZE:], False)))

    def test_what_is_in_doubt_is_left_out(self):
        for framed, kept in ((False, LONG[-SIZE:]), (True, WHOLE[-SIZE - 64:-64])):
            clean = self.ranges(self.snapshot(kept, framed))
            folder = self.snapshot(rotated(kept, 2000), framed)
            found = self.ranges(folder)
            self.assertEqual(found, clean[:len(found)])
            self.assertGreater(len(found), 0.85 * len(clean))
            self.assertEqual(self.result(folder)[1], ["inexact_seam"])

    def test_the_order_may_be_unknown(self):
        trace = Unit(Settings(sync_period=2048)).run(steps(1, 8000))
        path = self.dump(rotated(frame([(0x10, trace)])[-SIZE - 64:-64], 2000))[0]
        self.assertEqual(self.order(path), ("unknown", 0))
        self.assertIn("the order is unknown", traceloom("packets", path).stderr)
        self.assertEqual(self.order(path, "--write-pointer", 0), ("as_saved", 0))

    def test_so_may_that_of_itm(self):
        whole = stopped(itm.text(0, "".join(f"line {number}\n" for number in range(400))), 1)
        self.assertEqual(self.order(self.dump(rotated(whole[:SIZE], 2000))[0]), ("unknown", 0))
        self.assertEqual(self.order(self.dump(whole[:SIZE])[0]), ("as_saved", 0))


class Pointers(Case):
    def setUp(self):
        data, self.pointer = ring(WHOLE, SIZE)
        self.words = self.dump(data)
        self.expected = self.result(*self.words)

    def test_an_address(self):
        self.assertEqual(self.result(*self.words, "--write-pointer", 0x80005000 + self.pointer),
                         self.expected)

    def test_one_that_is_out_of_range(self):
        for pointer in (SIZE + 16, SIZE + self.pointer, 0x80005010 + self.pointer, 2**64 - 1):
            done = traceloom("stats", *self.words, "--write-pointer", pointer, status=None)
            self.assertTrue(done.returncode and "lies outside" in done.stderr, done.stderr)

    def test_one_that_disagrees_with_the_trace(self):
        for pointer, words in ((self.pointer // 4, "counts words"), (0, f"{self.pointer:#x}"),
                               (self.pointer + 5, "inside a frame")):
            self.assertIn(words, traceloom("stats", *self.words, "--write-pointer", pointer).stderr)


class Hints(Case):
    def test_give_pointer(self):
        folder = self.snapshot(rotated(LONG[-SIZE:], 2000), False)
        self.assertIn("with --write-pointer", traceloom("stats", folder).stderr)
        self.assertEqual(self.result(folder, "--write-pointer", 2000)[1], [])

    def test_choose_buffer(self):
        data, pointer = ring(WHOLE, SIZE)
        folder = self.snapshot(data)
        expected = self.result(folder)
        ini = folder / "trace.ini"
        ini.write_text(ini.read_text().replace("=buffer0", "=buffer0,buffer1")
                       + "[buffer1]\nname=ETB\nfile=trace.bin\n")
        words = [folder, "--write-pointer", pointer]
        self.assertIn("with --buffer", traceloom("stats", *words, status=None).stderr)
        self.assertEqual(self.result(*words, "--buffer", "ETR_0"), expected)


class Linear(Case):
    def test_no_part_of_a_trace_is_reordered(self):
        chance = random.Random(5)
        for whole in (WHOLE, stopped(run(5000, 8000, UNTIMED))):
            for turn in range(12):
                start = chance.randrange(len(whole) - SIZE) // 16 * 16
                part = whole[start:start + SIZE]
                self.assertEqual(self.order(*self.dump(part)), ("as_saved", 0))
                damaged = flipped(part, chance.randrange(SIZE), turn % 8)
                self.assertNotEqual(self.order(*self.dump(damaged))[0], "wrapped")

    def test_flushes_are_no_seams(self):
        data = b"".join(stopped(LONG[at:at + 700]) for at in range(0, len(LONG), 700))
        self.assertEqual(self.order(*self.dump(data[1024:1024 + SIZE])), ("as_saved", 0))

    def test_an_unknown_source_after_a_flush_ends_nothing(self):
        data = stopped(LONG[:700]) + frame([(0x20, b"other"), (0x10, LONG[700:])])
        (buffer,) = json_object("stats", self.snapshot(data[:SIZE]))["buffers"]
        self.assertGreater(buffer["decoded"], 0.9 * SIZE)

    def restart(self, folder):
        outcome = Outcome(folder)
        self.assertTrue(outcome.is_lossy)
        (message,) = outcome.messages("time_goes_back")
        self.assertIn("order of the run is unknown", message)
        return int(re.search(r"at offset (\d+)", message)[1])

    def test_a_restart_loses_nothing(self):
        runs = [frame([(0x10, run(90000))]), frame([(0x10, run(7))])]
        folder = self.snapshot(b"".join(runs))
        self.assertEqual(self.restart(folder), len(runs[0]))
        self.assertEqual(Outcome(folder).instructions,
                         sum(Outcome(self.snapshot(each)).instructions for each in runs))

    def test_a_restart_whose_run_is_the_longer(self):
        first = frame([(0x10, run(9, 1000))])
        folder = self.snapshot(first + frame([(0x10, run(7))]))
        self.assertIn(self.restart(folder) - len(first), range(48))

    def test_a_narrow_counter_that_rolls_over_is_no_seam(self):
        for bits in (32, 48):
            data = frame([(0x10, run((1 << bits) - 100000) + run(7))])
            self.assertFalse(Outcome(self.snapshot(data)).is_lossy)


if __name__ == "__main__":
    main()
