"""Times summing a capture's ranges in Python, beside a C client that pulls every element.

Usage: PYTHONPATH=tools:BUILD/python /usr/bin/python3 -m bench.python BUILD [CAPTURE]
The default capture is the corpus's sqlite, or without the corpus a generated one. Python's time
includes opening the capture, and leaves out the interpreter's start and the import.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import traceloom
from bench import cases
from bench.compare import seconds
from tracegen.unit import Settings

ROUNDS = 15


def sum_ranges(path: Path) -> int:
    with traceloom.open(path) as capture:
        return sum(int(batch["instructions"].sum()) for batch in capture.ranges())


def python_seconds(path: Path) -> float:
    start = time.perf_counter()
    sum_ranges(path)
    return time.perf_counter() - start


def measure(build: Path, path: Path, client: Path) -> None:
    subprocess.run(["cc", "-O2", "-I", cases.HERE.parents[1] / "include", cases.HERE / "pull.c",
                    "-o", client, f"-L{build}", f"-Wl,-rpath,{build}", "-ltraceloom"], check=True)
    if json.loads(subprocess.check_output([client, path]))["instructions"] != sum_ranges(path):
        sys.exit("Python and C disagree")
    cores = os.sched_getaffinity(0)
    for name, allowed in (("Every core", cores), ("One core", {min(cores)})):
        os.sched_setaffinity(0, allowed)
        pairs = [(python_seconds(path), seconds([client, path])) for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
        print(f"{name:12}Python {ours:6.3f} s, C {theirs:6.3f} s: a ratio of {ours / theirs:.2f}")


def choose_capture(folder: Path) -> Path:
    path = Path(sys.argv[2]) if sys.argv[2:] else cases.CORPUS / "workloads/sqlite"
    if path.exists() or sys.argv[2:]:
        return path
    return cases.etm4(folder / "capture", cases.workload(folder), Settings())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]).resolve(), choose_capture(Path(scratch)), Path(scratch, "pull"))
