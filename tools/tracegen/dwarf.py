"""Writes the DWARF 4 of a compilation unit: its line table, and its functions."""

import struct
from typing import NamedTuple, Sequence

from tracegen.elf import PROGBITS, Section

UNIT, FUNCTION, ABSTRACT, INLINED = 1, 2, 3, 4
NAME, STATEMENTS, LOW, HIGH, ORIGIN, FILE, LINE = 3, 0x10, 0x11, 0x12, 0x31, 0x3a, 0x3b
ADDRESS, DATA4, STRING, REFERENCE, OFFSET = 1, 6, 8, 0x13, 0x17
DECLARED = [NAME, STRING, FILE, DATA4, LINE, DATA4]
PLACED = [LOW, ADDRESS, HIGH, DATA4]
ABBREVIATIONS = bytes([
    UNIT, 0x11, 1, NAME, STRING, STATEMENTS, OFFSET, 0, 0,
    FUNCTION, 0x2e, 1, *DECLARED, *PLACED, 0, 0,
    ABSTRACT, 0x2e, 0, *DECLARED, 0, 0,
    INLINED, 0x1d, 0, ORIGIN, REFERENCE, *PLACED, 0, 0, 0])
UNIT_HEADER = 11

Place = tuple[str, int]  # a file and a line


class Inlined(NamedTuple):
    name: str
    declared: Place
    first: int  # These count the caller's instructions.
    length: int


class Function(NamedTuple):
    """Each function is a sequence of its own, as with -ffunction-sections."""
    name: str
    declared: Place
    address: int
    places: Sequence[Place]  # There is one for each instruction.
    inlined: Sequence[Inlined] = ()
    instruction_size: int = 4


def _signed(value: int) -> bytes:
    return bytes([value & 0x7f | 0x80, value >> 7 & 0x7f | 0x80, value >> 14 & 0x7f])


def line_program(functions: Sequence[Function], files: Sequence[str]) -> bytes:
    header = bytes([1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0])
    header += b"".join(name.encode() + bytes(4) for name in files) + b"\0"
    code = b""
    for function in functions:
        code += b"\0\x09\2" + struct.pack("<Q", function.address)
        last = 1
        for name, line in function.places:
            code += bytes([4, files.index(name) + 1, 3, *_signed(line - last), 1,
                           2, function.instruction_size])
            last = line
        code += b"\0\1\1"
    body = struct.pack("<HI", 4, len(header)) + header + code
    return struct.pack("<I", len(body)) + body


def sections(functions: Sequence[Function]) -> list[Section]:
    places = [place for each in functions
              for place in (each.declared, *each.places, *(one.declared for one in each.inlined))]
    files = list(dict.fromkeys(name for name, _ in places))

    def declared(kind: int, name: str, place: Place) -> bytes:
        return bytes([kind, *name.encode(), 0]) + struct.pack(
            "<II", files.index(place[0]) + 1, place[1])

    entries = bytes([UNIT, *files[0].encode(), 0]) + bytes(4)
    for function in functions:
        size = function.instruction_size
        inside = b""
        for each in function.inlined:
            start = (function.address + size * each.first) % 2**64
            inside += struct.pack("<BIQI", INLINED, UNIT_HEADER + len(entries), start,
                                  size * each.length)
            entries += declared(ABSTRACT, each.name, each.declared)
        entries += declared(FUNCTION, function.name, function.declared) + struct.pack(
            "<QI", function.address, size * len(function.places)) + inside + b"\0"
    unit = struct.pack("<HIB", 4, 0, 8) + entries + b"\0"
    return [Section(".debug_abbrev", PROGBITS, ABBREVIATIONS),
            Section(".debug_info", PROGBITS, struct.pack("<I", len(unit)) + unit),
            Section(".debug_line", PROGBITS, line_program(functions, files))]
