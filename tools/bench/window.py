"""Times short windows of a gigabyte of timed trace, beside `stats` of all of it.

Usage: PYTHONPATH=tools python3 tools/bench/window.py BUILD [CAPTURE]
Without a capture, it generates one.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import gigabyte
from bench.compare import Command, seconds

ROUNDS = 5
WINDOWS = 10**5  # So many of them would make up the capture.


def median_seconds(command: Command) -> float:
    return statistics.median(seconds(command) for _ in range(ROUNDS))


def measure(build: Path, capture: Path) -> None:
    program = build / "traceloom"
    span = json.loads(subprocess.check_output([program, "info", capture, "--json"])
                      )["captures"][0]["times"][0]
    length = span["to"] - span["from"]
    whole = median_seconds([program, "stats", capture])
    print(f"{'stats of the whole capture':44}{whole:7.3f} s", flush=True)
    for command in ("stats", "decode", "profile"):
        starts = (span["from"] + length * tenths // 10 for tenths in (1, 5, 9))
        slowest = max(median_seconds([program, command, capture, f"--from={start}",
                                      f"--to={start + length // WINDOWS}"]) for start in starts)
        print(f"{f'  {command} of a short window':44}{slowest:7.3f} s, which is"
              f" 1/{whole / slowest:.0f} of that", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]).resolve(),
                Path(sys.argv[2]) if sys.argv[2:] else gigabyte.write(Path(scratch)))
