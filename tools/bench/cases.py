"""The captures that the benchmark decodes: one run of a program, as many trace units give it."""

import random
import shutil
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

from tracegen import aarch32, frames, qemu, snapshot
from tracegen.a64 import RandomProgram, Step
from tracegen.older import OlderUnit
from tracegen.unit import Settings, Unit

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parents[2] / "shared"
MEGABYTES = 8
FIRST_ID = 0x10
TURN = 40  # bytes that one of several sources sends at a time

CONFIGURATIONS = {  # the settings, and how many sources there are
    "A64": (Settings(), 1),
    "A32": (Settings(isa="a32"), 1),
    "T32": (Settings(isa="t32"), 1),
    "return stack": (Settings(return_stack=True, forgets_returns=True), 1),
    "dense timestamps and cycle counts": (
        Settings(timestamps=True, dense_time=True, cycles=True), 1),
    "speculation": (Settings(speculation=32), 1),
    "eight sources": (Settings(), 8),
    "a switch of context every 200 branches": (Settings(switch_period=200), 1),
}
OLDER_REGISTERS = {False: {"ETMIDR": 0x410cf250, "ETMCCER": 0x344008f2},
                   True: {"ETMIDR": 0x411cf312, "ETMCCER": 0x34c01ac2}}
# Each has its folder, its buffer's file, and the trace ID to decode.
REAL = {
    "rtos (Cortex-M, exceptions, cycle counts)": ("workloads/rtos/etm", "trace.bin", 0x2),
    "TC2 (ETMv3, cycle counts)": ("captures/opencsd/TC2", "cstrace.bin", 0x10),
    "TC2 (PTM, cycle counts)": ("captures/opencsd/TC2", "cstrace.bin", 0x13),
}


class Case(NamedTuple):
    name: str
    folder: Path
    only_id: int = 0  # All sources are decoded if this is 0.


class Program(NamedTuple):
    code: bytes
    address: int
    steps: Sequence[Step]


def workload(folder: Path) -> Program:
    program = qemu.build(HERE / "workload.c", folder / "workload", "-O2", "-static")
    offset, address, length = qemu.code_segment(program)
    return Program(program.read_bytes()[offset:offset + length], address, qemu.run(program))


def repeated(once: bytes, megabytes: int) -> bytes:
    return once * max(megabytes * 10**6 // len(once), 1)


def _write(folder: Path, program: Program, isa: str, trace: bytes,
           sources: Sequence[snapshot.Source]) -> Path:
    code = aarch32.translate(program.code, isa)
    snapshot.write(folder, trace, sources,
                   [snapshot.Dump("code.bin", 0, program.address, len(code))])
    (folder / "code.bin").write_bytes(code)
    return folder


def etm4(folder: Path, program: Program, settings: Settings, sources: int = 1,
         megabytes: int = MEGABYTES) -> Path:
    trace = Unit(settings).run(program.steps)
    turn = TURN if sources > 1 else len(trace)
    once = frames.frame([(FIRST_ID + source, trace[at:at + turn])
                         for at in range(0, len(trace), turn) for source in range(sources)])
    return _write(folder, program, settings.isa, repeated(once, megabytes),
                  [snapshot.Source(settings.registers(FIRST_ID + each)) for each in range(sources)])


def _older(folder: Path, program: Program, ptm: bool) -> Path:
    unit = OlderUnit(ptm, cycles=True)
    # These units have no packet for a system call that returns at once, so each starts a new run.
    runs: list[list[Step]] = [[]]
    for step in program.steps:
        if step.kind == "svc":
            runs.append([])
        else:
            runs[-1].append(step)
    once = frames.frame([(FIRST_ID, b"".join(map(unit.run, runs)))])
    registers = {"ETMCR": unit.control, "ETMTRACEIDR": FIRST_ID, **OLDER_REGISTERS[ptm]}
    return _write(folder, program, "a32", repeated(once, MEGABYTES),
                  [snapshot.Source(registers, "PTM1.1" if ptm else "ETM3.5", "Cortex-A15")])


def _never_repeating(folder: Path) -> Path:
    chance = random.Random(1)
    program = RandomProgram(chance, 0x400000, 20000)
    steps = list(program.run(chance, 3 * 10**6))
    return etm4(folder, Program(program.code, program.base, steps), Settings(), megabytes=0)


def _real(folder: Path, source: Path, buffer: str) -> Path:
    """Its code files may lie beside its folder."""
    folder.mkdir()
    for file in source.parent.glob("*.elf"):
        shutil.copyfile(file, folder / file.name)
    copy = folder / "snapshot"
    copy.mkdir()
    for file in source.iterdir():
        shutil.copyfile(file, copy / file.name)
    (copy / buffer).write_bytes(repeated((source / buffer).read_bytes(), MEGABYTES))
    return copy


def every_case(folder: Path, program: Program) -> Iterator[Case]:
    for index, (name, configuration) in enumerate(CONFIGURATIONS.items()):
        yield Case(name, etm4(folder / f"etm4-{index}", program, *configuration))
    yield Case("random branches, not repeated", _never_repeating(folder / "random"))
    yield Case("ETMv3 with cycle counts", _older(folder / "etm3", program, ptm=False))
    yield Case("PTM with cycle counts", _older(folder / "ptm", program, ptm=True))
    for name, (path, buffer, trace_id) in REAL.items():
        if (CORPUS / path).exists():
            yield Case(name, _real(folder / f"real-{trace_id}", CORPUS / path, buffer), trace_id)
