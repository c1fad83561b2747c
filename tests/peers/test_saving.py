"""The manual's commands for GDB save each kind of sink, whether it has wrapped or not."""

import random
import re
import sys
from pathlib import Path

from sinks import REGISTERS, SIZE
from support import ROOT, TestCase, json_object, main, run
from tracegen import mtb
from tracegen.frames import frame
from tracegen.unit import Settings, Unit

FIRMWARE = mtb.Firmware(random.Random(1))


class Gdb(TestCase):
    def check(self, kind, sent, code):
        folder = self.scratch()
        script = re.search(r"```gdb\n(.*?)```", (ROOT / "docs/dumps.md").read_text(), re.S)[1]
        for name, data in (("sent", sent), ("kept", sent[-SIZE:]), ("save.gdb", script.encode()),
                           ("code", code)):
            (folder / name).write_bytes(data)
        model = f"{sys.executable} -B {Path(__file__).resolve().with_name('sinks.py')} {kind}"
        said = run("gdb-multiarch", "-batch", "-nx", "-ex", "set architecture arm",
                   "-ex", f"target remote | {model} {folder}/sent", "-ex", f"cd {folder}",
                   "-x", folder / "save.gdb", "-ex", f"save_{kind} {REGISTERS:#x}").stdout
        flag = re.search(r"--write-pointer \w+", said)[0].split()
        base = FIRMWARE.base if kind == "mtb" else FIRMWARE.program.base
        saved, kept = (
            json_object("stats", *words, "--bin", f"{folder}/code@{base}", "--strict")["sources"][0]
            for words in ([folder / "trace.bin", *flag], [folder / "kept"]))
        self.assertTrue(saved["instructions"])
        self.assertEqual(saved["path_digest"], kept["path_digest"])

    def test_coresight_sinks(self):
        for count in (300, 3000):
            steps = FIRMWARE.program.run(random.Random(2), count)
            sent = frame([(0x10, Unit(Settings(sync_period=256)).run(steps))])
            self.assertEqual(len(sent) > SIZE, count == 3000)
            for kind in ("etb", "etf", "etr"):
                with self.subTest(kind, count=count):
                    self.check(kind, sent, FIRMWARE.program.code)

    def test_the_micro_trace_buffer(self):
        for count in (50, 500):
            sent = bytes(mtb.Run(FIRMWARE, random.Random(2), count).packets)
            self.check("mtb", sent, FIRMWARE.code)


if __name__ == "__main__":
    main()
