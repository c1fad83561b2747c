"""Bytes as debuggers, hex dump tools and logic analysers write them. Each writer takes the bytes
and their address, and gives the lines."""

from functools import partial

ADDRESS = 0x20000000


def rows(data, size, address=0):
    return [(address + at, data[at:at + size]) for at in range(0, len(data), size)]


def values(data, width, spelling="{:0{}x}"):
    return [spelling.format(int.from_bytes(value, "little"), 2 * width)
            for _, value in rows(data, width)]


def characters(data):
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)


def gdb(data, address, width=4, label="trace"):
    lines = [f"(gdb) x/{len(data) // width}x{'?bh?w???g'[width]} {address:#x}"]
    for at, row in rows(data, 8 if width == 1 else 16, address):
        name = f" <{label}{f'+{at - address}' if at > address else ''}>" if label else ""
        lines.append("\t".join([f"{at:#x}{name}:", *values(row, width, "0x{:0{}x}")]))
    return lines


def openocd(data, address, width=4, prompt="> "):
    return [f"{prompt}md{'?bh?w???d'[width]} {address:#x} {len(data) // width}",
            *(f"{at:#010x}: {' '.join(values(row, width))} "
              for at, row in rows(data, 32, address))]


def jlink(data, address, width=4):
    return [f"J-Link>mem{8 * width} {address:X}, {len(data) // width:X}",
            *(f"{at:08X} = {' '.join(values(row, width)).upper()} "
              for at, row in rows(data, 16, address))]


def halves(row):
    return f"{row[:8].hex(' ')}  {row[8:].hex(' ')}".ljust(48)


def jlink_mem(data, address):
    return [f"J-Link>mem {address:#x}, {len(data):#x}",
            *(f"{at:08X} = {halves(row).upper()}  {characters(row)}"
              for at, row in rows(data, 16, address))]


def pyocd(data, address, width=4):
    lines = [f"pyocd> read{8 * width} {address:#x} {len(data)}"]
    for at, row in rows(data, 16, address):
        groups = [" ".join(values(part, width)) for _, part in rows(row, 4 if width == 1 else 16)]
        text = characters(b"".join(value[::-1] for _, value in rows(row, width)))
        lines.append(f"{at:08x}:  {'  '.join(groups)}    |{text}|")
    return lines


def xxd(data, address, width=2, order=1):
    def groups(row):
        return " ".join(value[::order].hex() for _, value in rows(row, width))

    return [f"{at:08x}: {groups(row):39}  {characters(row)}" for at, row in rows(data, 16, address)]


def hexdump(data, address):
    lines, last = [], None
    for at, row in rows(data, 16, address):
        if row != last:
            lines.append(f"{at:08x}  {halves(row)}  |{characters(row)}|")
        elif lines[-1] != "*":
            lines.append("*")
        last = row
    return lines + [f"{address + len(data):08x}"]


def intel_record(kind, offset, data):
    record = bytes([len(data), offset >> 8, offset & 255, kind]) + data
    return f":{record.hex()}{-sum(record) & 255:02x}".upper()


def intel_hex(data, address, size=16):
    lines, base = [], 0
    for at, row in rows(data, size, address):
        if at >> 16 != base:
            base = at >> 16
            lines.append(intel_record(4, 0, base.to_bytes(2, "big")))
        lines.append(intel_record(0, at & 0xffff, row))
    return lines + [intel_record(1, 0, b"")]


def s_record(kind, address, data):
    record = bytes([len(address) + len(data) + 1]) + address + data
    return f"S{kind}{record.hex()}{~sum(record) & 255:02x}".upper()


def s_records(data, address):
    parts = rows(data, 16, address)
    return [s_record(0, bytes(2), b"dump"),
            *(s_record(3, at.to_bytes(4, "big"), row) for at, row in parts),
            s_record(5, len(parts).to_bytes(2, "big"), b""), s_record(7, bytes(4), b"")]


def words(data, _, spelling="0x{:0{}x}"):
    return values(data, 4, spelling)


def register_reads(data, _):
    return [line for _, word in rows(data, 4) for line in openocd(word, 0xe0041010)]


def gdb_prints(data, _):
    return [f"${number} = {word}" for number, word in enumerate(values(data, 4, "{:#x}"), 7)]


def c_array(data, _):
    return ["unsigned char trace[] = {",
            *("  " + ", ".join(values(row, 1, "0x{:02x}")) + "," for _, row in rows(data, 12)),
            "};"]


