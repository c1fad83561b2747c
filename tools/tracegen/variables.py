"""Writes the DWARF 4 of variables and their types."""

import struct
from typing import Mapping, NamedTuple, Sequence

from tracegen.dwarf import DATA4, NAME, REFERENCE, STRING, UNIT_HEADER, line_program
from tracegen.elf import PROGBITS, Section

BOOLEAN, FLOAT, SIGNED, UNSIGNED = 2, 4, 5, 7
UNIT, BASE, POINTER, ENUM, ENUMERATOR, STRUCT, MEMBER, ARRAY, BOUNDS, VARIABLE = range(1, 11)
LOCATION, SIZE, VALUE, COUNT, OFFSET, ENCODING, TYPE = 2, 0x0b, 0x1c, 0x37, 0x38, 0x3e, 0x49
EXPRESSION = 0x18
SIZED = [NAME, STRING, SIZE, DATA4]
ABBREVIATIONS = bytes([
    UNIT, 0x11, 1, 0, 0,
    BASE, 0x24, 0, *SIZED, ENCODING, DATA4, 0, 0,
    POINTER, 0x0f, 0, SIZE, DATA4, TYPE, REFERENCE, 0, 0,
    ENUM, 0x04, 1, *SIZED, 0, 0,
    ENUMERATOR, 0x28, 0, NAME, STRING, VALUE, DATA4, 0, 0,
    STRUCT, 0x13, 1, *SIZED, 0, 0,
    MEMBER, 0x0d, 0, NAME, STRING, TYPE, REFERENCE, OFFSET, DATA4, 0, 0,
    ARRAY, 0x01, 1, TYPE, REFERENCE, 0, 0,
    BOUNDS, 0x21, 0, COUNT, DATA4, 0, 0,
    VARIABLE, 0x34, 0, NAME, STRING, TYPE, REFERENCE, LOCATION, EXPRESSION, 0, 0, 0])


class Type(NamedTuple):
    """This is its place in the unit."""
    place: int
    size: int


def _entry(kind: int, name: str, *numbers: int) -> bytes:
    return bytes([kind]) + (name.encode() + b"\0" if name else b"") + b"".join(
        struct.pack("<I", number) for number in numbers)


class Variables:
    def __init__(self) -> None:
        self.entries = bytes([UNIT])
        self.places: dict[str, range] = {}

    def _add(self, size: int, entries: bytes) -> Type:
        self.entries += entries
        return Type(UNIT_HEADER + len(self.entries) - len(entries), size)

    def base(self, name: str, size: int, encoding: int) -> Type:
        return self._add(size, _entry(BASE, name, size, encoding))

    def pointer(self, target: Type) -> Type:
        return self._add(4, _entry(POINTER, "", 4, target.place))

    def enum(self, name: str, size: int, words: Sequence[str]) -> Type:
        return self._add(size, _entry(ENUM, name, size) + b"".join(
            _entry(ENUMERATOR, word, value) for value, word in enumerate(words)) + b"\0")

    def struct(self, name: str, members: Mapping[str, Type]) -> Type:
        """It has no padding."""
        size, entries = 0, b""
        for member, kind in members.items():
            entries += _entry(MEMBER, member, kind.place, size)
            size += kind.size
        return self._add(size, _entry(STRUCT, name, size) + entries + b"\0")

    def array(self, element: Type, count: int) -> Type:
        return self._add(element.size * count,
                         _entry(ARRAY, "", element.place) + _entry(BOUNDS, "", count) + b"\0")

    def add(self, name: str, kind: Type, address: int) -> None:
        self.entries += _entry(VARIABLE, name, kind.place) + struct.pack("<BBI", 5, 3, address)
        self.places[name] = range(address, address + kind.size)

    def sections(self) -> list[Section]:
        unit = struct.pack("<HIB", 4, 0, 4) + self.entries + b"\0"
        return [Section(".debug_abbrev", PROGBITS, ABBREVIATIONS),
                Section(".debug_info", PROGBITS, struct.pack("<I", len(unit)) + unit),
                Section(".debug_line", PROGBITS, line_program([], []))]
