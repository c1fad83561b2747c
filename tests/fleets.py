"""A small fleet: recordings of two builds of one program, on machines that booted differently."""

import random
import struct
import zlib
from pathlib import Path

from systems import KERNEL, LIBRARY, MOVED, PROGRAM, kallsyms, with_kernel
from tracegen import elf, jitdump
from tracegen.code import Code
from tracegen.linux import Loaded

KEPT_COUNTS = Path(__file__).resolve().parent / "data/version-1.counts"
BUILDS = {
    "aa" * 20: Code({"main": "bl parse; blr; svc 29; b main", "parse": "nop 2; ret"}),
    "bb" * 20: Code({"parse": "nop 5; bl check; ret", "check": "nop; ret",
                     "main": "bl parse; blr; svc 29; b main"})}
KERNEL_ID = "cc" * 20
SHARED = Code({"unused": "ret", "api": "nop 3; ret"})
COMPILED = Code({"compiled": "nop 4; ret"})
JIT_ADDRESS = 0xffffa0000000


def install(symfs):
    """The library has no build ID, and the builds lie where only their IDs lead to them."""
    files = {f"builds/{build_id[:2]}/app": elf.program(code, PROGRAM, build_id=build_id)
             for build_id, code in BUILDS.items()}
    files["lib/libshared.so"] = elf.program(SHARED)
    files["vmlinux"] = elf.kernel(KERNEL, 0xffff800008000000, KERNEL_ID)
    dump = jitdump.Dump(7, False)
    dump.load(0, "compiled", JIT_ADDRESS, COMPILED.assemble())
    files["tmp/jit-7.dump"] = dump.data
    for name, content in files.items():
        (symfs / name).parent.mkdir(parents=True, exist_ok=True)
        (symfs / name).write_bytes(content)
    return symfs


def record(path, seed):
    """Writes a recording, and returns the system, which has a tally of what ran."""
    chance = random.Random(seed)
    system = with_kernel(address=MOVED + seed % 3 * 0x200000)
    system.recording.build_id("[kernel.kallsyms]", KERNEL_ID, is_kernel=True)
    system.recording.kallsyms(kallsyms(system.kernel[0]))
    build_id = list(BUILDS)[seed % 2]
    thread = system.start(7, "/bin/app", BUILDS[build_id], PROGRAM, build_id)
    thread.map("/lib/libshared.so", SHARED, LIBRARY + seed * elf.PAGE)
    system.recording.map(7, "//anon", JIT_ADDRESS, elf.PAGE)
    system.recording.map(7, "/tmp/jit-7.dump", JIT_ADDRESS + elf.PAGE, elf.PAGE)
    thread.memory.append(Loaded("[jit]", COMPILED, JIT_ADDRESS))
    thread = thread.clone(100 + seed % 4, "main", "worker")
    for _ in range(chance.randrange(3, 20)):
        thread.run(chance.choice(["api", "compiled"]))
        thread.run(chance.choice(["sys_getpid", "sys_flag"]))
    system.write(path)
    return system


def write(folder, count):
    """Returns the paths of the recordings. Their code is in the folder's `symfs`."""
    install(folder / "symfs")
    paths = [folder / f"{seed}.data" for seed in range(count)]
    for seed, path in enumerate(paths):
        record(path, seed)
    return paths


def sealed(body, version=1):
    """A file of counts with any body."""
    return b"TLCOUNTS" + struct.pack("<III", version, len(body), zlib.crc32(body)) + body


def files_of(path):
    """What an export to a path has written, by what follows that path in each name."""
    return {each.name[len(path.name):]: each.read_bytes()
            for each in path.parent.glob(f"{path.name}*")}
