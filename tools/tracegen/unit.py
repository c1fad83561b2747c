"""A model of an ETMv4 trace unit, which says in packets what a core executes."""

import random
from dataclasses import dataclass
from typing import Iterable, Optional

from tracegen.a64 import Step
from tracegen.etm4 import Encoder

RETURN_DEPTH = 15


@dataclass(frozen=True)
class Settings:
    context_id: int = 1
    level: int = 0
    return_stack: bool = False
    timestamps: bool = False
    cycles: bool = False
    speculation: int = 0  # the most uncommitted atoms
    sync_period: int = 4096
    vmid: Optional[int] = None
    vmid_size: int = 1
    dense_time: bool = False  # a timestamp follows every address, as Linux asks for
    forgets_returns: bool = False  # while tracing is off, as OpenCSD assumes
    isa: str = "a64"  # or a32 or t32, for code from tracegen.aarch32
    switch_period: int = 0  # An interrupt changes the context after so many steps.

    def registers(self, trace_id: int = 0x10) -> dict[str, int]:
        return {
            "TRCCONFIGR": (0x41 | self.cycles << 4 | self.timestamps << 11
                           | self.return_stack << 12 | (self.vmid is not None) << 7),
            "TRCTRACEIDR": trace_id, "TRCIDR0": 0x28000ea1, "TRCIDR1": 0x4100f403,
            "TRCIDR2": 0x88 | self.vmid_size << 10, "TRCIDR8": self.speculation,
        }


def random_settings(chance: random.Random) -> Settings:
    return Settings(context_id=chance.getrandbits(22), level=chance.randrange(3),
                    return_stack=chance.random() < 0.5, timestamps=chance.random() < 0.5,
                    cycles=chance.random() < 0.3, speculation=chance.choice((0, 0, 4, 32)),
                    sync_period=chance.choice((256, 512)))


class Unit:
    def __init__(self, settings: Settings, time: int = 0) -> None:
        self.settings = settings
        self.time = time
        self.context_id = settings.context_id
        self.encoder = Encoder(settings.vmid_size)
        self.chance = random.Random(0)
        self.out = bytearray()
        self.atoms = ""
        self.returns: list[int] = []
        self.uncommitted = 0
        self.synced_at = -settings.sync_period

    def run(self, steps: Iterable[Step]) -> bytes:
        """The trace of a run that starts with tracing off."""
        off = True
        for index, step in enumerate(steps, 1):
            if not off and self.settings.switch_period and index % self.settings.switch_period == 0:
                self._say(f"exception 14; address {self._address(step.start)}")
                self.context_id ^= 1
                self._enter(step.start, off)
            if len(self.out) - self.synced_at >= self.settings.sync_period:
                self._sync()
                self._enter(step.start, off)
            elif off:
                self._enter(step.start, off)
            self._step(step)
            off = step.kind == "svc"
            if off and self.settings.forgets_returns:
                self.returns = []
        self._commit()
        return bytes(self.out)

    def _say(self, text: str) -> None:
        atoms, self.atoms = self.atoms, ""
        self.out += self.encoder.encode(f"atoms {atoms}; {text}")

    def _address(self, pc: int) -> str:
        return f"{pc:x} t32" if self.settings.isa == "t32" else f"{pc:x}"

    def _commit(self) -> None:
        self._say(f"commit {self.uncommitted}" if self.uncommitted else "")
        self.uncommitted = 0

    def _sync(self) -> None:
        self._commit()
        self.synced_at = len(self.out)
        self._say("sync threshold=4" if self.settings.cycles else "sync")
        self.returns = []

    def _enter(self, pc: int, off: bool) -> None:
        settings = self.settings
        vmid = "" if settings.vmid is None else f"vmid={settings.vmid}"
        state = "a64" if settings.isa == "a64" else "a32"
        self._say(f"{'on;' * off} address {self._address(pc)} {state} el={settings.level}"
                  f" id={self.context_id} {vmid}")
        if settings.timestamps:
            self._say(f"time {self.time}")

    def _speculate(self) -> None:
        """Runs down a wrong path for a while, and takes it back."""
        if self.uncommitted + 3 > self.settings.speculation:
            self._commit()
        if self.chance.random() < 0.2:
            self._say("atoms EN; address dead0; cancel 2")
        self.uncommitted += 1

    def _step(self, step: Step) -> None:
        self.time += (step.end - step.start) // 4
        if self.settings.speculation:
            self._speculate()
        if step.kind == "svc":
            self._say(f"exception 2; address {self._address(step.end)}")
            self._commit()
            return
        self.atoms += "E" if step.taken else "N"
        if step.kind == "indirect":
            if not step.call and self.returns[-1:] == [step.next]:
                self.returns.pop()
            else:
                time = f"time {self.time} short" if self.settings.dense_time else ""
                self._say(f"address {self._address(step.next)}; {time}")
        if step.call and self.settings.return_stack:
            self.returns = self.returns[1 - RETURN_DEPTH:] + [step.end]
        if len(self.atoms) >= 48 or (self.settings.cycles and self.chance.random() < 0.1):
            self._say(f"cycles {self.chance.randrange(90)}" if self.settings.cycles else "")
