"""The same code reads the same from an ELF file and from plain bytes."""

import struct

from support import TestCase, assemble, json_lines, main

BASE = 0x10000000
ATTRIBUTES = 0x70000003  # the type of their section
V7E_M, V8_M = 13, 17  # values of Tag_CPU_arch
SPECIAL_REGISTERS = ["mrs r0, psp", "msr psp, r0", "msr basepri, r3"]
COPROCESSOR = ["cdp p4, #0, c0, c0, c1, #0", "mcr2 p7, #0, r7, c1, c2, #7"]


def firmware(code, architecture):
    """An ELF32 file with one segment, and the attributes of an M-profile core."""
    attributes = (b"A" + struct.pack("<I", 19) + b"aeabi\0\1" + struct.pack("<I", 9)
                  + bytes([6, architecture, 7]) + b"M")
    start = 52 + 32 + 2 * 40
    return (b"\x7fELF\1\1\1".ljust(16, b"\0")
            + struct.pack("<HH5I6H", 2, 40, 1, BASE + 1, 52, 84, 0x5000000, 52, 32, 1, 40, 2, 0)
            + struct.pack("<8I", 1, start, BASE, BASE, len(code), len(code), 5, 4)
            + bytes(40)
            + struct.pack("<10I", 0, ATTRIBUTES, 0, 0, start + len(code), len(attributes),
                          0, 0, 1, 0)
            + code + attributes)


class Disassembly(TestCase):
    def check(self, lines, triple, features, architecture, first=0, offset=0):
        """The trace starts at the line `first`, which lies at `offset`."""
        code = assemble(";".join([*lines, "bx lr"]), triple, features)
        folder = self.scratch()
        (folder / "code.bin").write_bytes(code)
        (folder / "code.elf").write_bytes(firmware(code, architecture))
        # These are an A-Sync, a Trace Info, a Trace On, a Thumb address with context, and an atom.
        (folder / "trace.bin").write_bytes(
            bytes(11) + bytes.fromhex(f"80 0100 04 83{offset // 2:02x}000010 00 f7"))
        for given in (["--elf", folder / "code.elf"], ["--bin", f"{folder}/code.bin@{BASE:#x}"]):
            with self.subTest(given[0]):
                listed = json_lines("decode", folder / "trace.bin", "--instructions", *given)
                self.assertEqual([each["text"] for each in listed if each["kind"] == "instruction"],
                                 [*lines[first:], "bx lr"])

    def test_an_armv7_m_core(self):
        self.check([*SPECIAL_REGISTERS, *COPROCESSOR, "vmaxnm.f32 s0, s1, s2"],
                   "thumbv7em", "+fp-armv8d16", V7E_M)

    def test_conditions_show_wherever_a_range_starts(self):
        """The second half of the first instruction looks like an IT."""
        lines = ["ldr.w fp, [r0, #0xf08]", "adds r0, #1", "ittet gt", "addgt r0, #1",
                 "strgt.w r8, [r0, #4]", "movle r1, #2", "vmovgt s0, r1", "movs r1, #2"]
        for first, offset in enumerate((0, 4, 6, 8, 10, 14, 16, 20)):
            self.check(lines, "thumbv7em", "+vfp4d16", V7E_M, first, offset)

    def test_an_armv8_m_core(self):
        self.check([*SPECIAL_REGISTERS, *COPROCESSOR, "lda r0, [r1]"], "thumbv8m.main", "", V8_M)


if __name__ == "__main__":
    main()
