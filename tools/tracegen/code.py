"""Named A64 functions from readable text, for tests that say exactly what runs.

Statements end at a semicolon, and `NAME:` before one is a label. Only the flow of control is real.

    nop [COUNT];  isb;  ret;  eret
    b NAME;  bl NAME;  b.ne NAME     a name that the code lacks is imported
    br;  blr                         whoever runs the code chooses the target
    svc NUMBER                       two instructions, of which the first sets x8
    stub                             the four instructions of a PLT entry
"""

import struct
from typing import NamedTuple

from tracegen.a64 import BLR, BR, ISB, NOP, RET, SVC

PLAIN = {"nop": NOP, "isb": ISB, "ret": RET, "eret": 0xd69f03e0, "br": BR, "blr": BLR}
BRANCHES = {"b": (0x14000000, 0, 26), "bl": (0x94000000, 0, 26), "b.ne": (0x54000001, 5, 19)}
MOVE_TO_X8, ADRP_X16, LDR_X17, ADD_X16 = 0xd2800008, 0x90000010, 0xf9400211, 0x91000210
SLOT_PAGES = 16  # A stub's slot lies this many pages after it.


class Instruction(NamedTuple):
    function: str
    mnemonic: str  # This is "nop" for all that do not change the flow.
    opcode: int
    target: str = ""


class Code:
    """The functions lie one after the other. All places are offsets from the first."""

    def __init__(self, functions: dict[str, str]) -> None:
        self.instructions: list[Instruction] = []
        self.functions: dict[str, range] = {}
        self.labels: dict[str, int] = {}
        self.stubs: list[str] = []
        for name, text in functions.items():
            self.labels[name] = start = self.size
            for statement in text.split(";"):
                label, _, rest = statement.rpartition(":")
                if label:
                    self.labels[label.strip()] = self.size
                self._add(name, *rest.split())
            self.functions[name] = range(start, self.size)

    @property
    def size(self) -> int:
        return 4 * len(self.instructions)

    def _add(self, function: str, mnemonic: str, operand: str = "") -> None:
        if mnemonic in BRANCHES:
            added = [(mnemonic, BRANCHES[mnemonic][0], operand)]
        elif mnemonic == "svc":
            added = [("nop", MOVE_TO_X8 | int(operand) << 5, ""), ("svc", SVC, "")]
        elif mnemonic == "stub":
            slot = len(self.stubs)
            self.stubs.append(function)
            added = [("nop", ADRP_X16 | SLOT_PAGES // 4 << 5, ""),
                     ("nop", LDR_X17 | slot << 10, ""), ("nop", ADD_X16 | 8 * slot << 10, ""),
                     ("br", BR | 17 << 5, "")]
        else:
            added = [(mnemonic, PLAIN[mnemonic], "")] * int(operand or 1)
        self.instructions += [Instruction(function, *each) for each in added]

    def imports(self) -> dict[int, Instruction]:
        """The branches that lead out of this code, by their offsets."""
        return {4 * index: each for index, each in enumerate(self.instructions)
                if each.target and each.target not in self.labels}

    def assemble(self, **imported: int) -> bytes:
        """Takes the offsets of imports. A branch to any other is left for a linker."""
        labels = {**imported, **self.labels}
        words = []
        for index, each in enumerate(self.instructions):
            distance = 0
            if each.target in labels:
                _, shift, bits = BRANCHES[each.mnemonic]
                distance = (labels[each.target] // 4 - index) % (1 << bits) << shift
            words.append(each.opcode | distance)
        return struct.pack(f"<{len(words)}I", *words)
