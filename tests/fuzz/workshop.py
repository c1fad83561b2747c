"""Makes the folder and the seeds of each fuzz target, and runs libFuzzer on them.

Usage: workshop.py SECONDS [TARGET]...
       workshop.py keep [TARGET]...
"""

import io
import os
import random
import runpy
import shutil
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

from captures import DEMO_ELF, armnn_stream, uia_log
from support import BUILD, DEMO
from tracegen import mtb, snapshot, uia
from tracegen.a64 import RandomProgram
from tracegen.armnn import Process
from tracegen.etm4 import encode
from tracegen.frames import frame
from tracegen.perfdata import Recording
from tracegen.unit import Settings, Unit, random_settings

SEEDS = {
    path.stem: runpy.run_path(str(path))["seeds"]
    for path in sorted(Path(__file__).parent.glob("parsers/*.py"))}
TARGETS = "decoder raw perf uia armnn meta snapshot program compat".split() + list(SEEDS)
FUZZER = BUILD / "tests/fuzz/fuzz"
KEPT = Path(__file__).resolve().parent / "inputs"
CORPUS = KEPT.with_name("corpus.tar.xz")

TRACE = (DEMO / "trace.bin").read_bytes()[:512]
OLD_SYNC = bytes(5) + b"\x80"
STREAMS = {
    "ETM4":
    encode("sync; on; address 400410 a64 id=1; time 5; atoms EEE; address 400304; atoms NE;"
           "exception 14; address 400194; q count=3 400200; source 400304; commit 1"), "ETM3":
    OLD_SYNC + bytes.fromhex("08 00000000 21 11044000 84 88 c4 42 05 03 0c 7e"), "PTM":
    OLD_SYNC + bytes.fromhex("08 11044000 21 00 00000000 84 86 03 42 05 72 03"), "STM":
    b"\xff" * 10 + bytes.fromhex("0f 0f 30 10 30 40 14 54 21 43 f0 14 21"), "ITM":
    OLD_SYNC + bytes.fromhex("01 41 01 0a c0 05 17 10044000 0e 0f10 30 0e 0f20 94 81 00"), }
OLD_REGISTERS = {"ETMCR": 0x1000d000, "ETMIDR": 0x411cf312, "ETMCCER": 0x34c01ac2}
REGISTERS = [
    Settings().registers(0x10), {**OLD_REGISTERS, "ETMTRACEIDR": 0x11},
    {**OLD_REGISTERS, "ETMTRACEIDR": 0x12}, {"STMTCSR": 0x130005}, {"ITMTCR": 0x14000f}]


def mtb_seed():
    """Firmware at the decoder target's address, and what its Micro Trace Buffer holds."""
    chance = random.Random(0)
    firmware = mtb.Firmware(chance, 0x1000, 12)
    return firmware.code, mtb.ring(bytes(mtb.Run(firmware, chance, 200).packets), 512)[0]


