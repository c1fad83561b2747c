"""Seeds for the targets of parsers.c."""

import io
import gzip
import lzma
import struct
import zipfile

from captures import DEMO_ELF
from support import assemble, run
from tracegen import dwarf

KALLSYMS = b"""ffff800008000000 T _text
ffff800008000040 t $x
0000000000000000 t hidden
ffff800008001000 D jiffies
ffff800001000000 t probe\t[driver]
"""
PERF_MAP = b"\xef\xbb\xbf7f0000 40 LazyCompile: main a.js:1\r\n0x7f0040 0x10 stub \n"

# The first letter of an import's name decides where parsers.c puts it.
MODULES = {
    "aarch64": """.globl entry; entry: bl near; bl far; b far; b further; b.eq near
        tbz x0, 1, far; bl cold; .section .text.cold, "ax"; cold: bl unknown; b entry
        .section .init.text, "ax"; bl entry; .section .plt, "ax"; .byte 0""",
    "armv7": """.globl entry; entry: bl near; b far; bleq unknown; .thumb; bl near; b.w near""",
}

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


def jitdump(order):
    def record(kind, body):
        return struct.pack(order + "IIQ", kind, 16 + len(body), 1000) + body

    def load(index, name):
        address = 0x7f0000 + 64 * index
        return record(0, struct.pack(order + "II4Q", 7, 7, address, address, 8, index) + name
                      + bytes(9))

    move = record(1, struct.pack(order + "II5Q", 7, 7, 0x7f1000, 0x7f0000, 0x7f1000, 8, 0))
    return (struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 183, 0, 7, 1, 0) + load(0, b"first")
            + record(2, bytes(16)) + load(1, b"second") + move + record(3, b""))


def archive(is_large):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as packed:
        packed.writestr(zipfile.ZipInfo("classes.dex"), bytes(200), zipfile.ZIP_DEFLATED)
        with packed.open(zipfile.ZipInfo("lib/libdemo.so"), "w", force_zip64=is_large) as entry:
            entry.write(DEMO_ELF.read_bytes()[:64])
    return data.getvalue()


def module(triple):
    return run("llvm-mc", f"-triple={triple}", "-filetype=obj", text=False,
               input=MODULES[triple].replace(";", "\n").encode()).stdout


def library(machine, bits, order, sections):
    return run("yaml2obj", text=False, input=f"""--- !ELF
FileHeader: {{Class: ELFCLASS{bits}, Data: ELFDATA2{order}, Type: ET_DYN, Machine: EM_{machine}}}
Sections: [{sections}]
DynamicSymbols: [{{Name: puts}}]
""".encode()).stdout


def stubs(machine):
    bits, kind, code = STUBS[machine]
    return library(machine, bits, "LSB", f"""
        {{Name: .plt, Type: SHT_PROGBITS, Address: 0x1000, Content: "{code().hex()}"}},
        {{Name: .{kind.lower()}.plt, Type: SHT_{kind}, Link: .dynsym, Relocations: [
            {{Offset: 0x2000, Symbol: puts, Type: 7}}, {{Offset: 0x2008, Type: 7}}]}}""")


def unwind_entries(bits, order):
    """Two common entries, of which one has a personality routine, and an entry for each."""
    sign = "<" if order == "LSB" else ">"
    data = b""
    for common in (b"\1zR\0\4\x78\x1e\1\x1b", b"\1zPLR\0\4\x78\x1e\7\3abcd\x1b\3"):
        data += struct.pack(sign + "II", 24, 0) + common.ljust(20, b"\0")
        data += struct.pack(sign + "5I", 16, 32, 0x100, 0x40, 0)
    return library("ARM", bits, order, f"""{{Name: .eh_frame, Type: SHT_PROGBITS,
        Address: 0x1000, Content: "{data.hex()}00000000"}}""")


def line_program():
    function = dwarf.Function("f", ("a.c", 1), 0x1000, [("a.c", 2), ("b.h", 900), ("a.c", 3)])
    data = dwarf.sections([function, function._replace(address=0)])[-1].data
    return data + bytes(len(data) % 2)


def compressed():
    packed = [gzip.compress(KALLSYMS, mtime=0), lzma.compress(KALLSYMS),
              run("zstd", input=KALLSYMS, text=False).stdout]
    return packed + [each * 2 for each in packed]


SEEDS = {
    "jitdump": lambda: map(jitdump, "<>"),
    "symbols": lambda: (KALLSYMS, PERF_MAP),
    "archive": lambda: map(archive, (False, True)),
    "module": lambda: map(module, MODULES),
    "unwind": lambda: (unwind_entries(64, "LSB"), unwind_entries(32, "MSB")),
    "stubs": lambda: map(stubs, STUBS),
    "lines": lambda: [line_program()],
    "hex": lambda: (b":020000040800F2\n:0400100001020304E2\n:00000001FF\n",
                    b"S0030000FC\r\nS3090800001001020304D4\r\n"),
    "compressed": compressed,
    "time": lambda: (b"end-1.5ms", b"+4,352,848,496 ticks", b"0x10", b"18446744073.709551615s"),
}
