"""The stubs of each architecture."""

import struct

from libraries import library
from support import assemble

# These are a machine's ELF class and kind of relocation, and stubs for the slots from 0x2000 on.
STUBS = {
    "AARCH64": (64, "RELA", lambda: assemble(
        ".inst 0xb0000010; ldr x17, [x16]; add x16, x16, 0; br x17; hint 34;"
        ".inst 0xb0000010; ldr x17, [x16, 8]; add x16, x16, 8; hint 12; br x17")),
    "ARM": (32, "REL", lambda: struct.pack(
        "<7I", 0xe28fc600, 0xe28cca00, 0xe5bcfff8, 0x46c04778, 0xe28fc600, 0xe28cca00, 0xe5bcfff0)),
    "X86_64": (64, "RELA", lambda: bytes.fromhex(
        "ff25 fa0f0000 68 00000000 e9 00000000  f30f1efa f2ff25 ed0f0000 0f1f440000")),
}


def stubs(machine):
    bits, kind, code = STUBS[machine]
    return library(machine, bits, "LSB", f"""
        {{Name: .plt, Type: SHT_PROGBITS, Address: 0x1000, Content: "{code().hex()}"}},
        {{Name: .{kind.lower()}.plt, Type: SHT_{kind}, Link: .dynsym, Relocations: [
            {{Offset: 0x2000, Symbol: puts, Type: 7}}, {{Offset: 0x2008, Type: 7}}]}}""")


def seeds():
    return map(stubs, STUBS)
