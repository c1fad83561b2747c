"""Encodes ITM and DWT packets."""

SYNC = bytes(5) + b"\x80"
OVERFLOW = b"\x70"


def _groups(value: int, count: int) -> bytes:
    return bytes(value >> 7 * i & 0x7f | (i + 1 < count) << 7 for i in range(count))


def write(port: int, value: int, size: int = 4) -> bytes:
    return bytes([port << 3 | size.bit_length()]) + value.to_bytes(size, "little")


def text(port: int, words: str, size: int = 1, characters: int = 0) -> bytes:
    """Writes of `size` bytes, each with so many characters, or by default full."""
    data = words.encode()
    step = characters or size
    return b"".join(write(port, int.from_bytes(data[at:at + step], "little"), size)
                    for at in range(0, len(data), step))


def hardware(discriminator: int, value: int, size: int) -> bytes:
    return bytes([discriminator << 3 | 4 | size.bit_length()]) + value.to_bytes(size, "little")


def enter(number: int) -> bytes:
    return hardware(1, 0x1000 | number, 2)


def leave(number: int) -> bytes:
    return hardware(1, 0x2000 | number, 2)


def resume(number: int) -> bytes:
    return hardware(1, 0x3000 | number, 2)


def page(number: int) -> bytes:
    return bytes([number << 4 | 8])


def local_time(delta: int) -> bytes:
    if 1 <= delta <= 6:
        return bytes([delta << 4])
    return b"\xc0" + _groups(delta, max(1, (delta.bit_length() + 6) // 7))


def global_low(time: int, wrapped: bool = False) -> bytes:
    return b"\x94" + _groups(time % 2**26 | wrapped << 27, 4)


def global_high(time: int) -> bytes:
    return b"\xb4" + _groups(time >> 26, 4)


def global_time(time: int) -> bytes:
    return global_low(time, True) + global_high(time)
