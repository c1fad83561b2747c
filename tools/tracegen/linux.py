"""A model of a Linux system under `perf record`. Its threads run Code one step at a time, and it
keeps their trace, the kernel's records and a tally of what ran."""

import collections
import enum
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union

from tracegen.code import Code, Instruction
from tracegen.elf import PAGE, TEXT_OFFSET
from tracegen.etm4 import Encoder
from tracegen.frames import frame, interleave
from tracegen.perfdata import Recording
from tracegen.unit import Settings

TICK = 16  # An instruction takes one tick of the counter, which is this many nanoseconds.
COUNTER_ZERO = 496  # This is perf's time when the counter was 0.
SYNC_PERIOD = 1024
CALL, DATA_FAULT, IRQ = 2, 12, 14
# A kernel at EL2 has the thread's ID traced as a VMID of four bytes, which needs ETMv4.1 or later.
CONTEXT_ID, VMID_IS_THREAD = 1 << 6, 1 << 7 | 1 << 15
WIDE_VMID = {"TRCIDR1": 0x4100f443, "TRCIDR2": 0x1088}
Place = Union[str, int]  # This is a label or an address.


class Clock(enum.Enum):
    """What the timestamps in the trace count."""
    PERF = "the counter that perf's time comes from"
    OTHER = "a counter that nothing relates to perf's time"
    NONE = "there are no timestamps"


@dataclass(frozen=True)
class Loaded:
    """Code in memory. The binary is the name under which it is tallied."""
    binary: str
    code: Code
    address: int

    def __getitem__(self, label: str) -> int:
        return self.address + self.code.labels[label]


class Cpu:
    def __init__(self, number: int, vmid_size: int) -> None:
        self.number = number
        self.trace_id = 0x10 + 2 * number % 0x60  # The kernel's old rule repeats after 48 CPUs.
        self.encoder = Encoder(vmid_size)
        self.thread: Optional["Thread"] = None
        self.is_tracing = False
        self.trace = bytearray()
        self.synced_at = 0
        self.ranges: list[tuple[int, int]] = []

    def say(self, text: str) -> None:
        self.trace += self.encoder.encode(text)


class System:
    """With a kernel, exceptions lead to its label `vectors`. Without one, only user code is traced.

    `wide` records every switch, as `perf record -a` does. Otherwise each turn has an AUX record.
    """

    def __init__(self, clock: Clock = Clock.PERF, kernel: Optional[Loaded] = None, *,
                 cpus: int = 2, wide: bool = True, shared_sink: bool = False,
                 kernel_level: int = 1) -> None:
        self.clock = clock
        self.wide = wide
        self.shared_sink = shared_sink
        self.kernel_level = kernel_level
        self.kernel = [kernel] if kernel else []  # Later code hides earlier code.
        self.cpus = [Cpu(number, 4 if kernel_level == 2 else 1) for number in range(cpus)]
        self.recording = Recording([self._registers(cpu) for cpu in self.cpus],
                                   excludes_kernel=not kernel)
        self.recording.time_conversion(TICK, COUNTER_ZERO)
        self.by_function: collections.Counter[tuple[str, str]] = collections.Counter()
        self.by_thread: collections.Counter[int] = collections.Counter()

    def _registers(self, cpu: Cpu) -> dict[str, int]:
        registers = Settings(timestamps=self.clock != Clock.NONE).registers(cpu.trace_id)
        if self.kernel_level == 2:
            registers.update(WIDE_VMID,
                             TRCCONFIGR=registers["TRCCONFIGR"] & ~CONTEXT_ID | VMID_IS_THREAD)
        return {**registers, "TS_SOURCE": 1} if self.clock == Clock.PERF else registers

    def ticks(self) -> int:
        """The processor's counter."""
        return (self.recording.time - COUNTER_ZERO) // TICK

    def wait(self) -> None:
        self.recording.time += 64 * TICK

    def stamp(self, cpu: Cpu) -> None:
        if self.clock == Clock.PERF:
            cpu.say(f"time {self.ticks()}")
        elif self.clock == Clock.OTHER:
            cpu.say(f"time {7 * 10**9 + self.recording.time // 10}")

    def start(self, pid: int, path: str, code: Code, address: int, build_id: str = "") -> "Thread":
        """A process that is about to run the first function of its program."""
        thread = Thread(self, pid, pid, [])
        thread.exec(path, code, address, build_id)
        return thread

    def kernel_thread(self, tid: int, place: Place) -> "Thread":
        thread = Thread(self, tid, tid, [])
        thread.level = self.kernel_level
        thread.jump(place)
        return thread

    def switch(self, cpu: Cpu, thread: Optional["Thread"]) -> None:
        """With no thread, the CPU is idle and traces nothing."""
        leaving, coming = (each.tid if each else 0 for each in (cpu.thread, thread))
        if not self.wide:
            self._save(cpu)
        elif leaving != coming:
            self.recording.switch(cpu.number, leaving, coming)
        cpu.is_tracing &= bool(thread and cpu.thread and thread.pc == cpu.thread.pc)
        if cpu.thread:
            cpu.thread.cpu = None
        cpu.thread = thread

    def _save(self, *cpus: Cpu) -> None:
        traces = {cpu.trace_id: bytes(cpu.trace) for cpu in cpus if cpu.trace}
        if traces:
            owner = cpus[0]
            self.recording.trace(owner.number, owner.thread.tid if owner.thread else 0,
                                 interleave(traces, 40) if cpus[1:] else frame(traces.items()))
        for cpu in cpus:
            cpu.trace.clear()
            cpu.is_tracing = False

    def save_trace(self) -> None:
        """Ends the present AUX records."""
        for cpus in [self.cpus] if self.shared_sink else [[cpu] for cpu in self.cpus]:
            self._save(*cpus)

    def write(self, path: Path) -> Path:
        self.save_trace()
        return self.recording.write(path)


