"""Encodes the packets of a Micro Trace Buffer, and runs random Cortex-M firmware to give some."""

import random
import struct
from typing import NamedTuple, Optional

from tracegen import frames
from tracegen.a64 import RandomProgram
from tracegen.aarch32 import translate

PACKET_SIZE = 8
WRAP = 4
TO_THREAD, TO_HANDLER = 0xfffffffd, 0xfffffff1
HARD_FAULT, SVCALL = 3, 11
VECTORS = 64
HANDLER = struct.pack("<4H", 0xbf00, 0xbf00, 0xbf00, 0x4770)  # Three NOPs, and BX LR.


def branch(source: int, destination: int, start: bool = False) -> bytes:
    return struct.pack("<II", source & ~1, destination & ~1 | start)


def exception(return_address: int, handler: int, start: bool = False) -> bytes:
    return struct.pack("<II", return_address | 1, handler & ~1 | start)


def exception_return(source: int, destination: int, value: int = TO_THREAD) -> bytes:
    """For a tail chain, the destination is the next handler."""
    return branch(source, value) + exception(value, destination)


def ring(packets: bytes, size: int, before: bytes = b"") -> tuple[bytes, int]:
    """What a buffer holds after these packets, and its POSITION. It held `before`, or zeros."""
    data, pointer = frames.ring(packets, size, before)
    return data, pointer | WRAP * (len(packets) >= size)


class Event(NamedTuple):
    """A range, or an exception with its number and return address, and the packet that shows it."""
    packet: int
    start: int = 0
    end: int = 0
    number: int = 0
    return_address: Optional[int] = None


class Firmware:
    """A vector table, a handler for each of some exceptions, and a random program."""

    NUMBERS = (SVCALL, 14, 15, 16, 19, 47)

    def __init__(self, chance: random.Random, base: int = 0x8000000, blocks: int = 60) -> None:
        self.base = base
        first = base + 4 * VECTORS
        self.handlers = {number: first + len(HANDLER) * index
                         for index, number in enumerate(self.NUMBERS)}
        self.program = RandomProgram(chance, first + len(HANDLER) * len(self.NUMBERS), blocks)
        vectors = {0: 0x20008000, 1: self.program.base | 1,
                   HARD_FAULT: self.program.base + len(self.program.code) | 1,
                   **{number: address | 1 for number, address in self.handlers.items()}}
        self.code = (struct.pack(f"<{VECTORS}I", *(vectors.get(at, 0) for at in range(VECTORS)))
                     + HANDLER * len(self.NUMBERS) + translate(self.program.code, "t32") + HANDLER)


class Run:
    """So many steps of firmware, with interrupts that nest and chain. It starts with tracing."""

    def __init__(self, firmware: Firmware, chance: random.Random, count: int) -> None:
        self.firmware = firmware
        self.chance = chance
        self.packets = bytearray(branch(firmware.base, firmware.program.base, True))
        self._events: list[Event] = []
        for step in firmware.program.run(chance, count):
            start = step.start
            if chance.random() < 0.05:
                start = chance.randrange(step.start, step.end, 4)
                self._range(step.start, start)
                self._interrupt(start, chance.choice(firmware.NUMBERS[1:]), TO_THREAD)
            self._range(start, step.end)
            if step.kind == "svc":
                self._interrupt(step.end, SVCALL, TO_THREAD)
            elif step.taken and (step.kind != "isb" or chance.random() < 0.5):
                self.packets += branch(step.end - (2 if step.kind == "indirect" else 4), step.next)

    def events(self, size: int = 1 << 62) -> list[Event]:
        """Those that a buffer of this size shows: not the run before its oldest packet, nor the one
        after its newest."""
        count = len(self.packets) // PACKET_SIZE
        oldest = max(count - size // PACKET_SIZE, 0)
        return [event for event in self._events
                if oldest + (not event.number) <= event.packet < count]

    def _range(self, start: int, end: int) -> None:
        if start < end:
            self._events.append(Event(len(self.packets) // PACKET_SIZE, start, end))

    def _interrupt(self, return_address: int, number: int, value: int) -> None:
        source: Optional[int] = return_address
        while True:
            start = self.firmware.handlers[number]
            self._events.append(Event(len(self.packets) // PACKET_SIZE, 0, 0, number, source))
            self.packets += exception(value if source is None else source, start)
            end = start + len(HANDLER)
            if value == TO_THREAD and self.chance.random() < 0.3:
                middle = self.chance.randrange(start, end, 2)
                self._range(start, middle)
                others = [each for each in self.firmware.NUMBERS[1:] if each != number]
                self._interrupt(middle, self.chance.choice(others), TO_HANDLER)
                start = middle
            self._range(start, end)
            self.packets += branch(end - 2, value)
            if value != TO_THREAD or self.chance.random() < 0.7:
                break
            source, number = None, self.chance.choice(self.firmware.NUMBERS[1:])
        self.packets += exception(value, return_address)
