"""Runs a small kernel with a random scheduler on a Cortex-M or a Cortex-R, and encodes its trace.

Every task blocks at one address. An instruction takes one cycle, and a tick is a cycle.
"""

import collections
import random
import struct
from dataclasses import dataclass, field
from typing import Iterator, NamedTuple, Optional, Sequence

from tracegen import elf, itm
from tracegen.aarch32 import translate
from tracegen.code import Code
from tracegen.etm4 import encode

BASE = 0x1000
FIRST_BLOCK = 0x20000400
ENTRY_CYCLES, SLEEP_CYCLES = 12, 3000
SWITCH, TICK, DEVICE, URGENT = 14, 15, 17, 18
HANDLERS = {SWITCH: "switch", TICK: "tick", DEVICE: "device", URGENT: "urgent"}
M_NAMES = {SWITCH: "PendSV", TICK: "SysTick", DEVICE: "Interrupt 1", URGENT: "Interrupt 2"}
R_NAMES = {SWITCH: "Call", TICK: "IRQ", URGENT: "FIQ"}
CODE = Code({
    "reset": "bl helper; bl block; b reset",
    "sensor": "nop; sense: bl wait; bl filter; b sense",
    "logger": "nop; log: bl flush; b log",
    "motor": "nop; drive: bl wait; bl ramp; b drive",
    "idle": "nop; rest: bl doze; b rest",
    "filter": "nop 5; bl helper; nop 3; ret", "flush": "nop 2; bl wait; bl filter; ret",
    "ramp": "nop 9; bl helper; nop; ret", "helper": "nop 4; ret", "doze": "nop; wfi: nop; ret",
    "wait": "nop; bl block; nop; ret", "block": "nop; yield: nop; nop; ret",
    "vectors": "to_switch: b switch; to_tick: b tick; to_urgent: b urgent",
    "switch": "nop 2; bl choose; nop; eret", "tick": "nop 3; bl choose; eret",
    "device": "nop 6; bl helper; eret", "urgent": "nop 2; eret", "choose": "nop 2; ret"})
AT = {name: BASE + offset for name, offset in CODE.labels.items()}
# T32 has wide forms alone, as two little-endian halfwords. A handler's end is a return there.
OPCODES = {"t32": {"ret": 0xfb04f85d, "eret": 0xfb04f85d, "wfi": 0x8003f3af},
           "a32": {"ret": 0xe12fff1e, "eret": 0xf8bd0a00, "wfi": 0xe320f003, "yield": 0xef000000}}


