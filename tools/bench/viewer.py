"""Times the viewer on a large timed trace: its first picture beside `profile`, zooms and pans.

    PYTHONPATH=tools python3 -m bench.viewer BUILD [--capture FOLDER] [--megabytes N] [--sources N]
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bench import gigabyte
from bench.viewer_client import Viewer

ROUNDS = 5
WIDTH = 1400
ZOOM_STEP = 2
PLACES = 3  # at each level of zoom
INSTRUCTIONS_AT_LAST = 20


def time_profile(program: Path, capture: Path) -> float:
    start = time.perf_counter()
    subprocess.run([program, "profile", capture], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def time_moves(viewer: Viewer, length: float, instructions: int) -> list[float]:
    """At every level it jumps to places that it has not seen, and then pans by half a view."""
    chance = random.Random(1)
    seconds = []
    span = length
    while (span := span / ZOOM_STEP) > INSTRUCTIONS_AT_LAST * length / instructions:
        for _ in range(PLACES):
            place = chance.uniform(0, length - 1.5 * span)
            for start in (place, place + span / 2):
                began = time.perf_counter()
                picture = viewer.ask("picture", start, start + span, width=WIDTH)
                seconds.append(time.perf_counter() - began)
                assert picture["boxes"], f"nothing is drawn from {start} for {span}"
    return seconds


def measure(program: Path, capture: Path) -> None:
    pairs: list[tuple[float, float]] = []
    moves: list[float] = []
    peak = 0
    for _ in range(ROUNDS):
        profile = time_profile(program, capture)
        start = time.perf_counter()
        with Viewer([program, "view", capture]) as viewer:
            length = viewer.wait()["axis"]["length"]
            viewer.ask("picture", 0, length, width=WIDTH)
            instructions = viewer.ask("figures", 0, length)["instructions"]
            pairs.append((time.perf_counter() - start, profile))
            moves += time_moves(viewer, length, instructions)
            peak = max(peak, viewer.peak_bytes())
    first, profile = sorted(pairs, key=lambda pair: pair[0] / pair[1])[ROUNDS // 2]
    print(f"profile        {profile:.2f} s, for {instructions:,} instructions")
    print(f"first picture  {first:.2f} s, which is {first / profile:.2f} times profile")
    print(f"zoom and pan   median {1000 * statistics.median(moves):.0f} ms, "
          f"slowest {1000 * max(moves):.0f} ms, of {len(moves)}")
    print(f"peak memory    {peak / 10**6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--capture", type=Path, help="one to use in place of a generated one")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--sources", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.build / "traceloom", arguments.capture
                or gigabyte.write(Path(folder), arguments.megabytes, arguments.sources))


if __name__ == "__main__":
    main()
