"""Generated captures that several tests use."""

import collections
import random
import shutil

from support import DEMO, json_lines, json_object, path_digest, traceloom
from tracegen import elf, frames, qemu, snapshot
from tracegen.a64 import RandomProgram
from tracegen.code import Code
from tracegen.etm4 import encode
from tracegen.unit import Settings, Unit

FORMATS = "folded callgrind lcov llvm autofdo bolt fxt chrome html pprof counts".split()
DEMO_ELF = DEMO / "demo.elf"
DEMO_INSTRUCTIONS = 97310  # as QEMU counts them; test_demo.py checks that


def copy_demo(folder):
    return shutil.copytree(DEMO, folder / "demo")


def totals(steps):
    """What `stats` should say of a run."""
    return {"instructions": sum(step.end - step.start for step in steps) // 4,
            "ranges": len(steps), "path_digest": path_digest(steps)}


def reported(stats):
    """The same, by trace ID, from the object that `stats` prints."""
    return {source["id"]: {key: source[key] for key in ("instructions", "ranges", "path_digest")}
            for source in stats["sources"] if source["ranges"]}


def random_snapshot(folder, seed, settings, count, turn=50):
    """One source for each of the settings. Returns each trace ID's steps."""
    chance = random.Random(seed)
    program = RandomProgram(chance, 0x400000, 300)
    runs = {0x10 + index: list(program.run(chance, count)) for index in range(len(settings))}
    units = dict(zip(runs, settings))
    trace = frames.interleave({key: Unit(units[key]).run(runs[key]) for key in runs}, turn)
    snapshot.write(folder, trace, [snapshot.Source(units[key].registers(key)) for key in runs],
                   [snapshot.Dump("code.bin", 0, program.base, len(program.code))])
    (folder / "code.bin").write_bytes(program.code)
    return runs


def traced(folder, source, *flags, settings=Settings()):
    """Builds a program, runs it under QEMU, and makes a snapshot of its trace."""
    folder.mkdir(exist_ok=True)
    if isinstance(source, str):
        (folder / "program.c").write_text(source)
        source = qemu.build(folder / "program.c", folder / "program", *flags)
    steps = qemu.run(source)
    snapshot.write(folder, frames.frame([(0x10, Unit(settings).run(steps))]),
                   [snapshot.Source(settings.registers())],
                   [snapshot.Dump(source.name, *qemu.code_segment(source))])
    return folder


def by_hand(folder, functions, text, **settings):
    """A snapshot of trace that is written as text. Each function has 0x100 bytes from 0x1000 on."""
    code = Code({name: f"{body}; nop {64 - Code({'': body}).size // 4}"
                 for name, body in functions.items()})
    (folder / "code").write_bytes(elf.program(code, 0x1000))
    return snapshot.write(folder, encode(text), [snapshot.Source(Settings(**settings).registers())],
                          [snapshot.Dump("code", elf.TEXT_OFFSET, 0x1000, code.size)], False)


def folded(*words):
    """Instructions by call stack."""
    lines = traceloom("export", *words, "--format", "folded", "-o", "-").stdout.splitlines()
    return {stack: int(count) for stack, _, count in (line.rpartition(" ") for line in lines)}


def functions(*words):
    return {each["name"]: each for each in json_object("profile", *words)["functions"]}


def coverage(*words):
    """The fields of each kind of lcov record."""
    records = collections.defaultdict(list)
    for line in traceloom("export", *words, "--format", "lcov", "-o", "-").stdout.splitlines():
        kind, _, fields = line.partition(":")
        records[kind].append(fields.split(","))
    return records


def spans(*words):
    """Count, minimum and maximum by name."""
    return {each["name"]: (each["count"], each["minimum"], each["maximum"])
            for each in json_object("profile", *words)["spans"]}


def texts(*words):
    return [each["text"] for each in json_lines("log", *words)]


def armnn_stream(process, late=False):
    return [process.metadata(), process.counter_directory("bytes", 0.5),
            process.timeline_directory(), process.network(["conv", "relu"], late),
            process.inference([500, 540, 550], 2), process.inference([100, 130, 600]),
            process.capture(520, 9)]


def uia_log(build):
    """Records of every sort."""
    record = build.record
    return build.packet([build.sync(5, 10**9, 0, 10**6)], logger=2, size=128) + build.packet([
        record(10, "print", "%5d %s %$S", 1, "text", "%f %$F", 0, "a.c", 2),
        record(20, "startInstance", "job %d", 1), record(30, "stopInstance", "job %d", 1),
        record(40, "LM_switch", 1, 2, 3, 4), record(50, "intWithKey", 1, 0, 0, "depth"),
        record(60, "memoryRange", "a.c", 3, 5, 0x100, 4 << 16 | 4, "table", data=b"data")], 1)
