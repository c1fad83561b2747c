"""ELF files that are cut off or overlap, and recordings of many events."""

from support import CORPUS, TestCase, json_object, main, needs_corpus
from tracegen import elf
from tracegen.code import Code
from tracegen.etm4 import encode


class CodeFiles(TestCase):
    def test_a_cut_file_is_named(self):
        folder = self.scratch()
        whole = elf.program(Code({"start": "nop; b start"}), 0x400000)
        (folder / "trace").write_bytes(encode("sync; on; address 400000 a64 el=0; atoms EEE"))
        for cut, status, codes in ((0, 0, []), (1, 3, ["cut_elf"]), (100, 3, ["cut_elf"])):
            (folder / "program").write_bytes(whole[:len(whole) - cut])
            stats = json_object("stats", folder / "trace", "--elf", folder / "program",
                                "--source", "etmv4", "--strict", status=status)
            self.assertEqual([each["code"] for each in stats["warnings"]], codes)
            self.assertEqual(stats["sources"][0]["instructions"], 6)

    @needs_corpus
    def test_an_elf_header_does_not_hide_a_bootloader(self):
        cases = CORPUS / "cases/firmware"
        for first, second in (("boot.elf", "app.elf"), ("app.elf", "boot.elf")):
            profile = json_object("profile", cases / "boot-then-app.bin", "--elf", cases / first,
                                  "--elf", cases / second, "--strict")
            self.assertEqual(profile["instructions"], 167)

    @needs_corpus
    def test_every_event_is_kept(self):
        cases = CORPUS / "cases/stress"
        profile = json_object("profile", cases / "events-65.data", "--symfs", cases)
        self.assertEqual({len(each["events"]) for each in profile["functions"]}, {65})


if __name__ == "__main__":
    main()
