"""Seeds for target.c."""

import struct

from support import ROOT

FIRMWARE = ROOT / "examples/demo/firmware"


def seeds():
    for name in ("ram.bin", "halted.core"):
        memory = (FIRMWARE / name).read_bytes()
        yield struct.pack("<I", len(memory)) + memory + (FIRMWARE / "logger.elf").read_bytes()
