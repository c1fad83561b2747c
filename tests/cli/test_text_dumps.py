"""Text dumps give what the binary gives, and what is wrong with one is named."""

import random
import shutil
import unittest

from captures import DEMO_ELF, texts
from dump_texts import (ADDRESS, ADDRESSED, FORMS, LISTS, RECORDS, ROWS, gdb, intel_hex,
                        intel_record, openocd, saleae, saleae_table, saved, sigrok, words, xxd)
from support import DEMO, TestCase, json_lines, json_object, main, run, traceloom
from wrappings import itm_lines, readings

LINES = readings(range(10, 26))
TRACE = itm_lines(LINES)
PAGER = "--Type <RET> for more, q to quit, c to continue without paging--"
BANNER = ["GNU gdb (Debian 13.1-3) 13.1", "Open On-Chip Debugger 0.12.0", "",
          "0x08000134 in main () at main.c:12", "xPSR: 0x61000000 pc: 0x08000134 msp: 0x20004000"]
STATED = ("--framing", "none", "--source", "itm")


def every_byte(chance):
    """Returns 32-bit writes with all values of a byte among them, and the values."""
    data = bytes(chance.sample(range(256), 256))
    parts = [data[at:at + 4] for at in range(0, 256, 4)]
    parts += [bytes(4)] * 16 + [chance.randbytes(4) for _ in range(8 * chance.randrange(4))]
    return (bytes(48) + b"\x80" + b"".join(b"\x0b" + part for part in parts) + bytes(6) + b"\x80",
            [int.from_bytes(part, "little") for part in parts])


class Case(TestCase):
    def save(self, data):
        path = self.scratch() / "dump.txt"
        path.write_bytes(data if isinstance(data, bytes) else saved(data))
        return path

    def assert_clean(self, data):
        self.assertEqual(texts(self.save(data), "--strict"), LINES)

    def refusal(self, data):
        return traceloom("log", self.save(data), status=1).stderr


class Forms(Case):
    def test_every_byte_in_every_form_however_it_is_saved(self):
        chance = random.Random(1)
        ways = [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\n", "utf-16-be"),
                ("\r\r\n", "latin-1"), ("\r", "utf-8")]
        for name, write in FORMS.items():
            data, expected = every_byte(chance)
            for way in chance.sample(ways, 2):
                with self.subTest(name, way=way):
                    path = self.save(saved(BANNER + write(data, ADDRESS), *way))
                    found = json_lines("decode", path, *STATED, "--strict")
                    self.assertEqual([int(each["value"], 0) for each in found], expected)

    def test_a_terminal_s_log(self):
        lines = gdb(TRACE, ADDRESS)
        lines[3] = f"\x1b[34m{lines[3][:10]}\x1b[m{lines[3][10:]}".replace("\t", "\xa0 ")
        lines[5:6] = [PAGER + "c", lines[5]]
        lines[9] = f"{PAGER}\r\x1b[K{lines[9]}"
        lines[11] = f"[2025-01-31 12:00:01.123] {lines[11]}"
        self.assert_clean(["\x1b]0;gdb\x07\x1b[?2004h(gdb) x/2i $pc", "=> 0x8000134 <f>:\tadd\tr0",
                           "(gdb) x/2aw $sp", "0x20003ff0:\t0x8000135 <f+1>\t0x0", *lines, "(gdb)"])
        self.assert_clean(b"\xff\xfb\x03\xff\xfb\x01\xff\xfd\x03\xff\xfe\x01Open On-Chip"
                          b" Debugger\r\n\r> mdx\b \b\0\r\n"
                          + saved(openocd(TRACE, ADDRESS), "\r\n") + b"\r> ")

    def test_another_format_whose_command_is_not_shown(self):
        self.assert_clean([*gdb(TRACE, ADDRESS)[1:], "(gdb) 0x20003ff0:\t0x8000135 <f+1>\t0x0",
                           "0x20003ff8:\t0x20000400\t0x0\t0x7"])

    def test_commands_in_any_order_and_size(self):
        chance = random.Random(2)
        for _ in range(10):
            starts = [0, *sorted(chance.sample(range(8, len(TRACE), 8), 5)), len(TRACE)]
            parts = [(start, end + 8 * chance.randrange(9))
                     for start, end in zip(starts, starts[1:])]
            forms = [write for name, write in ROWS.items() if "xxd" not in name]
            self.assert_clean([line for start, end in chance.sample(parts * 2, 12)
                               for line in chance.choice(forms)(TRACE[start:end], ADDRESS + start)])

    def test_looks_at_registers_are_not_trace(self):
        lines = [*openocd(bytes(4), 0xe0041018), *openocd(TRACE, ADDRESS),
                 *openocd(b"\1\2\3\4", 0xe0041018), *gdb(bytes(4), ADDRESS + len(TRACE) + 64),
                 *openocd(bytes(64), 0xe000ed00), "(gdb) x/xw 0x70000000",
                 "0x70000000:\tCannot access memory at address 0x70000000"]
        self.assert_clean(lines)
        self.assertIn("0xe000ed00 lies apart", traceloom("log", self.save(lines)).stderr)

    def test_a_table_that_a_spreadsheet_saved(self):
        lines = saleae(TRACE, 0)
        self.assert_clean(["Capture 3", "", *(line.replace(",", ";").replace(".", ",")
                                              for line in lines), ";;;"])
        self.assert_clean([",".join(f'"{cell}"' for cell in line.split(",")[::-1])
                           for line in lines])
        self.assert_clean(lines[1:])

    def test_many_zeros_are_not_bits(self):
        self.assert_clean(FORMS["sigrok decimal"](TRACE + bytes(8000) + b"\x80", 0))

    def test_from_a_pipe(self):
        done = traceloom("log", "-", "--port", 0, input=saved(gdb(TRACE, ADDRESS)).decode())
        self.assertEqual(done.stdout.splitlines(), LINES)

    def test_the_real_tools(self):
        path = self.save(TRACE[:-2] + bytes(85) + b"\x80" + TRACE[-2:] + b"\x70")
        expected = json_lines("decode", path)
        for command in ("xxd", "xxd -e", "xxd -a -g1", "xxd -p", "xxd -i", "hexdump -C",
                        "od -Ax -tx1z"):
            with self.subTest(command):
                if not shutil.which(command.split()[0]):
                    raise unittest.SkipTest(f"needs {command}")
                text = run(*command.split(), path, text=False).stdout
                self.assertEqual(json_lines("decode", self.save(text)), expected)


