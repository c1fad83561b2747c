"""ORBFLOW and plain ITM, each with a listener's marks."""

from wrappings import SIGNATURE, itm_lines, orbflow, readings

MARK = bytes.fromhex("f4 04 74 14 64 24 54 34 44 04 04 74 74 14 54")
TRACE = itm_lines(readings(range(8)))
STREAMS = (TRACE, SIGNATURE + orbflow(TRACE, 300), orbflow(TRACE, 7) + orbflow(bytes(9), tag=2))


def seeds():
    return [each[:90] + MARK + b"\x04" + each[90:] + MARK + b"\x14" for each in STREAMS]