class Thread:
    """Its methods for system calls only do the kernel's part. The code has to make the call."""

    def __init__(self, system: System, pid: int, tid: int, memory: list[Loaded]) -> None:
        self.system = system
        self.pid = pid
        self.tid = tid
        self.memory = memory
        self.cpu: Optional[Cpu] = None
        self.pc = self.range_start = 0
        self.level = 0
        self.returns: list[int] = []
        self.interrupted: list[tuple[int, int]] = []  # An eret goes to this address and level.

    def address_of(self, place: Place) -> int:
        if isinstance(place, int):
            return place
        return next(each[place] for each in reversed(self.system.kernel + self.memory)
                    if place in each.code.labels)

    def jump(self, place: Place) -> None:
        """Says where it goes on, or from an exception, where it returns to."""
        if self.interrupted:
            self.interrupted[-1] = (self.address_of(place), self.interrupted[-1][1])
        else:
            self.pc = self.range_start = self.address_of(place)

    def map(self, path: str, code: Code, address: int, build_id: str = "",
            offset: int = TEXT_OFFSET) -> None:
        self.memory.append(Loaded(path, code, address))
        self.system.recording.map(self.pid, path, address, code.size + -code.size % PAGE, offset,
                                  tid=self.tid, build_id=build_id)

    def exec(self, path: str, code: Code, address: int, build_id: str = "") -> None:
        self.system.recording.comm(self.pid, Path(path).name, is_exec=True)
        self.memory = []
        self.returns = []
        self.map(path, code, address, build_id)
        self.jump(address)

    def fork(self, pid: int) -> "Thread":
        child = Thread(self.system, pid, pid, list(self.memory))
        child.returns = list(self.returns)
        child.jump(self.pc)
        self.system.recording.fork(pid, pid, self.tid)
        return child

    def clone(self, tid: int, place: Place, name: str = "") -> "Thread":
        thread = Thread(self.system, self.pid, tid, self.memory)
        thread.jump(place)
        self.system.recording.fork(self.pid, tid, self.tid)
        if name:
            self.system.recording.comm(self.pid, name, tid=tid)
        return thread

    def exit(self) -> None:
        self.system.recording.exit(self.pid, self.tid)
        if self.cpu:
            self.system.switch(self.cpu, None)

    def run(self, *choices: Place, until: Optional[Place] = None,
            cpu: Optional[int] = None) -> "Thread":
        """Runs up to a place, or else through the next svc or eret.

        Each br and blr takes its target from the choices, and each b.ne whether it is taken. A ret
        needs none.
        """
        on = self._take(self.cpu or self.system.cpus[0] if cpu is None else self.system.cpus[cpu])
        end = None if until is None else self.address_of(until)
        left = list(choices)
        while self._step(on, left) and self.pc != end:
            pass
        assert not left, f"the choices {left} were not used"
        return self

    def interrupt(self, number: int = IRQ) -> "Thread":
        assert self.cpu
        self._take_exception(self.cpu, number)
        return self

    def _take(self, cpu: Cpu) -> Cpu:
        is_switch = cpu.thread is not self
        if is_switch:
            if self.cpu:
                self.system.switch(self.cpu, None)
            self.system.switch(cpu, self)
            self.cpu = cpu
        self.system.wait()
        if not cpu.is_tracing:
            if not cpu.trace:
                cpu.synced_at = 0
                cpu.say("sync")
            cpu.say("on")
            self._say_place(cpu)
        elif is_switch:
            cpu.say(f"context {self._context()}")
            self.system.stamp(cpu)
        cpu.is_tracing = True
        return cpu

    def _context(self) -> str:
        return f"a64 el={self.level} {'vmid' if self.system.kernel_level == 2 else 'id'}={self.tid}"

    def _say_place(self, cpu: Cpu) -> None:
        cpu.say(f"address {self.pc:x} {self._context()}")
        self.system.stamp(cpu)

    def _end_range(self, cpu: Cpu, following: int) -> None:
        if self.range_start != self.pc:
            cpu.ranges.append((self.range_start, self.pc))
        self.pc = self.range_start = following

    def _take_exception(self, cpu: Cpu, number: int) -> None:
        cpu.say(f"exception {number}; address {self.pc:x}")
        if self.system.kernel:
            self.interrupted.append((self.pc, self.level))
            self.level = self.system.kernel_level
            self._end_range(cpu, self.system.kernel[0]["vectors"])
            self._say_place(cpu)
        else:
            self._end_range(cpu, self.pc)
            self.system.stamp(cpu)
            cpu.is_tracing = False

    def _fetch(self) -> tuple[Loaded, Instruction]:
        loaded = next(each for each in reversed(self.system.kernel + self.memory)
                      if 0 <= self.pc - each.address < each.code.size)
        instruction = loaded.code.instructions[(self.pc - loaded.address) // 4]
        self.system.by_function[loaded.binary, instruction.function] += 1
        self.system.by_thread[self.tid] += 1
        self.system.recording.time += TICK
        self.pc += 4
        return loaded, instruction

    def _step(self, cpu: Cpu, choices: list[Place]) -> bool:
        """Runs one instruction. Returns false if that changed the exception level."""
        loaded, (_, mnemonic, _, target) = self._fetch()
        if mnemonic == "svc":
            self._take_exception(cpu, CALL)
        elif mnemonic == "eret":
            following, self.level = self.interrupted.pop()
            self._end_range(cpu, following)
            cpu.say("atoms E; eret")
            self._say_place(cpu)
        elif mnemonic != "nop":
            self._branch(cpu, mnemonic, loaded[target] if target in loaded.code.labels else target,
                         choices)
        return mnemonic not in ("svc", "eret")

    def _branch(self, cpu: Cpu, mnemonic: str, target: Place, choices: list[Place]) -> None:
        is_taken = mnemonic != "b.ne" or bool(choices.pop(0))
        is_indirect = mnemonic in ("br", "blr", "ret")
        if is_indirect:
            target = self.returns.pop() if mnemonic == "ret" else choices.pop(0)
        if mnemonic in ("bl", "blr"):
            self.returns.append(self.pc)
        self._end_range(cpu, self.address_of(target) if target and is_taken else self.pc)
        cpu.say(f"atoms {'NE'[is_taken]}" + f"; address {self.pc:x}" * is_indirect)
        if len(cpu.trace) - cpu.synced_at >= SYNC_PERIOD:
            cpu.synced_at = len(cpu.trace)
            cpu.say("sync")
            self._say_place(cpu)
