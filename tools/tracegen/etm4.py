"""Turns readable text into ETMv4 and ETE packets.

Statements end at a newline or semicolon. Addresses are hexadecimal, and `t32` marks the IS1 form.

    sync [spec=N] [threshold=N] [transaction]    A-Sync and Trace Info; `info` is the latter alone
    on, discard, overflow, eret, marker, begin, end, fail, reset, function_return, ignore
    address 1000 [t32] [long] [CONTEXT]          in the shortest form; `long` forces 32 bits
    context CONTEXT                              a64|a32 [el=N] [secure|realm] [id=N] [vmid=N]
    atoms NEE                                    oldest first
    exception TYPE [target]                      its address is the next statement
    source 1000 [t32];  q [count=N] [1000]
    commit N;  cancel N [mispredict];  mispredict
    time N [short] [cycles=N];  cycles N|unknown [commit=N];  event MASK;  trcit LEVEL VALUE
    bytes 08 ff
"""

import re
from typing import Callable, Optional

ASYNC = bytes(11) + b"\x80"
FIXED = {
    "async": ASYNC, "on": b"\x04", "discard": b"\x00\x03", "overflow": b"\x00\x05",
    "eret": b"\x07", "marker": b"\x88", "begin": b"\x0a", "end": b"\x0b", "ignore": b"\x70",
    "function_return": b"\x05", "mispredict": b"\x30",
    "fail": b"\x06\x31\x70", "reset": b"\x06\x01\x70",
}
ATOM_HEADERS = {
    "N": 0xf6, "E": 0xf7, "NN": 0xd8, "EN": 0xd9, "NE": 0xda, "EE": 0xdb,
    "NNN": 0xf8, "ENN": 0xf9, "NEN": 0xfa, "EEN": 0xfb,
    "NNE": 0xfc, "ENE": 0xfd, "NEE": 0xfe, "EEE": 0xff,
    "NEEE": 0xdc, "NNNN": 0xdd, "NENE": 0xde, "ENEN": 0xdf,
    "NNNNN": 0xd5, "NENEN": 0xd6, "ENENE": 0xd7, "NEEEE": 0xf5,
    **{"E" * (run + 4): 0xc0 + run for run in range(21)},
    **{"E" * (run + 3) + "N": 0xe0 + run for run in range(21)},
}
LONGEST_ATOMS = re.compile("|".join(sorted(ATOM_HEADERS, key=len, reverse=True)))


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)


class Words:
    """The words after a statement's name."""

    def __init__(self, words: list[str]) -> None:
        self.plain = [word for word in words if "=" not in word]
        self.named = {name: int(value, 0)
                      for name, _, value in (word.partition("=") for word in words) if value}

    def __contains__(self, word: str) -> bool:
        return word in self.plain or word in self.named

    def number(self, index: int = 0) -> int:
        return int(self.plain[index], 0)

    def pc(self) -> int:
        return int(self.plain[0], 16) | ("t32" in self)


