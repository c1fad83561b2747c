"""A model of a trace sink, behind GDB's remote protocol on standard input and output.

Usage: sinks.py etb|etf|etr|mtb FILE, where FILE has all that the sink was sent."""

import sys
from pathlib import Path

from tracegen.frames import ring

REGISTERS, RAM, SIZE = 0xe0043000, 0x20000000, 1024
RSZ, STS, RRD, RRP, RWP, DBALO, FFCR, LAR = 4, 0xc, 0x10, 0x14, 0x18, 0x118, 0x304, 0xfb0
POSITION, MASTER, BASE = 0, 4, 0xc
READY, FLUSH, STOP_ON_FLUSH, KEY = 4, 0x40, 0x1000, 0xc5acce55


class Sink:
    def __init__(self, kind, sent):
        self.kind = kind
        self.buffer, pointer = ring(sent, SIZE, b"\x5a" * SIZE)
        full = len(sent) >= SIZE
        self.fifo = sent[-SIZE:]
        written = {"etb": pointer // 4, "etr": RAM + SIZE + pointer}.get(kind, pointer)
        self.registers = {RSZ: SIZE // 4, STS: full, DBALO: RAM + SIZE, RWP: written}
        if kind == "mtb":
            self.registers = {POSITION: SIZE + pointer + 4 * full, BASE: RAM, LAR: KEY,
                              MASTER: 1 << 31 | SIZE.bit_length() - 5}

    def read(self, address, size):
        if address < REGISTERS:
            return (bytes(SIZE) + self.buffer)[max(address - RAM, 0):][:size].ljust(size, b"\0")
        if address - REGISTERS != RRD:
            return int(self.registers.get(address - REGISTERS, 0)).to_bytes(size, "little")
        assert self.registers[STS] & READY
        if self.kind == "etb":
            at = 4 * self.registers[RRP] % SIZE
            self.registers[RRP] += 1
            return self.buffer[at:at + 4]
        word, self.fifo = self.fifo[:4], self.fifo[4:]
        return word or b"\xff" * 4

    def write(self, address, value):
        offset = address - REGISTERS
        assert offset == LAR or self.registers[LAR] == KEY
        if offset == FFCR and value & FLUSH and value & STOP_ON_FLUSH:
            self.registers[STS] |= READY
        self.registers[offset] = value & ~FLUSH if offset == FFCR else value


def answer(sink, request):
    if request[0] == "m":
        return sink.read(*(int(each, 16) for each in request[1:].split(","))).hex()
    if request[0] == "M":
        data = bytes.fromhex(request.split(":")[1])
        sink.write(int(request[1:].split(",")[0], 16), int.from_bytes(data, "little"))
    return {"M": "OK", "D": "OK", "?": "S05", "g": "00" * 168}.get(request[0], "")


def serve(sink):
    while byte := sys.stdin.read(1):
        if byte == "$":
            reply = answer(sink, "".join(iter(lambda: sys.stdin.read(1), "#")))
            sys.stdin.read(2)
            print(f"+${reply}#{sum(reply.encode()) % 256:02x}", end="", flush=True)


if __name__ == "__main__":
    sys.stdin.reconfigure(encoding="latin-1")
    serve(Sink(sys.argv[1], Path(sys.argv[2]).read_bytes()))