class Damage(Case):
    def assert_gap(self, lines, pattern):
        path = self.save(lines)
        done = traceloom("log", path, "--strict", status=3)
        self.assertRegex(done.stderr, "dump.txt: " + pattern)
        found = json_lines("decode", path)
        self.assertIn("break", [each.get("reason") for each in found])
        return found

    def test_a_missing_line_is_a_gap_and_moves_nothing(self):
        chance = random.Random(3)
        for name, write in ADDRESSED.items():
            with self.subTest(name):
                lines = write(TRACE, ADDRESS)
                index = chance.randrange(2, len(lines) - 3)
                del lines[index]
                found = self.assert_gap(lines, f"line {index + 1}: the \\d+ bytes at 0x2000")
                writes = [each for each in found if each["kind"] == "write"]
                self.assertEqual([int(each["value"], 0) for each in writes],
                                 [TRACE[each["offset"] + 1] for each in writes])
                self.assertEqual(writes[-1]["offset"], len(TRACE) - 2)

    def test_a_damaged_line_is_named(self):
        for name in ("gdb 4", "openocd 2", "jlink mem", "pyocd 1", "xxd", *RECORDS, "words",
                     "bare words", "gdb prints", "saleae", "sigrok"):
            with self.subTest(name):
                lines = FORMS[name](TRACE, ADDRESS)
                at = {"saleae": -3, "sigrok": -1, "gdb 4": -3}.get(name, min(18, len(lines[2]) - 2))
                at %= len(lines[2])
                lines[2] = lines[2][:at] + "~" + lines[2][at + 1:]
                self.assert_gap(lines, "line 3: ")

    def test_a_wrong_checksum(self):
        for write in RECORDS.values():
            lines = write(TRACE, ADDRESS)
            lines[2] = lines[2].replace("0172", "0173", 1).replace("0165", "0164", 1)
            lines[2] = lines[2][:-1] + "01"[lines[2][-1] == "0"]
            self.assert_gap(lines, "line 3: the record's checksum is wrong")

    def test_a_row_that_has_lost_a_value(self):
        lines = openocd(TRACE, ADDRESS)
        lines[4] = lines[4][:21] + lines[4][30:]
        self.assert_gap(lines, "line 5: it has too few values")

    def test_the_ends_are_known_from_the_command(self):
        lines = openocd(TRACE, ADDRESS)
        for kept, said in ((lines[:1] + lines[2:], "line 2: the 32 bytes at 0x20000000"),
                           (lines[:-2], "64 bytes at 0x200002e0 are missing after"),
                           (lines[:-1] + [lines[-1][:16]], "cut short"),
                           (intel_hex(TRACE, ADDRESS)[:-2], "cut off")):
            self.assertIn(said, traceloom("log", self.save(kept), "--strict", status=3).stderr)

    def test_a_refusal_tells_of_the_missing_line(self):
        lines = gdb(random.Random(4).randbytes(512), ADDRESS)
        self.assertRegex(self.refusal(lines[:5] + lines[6:]), "line 6: .* missing .*--source")

    def test_a_short_dump_is_known_by_what_precedes_the_gap(self):
        def instructions(lines):
            found = json_object("stats", self.save(lines), "--elf", DEMO_ELF)
            return found["sources"][0]["instructions"]

        lines = gdb((DEMO / "trace.bin").read_bytes()[:160], ADDRESS)
        self.assertEqual(instructions(lines[:6] + lines[7:]), instructions(lines[:6]))

    def test_frames_stay_in_step(self):
        data = (DEMO / "trace.bin").read_bytes()[:8192]
        lines = gdb(data, ADDRESS, width=1)
        del lines[301]
        found = json_object("stats", self.save(lines), "--elf", DEMO_ELF)
        self.assertEqual([each["code"] for each in found["warnings"]], ["missing_line"])

    def test_a_byte_with_a_framing_error(self):
        table, other, text = saleae(TRACE, 0), saleae_table(TRACE, 0), sigrok(TRACE, 0)
        table[102] += "Error"
        other[0] += ',"error"'
        other[102] += ',"framing"'
        text.insert(102, "uart-1: Frame error")
        for lines in (table, other, text):
            found = self.assert_gap(lines, "line 103: the analyser found an error")
            self.assertEqual(sum(each["kind"] == "write" for each in found), len(TRACE) // 2 - 1)

    def test_a_value_that_gdb_did_not_print(self):
        lines = LISTS["gdb prints"](TRACE, 0)
        self.assert_gap(lines[:9] + lines[10:], "line 10: .* missing")


class Ambiguity(Case):
    def test_each_is_named(self):
        two = saleae_table(TRACE, 0)
        for lines, pattern in (
                (openocd(TRACE, ADDRESS) + openocd(TRACE[::-1], ADDRESS),
                 "lines 2 and 28 give different bytes for 0x20000000"),
                (openocd(TRACE, ADDRESS) + openocd(TRACE, 0x30000000),
                 "0x20000000, from line 2, and 800 at 0x30000000, from line 28"),
                ([line[:45] for line in xxd(TRACE, 0, width=4)], "lowest byte first or last"),
                (words(TRACE, 0, "{}"), "may be decimal"),
                ([line[2:].replace(":", "") for line in openocd(TRACE, ADDRESS)[1:]],
                 "either addresses or values"),
                (sigrok(bytes([0x10, 0x41] * 20), 0), "hexadecimal or decimal"),
                (two + [line.replace("Async Serial", "Console") for line in two[1:]],
                 'both "Async Serial" and "Console"')):
            with self.subTest(pattern):
                self.assertIn(pattern, self.refusal(lines))


class Code(Case):
    def setUp(self):
        self.plain = self.scratch() / "code.bin"
        run("llvm-objcopy", "-Obinary", "-j.text", DEMO_ELF, self.plain)
        self.code = self.plain.read_bytes() + bytes(-self.plain.stat().st_size % 8)
        sections = run("llvm-readelf", "-S", DEMO_ELF).stdout
        self.address = int(sections.split(".text")[1].split()[1], 16)

    def digest(self, *options):
        source, = json_object("stats", DEMO / "trace.bin", "--strict", *options)["sources"]
        return source["instructions"], source["path_digest"]

    def test_code_has_its_own_addresses(self):
        expected = self.digest("--elf", DEMO_ELF)
        for name in (*RECORDS, "gdb 4", "jlink mem"):
            path = self.save(FORMS[name](self.code, self.address) + FORMS[name](bytes(8), 0x800000))
            for flag, place in (("--elf", ""), ("--bin", ""), ("--bin", f"@{self.address:#x}")):
                self.assertEqual(self.digest(flag, f"{path}{place}"), expected)
        for name in ("xxd", "words", "Intel HEX"):
            path = self.save(FORMS[name](self.code, 0))
            self.assertEqual(self.digest("--bin", f"{path}@{self.address:#x}"), expected)

    def test_bytes_that_start_with_a_log_are_bytes(self):
        log = saved(openocd(bytes(512), 0))
        path = self.save(log + bytes(4096) + self.code)
        self.assertEqual(self.digest("--bin", f"{path}@{self.address - len(log) - 4096:#x}"),
                         self.digest("--elf", DEMO_ELF))

    def test_offsets_are_not_addresses(self):
        for name in ("words", "xxd", "hexdump -C"):
            done = traceloom("stats", DEMO, "--bin", self.save(FORMS[name](self.code, 0)), status=2)
            self.assertIn("needs its address", done.stderr)

    def test_nothing_is_put_under_a_damaged_base(self):
        lines = intel_hex(self.code, self.address)
        lines[-1:-1] = [intel_record(4, 0, b"\0\x41")[:-1] + "0",
                        intel_record(0, self.address & 0xffff, bytes(64))]
        done = traceloom("stats", DEMO / "trace.bin", "--elf", self.save(lines))
        self.assertIn("base address is damaged", done.stderr)
        self.assertNotIn("disagrees", done.stderr)


if __name__ == "__main__":
    main()
