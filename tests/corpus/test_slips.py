"""The bounds on damage, for the workloads and for real trace of each protocol."""

import random
import re
import shutil
from pathlib import Path

from damage import Bounds, Outcome, without
from support import CORPUS, TestCase, json_object, main, needs_corpus, traceloom

WORKLOADS = CORPUS / "workloads"


class Workload(Bounds):
    def setUp(self):
        source = WORKLOADS / self.name
        self.folder = self.scratch()
        for ini in source.glob("*.ini"):
            shutil.copyfile(ini, self.folder / ini.name)
        (self.folder / "symfs").symlink_to(source / "symfs")
        self.elf = source / "symfs/opt/demo" / self.name
        self.trace = (source / "trace.bin").read_bytes()[:2 << 20]

    def outcomes(self, data, *flags):
        (self.folder / "trace.bin").write_bytes(data)
        yield Outcome(self.folder, *flags)
        yield Outcome(self.folder / "trace.bin", "--elf", self.elf, *flags)


@needs_corpus
class Sqlite(Workload, TestCase):
    name = "sqlite"


@needs_corpus
class Lua(Workload, TestCase):
    name = "lua"


@needs_corpus
class Smp(Workload, TestCase):
    name = "smp"


@needs_corpus
class Captures(TestCase):
    def packets(self, folder):
        """The trace ID, offset and bytes of each whole packet."""
        found = re.findall(r"^(\w+) @(\d+) (?!cut_off).*bytes=(\w+)$",
                           traceloom("packets", folder).stdout, re.M)
        return {(key, int(offset), data) for key, offset, data in found}

    def test_a_slip_invents_no_packets(self):
        for case in ("field/am243x-r5-freertos/snapshot", "field/juno-csal/snapshot",
                     "field/lpc1769-swo/snapshot", "field/stm32h747-buffer/snapshot",
                     "opencsd/TC2", "opencsd/stm_only", "opencsd/a55-test-tpiu"):
            folder = shutil.copytree(CORPUS / "captures" / case, self.scratch() / "copy",
                                     copy_function=shutil.copyfile)
            path = Path(json_object("info", folder)["buffers"][0]["path"])
            data = path.read_bytes()
            clean = self.packets(folder)
            for size in (1, 2):
                at = random.Random(size).randrange(len(data) // 4, len(data) // 2)
                path.write_bytes(without(data, [at], size))
                got = {(key, offset + size * (offset >= at), own)
                       for key, offset, own in self.packets(folder)}
                with self.subTest(case=case, size=size):
                    # ITM needs no sync, so it may resume inside a packet.
                    self.assertLessEqual(len(got - clean), 2 * ("stm32h747" in case))
                    self.assertGreater(len(got), 0.8 * len(clean))


if __name__ == "__main__":
    main()
