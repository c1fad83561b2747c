"""Writes small AArch64 ELF files: programs, libraries, kernels, kernel modules and kcore."""

import struct
from typing import Iterable, NamedTuple, Sequence

from tracegen.code import SLOT_PAGES, Code

PAGE = 0x1000
TEXT_OFFSET = PAGE  # This is where a program's code is in its file.
RELOCATABLE, EXECUTABLE, SHARED, CORE = 1, 2, 3, 4
PROGBITS, SYMTAB, STRTAB, RELA, NOTE, NOBITS, DYNSYM = 1, 2, 3, 4, 7, 8, 11
ALLOCATED, CODE = 2, 6
GLOBAL_LABEL, GLOBAL_OBJECT, GLOBAL_FUNCTION = 0x10, 0x11, 0x12
ABSOLUTE = 0xfff1
JUMP26, CALL26, JUMP_SLOT = 282, 283, 1026
HEADER_SIZE, SEGMENT_SIZE, SECTION_SIZE, ENTRY_SIZE = 64, 56, 64, 24
MACHINE = 183


class Section(NamedTuple):
    name: str
    kind: int
    data: bytes
    flags: int = 0
    address: int = 0
    link: str = ""  # These two name other sections.
    applies_to: str = ""


class Symbol(NamedTuple):
    name: str
    address: int = 0
    size: int = 0
    section: int = 0
    info: int = GLOBAL_LABEL


def _header(kind: int, entry: int, segments: int, table: int, sections: int) -> bytes:
    return b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIQQQI6H", kind, MACHINE, 1, entry, HEADER_SIZE if segments else 0, table, 0,
        HEADER_SIZE, SEGMENT_SIZE, segments, SECTION_SIZE, sections, max(sections - 1, 0))


def _segment(offset: int, address: int, size: int, memory: int) -> bytes:
    return struct.pack("<II6Q", 1, 5, offset, address, address, size, memory, PAGE)


def _strings(names: Iterable[str]) -> tuple[bytes, dict[str, int]]:
    data = bytearray(1)
    places = {}
    for name in names:
        places[name] = len(data)
        data += name.encode() + b"\0"
    return bytes(data), places


def _file(kind: int, sections: Sequence[Section], entry: int = 0, segment: bytes = b"") -> bytes:
    """The first section lies at TEXT_OFFSET, and has the number 1."""
    names, places = _strings([each.name for each in sections] + [".shstrtab"])
    sections = [*sections, Section(".shstrtab", STRTAB, names)]
    numbers = {"": 0, **{each.name: number for number, each in enumerate(sections, 1)}}
    body = bytearray(TEXT_OFFSET)
    table = bytes(SECTION_SIZE)
    for each in sections:
        has_entries = each.kind in (SYMTAB, DYNSYM, RELA)
        alignment = 8 if has_entries else 4
        body += bytes(-len(body) % alignment)
        # A symbol table says where its global symbols start.
        info = 1 if each.kind in (SYMTAB, DYNSYM) else numbers[each.applies_to]
        table += struct.pack("<IIQQQQIIQQ", places[each.name], each.kind, each.flags, each.address,
                             len(body), len(each.data), numbers[each.link], info, alignment,
                             ENTRY_SIZE * has_entries)
        body += each.data * (each.kind != NOBITS)
    body += bytes(-len(body) % 8)
    start = _header(kind, entry, bool(segment), len(body), len(sections) + 1) + segment
    return start + body[len(start):] + table


def _symbol_table(symbols: Sequence[Symbol], kind: int = SYMTAB) -> list[Section]:
    table, strings = (".symtab", ".strtab") if kind == SYMTAB else (".dynsym", ".dynstr")
    names, places = _strings(each.name for each in symbols)
    entries = b"".join(struct.pack("<IBBHQQ", places[each.name], each.info, 0, each.section,
                                   each.address, each.size) for each in symbols)
    return [Section(table, kind, bytes(ENTRY_SIZE) + entries, link=strings),
            Section(strings, STRTAB, names)]


def _function_symbols(code: Code, address: int, sized: bool = True) -> list[Symbol]:
    return [Symbol(name, address + place.start, len(place) * sized, 1,
                   GLOBAL_FUNCTION if sized else GLOBAL_LABEL)
            for name, place in code.functions.items() if name not in code.stubs]


def _build_id_note(digits: str) -> list[Section]:
    identity = bytes.fromhex(digits)
    note = struct.pack("<III", 4, len(identity), 3) + b"GNU\0" + identity
    return [Section(".note.gnu.build-id", NOTE, note)] if digits else []


