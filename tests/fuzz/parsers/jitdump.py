"""A jitdump in each byte order."""

import struct


def jitdump(order):
    def record(kind, body):
        return struct.pack(order + "IIQ", kind, 16 + len(body), 1000) + body

    def load(index, name):
        address = 0x7f0000 + 64 * index
        return record(0, struct.pack(order + "II4Q", 7, 7, address, address, 8, index) + name
                      + bytes(9))

    move = record(1, struct.pack(order + "II5Q", 7, 7, 0x7f1000, 0x7f0000, 0x7f1000, 8, 0))
    return (struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 183, 0, 7, 1, 0) + load(0, b"first")
            + record(2, bytes(16)) + load(1, b"second") + move + record(3, b""))


def seeds():
    return map(jitdump, "<>")
