"""Trace in a form that is not read is refused by name, and the advice leads to a decode."""

import io
import re
import shutil
import struct
import tarfile
import unittest
import zipfile

from support import TestCase, main, run, traceloom

TEXT = b"".join(b"reading %d\n" % index for index in range(10, 32))[:-1] + b"!!\n"
TRACE = bytes(7) + b"\x80" + b"".join(bytes([1, byte]) for byte in TEXT)
ADDRESS = 0x20000000


def rows(size):
    return [(at, TRACE[at:at + size]) for at in range(0, len(TRACE), size)]


def words(row, prefix="", gap=" "):
    return gap.join(f"{prefix}{word:08x}" for word, in struct.iter_unpack("<I", row))


def intel_record(kind, address, data):
    record = bytes([len(data), address >> 8, address & 255, kind]) + data
    return f":{record.hex()}{-sum(record) & 255:02x}".upper()


def s_record(address, data):
    record = bytes([len(data) + 5]) + address.to_bytes(4, "big") + data
    return f"S3{record.hex()}{~sum(record) & 255:02x}".upper()


# What the message says, and the lines. A command in the advice converts these.
CONVERTED = [
    ("Intel HEX", [intel_record(4, 0, b"\x20\x00"),
                   *(intel_record(0, at, row) for at, row in rows(16)), intel_record(1, 0, b"")]),
    ("S-records", [s_record(ADDRESS + at, row) for at, row in rows(16)]),
    ("xxd", [f"{at:08x}: {row.hex(' ', -2):39}  {'.' * len(row)}" for at, row in rows(16)]),
    ("plain hexadecimal", [row.hex() for _, row in rows(30)]),
    ("plain hexadecimal", [row.hex(" ").upper() for _, row in rows(16)]),
    ("hexadecimal words", [words(row, "0x") for _, row in rows(4)]),
    ("hexadecimal words", [words(row).upper() for _, row in rows(4)]),
    ("Saleae", ["Time [s],Value,Parity Error,Framing Error",
                *(f"{at / 2e5:.9f},0x{byte:02X},," for at, byte in enumerate(TRACE))]),
    ("Saleae", ['name,type,start_time,duration,"data"',
                *(f'"Async Serial","data",{at / 2e5},4.5e-06,0x{byte:02X}'
                  for at, byte in enumerate(TRACE))]),
    ("sigrok", [f"uart-1: {byte:02X}" for byte in TRACE]),
]

# For these the advice is to save the bytes themselves.
SAVED_AGAIN = [
    ("GDB.*dump binary memory", ["(gdb) x/124xw trace", *(
        f"{ADDRESS + at:#x} <trace+{at}>:\t" + words(row, "0x", "\t") for at, row in rows(16))]),
    ("OpenOCD.*dump_image", [f"{ADDRESS + at:#x}: {words(row)} " for at, row in rows(32)]),
    ("J-Link.*savebin", ["J-Link>mem32 20000000, 7C",
                         *(f"{ADDRESS + at:08X} = {words(row).upper()} " for at, row in rows(16))]),
    ("pyOCD.*savemem", [f"{ADDRESS + at:08x}:  {words(row)}    |....|" for at, row in rows(16)]),
    ("hexdump.*made from", [f"{at:08x}  {row.hex(' ')}  |....|" for at, row in rows(16)]),
    ("hexdump.*made from", [f"{at:07x} {row.hex(' ', -2)}" for at, row in rows(16)]),
]


class Forms(TestCase):
    def refusal(self, data):
        """The message, which is the same whatever is stated."""
        self.path = self.scratch() / "dump"
        self.path.write_bytes(data)
        message = traceloom("log", self.path, status=1).stderr
        stated = traceloom("log", self.path, "--framing", "none", "--source", "itm", status=1)
        self.assertEqual(stated.stderr, message)
        return message

    def follow(self, message):
        command = re.search(r"with: (.*)", message)[1]
        if not shutil.which(command.split()[0]):
            raise unittest.SkipTest(f"needs {command.split()[0]}")
        return run("sh", "-c", command.replace("FILE", "dump"), cwd=self.path.parent).stdout

    def test_text_is_converted_by_the_advice(self):
        for name, lines in CONVERTED:
            for end in ("\n", "\r\n"):
                with self.subTest(name, end=end):
                    message = self.refusal((end.join(lines) + end).encode())
                    self.assertIn(name, message)
                    self.follow(message)
                    done = traceloom("log", self.path.parent / "trace.bin", "--port", 0, text=False)
                    self.assertEqual(done.stdout, TEXT)

    def test_a_debugger_s_text_names_its_command(self):
        for pattern, lines in SAVED_AGAIN:
            for start, end in (("", "\n"), ("\ufeff", "\r\n\r\n")):
                with self.subTest(pattern, end=end):
                    self.assertRegex(self.refusal((start + end.join(lines)).encode()), pattern)

    def test_an_archive_that_holds_trace(self):
        packed = [io.BytesIO(), io.BytesIO()]
        with zipfile.ZipFile(packed[0], "w") as archive:
            archive.writestr("swo.bin", TRACE)
        with tarfile.open(fileobj=packed[1], mode="w") as archive:
            member = tarfile.TarInfo("swo.bin")
            member.size = len(TRACE)
            archive.addfile(member, io.BytesIO(TRACE))
        for name, data in zip(("zip", "tar"), packed):
            self.assertRegex(self.refusal(data.getvalue()), f"a {name} archive; unpack it")


if __name__ == "__main__":
    main()
