"""An .eh_frame in each size and byte order."""

import struct

from libraries import library


def unwind_entries(bits, order):
    """Two common entries, of which one has a personality routine, and an entry for each."""
    sign = "<" if order == "LSB" else ">"
    data = b""
    for common in (b"\1zR\0\4\x78\x1e\1\x1b", b"\1zPLR\0\4\x78\x1e\7\3abcd\x1b\3"):
        data += struct.pack(sign + "II", 24, 0) + common.ljust(20, b"\0")
        data += struct.pack(sign + "5I", 16, 32, 0x100, 0x40, 0)
    return library("ARM", bits, order, f"""{{Name: .eh_frame, Type: SHT_PROGBITS,
        Address: 0x1000, Content: "{data.hex()}00000000"}}""")


def seeds():
    return unwind_entries(64, "LSB"), unwind_entries(32, "MSB")
