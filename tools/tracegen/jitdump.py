"""Writes the jitdump files in which a JIT compiler tells perf of its code."""

import struct

from tracegen.elf import MACHINE

MAGIC, HEADER_SIZE = 0x4a695444, 40
LOAD, MOVE = 0, 1


class Dump:
    """Times are ticks of the processor's counter, or else nanoseconds of CLOCK_MONOTONIC."""

    def __init__(self, pid: int, counts_ticks: bool) -> None:
        self.pid = pid
        self.loads: list[tuple[int, int]] = []
        self.data = struct.pack("<6I2Q", MAGIC, 1, HEADER_SIZE, MACHINE, 0, pid, 0, counts_ticks)

    def _add(self, kind: int, time: int, body: bytes) -> None:
        self.data += struct.pack("<IIQII", kind, 24 + len(body), time, self.pid, self.pid) + body

    def load(self, time: int, name: str, address: int, code: bytes) -> int:
        """Returns the function's index."""
        index = len(self.loads)
        self.loads.append((address, len(code)))
        self._add(LOAD, time, struct.pack("<4Q", address, address, len(code), index)
                  + name.encode() + b"\0" + code)
        return index

    def move(self, time: int, index: int, address: int) -> None:
        old_address, size = self.loads[index]
        self.loads[index] = (address, size)
        self._add(MOVE, time, struct.pack("<5Q", address, old_address, address, size, index))