def mnemonic_at(address: int) -> str:
    named = {AT["wfi"]: "wfi", AT["yield"]: "yield"}
    return named.get(address) or CODE.instructions[(address - BASE) // 4].mnemonic


def program(isa: str) -> bytes:
    text = bytearray(translate(CODE.assemble(), isa))
    for offset in range(0, CODE.size, 4):
        if opcode := OPCODES[isa].get(mnemonic_at(BASE + offset)):
            struct.pack_into("<I", text, offset, opcode)
    return elf.firmware(bytes(text), BASE, CODE.functions)


class Event(NamedTuple):
    """An instruction has run, an exception is entered, or the kernel has chosen a task."""
    kind: str  # This is the instruction's mnemonic, "enter" or "choose".
    time: int
    goes_to: int = 0  # This is 0 for a handler's end that another follows at once.
    number: int = 0  # This is the exception's, or the task's.
    comes_from: int = 0  # An exception returns here, unless it is chained.


@dataclass
class Thread:
    name: str
    address: int
    frames: list[str]
    returns: list[int] = field(default_factory=list)
    instructions: int = 0
    cycles: int = 0


class Run:
    """The first of the tasks is the start-up code, which never runs again."""

    def __init__(self, seed: int, isa: str, entries: Sequence[str], count: int,
                 rate: float = 0.02) -> None:
        self.chance = random.Random(seed)
        self.isa, self.rate = isa, rate
        self.names = M_NAMES if isa == "t32" else R_NAMES
        self.tasks = [Thread(name, AT[name], [name]) for name in ("reset", *entries)]
        self.current = self.time = self.asleep = 0
        self.events: list[Event] = []
        self.stacks: collections.Counter[str] = collections.Counter()
        # These have each handler's runs, and their own and elapsed cycles.
        self.runs: dict[str, list[tuple[Thread, int]]] = collections.defaultdict(list)
        self.chained: collections.Counter[str] = collections.Counter()
        self.nested: collections.Counter[str] = collections.Counter()
        while len(self.events) < count or self.events[-1].kind not in ("b", "bl"):
            self._run_task(self.tasks[self.current])

    def _spend(self, thread: Thread, cycles: int) -> None:
        thread.cycles += cycles
        self.time += cycles

    def _step(self, thread: Thread) -> str:
        instruction = CODE.instructions[(thread.address - BASE) // 4]
        kind = mnemonic_at(thread.address)
        thread.frames[-1] = instruction.function
        self.stacks[";".join(thread.frames)] += 1
        thread.instructions += 1
        self._spend(thread, 1)
        thread.address += 4
        if kind == "bl":
            thread.returns.append(thread.address)
            thread.frames.append("")
        if kind == "ret":
            thread.frames.pop()
        if kind in ("b", "bl", "ret"):
            thread.address = thread.returns.pop() if kind == "ret" else AT[instruction.target]
        self.events.append(Event(kind, self.time, thread.address * (kind != "eret")))
        return kind

    def _run_task(self, task: Thread) -> None:
        kind = self._step(task)
        if kind == "wfi":
            self._spend(task, SLEEP_CYCLES)
            self.asleep += SLEEP_CYCLES
        if kind == "yield":
            numbers = [SWITCH]
        elif self.current and (kind == "wfi" or self.chance.random() < self.rate):
            numbers = [self.chance.choice([each for each in self.names if each != SWITCH])]
            numbers += [SWITCH] * (self.isa == "t32" and self.chance.random() < 0.5)
        else:
            return
        self._spend(task, ENTRY_CYCLES)
        for index, number in enumerate(numbers):
            self._run_handler(number, 0 if index else task.address)
        self._resume(self.tasks[self.current])

    def _resume(self, thread: Thread) -> None:
        self.events[-1] = self.events[-1]._replace(goes_to=thread.address)

    def _run_handler(self, number: int, comes_from: int) -> None:
        entry = "to_" * (self.isa == "a32") + HANDLERS[number]
        handler = Thread(self.names[number], AT[entry], [""])
        start = self.time
        self.chained[handler.name] += not comes_from
        self.events.append(Event("enter", start, handler.address, number, comes_from))
        while self._step(handler) != "eret":
            if handler.address == AT["choose"] + 4 and (number == SWITCH or self.isa == "a32"):
                self.current = self.chance.randrange(1, len(self.tasks))
                self.events.append(Event("choose", self.time, number=self.current))
            elif number != URGENT and self.chance.random() < self.rate:
                self.nested[self.names[URGENT]] += 1
                self._spend(handler, ENTRY_CYCLES)
                self._run_handler(URGENT, handler.address)
                self._resume(handler)
        self.runs[handler.name].append((handler, self.time - start))

    def _kept(self, cuts: Sequence[range]) -> Iterator[tuple[Event, Optional[int]]]:
        """Gives the events outside the cuts, each with any address at which trace restarts."""
        restart: Optional[int] = BASE
        is_lost = False
        for index, event in enumerate(self.events):
            is_cut = any(index in cut for cut in cuts)
            if is_cut or is_lost:
                is_lost, restart = is_cut or event.kind not in ("b", "bl"), event.goes_to
            else:
                yield event, restart
                restart = None

    def etm4(self, cuts: Sequence[range] = (), is_timed: bool = True) -> bytes:
        words: list[str] = []
        counted = 0
        for event, restart in self._kept(cuts):
            if restart:
                words += ["overflow"] * bool(words) + ["sync threshold=0; on"]
                words += [f"address {restart:x} t32 a32"]
                counted = event.time - 1
                words += [f"cycles 0; time {counted}"] * is_timed
            if event.kind in ("b", "bl", "ret", "eret"):
                words.append("atoms E")
            elif event.kind == "enter":
                words.append(f"exception {event.number}")
                words.append(f"address {event.comes_from or 0xfffffffe:x} t32")
            else:
                continue
            if is_timed and event.time > counted:
                words.append(f"cycles {event.time - counted}")
                counted = event.time
            words += ["eret"] * (event.kind == "eret")
            words += [f"time {event.time}"] * (is_timed and event.kind in ("enter", "eret"))
            if event.kind not in ("b", "bl") and event.goes_to:
                words.append(f"address {event.goes_to:x} t32")
        return encode(";".join(words))

    def _branch(self, address: int, exception: int = 0) -> bytes:
        bits = address >> (1 if self.isa == "t32" else 2)
        last = bits >> 27 | (0x10 if self.isa == "t32" else 0x08) | bool(exception) << 6
        return bytes([bits << 1 & 0x7e | 0x81, *(bits >> at & 0x7f | 0x80 for at in (6, 13, 20)),
                      last, *[exception << 1] * bool(exception)])

    def etm3(self, cuts: Sequence[range] = (), has_ids: bool = False) -> bytes:
        """A task's context ID is 100 more than its number. Only M profile has a packet for a
        handler's end."""
        is_thumb = self.isa == "t32"
        numbers = ({SWITCH: 14, TICK: 15, DEVICE: 1, URGENT: 2} if is_thumb else
                   {SWITCH: 10, TICK: 14, URGENT: 15})
        out = bytearray()
        for event, restart in self._kept(cuts):
            if restart:
                reason = 0x41 if out else 0x21
                out += bytes(5) + b"\x80\x08" + bytes([100] * has_ids + [reason])
                out += struct.pack("<I", restart | is_thumb)
            if event.kind == "choose":
                out += bytes([0x6e, 100 + event.number]) * has_ids
            elif event.kind == "enter":
                out += self._branch(event.goes_to, numbers[event.number])
            else:
                out += b"\x84" + b"\x76" * (is_thumb and event.kind == "eret")
            if event.kind in ("ret", "eret") and event.goes_to:
                out += self._branch(event.goes_to)
        return bytes(out)

    def swo(self, has_global_time: bool = True, has_exceptions: bool = True) -> bytes:
        """Comparator 1 watches the pointer to the task that runs, and 0 a count of switches."""
        out = bytearray(itm.SYNC)
        nest: list[int] = []
        dated = 0
        for index, event in enumerate(self.events):
            packets = b""
            if event.kind == "choose":
                packets = (itm.hardware(0x11, 4 * index, 4)
                           + itm.hardware(0x13, block_of(event.number), 4))
            elif event.kind == "enter" and has_exceptions:
                nest.append(event.number)
                packets = itm.enter(event.number)
            elif event.kind == "eret" and has_exceptions:
                packets = itm.leave(nest.pop())
                packets += itm.resume(nest[-1] if nest else 0) * bool(event.goes_to)
            if packets:
                out += packets + itm.local_time(event.time - dated)
                out += itm.global_time(event.time) * (has_global_time and index % 8 == 0)
                dated = event.time
        return bytes(out)


def block_of(task: int) -> int:
    return FIRST_BLOCK + 0x60 * task
