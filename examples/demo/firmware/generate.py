#!/usr/bin/env python3
"""Makes the demo's crash again. It needs clang-19, lld-19, llvm, qemu-system-arm and gdb-multiarch.

Usage: PYTHONPATH=tools examples/demo/firmware/generate.py [FOLDER]
"""

import sys
from pathlib import Path

from tracegen import cortex_m, mtb

HERE = Path(__file__).resolve().parent
BUFFER_SIZE = 256


def generate(folder: Path) -> None:
    sources = [HERE / name for name in ("logger.c", "start.S", "switch.S")]
    program = cortex_m.build(cortex_m.M4F, sources, folder / "logger.elf", "-O1",
                             "-fno-optimize-sibling-calls")
    packets = cortex_m.crash(cortex_m.M4F, program, folder)
    (folder / "mtb.bin").write_bytes(mtb.ring(packets, BUFFER_SIZE)[0])


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else HERE)
