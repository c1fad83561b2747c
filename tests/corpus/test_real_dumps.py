"""The firmware cases, and the RTOS's buffers and RAM as text."""

import json

from captures import texts
from dump_texts import FORMS, saved
from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus, traceloom

CASES = CORPUS / "cases/firmware"
RTOS = CORPUS / "workloads/rtos"
FIRMWARE = ("--elf", RTOS / "firmware.elf")
RAM = 0x38000000


def totals(*words):
    found = json_object("stats", *words, "--strict")["sources"]
    return [(each["instructions"], each["path_digest"]) for each in found if each["instructions"]]


@needs_corpus
class Cases(TestCase):
    def test_each_dump(self):
        expected = totals(CASES / "wild-call.bin", "--elf", CASES / "wild.elf")
        self.assertEqual(expected[0][0], 372)
        for name in ("-gdb.txt", "-openocd.txt", "-words.txt", ".hex", ".srec"):
            self.assertEqual(totals(CASES / f"dump{name}", "--elf", CASES / "wild.elf"), expected)
        self.assertEqual(totals(CASES / "wild-call.bin", "--elf", CASES / "wild.hex"), expected)

    def test_each_stream(self):
        for name in ("swo-saleae.csv", "swo-sigrok.txt"):
            self.assertEqual(texts(CASES / name, "--strict"), [f"reading {n}" for n in range(40)])
        self.assertEqual(texts(CORPUS / "cases/orbflow.bin", "--strict"), ["pump started"] * 20)


@needs_corpus
class Rtos(TestCase):
    def lines(self, name, form):
        return FORMS[form]((RTOS / name).read_bytes(), RAM)

    def save(self, lines):
        path = self.scratch() / "dump.txt"
        path.write_bytes(saved(lines, "\r\n"))
        return path

    def test_wrapped_buffers(self):
        truth = json.loads((RTOS / "truth.json").read_text())
        for name, key, pointer in (("etb-wrapped.bin", "etb", RAM + 0x40a0),
                                   ("mtb.bin", "mtb", 0x8c74)):
            path = self.save(self.lines(name, "jlink 4"))
            for words in ((), ("--write-pointer", pointer)):
                self.assertEqual(totals(path, *FIRMWARE, *words),
                                 [(truth[key]["instructions"], truth[key]["digest"])])

    def test_a_missing_line_does_not_hide_the_seam(self):
        def last_range(path):
            found = json_lines("decode", path, *FIRMWARE)
            return [each["end"] for each in found if each["kind"] == "range"][-1]

        for name in ("etb-wrapped.bin", "mtb.bin"):
            lines = self.lines(name, "openocd 4")
            for index in (1, 50, len(lines) - 1):
                with self.subTest(name, index=index):
                    path = self.save(lines[:index] + lines[index + 1:])
                    self.assertEqual(last_range(path), last_range(RTOS / name))

    def test_memory(self):
        def backtrace(memory):
            return traceloom("backtrace", RTOS / "mtb.bin", *FIRMWARE, "--memory", memory).stdout

        expected = backtrace(f"{RTOS}/ram.bin@{RAM:#x}")
        for form, place in (("gdb 4", ""), ("Intel HEX", ""), ("words", f"@{RAM:#x}")):
            path = self.save(self.lines("ram.bin", form))
            self.assertEqual(backtrace(f"{path}{place}"), expected)


if __name__ == "__main__":
    main()
