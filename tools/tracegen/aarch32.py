"""A64 code as A32 or T32 code with the same flow of control at the same addresses."""

import struct

from tracegen.a64 import kind_of

NOT_EQUAL = 1
LINK_REGISTER = 14


def _signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _distance(opcode: int) -> int:
    """How far a direct branch goes, in bytes."""
    if opcode & 0x7c000000 == 0x14000000:
        return 4 * _signed(opcode, 26)
    return 4 * _signed(opcode >> 5, 14 if opcode & 0x7e000000 == 0x36000000 else 19)


def _branch_register(opcode: int) -> int:
    """Only a branch to the link register is a return."""
    return LINK_REGISTER if opcode & 0xfffffc1f == 0xd65f0000 else 0


def _a32(opcode: int) -> bytes:
    kind, call, conditional = kind_of(opcode)
    word = {"indirect": 0xe12fff10 | call << 5 | _branch_register(opcode), "isb": 0xf57ff06f,
            "svc": 0xef000000}.get(kind, 0xe1a00000)
    if kind == "direct":
        top = NOT_EQUAL << 4 | 0xa if conditional else 0xea + call
        word = top << 24 | (_distance(opcode) - 8) // 4 & 0xffffff
    return struct.pack("<I", word)


def _t32_branch(distance: int, call: bool, conditional: bool) -> tuple[int, int]:
    halves = distance // 2
    sign = distance < 0
    if conditional:
        return (0xf000 | sign << 10 | NOT_EQUAL << 6 | halves >> 11 & 0x3f,
                0x8000 | (halves >> 17 & 1) << 13 | (halves >> 18 & 1) << 11 | halves & 0x7ff)
    first, second = (halves >> bit & 1 == sign for bit in (22, 21))
    return (0xf000 | sign << 10 | halves >> 11 & 0x3ff,
            0x9000 | call << 14 | first << 13 | second << 11 | halves & 0x7ff)


def _t32(opcode: int) -> bytes:
    """An instruction that has only a narrow form follows a narrow NOP."""
    kind, call, conditional = kind_of(opcode)
    halves = {"indirect": (0xbf00, 0x4700 | call << 7 | _branch_register(opcode) << 3),
              "isb": (0xf3bf, 0x8f6f), "svc": (0xbf00, 0xdf00)}.get(kind, (0xf3af, 0x8000))
    if kind == "direct":
        halves = _t32_branch(_distance(opcode) - 4, call, conditional)
    return struct.pack("<HH", *halves)


def translate(code: bytes, isa: str) -> bytes:
    """`isa` is a64, a32 or t32."""
    if isa == "a64":
        return code
    convert = _t32 if isa == "t32" else _a32
    return b"".join(convert(word) for word, in struct.iter_unpack("<I", code[:len(code) // 4 * 4]))
