"""Times the fleet: 2,000 recordings against 200, and two workers against one.

Usage: PYTHONPATH=tools python3 tools/bench/fleet.py BUILD [--recording FILE --symfs FOLDER]
Without a recording, it generates one. Each figure includes starting the cluster.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, Sequence

from bench import cases
from tracegen import frames, qemu
from tracegen.perfdata import Recording
from tracegen.unit import Settings, Unit

PYTHON = os.environ.get("TRACELOOM_PYTHON") or "/usr/bin/python3"
FEW, MANY = 200, 2000
TRACE_BYTES = 1_500_000


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    """The peak of the largest process."""


def generate(folder: Path) -> Path:
    program = cases.workload(folder)
    settings = Settings()
    offset, address, length = qemu.code_segment(folder / "workload")
    recording = Recording([settings.registers()])
    recording.comm(settings.context_id, "workload")
    recording.map(settings.context_id, "/workload", address, length, offset)
    trace = frames.frame([(0x10, Unit(settings).run(program.steps))])
    recording.trace(0, settings.context_id, trace * max(TRACE_BYTES // len(trace), 1))
    return recording.write(folder / "perf.data")


def timed(command: Sequence[object], build: Path) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stderr=subprocess.DEVNULL,
                               env={**os.environ, "PYTHONPATH": str(build / "python")})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(build: Path, recording: Path, symfs: Path, folder: Path, rounds: int) -> None:
    program = build / "traceloom"
    counts = folder / "out.counts"
    export = ["--symfs", symfs, "--format", "counts", "-o", counts]

    def instructions() -> int:
        info = json.loads(subprocess.check_output([program, "info", counts, "--json"]))
        return int(info["captures"][0]["instructions"])

    def fleet(count: int, workers: int) -> Run:
        (folder / "list").write_text(f"{recording}\n" * count)
        run = timed([PYTHON, "-m", "traceloom.fleet", f"@{folder}/list", "--workers", workers,
                     *export], build)
        if instructions() != count * each:
            raise SystemExit(f"the sum of {count} recordings is wrong")
        return run

    alone = statistics.median(timed([program, "export", recording, "--threads=1", *export], build)
                              .seconds for _ in range(5))
    each = instructions()
    print(f"A recording has {recording.stat().st_size / 1e6:.2f} MB and {each:,} instructions, and "
          f"its counts {counts.stat().st_size / 1e3:.1f} kB.", flush=True)
    few, many, single = zip(*((fleet(FEW, 2), fleet(MANY, 2), fleet(MANY, 1))
                              for _ in range(rounds)))
    for count, workers, runs in ((FEW, 2, few), (MANY, 2, many), (MANY, 1, single)):
        name = f"{count} recordings, --workers {workers}"
        middle = Run(*(statistics.median(column) for column in zip(*runs)))
        print(f"{name:32}{middle.seconds:7.2f} s {middle.megabytes:6.0f} MB in the largest process")
    figures = {
        f"time of {MANY} over {FEW}": [b.seconds / a.seconds for a, b in zip(few, many)],
        f"memory of {MANY} over {FEW}": [b.megabytes / a.megabytes for a, b in zip(few, many)],
        "speed of 2 workers over 1": [b.seconds / a.seconds for a, b in zip(many, single)],
        "processor ms a recording": [
            1000 * (b.processor_seconds - a.processor_seconds) / (MANY - FEW)
            for a, b in zip(few, many)],
        "ms of one traceloom export": [1000 * alone]}
    for name, values in figures.items():
        print(f"{name:32}{statistics.median(values):7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--recording", type=Path)
    parser.add_argument("--symfs", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "symfs").mkdir()
        # A child's peak memory starts at its parent's, so this process has to stay small.
        with ProcessPoolExecutor(1) as pool:
            recording = arguments.recording or pool.submit(generate, folder / "symfs").result()
        measure(arguments.build.resolve(), recording, arguments.symfs or folder / "symfs", folder,
                arguments.rounds)


if __name__ == "__main__":
    main()
