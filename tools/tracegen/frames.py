"""Interleaves sources in CoreSight frames."""

from typing import Iterable

BARRIER = b"\xff\xff\xff\x7f" * 4


def frame(runs: Iterable[tuple[int, bytes]]) -> bytes:
    """Takes (trace ID, bytes) in buffer order, and pads the last frame with the null ID."""
    data = [(trace_id, byte) for trace_id, run in runs for byte in run]
    count = len(data)
    data += [(0, 0)] * 16
    out = bytearray()
    at = 0
    current = -1
    while at < count:
        flags = 0
        for pair in range(8):
            (first_id, first), (second_id, second) = data[at:at + 2]
            if first_id != current:
                current = first_id
                out += bytes([current << 1 | 1, first][:1 + (pair < 7)])
                at += pair < 7
            elif pair < 7 and second_id != current:
                # An ID cannot stand at an odd place, so it comes early and is marked as delayed.
                current = second_id
                out += bytes([current << 1 | 1, first])
                flags |= 1 << pair
                at += 1
            else:
                out += bytes([first & 0xfe, second][:1 + (pair < 7)])
                flags |= (first & 1) << pair
                at += 1 + (pair < 7)
        out.append(flags)
        if len(out) % 256 == 0:
            current = -1  # hardware repeats the ID, so that a reader can join
    return bytes(out)


def ring(written: bytes, size: int, before: bytes = b"") -> tuple[bytes, int]:
    """What a ring holds after these bytes, and its pointer. It held `before`, or zeros."""
    pointer = len(written) % size
    if len(written) < size:
        return written + before.ljust(size, b"\0")[pointer:size], pointer
    kept = written[-size:]
    return kept[size - pointer:] + kept[:size - pointer], pointer


def interleave(sources: dict[int, bytes], turn: int) -> bytes:
    """Frames in which the sources take turns of so many bytes."""
    return frame((trace_id, data[at:at + turn])
                 for at in range(0, max(map(len, sources.values())), turn)
                 for trace_id, data in sources.items())