def decoder_seeds():
    code, packets = mtb_seed()
    units = len(code) // 64 + 1
    yield struct.pack("<3B2IB", 6, 3, 0, 0x1000, 0, units) + code.ljust(64 * units, b"\0") + packets
    for seed in range(6):
        chance = random.Random(seed)
        program, settings = RandomProgram(chance, 0x1000, 12), random_settings(chance)
        code = program.code.ljust(len(program.code) // 64 * 64 + 64, b"\0")
        registers = [
            settings.registers()[name]
            for name in ("TRCCONFIGR", "TRCIDR0", "TRCIDR2", "TRCIDR8", "TRCIDR1")]
        trace = Unit(settings).run(program.run(chance, 300))
        yield (struct.pack("<3B5IB", seed % 2, 3 * (seed > 1), 0, *registers,
                           len(code) // 64) + code + (trace if seed > 1 else frame([(1, trace)])))
    for protocol, trace in enumerate(list(STREAMS.values())[1:], 2):
        for registers in (1, 2, 3, 4):
            yield (bytes([protocol, 3, 5]) + bytes(4 * registers) + b"\x04" +
                   random.Random(0).randbytes(256) +
                   trace.replace(b"\x11\x04\x40", b"\x01\x10\x00") * 3)


def recordings(folder):
    for order in "<>":
        recording = Recording([Settings().registers()], order)
        recording.comm(42, "demo", True)
        recording.fork(42, 43, 42)
        recording.build_id("/other", "12" * 20)
        recording.map(42, "/demo.elf", 0x400000, 0x1000)
        recording.map(-1, "[kernel.kallsyms]_text", 2**63, 0x1000)
        recording.hardware_id(0, 0x10)
        recording.trace(0, 42, TRACE)
        recording.sample(42, 0x400410)
        yield recording.write(folder / "input").read_bytes()
        recording.compress()
        yield recording.piped()


def prepare(target, folder):
    """Fills the folder, and returns the seeds."""
    folder.mkdir(parents=True, exist_ok=True)
    if target in SEEDS:
        return list(SEEDS[target]())
    shutil.copyfile(DEMO_ELF, folder / "demo.elf")
    sources = [snapshot.Source(*each) for each in zip(REGISTERS, STREAMS)]
    mixed = frame(enumerate(STREAMS.values(), 0x10))
    snapshot.write(folder, mixed + TRACE, sources, [snapshot.Dump("demo.elf", 0, 0x400000, 0x604)])
    build = uia.Build()
    log = uia_log(build)
    build.write(folder)

    def joined(*names):
        return b"\f".join((folder / name).read_bytes() for name in names)

    seeds = {
        "decoder": decoder_seeds(), "perf": recordings(folder), "program": [joined("demo.elf")],
        "raw": [TRACE, mixed, mtb_seed()[1], b"\xff\xff\xff\x7f" + mixed,
                *STREAMS.values()], "compat": [mixed, TRACE], "uia": [log,
                                                                      uia_log(uia.Build(">"))],
        "meta": [joined("app.rta.xml", "strings.bin")], "armnn":
        [b"".join(armnn_stream(Process(order=order), order == ">")) for order in "<>"], "snapshot":
        [joined("snapshot.ini", "trace.ini", "cpu_0.ini", "etm_0.ini")], }[target]
    seeds = list(seeds)
    (folder / "input").write_bytes(log if target == "meta" else TRACE)
    # The length selects the command.
    return [
        seed + b" " * extra for seed in seeds for extra in range(1 if target == "decoder" else 8)]


def fuzz(target, seconds):
    folder = BUILD / "fuzzing" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(prepare(target, folder)):
        (corpus / f"seed{index}").write_bytes(seed)
    print(f"{target}: see {folder}/log", flush=True)
    with open(folder / "log", "w") as log:
        return subprocess.run(
            [FUZZER, corpus, f"-max_total_time={seconds}", "-timeout=10", "-close_fd_mask=3"],
            cwd=folder, env={**os.environ, "TRACELOOM_FUZZ": target}, stderr=log).returncode


def stored():
    """The inputs that are kept for replaying, by target."""
    inputs = {target: [] for target in TARGETS}
    with tarfile.open(CORPUS) as archive:
        for each in archive:
            inputs[each.name.split("/")[0]].append(archive.extractfile(each).read())
    return inputs


def fewest_inputs(target):
    """Those that reach all the code that fuzzing has reached."""
    folder = BUILD / "fuzzing" / target
    shutil.rmtree(folder / "least", ignore_errors=True)
    (folder / "least").mkdir()
    subprocess.run(
        [FUZZER, "-set_cover_merge=1", "-use_counters=0", "-close_fd_mask=3", "least", "corpus"],
        cwd=folder, env={**os.environ, "TRACELOOM_FUZZ": target}, stderr=subprocess.DEVNULL,
        check=True)
    return sorted(map(Path.read_bytes, folder.glob("least/*")))


def keep(targets):
    """Renews the stored inputs of these targets."""
    inputs = {**stored(), **{target: fewest_inputs(target) for target in targets}}
    with tarfile.open(CORPUS, "w:xz") as archive:
        for target in TARGETS:
            for index, data in enumerate(inputs[target]):
                member = tarfile.TarInfo(f"{target}/{index}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))


if __name__ == "__main__" and sys.argv[1] == "keep":
    keep(sys.argv[2:] or TARGETS)
elif __name__ == "__main__":
    failed = [target for target in sys.argv[2:] or TARGETS if fuzz(target, int(sys.argv[1]))]
    sys.exit(f"findings in: {' '.join(failed)}" if failed else 0)
