"""Makes long trace whose time rises, by patching the timestamps of copies of one run.

A run's times fit in the low 21 bits. Only the full timestamps that follow sync points carry the
bits above, which hold the number of the copy, so a copy needs few bytes changed.
"""

import re
from dataclasses import replace
from typing import Sequence

from tracegen import frames
from tracegen.a64 import Step
from tracegen.unit import Settings, Unit

FIRST_ID = 0x10
PERIOD = 1 << 21  # ticks from one copy to the next
START = 0x1a5 << 35  # the time at which copy 0 begins
MOST_COPIES = 1 << 13
TURN = 40  # bytes that one of several sources sends at a time
FULL_TIME = re.compile(rb"(\x02[\x80-\xff]{3})\x80\x80(?=\xa5[\x03\x83])")
LOW_MARK, HIGH_MARK = 0x7f, 0x3f  # the bits that the copy's number takes in two bytes


class _PacedUnit(Unit):
    """Its clock runs at the pace that makes the run last just under a period."""

    def __init__(self, settings: Settings, steps: Sequence[Step], delay: int) -> None:
        super().__init__(settings, START + delay)
        self.first = self.time
        self.done = 0
        self.length = sum(step.end - step.start for step in steps)
        self.span = PERIOD - 1024 - delay

    def _step(self, step: Step) -> None:
        self.done += step.end - step.start
        self.time = (self.first + self.done * self.span // self.length
                     - (step.end - step.start) // 4)
        super()._step(step)


class Repeater:
    """Each source runs the steps in a context of its own. One source may do without frames."""

    def __init__(self, steps: Sequence[Step], settings: Settings, sources: int = 1,
                 framed: bool = True) -> None:
        self.settings = replace(settings, timestamps=True)
        self.ids = range(FIRST_ID, FIRST_ID + sources)
        self.framed = framed
        traces = [_PacedUnit(replace(self.settings, context_id=settings.context_id + 2 * index),
                             steps, 1000 * index).run(steps) for index in range(sources)]
        marks = bytes([0x80 | LOW_MARK, 0x80 | HIGH_MARK])
        self.bytes = self._join(traces)
        marked = self._join([FULL_TIME.sub(lambda found: found[1] + marks, trace)
                             for trace in traces])
        difference = (int.from_bytes(self.bytes, "big")
                      ^ int.from_bytes(marked, "big")).to_bytes(len(marked), "big")
        self.places = [(found.start(), found[0][0] | 1 == HIGH_MARK)
                       for found in re.finditer(rb"[^\0]", difference)
                       if not framed or found.start() % 16 != 15]

    def _join(self, traces: Sequence[bytes]) -> bytes:
        return frames.interleave(dict(zip(self.ids, traces)), TURN) if self.framed else traces[0]

    def copy(self, number: int) -> bytes:
        """The trace of the run that begins at START + number * PERIOD."""
        assert 0 <= number < MOST_COPIES
        out = bytearray(self.bytes)
        for place, is_high in self.places:
            bits = number >> 7 if is_high else number & LOW_MARK
            if self.framed and place % 2 == 0:
                # The lowest bit of an even byte lies in the frame's last byte.
                out[place | 15] |= (bits & 1) << place % 16 // 2
                bits &= ~1
            out[place] |= bits
        return bytes(out)
