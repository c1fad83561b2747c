"""A64 code: which instructions a trace unit reports on, and random programs that can be run."""

import itertools
import random
import struct
from typing import Iterable, Iterator, NamedTuple

NOP, RET, SVC, ISB = 0xd503201f, 0xd65f03c0, 0xd4000001, 0xd5033fdf
BR, BLR = 0xd61f0000, 0xd63f0000
NEAR = 200  # A direct branch goes at most so many blocks away.


class Step(NamedTuple):
    """Instructions that ran one after the other, and where execution went on."""
    start: int
    end: int
    kind: str  # direct, indirect, isb or svc
    call: bool
    taken: bool
    next: int


def kind_of(opcode: int) -> tuple[str, bool, bool]:
    """The kind, or "" for an ordinary instruction; whether it calls; whether it is conditional."""
    if opcode & 0x7c000000 == 0x14000000:
        return "direct", bool(opcode >> 31), False
    if opcode & 0xff000000 == 0x54000000 or opcode & 0x7c000000 == 0x34000000:
        return "direct", False, True
    if opcode & 0xfe000000 == 0xd6000000:
        return "indirect", opcode >> 21 & 7 == 1, False
    if opcode & 0xfffff0ff == ISB & 0xfffff0ff:
        return "isb", False, False
    return "svc" if opcode & 0xffe0001f == SVC else "", False, False


def steps_of(pcs: Iterable[int], opcodes: dict[int, int]) -> Iterator[Step]:
    """Groups the addresses of executed instructions."""
    kinds = {address: kind_of(opcode) for address, opcode in opcodes.items()}
    addresses = iter(pcs)
    start = last = next(addresses)
    for pc in addresses:
        kind, call, conditional = kinds[last]
        if kind:
            yield Step(start, last + 4, kind, call, not conditional or pc != last + 4, pc)
            start = pc
        last = pc
    if kinds[last][0] == "svc":
        yield Step(start, last + 4, "svc", False, True, last + 4)


class RandomProgram:
    """Blocks that end in every kind of waypoint, and lead to one another."""

    def __init__(self, chance: random.Random, base: int, blocks: int = 60) -> None:
        self.base = base
        sizes = [chance.choice((1, 1, 2, 3, 5, 40)) for _ in range(blocks)]
        self.starts = list(itertools.accumulate((4 * size for size in sizes[:-1]), initial=base))
        self.blocks: dict[int, tuple[int, int, int]] = {}
        words: list[int] = []
        for index, (start, size) in enumerate(zip(self.starts, sizes)):
            end = start + 4 * size
            near = self.starts[max(index - NEAR, 0):index + NEAR]
            target = chance.choice([other for other in near if other not in (start, end)])
            jump = (target - end + 4) // 4
            conditional = 0x54000001 | (jump & 0x7ffff) << 5
            last = BR if start == self.starts[-1] else chance.choice(
                [conditional] * 7 + [0x94000000 | jump & 0x3ffffff, RET] * 2
                + [0x14000000 | jump & 0x3ffffff, BR, BLR, ISB, SVC])
            words += [NOP] * (size - 1) + [last]
            self.blocks[start] = (end, last, target)
        self.code = struct.pack(f"<{len(words)}I", *words)

    def run(self, chance: random.Random, count: int) -> Iterator[Step]:
        pc = self.base
        stack: list[int] = []
        for _ in range(count):
            end, last, target = self.blocks[pc]
            kind, call, conditional = kind_of(last)
            taken = not conditional or chance.random() < 0.5
            if kind == "indirect":
                target = stack.pop() if last == RET and stack else chance.choice(self.starts)
            if call:
                stack.append(end)
            following = target if taken and kind in ("direct", "indirect") else end
            yield Step(pc, end, kind, call, taken, following)
            pc = following
