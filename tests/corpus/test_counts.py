"""Counts of real programs and firmware give what their trace gives."""

from fleets import files_of
from support import CORPUS, TestCase, json_object, main, needs_corpus, traceloom

WORKLOADS = CORPUS / "workloads"


@needs_corpus
class Counts(TestCase):
    def check(self, captures, *options):
        folder = self.scratch()
        parts = [folder / f"part{index}" for index in range(len(captures))]
        for capture, part in zip(captures, parts):
            traceloom("export", capture, *options, "--format=counts", "-o", part)
        profiles = []
        for name, inputs in (("direct", captures), ("counted", parts)):
            profiles.append({**json_object("profile", *inputs, *options), "warnings": None})
            for kind in ("bolt", "counts"):
                traceloom("export", *inputs, *options, "--format", kind, "-o",
                          folder / f"{name}.{kind}")
        self.assertEqual(*profiles)
        self.assertEqual(files_of(folder / "counted"), files_of(folder / "direct"))

    def test_a_program(self):
        small = WORKLOADS / "small"
        self.check([small, small / "perf.data"], "--symfs", small / "symfs")

    def test_firmware(self):
        rtos = WORKLOADS / "rtos"
        self.check([rtos / name for name in ("etm", "etm-itm", "swo.bin", "mtb.bin")],
                   "--elf", rtos / "firmware.elf")


if __name__ == "__main__":
    main()
