"""The firmware's wrapped buffers, and real captures that are turned into such."""

import json
import shutil

from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus

RTOS = CORPUS / "workloads/rtos"
FIRMWARE = ["--elf", RTOS / "firmware.elf"]


@needs_corpus
class Firmware(TestCase):
    def check(self, name, path, *flags, warnings=()):
        truth = json.loads((RTOS / "truth.json").read_text())[name]
        stats = json_object("stats", path, *FIRMWARE, *flags, "--strict")
        source = stats["sources"][-1]
        self.assertEqual((source["instructions"], source["ranges"], source["path_digest"]),
                         (truth["instructions"], truth["ranges"], truth["digest"]))
        self.assertEqual([each["code"] for each in stats["warnings"]], list(warnings))

    def test_the_etb(self):
        for flags in ([], ["--write-pointer", "0x40a0"]):
            self.check("etb", RTOS / "etb-wrapped.bin", *flags)

    def test_the_etb_with_its_pointer_anywhere(self):
        data = (RTOS / "etb-wrapped.bin").read_bytes()
        path = self.scratch() / "etb.bin"
        for shift in (0x40a0, 0x4090, 0x40b0, 0x3f00, 0x1000, 0x7000):
            path.write_bytes(data[shift:] + data[:shift])
            self.check("etb", path)

    def test_the_fault_has_its_time_in_both_sources_of_the_etb(self):
        found = json_lines("decode", RTOS / "etb-wrapped.bin", "--from", 7286700, "--to", 7286900)
        self.assertEqual([(each["id"], each.get("timestamp")) for each in found
                          if each.get("type") == "HardFault"], [(1, 7286811), (2, None)])

    def test_the_mtb(self):
        for flags in ([], ["--write-pointer", "0x8c74"], ["--source", "mtb"]):
            self.check("mtb", RTOS / "mtb.bin", *flags)

    def test_the_mtb_in_a_dump_of_the_ram(self):
        path = self.scratch() / "ram.bin"
        path.write_bytes((RTOS / "ram.bin").read_bytes() + (RTOS / "mtb.bin").read_bytes())
        for flags in ([], ["--write-pointer", "0x8c74"]):
            self.check("mtb", path, *flags, warnings=["trace_in_memory"])

    def test_the_mtb_and_the_etm_give_the_same_elements(self):
        mtb, etm = ([{key: value for key, value in each.items() if key not in ("id", "offset")}
                     for each in json_lines("decode", RTOS / name, *FIRMWARE, *flags)
                     if each["kind"] in ("range", "exception", "exception_return")]
                    for name, flags in (("mtb.bin", []), ("etb-wrapped.bin", ["--id", 2])))
        self.assertEqual(etm.pop()["type"], "DebugHalt")
        self.assertEqual(mtb, etm[-len(mtb):])


@needs_corpus
class RealBuffers(TestCase):
    def test_they_are_read_in_order_wherever_the_pointer_is(self):
        for case in ("opencsd/TC2", "opencsd/juno-ret-stck", "opencsd/stm_only"):
            folder = shutil.copytree(CORPUS / "captures" / case, self.scratch() / "snapshot",
                                     copy_function=shutil.copyfile)
            clean = json_object("stats", folder)["sources"]
            (buffer,) = json_object("info", folder)["buffers"]
            self.assertEqual(buffer["order"], "as_saved")
            with open(buffer["path"], "r+b") as file:
                data = file.read()
                file.seek(0)
                file.write(data[-0x1230:] + data[:-0x1230])
            for flags in ([], ["--write-pointer", 0x1230]):
                with self.subTest(case, flags=flags):
                    self.assertEqual(json_object("stats", folder, *flags)["sources"], clean)


if __name__ == "__main__":
    main()