def _stub_tables(code: Code, address: int) -> list[Section]:
    relocations = b""
    for index, name in enumerate(code.stubs):
        slot = ((address + code.labels[name]) // PAGE + SLOT_PAGES) * PAGE + 8 * index
        relocations += struct.pack("<QIIq", slot, JUMP_SLOT, index + 1, 0)
    return [Section(".rela.plt", RELA, relocations, link=".dynsym"),
            *_symbol_table([Symbol(name.partition("@")[0]) for name in code.stubs], DYNSYM)]


def _unwind_entries(code: Code, address: int) -> Section:
    """As compilers write them, with addresses relative to the entry."""
    own_address = address + code.size + PAGE
    data = struct.pack("<II", 16, 0) + b"\1zR\0\4\x78\x1e\1\x1b\0\0\0"
    for symbol in _function_symbols(code, address):
        data += struct.pack("<IIiII", 16, len(data) + 4,
                            symbol.address - (own_address + len(data) + 8), symbol.size, 0)
    return Section(".eh_frame", PROGBITS, data + bytes(4), ALLOCATED, own_address)


def program(code: Code, address: int = TEXT_OFFSET, *, build_id: str = "", stripped: bool = False,
            sized: bool = True, unwinds: bool = False, debug_only: bool = False,
            labels: Sequence[str] = (), more: Sequence[Section] = ()) -> bytes:
    """Code that is linked at the default address makes a library or a PIE. Stubs must come last.

    `labels` are those of the code that get a symbol, and `debug_only` leaves out the code itself.
    """
    text = code.assemble()
    end = code.labels[code.stubs[0]] if code.stubs else code.size
    kind = NOBITS if debug_only else PROGBITS
    sections = [Section(".text", kind, text[:end], CODE, address)]
    if code.stubs:
        sections += [Section(".plt", kind, text[end:], CODE, address + end),
                     *_stub_tables(code, address)]
    if unwinds:
        sections.append(_unwind_entries(code, address))
    if not stripped:
        sections += _symbol_table(_function_symbols(code, address, sized) + [
            Symbol(name, address + code.labels[name], 0, 1) for name in labels])
    size = TEXT_OFFSET + code.size
    return _file(SHARED if address == TEXT_OFFSET else EXECUTABLE,
                 [*sections, *_build_id_note(build_id), *more], address,
                 _segment(0, address - TEXT_OFFSET, 0 if debug_only else size, size))


def kernel(code: Code, address: int, build_id: str = "") -> bytes:
    """A vmlinux, whose segment starts with its code. That needs the labels _text and _stext."""
    symbols = _function_symbols(code, address) + [
        Symbol(name, address + code.labels[name], 0, 1) for name in ("_text", "_stext")]
    sections = [Section(".text", PROGBITS, code.assemble(), CODE, address),
                *_symbol_table(symbols), *_build_id_note(build_id)]
    return _file(EXECUTABLE, sections, address,
                 _segment(TEXT_OFFSET, address, code.size, code.size))


def firmware(text: bytes, address: int, functions: dict[str, range],
             more: Sequence[Section] = (), objects: dict[str, range] | None = None) -> bytes:
    """Any machine code, which may lie at address 0. The functions' places are offsets, and the
    objects' are addresses."""
    symbols = [Symbol(name, address + place.start, len(place), 1, GLOBAL_FUNCTION)
               for name, place in functions.items()]
    symbols += [Symbol(name, place.start, len(place), ABSOLUTE, GLOBAL_OBJECT)
                for name, place in (objects or {}).items()]
    return _file(EXECUTABLE,
                 [Section(".text", PROGBITS, text, CODE, address), *_symbol_table(symbols), *more],
                 address, _segment(TEXT_OFFSET, address, len(text), len(text)))


def module(code: Code, build_id: str = "") -> bytes:
    """A .ko, with a relocation for each import and an empty section for the kernel's veneers.

    It also has an `init_module`, which the kernel puts elsewhere and frees once it has run, and a
    `cleanup_module`, which follows the code. Each is two instructions in a section of its own.
    """
    short = Code({"short": "nop; ret"})
    imports = code.imports()
    names = sorted({each.target for each in imports.values()})
    relocations = b"".join(
        struct.pack("<QIIq", offset, CALL26 if each.mnemonic == "bl" else JUMP26,
                    names.index(each.target) + 1, 0) for offset, each in imports.items())
    return _file(RELOCATABLE, [
        Section(".text", PROGBITS, code.assemble(), CODE),
        Section(".init.text", PROGBITS, short.assemble(), CODE),
        Section(".exit.text", PROGBITS, short.assemble(), CODE),
        Section(".plt", NOBITS, bytes(1), CODE),
        Section(".rela.text", RELA, relocations, link=".symtab", applies_to=".text"),
        *_symbol_table([Symbol(name) for name in names] + _function_symbols(code, 0)
                       + [Symbol("init_module", 0, short.size, 2, GLOBAL_FUNCTION),
                          Symbol("cleanup_module", 0, short.size, 3, GLOBAL_FUNCTION)]),
        *_build_id_note(build_id)])


def core(memory: dict[int, bytes]) -> bytes:
    """A kcore, which has only segments. It takes their bytes by address."""
    segments = body = b""
    for address, data in memory.items():
        segments += _segment(PAGE + len(body), address, len(data), len(data))
        body += data + bytes(-len(data) % PAGE)
    return (_header(CORE, 0, len(memory), 0, 0) + segments).ljust(PAGE, b"\0") + body
