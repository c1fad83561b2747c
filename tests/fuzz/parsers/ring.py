"""An ETB and a Micro Trace Buffer, wrapped and not, with and without their pointers."""

import random
import struct

from tracegen import frames, mtb
from tracegen.unit import Settings, Unit


def seeds():
    chance = random.Random(0)
    firmware = mtb.Firmware(chance, 0x1000, 12)
    program = firmware.program
    unit = Unit(Settings(timestamps=True, sync_period=128), 5000)
    for code, sent, ring in (
            (firmware.code, bytes(mtb.Run(firmware, chance, 300).packets), mtb.ring),
            (bytes(program.base - 0x1000) + program.code,
             frames.frame([(0x10, unit.run(program.run(chance, 2000)))]), frames.ring)):
        units = len(code) // 64 + 1
        for written in (sent, sent[:320]):
            data, pointer = ring(written, 1024, chance.randbytes(1024))
            for choices in (0, 1):
                yield (struct.pack("<BIB", choices, pointer, units) + code.ljust(64 * units, b"\0")
                       + data)
