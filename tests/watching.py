"""Cortex-M firmware with variables of each type, and the DWT's packets about them."""

import csv
import io
import struct

from support import assemble, traceloom
from tracegen import elf, itm, variables
from tracegen.variables import BOOLEAN, FLOAT, SIGNED, UNSIGNED

FLASH, RAM = 0x08000000, 0x20000000
SLOT = 0x100  # The vector table and each function have so many bytes.
PLAIN = ("--source", "itm", "--framing", "none")
EM_ARM, WRITABLE = 40, 3
PENDSV, SYSTICK = 14, 15
HANDLERS = {"PendSV_Handler": PENDSV, "SysTick_Handler": SYSTICK, "UART_IRQHandler": 17}


def usual_variables():
    known = variables.Variables()
    word, half = known.base("uint32_t", 4, UNSIGNED), known.base("int16_t", 2, SIGNED)
    motor = known.struct("motor", {"turns": word, "speed": half, "load": half})
    for offset, name, kind in (
            (0, "count", word), (4, "ticks", word), (8, "level", half),
            (10, "state", known.enum("state", 1, ["IDLE", "RUNNING", "=1+1"])),
            (11, "is_on", known.base("bool", 1, BOOLEAN)),
            (12, "gain", known.base("float", 4, FLOAT)), (16, "pxCurrentTCB", known.pointer(motor)),
            (20, "motors", known.array(motor, 2)), (36, "error", known.base("int32_t", 4, SIGNED)),
            (40, '@SUM(1);=2,"\x1b', word), (44, "half", known.base("__fp16", 2, FLOAT)),
            (48, "near", word), (0x10030, "far", word)):
        known.add(name, kind, RAM + offset)
    return known


def address(register, value):
    return f"movw {register}, {value & 0xffff}; movt {register}, {value >> 16}"


def firmware(functions):
    """The ELF file, and the address of each function."""
    known = usual_variables()
    starts = {name: SLOT * number for number, name in enumerate(functions, 1)}
    text = assemble(";".join(f".org {starts[name]}; {name}: {body}; bx lr; .p2align 8"
                             for name, body in functions.items()), "thumbv7em", "+vfp4d16")
    table = [RAM, FLASH + SLOT - 1] + [0] * 30
    for name in HANDLERS.keys() & starts.keys():
        table[HANDLERS[name]] = FLASH + starts[name] + 1
    data = bytearray(elf.firmware(
        struct.pack("<32I", *table) + text[128:], FLASH,
        {name: range(start, start + SLOT) for name, start in starts.items()},
        [elf.Section(".bss", elf.NOBITS, bytes(0x10100), WRITABLE, RAM), *known.sections()],
        known.places))
    struct.pack_into("<HIQ", data, 18, EM_ARM, 1, table[1])
    return bytes(data), {name: FLASH + start for name, start in starts.items()}


def pc(comparator, value):
    return itm.hardware(8 + 2 * comparator, value, 4)


def low_half(comparator, value):
    return itm.hardware(9 + 2 * comparator, value & 0xffff, 2)


def written(comparator, value, size=4):
    return itm.hardware(17 + 2 * comparator, value % 256**size, size)


def read(comparator, value, size=4):
    return itm.hardware(16 + 2 * comparator, value, size)


def handled(number, packets, length=10):
    return (itm.enter(number) + itm.local_time(50) + packets + itm.leave(number) +
            itm.hardware(1, 0x3000, 2) + itm.local_time(length))


def table(*words, **options):
    """The rows of a CSV export."""
    text = traceloom("export", *words, "--format", "csv", "-o", "-", text=False, **options).stdout
    assert text.count(b"\n") == text.count(b"\r\n") and text.endswith(b"\r\n")
    rows = list(csv.reader(io.StringIO(text.decode(), newline=""), strict=True))
    assert len(set(map(len, rows))) == 1 and rows[0][0] == "time"
    return rows


def columns(*words, **options):
    """The cells of each that are not empty, but for the time."""
    return {name: [cell for cell in cells if cell]
            for name, *cells in list(zip(*table(*words, **options)))[1:]}