def logic1_ascii(byte):
    names = {9: "\\t", 10: "\\n", 13: "\\r", 32: "' '", 44: "COMMA"}
    return names.get(byte, chr(byte) if 32 < byte < 127 else f"'{byte}'")


def logic2_ascii(byte):
    is_plain = 32 <= byte < 127 or byte in (10, 13)
    return '"' + (chr(byte).replace('"', '""') if is_plain else f"\\x{byte:02X}") + '"'


def saleae(data, _, spell="0x{:02X}".format):
    return ["Time [s],Value,Parity Error,Framing Error",
            *(f"{at / 2e5 - 1e-4:.15f},{spell(byte)},," for at, byte in enumerate(data))]


def saleae_results(data, _):
    return ["Time [s], Analyzer Name, Decoded Protocol Result",
            *(f"{at / 2e5:.15f},Async Serial,{logic1_ascii(byte)} (0x{byte:02X})"
              for at, byte in enumerate(data))]


def saleae_table(data, _, spell="0x{:02X}".format):
    return ['name,type,start_time,duration,"data"',
            *(f'"Async Serial","data",{at / 2e5},4.5e-06,{spell(byte)}'
              for at, byte in enumerate(data))]


def sigrok_ascii(byte):
    return chr(byte) if 32 <= byte < 127 else f"[{byte:02X}]"


def sigrok(data, _, spell="{:02X}".format, line="uart-1: {2}", has_bits=False):
    def texts(byte):
        bits = ["Start bit", *f"{byte:08b}"[::-1]]
        return [*bits, spell(byte), "Stop bit"] if has_bits else [spell(byte)]

    return [line.format(100 * at, 100 * at + 80, text)
            for at, byte in enumerate(data) for text in texts(byte)]


ROWS = {
    **{f"{form.__name__} {width}": partial(form, width=width)
       for form in (gdb, openocd, jlink, pyocd) for width in (1, 2, 4, 8)
       if (form, width) != (jlink, 8)},
    "gdb with no symbol": partial(gdb, label=""),
    "gdb with a template": partial(gdb, label="ring<unsigned int, 4>::words"),
    "monitor": partial(openocd, prompt="(gdb) monitor "),
    "jlink mem": jlink_mem,
    "xxd": xxd,
    "xxd -g4": partial(xxd, width=4),
    "xxd -e": partial(xxd, width=4, order=-1),
    "hexdump -C": hexdump,
}
RECORDS = {"Intel HEX": intel_hex, "long records": partial(intel_hex, size=255),
           "S-records": s_records}
LISTS = {
    "words": words,
    "bare words": partial(words, spelling="{:0{}X}"),
    "short words": partial(words, spelling="{:#x}"),
    "register reads": register_reads,
    "gdb prints": gdb_prints,
    "C array": c_array,
    "xxd -p": lambda data, _: [row.hex() for _, row in rows(data, 30)],
    "bytes": lambda data, _: [row.hex(" ") for _, row in rows(data, 16)],
}
SALEAE = {
    "saleae": saleae,
    "saleae decimal": partial(saleae, spell=str),
    "saleae binary": partial(saleae, spell=lambda byte: f"0b  {byte >> 4:04b}  {byte & 15:04b}"),
    "saleae ASCII": partial(saleae, spell=logic1_ascii),
    "saleae results": saleae_results,
    "saleae table": saleae_table,
    "saleae table ASCII": partial(saleae_table, spell=logic2_ascii),
}
SIGROK = {
    "sigrok": sigrok,
    "sigrok octal": partial(sigrok, spell="{:03o}".format, line='{}-{} uart-1: "{}"'),
    "sigrok binary": partial(sigrok, spell="{:08b}".format),
    "sigrok decimal": partial(sigrok, spell=str),
    "sigrok decimal with bits": partial(sigrok, spell=str, has_bits=True),
    "sigrok ASCII with bits": partial(sigrok, spell=sigrok_ascii, has_bits=True),
    "pulseview": partial(sigrok, line="{}-{} UART: RX data: {}"),
}
ADDRESSED = {**ROWS, **RECORDS}
FORMS = {**ADDRESSED, **LISTS, **SALEAE, **SIGROK}


def saved(lines, end="\n", encoding="utf-8"):
    return "".join(line + end for line in lines).encode(encoding)


def samples(forms):
    data = bytes(48) + b'\x01a\x01,\x01"\x01 \x01\n\x01\r\xff\x80\x00\x7f'
    return [saved(write(data, ADDRESS), *how) for write in forms.values()
            for how in ((), ("\r\n", "utf-16"))]
