"""Output never depends on the number of threads."""

import hashlib
import random
import re

from captures import DEMO_ELF, FORMATS, copy_demo, random_snapshot, reported, totals
from support import DEMO, SANITIZED, TestCase, assemble, json_object, main, run, traceloom
from tracegen import snapshot
from tracegen.etm4 import encode
from tracegen.frames import BARRIER, frame
from tracegen.unit import Settings

SETTINGS = [Settings(return_stack=True, timestamps=True), Settings(speculation=8, cycles=True),
            Settings(context_id=9, return_stack=True, speculation=4, sync_period=300)]
# A sanitizer is slow, so it gets each kind of threaded work once, and no plain twins.
WAYS = [["--threads=2"], ["--threads=5"]] + ([] if SANITIZED else [["--threads=1", "--plain"]])
CHUNK = 128 << 10  # of a short buffer
PADDING = b"\x01" + bytes(15)
REPEATS = 12  # makes several chunks


class Threads(TestCase):
    def generate(self, settings):
        folder = self.scratch()
        runs = random_snapshot(folder, 1, settings, 20000)
        trace = ((folder / "trace.bin").read_bytes() + BARRIER) * REPEATS
        (folder / "trace.bin").write_bytes(trace)
        self.assertGreater(len(trace), 1 << 19)
        return folder, runs, trace

    def assert_same_for_any_threads(self, *words):
        outputs = set()
        for options in WAYS:
            done = traceloom(*words, *options, text=False)
            outputs.add(hashlib.sha256(done.stdout + done.stderr).digest())
        self.assertEqual(len(outputs), 1, words)

    def test_the_path_is_the_one_that_ran(self):
        folder, runs, _ = self.generate(SETTINGS)
        expected = {key: totals(steps * REPEATS) for key, steps in runs.items()}
        for threads in (3, ) if SANITIZED else (1, 2, 7):
            self.assertEqual(reported(json_object("stats", folder, "--threads", threads)), expected)
        self.assert_same_for_any_threads("decode", folder)

    def test_damage_near_the_joins(self):
        folder, _, trace = self.generate(SETTINGS)
        chance = random.Random(2)
        damaged = bytearray(trace)
        for join in range(1 << 16, len(trace) - 4000, 1 << 16):
            for _ in range(6):
                damaged[join + chance.randint(-300, 3000)] = chance.randrange(256)
        (folder / "trace.bin").write_bytes(damaged)
        self.assert_same_for_any_threads("stats", folder)
        if not SANITIZED:
            self.assert_same_for_any_threads("decode", "--json", folder)

    def test_a_break_at_the_end_of_every_chunk(self):
        folder = self.scratch()
        runs = random_snapshot(folder, 4, SETTINGS[:1], 20000)
        piece = (folder / "trace.bin").read_bytes()
        piece += PADDING * ((CHUNK - len(piece)) // len(PADDING) - 1) + BARRIER
        self.assertEqual(len(piece), CHUNK)
        (folder / "trace.bin").write_bytes(piece * REPEATS)
        self.assertEqual(reported(json_object("stats", folder, "--threads=3")),
                         {0x10: totals(runs[0x10] * REPEATS)})
        self.assert_same_for_any_threads("stats", folder)

    def test_a_listing_too_long_for_a_worker_to_keep(self):
        folder = self.scratch()
        period = encode("sync; address 1000 a64") + encode("atoms EE") * 2000
        snapshot.write(folder, frame([(0x10, period)]) * 130,
                       [snapshot.Source(Settings().registers(0x10))],
                       [snapshot.Dump("code.bin", 0, 0x1000, 4)])
        (folder / "code.bin").write_bytes(assemble("top: b top"))
        listing = traceloom("decode", "--json", folder, "--threads=3").stdout
        self.assertEqual(listing.count('"range"'), 130 * 4000)

    def test_thumb_code_that_starts_or_ends_at_address_2(self):
        """A list of segments marks its end with that number."""
        folder = self.scratch()
        chance = random.Random(5)
        paths = ["address 0 t32; atoms NE", "address 0 t32; atoms EENE",
                 "address 2 t32; atoms E"]
        periods = [f"sync; address 2 t32 a32; atoms E; {'; '.join(chance.choices(paths, k=80))}; "
                   "address 0 t32; atoms EEN" for _ in range(20)]
        code = assemble("top: beq out; nop; bx r0; out: b top", "thumbv7a")
        trace = encode("; ".join(periods))
        snapshot.write(folder, frame([(0x10, trace)]),
                       [snapshot.Source(Settings().registers(0x10))],
                       [snapshot.Dump("code.bin", 0, 0, len(code))])
        (folder / "code.bin").write_bytes(code)
        self.assert_same_for_any_threads("export", folder, "--format=counts", "-o", "-")

    def test_every_export(self):
        folder = copy_demo(self.scratch())
        (folder / "trace.bin").write_bytes((folder / "trace.bin").read_bytes() * 45)
        for name in ("folded", "llvm", "html") if SANITIZED else FORMATS:
            self.assert_same_for_any_threads("export", folder, "--format", name, "-o", "-")

    def test_functions_are_numbered_by_address(self):
        """The order in which threads first meet them is a race."""
        text = traceloom("export", DEMO, "--format=callgrind", "-o", "-").stdout
        numbers = {name: int(number) for number, name in re.findall(r"fn=\((\d+)\) (\w+)", text)}
        symbols = run("llvm-nm", "--numeric-sort", "--just-symbol-name", DEMO_ELF).stdout.split()
        self.assertEqual(sorted(numbers, key=numbers.get),
                         [name for name in symbols if name in numbers])
        self.assertEqual(len(numbers), 10)

    def test_chunks_with_no_sync_point(self):
        folder = self.scratch()
        runs = random_snapshot(folder, 3, [Settings(return_stack=True, sync_period=10**9)], 300000)
        trace = (folder / "trace.bin").read_bytes()
        self.assertGreater(len(trace), 1 << 17)
        if not SANITIZED:
            self.assert_same_for_any_threads("decode", folder)
        (folder / "trace.bin").write_bytes((trace + BARRIER) * 5)
        self.assertEqual(reported(json_object("stats", folder, "--threads=3")),
                         {0x10: totals(runs[0x10] * 5)})


if __name__ == "__main__":
    main()
