"""The demo capture, the script that makes it, and the example clients."""

import platform
import sys
import unittest

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, copy_demo, reported, totals
from support import (BUILD, DEMO, ROOT, SANITIZED, TRACELOOM, TestCase, json_lines, json_object,
                     main, needs_cross, run)
from tracegen import qemu


@needs_cross
class Demo(TestCase):
    def check_against_qemu(self, folder):
        (folder / "demo.elf").chmod(0o755)
        expected = totals(qemu.run(folder / "demo.elf"))
        self.assertEqual(reported(json_object("stats", folder, "--strict")), {0x10: expected})
        return expected

    def test_it_decodes_to_what_qemu_runs(self):
        expected = self.check_against_qemu(copy_demo(self.scratch()))
        self.assertEqual(expected["instructions"], DEMO_INSTRUCTIONS)

    @unittest.skipUnless(platform.machine() == "x86_64" and not SANITIZED, "it needs plain x86-64")
    def test_a_processor_without_avx2(self):
        done = run("qemu-x86_64", "-cpu", "qemu64", TRACELOOM, "decode", DEMO)
        self.assertEqual(done.stdout, run(TRACELOOM, "decode", DEMO, "--plain").stdout)

    def test_it_can_be_made_again(self):
        folder = self.scratch()
        run(sys.executable, "-B", ROOT / "examples/demo/generate.py", folder)
        self.check_against_qemu(folder)


class Examples(TestCase):
    def test_count(self):
        self.assertEqual(run(BUILD / "examples/example_count", DEMO).stdout,
                         f"{DEMO_INSTRUCTIONS} instructions\n")

    def test_stream(self):
        with open(DEMO / "trace.bin") as trace:
            done = run(BUILD / "examples/example_stream", DEMO_ELF, "0x400000", stdin=trace)
        self.assertEqual(done.stdout.split(),
                         [f"{each['start'][2:]}-{each['end'][2:]}"
                          for each in json_lines("decode", DEMO) if each["kind"] == "range"])

    def test_a_whole_chip_on_one_timeline(self):
        folder = self.scratch()
        done = run(sys.executable, "-B", ROOT / "examples/soc/generate.py", TRACELOOM, folder)
        self.assertEqual(done.stderr, "")
        for name in ("soc.html", "soc.fxt"):
            data = (folder / name).read_bytes()
            for track in (b"partition", b"filter", b"conv", b"cycles", b"queue depth"):
                self.assertIn(track, data)

    def test_a_protocol_from_outside(self):
        done = run(BUILD / "examples/example_protocol", text=False,
                   input=bytes.fromhex("a5 01 2c 01  00 00  a5 02 07 00  a5 03"))
        self.assertEqual(done.stdout.decode().splitlines(),
                         ["channel 1: 300", "damage at 4", "channel 2: 7", "damage at 10"])


if __name__ == "__main__":
    main()
