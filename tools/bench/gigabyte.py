"""Writes a large snapshot whose time rises, with the call stacks and symbols of a real program.

    PYTHONPATH=tools python3 -m bench.gigabyte FOLDER [--megabytes N] [--sources N]
"""

import argparse
from pathlib import Path

from bench import cases
from tracegen import qemu, snapshot
from tracegen.repeat import Repeater
from tracegen.unit import Settings


def write(folder: Path, megabytes: int = 1000, sources: int = 1) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    program = cases.workload(folder)
    repeater = Repeater(program.steps, Settings(dense_time=True, cycles=True), sources)
    snapshot.write(folder, b"",
                   [snapshot.Source(repeater.settings.registers(each)) for each in repeater.ids],
                   [snapshot.Dump("workload", *qemu.code_segment(folder / "workload"))])
    with (folder / "trace.bin").open("wb") as file:
        for number in range(-(-megabytes * 10**6 // len(repeater.bytes))):
            file.write(repeater.copy(number))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--sources", type=int, default=1)
    arguments = parser.parse_args()
    write(arguments.folder, arguments.megabytes, arguments.sources)


if __name__ == "__main__":
    main()
