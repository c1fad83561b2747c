"""Times in each notation."""


def seeds():
    return b"end-1.5ms", b"+4,352,848,496 ticks", b"0x10", b"18446744073.709551615s"