class Encoder:
    """Keeps the address history that packets are compressed against."""

    def __init__(self, vmid_size: int = 1) -> None:
        self.history = [0, 0, 0]
        self.time = 0
        self.vmid_size = vmid_size

    def encode(self, text: str) -> bytes:
        statements = (statement.split() for statement in re.split("[;\n]", text))
        return b"".join(self._statement(words[0], Words(words[1:]))
                        for words in statements if words)

    def _statement(self, name: str, words: Words) -> bytes:
        if name in ("fail", "reset"):
            self._remember(0)
        if name in FIXED:
            return FIXED[name]
        encode: Callable[[Words], bytes] = getattr(self, f"_encode_{name}")
        return encode(words)

    def _remember(self, pc: int) -> None:
        self.history = [pc] + self.history[:2]

    def _compress(self, pc: int, exact: Optional[int], short: Optional[int], word: int,
                  double: int) -> bytes:
        """Takes the header of each form that the packet has."""
        thumb = pc & 1
        shift = 2 - thumb
        history = self.history
        changed = (pc ^ history[0]) >> shift
        self._remember(pc)
        low = pc >> shift & 0x7f
        if exact is not None and pc in history:
            return bytes([exact + history.index(pc)])
        if short is not None and changed < 1 << 7:
            return bytes([short + thumb, low])
        if short is not None and changed < 1 << 15:
            return bytes([short + thumb, low | 0x80, pc >> shift + 7 & 0xff])
        wide = changed >> 32 - shift
        return (bytes([(double if wide else word) + thumb, low, (pc & 0xffff) >> shift + 7])
                + (pc >> 16).to_bytes(6, "little")[:6 if wide else 2])

    def _context(self, words: Words) -> bytes:
        info = (words.named.get("el", 0) | ("realm" in words) << 3 | ("a64" in words) << 4
                | ("secure" not in words) << 5 | ("vmid" in words) << 6 | ("id" in words) << 7)
        return bytes([info]) + b"".join(
            words.named[name].to_bytes(size, "little")
            for name, size in (("vmid", self.vmid_size), ("id", 4)) if name in words)

    def _encode_sync(self, words: Words) -> bytes:
        return ASYNC + self._encode_info(words)

    def _encode_info(self, words: Words) -> bytes:
        self.time = 0
        self.history = [0, 0, 0]
        sections = {0: ("transaction" in words) << 6 | ("threshold" in words),
                    2: words.named.get("spec"), 3: words.named.get("threshold")}
        given = {bit: value for bit, value in sections.items() if value is not None}
        return (bytes([0x01, sum(1 << bit for bit in given)])
                + b"".join(varint(value) for value in given.values()))

    def _encode_address(self, words: Words) -> bytes:
        if "a64" in words or "a32" in words:
            return self._compress(words.pc(), None, None, 0x82, 0x85) + self._context(words)
        if "long" in words:
            return self._compress(words.pc(), None, None, 0x9a, 0x9d)
        return self._compress(words.pc(), 0x90, 0x95, 0x9a, 0x9d)

    def _encode_context(self, words: Words) -> bytes:
        return b"\x81" + self._context(words)

    def _encode_source(self, words: Words) -> bytes:
        return self._compress(words.pc(), 0xb0, 0xb4, 0xb6, 0xb8)

    def _encode_q(self, words: Words) -> bytes:
        if "count" not in words:
            return b"\xaf"
        start = self._compress(words.pc(), 0xa0, 0xa5, 0xaa, 0xaa) if words.plain else b"\xac"
        return start + varint(words.named["count"])

    def _encode_atoms(self, words: Words) -> bytes:
        return bytes(ATOM_HEADERS[run] for run in LONGEST_ATOMS.findall("".join(words.plain)))

    def _encode_exception(self, words: Words) -> bytes:
        number = words.number()
        first = (0x40 if "target" in words else 0x01) | (number & 0x1f) << 1
        return bytes([0x06, first | 0x80, number >> 5] if number >> 5 else [0x06, first])

    def _encode_commit(self, words: Words) -> bytes:
        return b"\x2d" + varint(words.number())

    def _encode_cancel(self, words: Words) -> bytes:
        return bytes([0x2e + ("mispredict" in words)]) + varint(words.number())

    def _encode_time(self, words: Words) -> bytes:
        value = words.number()
        groups = bytes(value >> 7 * index & 0x7f | 0x80 for index in range(8))
        groups += bytes([value >> 56])
        size = len(varint(value ^ self.time))
        if "short" in words and size < len(groups):
            groups = groups[:size - 1] + bytes([groups[size - 1] & 0x7f])
        self.time = value
        cycles = varint(words.named["cycles"]) if "cycles" in words else b""
        return bytes([0x02 + ("cycles" in words)]) + groups + cycles

    def _encode_cycles(self, words: Words) -> bytes:
        commit = varint(words.named["commit"]) if "commit" in words else b""
        if "unknown" in words:
            return b"\x0f" + commit
        return b"\x0e" + commit + varint(words.number())

    def _encode_event(self, words: Words) -> bytes:
        return bytes([0x70 | words.number()])

    def _encode_trcit(self, words: Words) -> bytes:
        return bytes([0x09, words.number()]) + words.number(1).to_bytes(8, "little")

    def _encode_bytes(self, words: Words) -> bytes:
        return bytes.fromhex("".join(words.plain))


def encode(text: str) -> bytes:
    return Encoder().encode(text)
