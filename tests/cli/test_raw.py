"""A bare dump and a program, with everything else worked out."""

import random
import shlex

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, copy_demo, random_snapshot, reported, totals
from support import DEMO, ROOT, TestCase, json_lines, json_object, main, needs_cross, traceloom
from tracegen import qemu
from tracegen.frames import frame
from tracegen.unit import Settings, Unit

TRACE = (DEMO / "trace.bin").read_bytes()
SYNC = b"\xff\xff\xff\x7f"


def itm(text, port=0):
    return b"".join(bytes([port << 3 | 1, byte]) for byte in text)


class Case(TestCase):
    def dump(self, data):
        path = self.scratch() / "dump.bin"
        path.write_bytes(data)
        return path

    def instructions(self, *words, **options):
        return sum(each["instructions"]
                   for each in json_object("stats", *words, **options)["sources"])


class Detection(Case):
    def test_every_framing(self):
        port = b"".join(SYNC + TRACE[at:at + 64] for at in range(0, len(TRACE), 64))
        blocks = b"".join(port[at:at + 504].ljust(504, b"\0") + bytes(6)
                          + bytes([-at // 504 % 256, 0]) for at in range(0, len(port), 504))
        bare = bytes.fromhex("".join(each["bytes"] for each in json_lines("packets", DEMO)))
        for framing, data in (("frames", TRACE), ("frames,offset=6", bytes(6) + TRACE),
                              ("tpiu", b"\x12" + port), ("dstream", blocks), ("none", bare)):
            with self.subTest(framing):
                path = self.dump(data)
                self.assertIn(f"--framing {framing}\n", traceloom("info", path).stdout)
                self.assertEqual(self.instructions(path, "--elf", DEMO_ELF), DEMO_INSTRUCTIONS)

    def test_a_few_stated_frames_start_at_the_first_byte(self):
        watches = [(source, bytes(5) + bytes([0x80, 0x8f, source, 0, 0, 0, 0xc0, 9]))
                   for source in (1, 2)]
        elements = json_lines("decode", self.dump(frame(watches)), "--framing", "frames",
                              "--source", "itm,id=1", "--source", "itm,id=2")
        self.assertEqual([each["value"] for each in elements if each["kind"] == "watch"],
                         ["0x1", "0x2"])

    def test_standard_input(self):
        self.assertEqual(self.instructions("-", "--elf", DEMO_ELF, input=TRACE, text=False),
                         DEMO_INSTRUCTIONS)

    def test_settings_are_found_and_printed_as_flags(self):
        folder = self.scratch()
        runs = random_snapshot(folder, 4, [Settings(return_stack=True, cycles=True),
                                           Settings(speculation=32)], 5000)
        words = [folder / "trace.bin", "--bin", f"{folder}/code.bin@0x400000"]
        flags = shlex.split(" ".join(each["flags"]
                                     for each in json_object("info", *words)["assumptions"]))
        self.assertEqual(json_object("info", *words, *flags)["assumptions"], [])
        for given in ([], flags):
            self.assertEqual(reported(json_object("stats", *words, *given)),
                             {key: totals(steps) for key, steps in runs.items()})

    @needs_cross
    def test_a_position_independent_program(self):
        program = qemu.build(ROOT / "examples/demo/demo.c", self.scratch() / "pie", "-O1",
                             "-fno-inline", "-nostdlib", "-static-pie", "-Wl,-estart")
        base = 0xaaaab7650000
        steps = [step._replace(start=step.start + base, end=step.end + base, next=step.next + base)
                 for step in qemu.run(program)]
        path = self.dump(frame([(1, Unit(Settings()).run(steps))]))
        for elf in (f"{program}@{base:#x}", program):
            self.assertEqual(reported(json_object("stats", path, "--elf", elf)), {1: totals(steps)})

    def test_a_tie_names_the_flag(self):
        trace = bytes.fromhex("00 00 00 00 00 80 08 01 01 10 00 00 84 42 01 84")
        done = traceloom("packets", self.dump(trace + b"\x42\x7e"), "--source", "etmv3")
        self.assertRegex(done.stderr,
                         "timestamp encoding cannot be told.* but etmv3,.*; .* with --source")

    def test_an_empty_result_explains_itself(self):
        done = traceloom("decode", DEMO / "trace.bin", "--elf", f"{DEMO_ELF}@0x800000", status=1)
        for part in ("framing frames", "0x10 (22967 bytes)", "was found", "0x400410", "--elf"):
            self.assertIn(part, done.stderr)

    def test_wrong_options(self):
        for words in (["--source", "etm9"], ["--source", "ptm,TRCCONFIGR=1"], ["--bin", DEMO_ELF],
                      ["--framing", "usb"], ["--bin", f"{DEMO_ELF}@08000000"]):
            self.assertIn(str(words[1])[:3],
                          traceloom("stats", DEMO / "trace.bin", *words, status=2).stderr)


class Damage(Case):
    def snapshot_with(self, trace):
        folder = copy_demo(self.scratch())
        (folder / "trace.bin").write_bytes(trace)
        return folder

    def test_frames_that_slip_lose_only_up_to_the_next_sync(self):
        for data in (TRACE[5:], TRACE[:-7], TRACE[:9000] + TRACE[9006:],
                     TRACE[:15003] + TRACE[15010:], TRACE[4001:] + TRACE[:4001]):
            for words in ([self.snapshot_with(data)], [self.dump(data), "--elf", DEMO_ELF]):
                self.assertAlmostEqual(self.instructions(*words) / DEMO_INSTRUCTIONS, 0.95,
                                       delta=0.051)

    def test_frames_that_are_declared_raw(self):
        folder = self.snapshot_with(TRACE)
        ini = folder / "trace.ini"
        ini.write_text(ini.read_text().replace("coresight", "source_data"))
        self.assertIn("its bytes are formatted frames", traceloom("stats", folder).stderr)
        self.assertEqual(self.instructions(folder), DEMO_INSTRUCTIONS)

    @needs_cross
    def test_a_wrong_image_is_named(self):
        other = qemu.build(ROOT / "examples/demo/demo.c", self.scratch() / "other.elf", "-O2",
                           "-Wl,-estart", *qemu.FREESTANDING)
        done = traceloom("stats", DEMO, "--elf", other, "--strict", status=3)
        self.assertRegex(done.stderr, r"other.elf disagrees with the trace .*%")

    def test_every_byte_is_accounted_for(self):
        data = bytearray(TRACE[1600:] + frame([(0x33, bytes(range(50)))]))
        data[4001:4014] = b"\x08" * 13
        buffer = json_object("stats", self.snapshot_with(data))["buffers"][0]
        parts = [buffer[key] for key in ("decoded", "padding", "before_sync", "lost", "unknown_id")]
        self.assertEqual((sum(parts), buffer["unknown_id"]), (len(data), 50))
        self.assertTrue(0 < buffer["lost"] < 1100 and 0 < buffer["before_sync"] < 1100, buffer)

    def test_noise_never_crashes(self):
        chance = random.Random(8)
        for size in (0, 1, 15, 700, 20000):
            done = traceloom("stats", self.dump(chance.randbytes(size)), status=None)
            self.assertIn(done.returncode, (0, 1), done.stderr)


class Log(Case):
    def test_lines_by_port(self):
        path = self.dump(itm(b"Hel") + itm(b"other\n", 1) + itm(b"lo\x1b[2J\r\nend")
                         + bytes.fromhex("13 2c 01 00 00"))
        self.assertEqual(traceloom("log", path).stdout.splitlines(), [
            "0x0 write channel=1: other", "0x0 write channel=0: Hello\\x1b[2J",
            "0x0 write channel=2 value=0x12c", "0x0 write channel=0: end"])
        self.assertEqual(traceloom("log", path, "--port", 0, text=False).stdout,
                         b"Hello\x1b[2J\r\nend")
        self.assertIn("--port", traceloom("log", path, "--port", 9, status=1).stderr)


if __name__ == "__main__":
    main()
