"""ITM text, and the ways in which a stream of it is wrapped."""

SIGNATURE = b"%%ORBFLOW1.0.0%%"


def itm(text):
    return b"".join(bytes([1, byte]) for byte in text)


def readings(numbers):
    return [f"reading {number} from the pump" for number in numbers]


def itm_lines(lines):
    return itm("".join(line + "\n" for line in lines).encode())


def stuff(data):
    """COBS, with the zero that ends a frame."""
    out = b""
    for run in data.split(b"\0"):
        while len(run) >= 254:
            out, run = out + b"\xff" + run[:254], run[254:]
        out += bytes([len(run) + 1]) + run
    return out + b"\0"


def orbflow_frame(tag, data):
    return stuff(bytes([tag]) + data + bytes([-(tag + sum(data)) & 255]))


def orbflow(data, size=60, tag=1):
    return b"".join(orbflow_frame(tag, data[at:at + size]) for at in range(0, len(data), size))
