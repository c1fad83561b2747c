"""Writes the captures that the C tests of this folder read. Usage: inputs.py FOLDER"""

import random
import shutil
import sys
from pathlib import Path

import watching
from captures import armnn_stream, random_snapshot, totals, uia_log
from support import DEMO
from tracegen import elf, itm, snapshot, uia
from tracegen.a64 import RandomProgram
from tracegen.armnn import Process
from tracegen.code import Code
from tracegen.linux import System
from tracegen.perfdata import Counting
from tracegen.repeat import Repeater
from tracegen.unit import Settings

# support.h has the counts that follow from this code.
TOOL = Code({"main": "bl work; bl work; blr; svc 93", "work": "nop 2; bl leaf; ret",
             "leaf": "nop 3; ret", "serve": "bl leaf; b.ne serve; svc 93"})
LIBRARY = Code({"compute": "nop 5; ret"})
OTHER = Code({"begin": "bl step; b.ne begin; svc 93", "step": "nop 7; ret"})
ADDRESS = 0x401000


def snapshots(folder):
    for name in ("demo", "damaged"):
        shutil.copytree(DEMO, folder / name, dirs_exist_ok=True)
    damaged = bytearray((DEMO / "trace.bin").read_bytes())
    damaged[4001:4014] = b"\x08" * 13
    (folder / "damaged/trace.bin").write_bytes(damaged)

    runs = random_snapshot(folder / "mixed", 1, [
        Settings(return_stack=True, timestamps=True), Settings(speculation=8, cycles=True),
        Settings(context_id=9, sync_period=300)], 3000)
    (folder / "mixed/totals").write_text("".join(
        "{instructions} {ranges} {path_digest}\n".format(**totals(steps))
        for steps in runs.values()))


def long_snapshot(folder):
    """Frames of the null ID make it large enough to be sought in, and leave it quick to decode."""
    program = RandomProgram(random.Random(1), 0x400000, 100)
    repeater = Repeater(list(program.run(random.Random(2), 2000)), Settings(dense_time=True))
    idle = (b"\1" + bytes(15)) * 4096
    snapshot.write(folder / "long", b"".join(repeater.copy(number) + idle for number in range(140)),
                   [snapshot.Source(repeater.settings.registers())],
                   [snapshot.Dump("code.bin", 0, program.base, len(program.code))])
    (folder / "long/code.bin").write_bytes(program.code)


def recordings(folder):
    """Two programs lie at one address, and a thread changes CPUs in the middle of a call."""
    for root, files in (("root", {"tool": TOOL, "libm.so": LIBRARY, "other": OTHER}),
                        ("partial", {"tool": TOOL, "libm.so": LIBRARY})):
        (folder / root).mkdir(exist_ok=True)
        for name, code in files.items():
            (folder / root / name).write_bytes(elf.program(code, ADDRESS))

    system = System()
    tool = system.start(100, "/tool", TOOL, ADDRESS)
    tool.map("/libm.so", LIBRARY, 0x7f0000)
    worker = tool.clone(101, "serve", "worker")
    other = system.start(200, "/other", OTHER, ADDRESS)
    tool.run(until="leaf", cpu=0)
    other.run(*[True] * 999, False, cpu=0)
    worker.run(*[True] * 99, False, cpu=1)
    tool.run("compute", cpu=1)
    system.write(folder / "perf.data")

    sampled = Counting(1000)
    sampled.comm(100, "tool")
    sampled.map(100, "/tool", ADDRESS, elf.PAGE, elf.TEXT_OFFSET)
    for name in ["leaf"] * 30 + ["work"] * 10:
        sampled.sample(100, ADDRESS + TOOL.labels[name])
    sampled.write(folder / "sampled.data")


def logs(folder):
    (folder / "armnn.bin").write_bytes(b"".join(armnn_stream(Process())))
    build = uia.Build()
    (folder / "uia.bin").write_bytes(uia_log(build) + build.packet(
        [build.record(70, "print", "a text that takes many elements " * 9)], 2))

    # The cores take turns. Core 0 writes one record in each packet, and core 1 two.
    packets = []
    for turn in range(4):
        for core in range(2):
            build.sequences = {1: turn * (core + 1)}
            packets.append(build.packet(
                [build.record(10 * turn + n, "print", "%d", core) for n in range(core + 1)],
                turn, core=core))
    (folder / "two_cores.bin").write_bytes(b"".join(packets))
    build.write(folder)


def watches(folder):
    """Comparator 1 has a store through a pointer, and then one that settles its variable."""
    program, starts = watching.firmware({
        "clear": "strh r0, [r1]",
        "set": f"{watching.address('r3', watching.RAM)}; strh r0, [r3, 8]"})
    (folder / "firmware.elf").write_bytes(program)
    (folder / "swo.bin").write_bytes(itm.SYNC + b"".join(
        watching.pc(1, place) + watching.written(1, value, 2) + itm.local_time(100)
        for place, value in ((starts["clear"], -1), (starts["set"] + 8, -40))))


if __name__ == "__main__":
    for write in (snapshots, long_snapshot, recordings, logs, watches):
        write(Path(sys.argv[1]))
