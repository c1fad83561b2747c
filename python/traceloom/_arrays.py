"""Rows as NumPy record arrays. Their layouts come from the C structs."""

import functools
import os
from typing import Any, Callable, Dict, Iterator, List, Sequence, Tuple

import numpy

from ._handle import Handle, call
from ._jobs import Emit
from ._library import ffi, lib, names, sized, string
from .errors import ArgumentError

Batch = numpy.recarray
Columns = Dict[str, Tuple[Any, int]]

# Longer batches leave the processor's caches, and shorter ones cost more calls.
RANGE_BATCH = 1 << 16
ELEMENT_BATCH = 1 << 14

KINDS = {name: kind for kind, name in names("element_kind").items()
         if name not in ("text", "segments", "sync")}

# The member of tl_element that has a kind's fields, where it has not the kind's own name.
MEMBERS = {"trigger": "write", "exception_exit": "exception", "exception_resume": "exception",
           "message": "note", "span_begin": "note", "span_end": "note", "counter": "note"}
WITH_TEXT = {"message", "span_begin", "span_end", "counter", "sample"}

# A note's last field has a name for each kind. These have the columns that each kind leaves out.
LEFT_OUT = {"message": {"key", "value"}, "span_begin": {"sequence", "value"},
            "span_end": {"sequence", "value"}, "counter": {"sequence", "key"}}
RENAMED = {("note", "time"): "ticks", ("note", "value"): "reading"}

# NumPy 1 makes a float of an unsigned sum as soon as a Python int is added to it.
SIGNED = {"instructions": "i4", "depth": "i4"}


def _scalar_type(ctype: Any) -> Any:
    size = ffi.sizeof(ctype)
    if ctype.kind == "pointer":
        return numpy.uintp
    if ctype.cname in ("_Bool", "bool"):
        return numpy.bool_
    if ctype.cname in ("float", "double"):
        return f"f{size}"
    return f"i{size}" if int(ffi.cast(ctype, -1)) < 0 else f"u{size}"


def _columns(struct: str, *path: str) -> Columns:
    """The type and the offset of each scalar in a struct, or in a member of it."""
    ctype, start = ffi.typeof(struct), 0
    for member in path:
        field = dict(ctype.fields)[member]
        ctype, start = field.type, start + field.offset
    return {name: (SIGNED.get(name) or _scalar_type(field.type), start + field.offset)
            for name, field in ctype.fields if field.type.kind in ("primitive", "enum", "pointer")}


def _layout(struct: str, columns: Columns) -> "numpy.dtype[Any]":
    return numpy.dtype({"names": list(columns), "formats": [each[0] for each in columns.values()],
                        "offsets": [each[1] for each in columns.values()],
                        "itemsize": ffi.sizeof(struct)})


def _range_layout() -> "numpy.dtype[Any]":
    own = _columns("tl_range_row", "range")
    columns = {name: own[name] for name in ("start", "end", "instructions")}
    columns.update(_columns("tl_range_row", "origin"))
    columns.update({name: column for name, column in own.items() if name != "kind"})
    return numpy.dtype((numpy.record, _layout("tl_range_row", columns)))


RANGE = _range_layout()
FLOW = _layout("tl_flow_row", _columns("tl_flow_row"))
COMMON = _layout("tl_element_row", {**_columns("tl_element_row", "element"),
                                    **_columns("tl_element_row", "origin")})
TEXT = _layout("tl_element_row", _columns("tl_element_row"))


@functools.lru_cache(maxsize=None)
def _kind_layout(kind: str) -> "numpy.dtype[Any]":
    member = MEMBERS.get(kind, kind)
    has_fields = member in dict(ffi.typeof("tl_element").fields)
    columns = _columns("tl_element_row", "element", member) if has_fields else {}
    left_out = {"kind", "text_size", *LEFT_OUT.get(kind, ())}
    return _layout("tl_element_row", {RENAMED.get((member, name), name): column
                                      for name, column in columns.items() if name not in left_out})


def _types(layout: "numpy.dtype[Any]") -> Dict[str, Any]:
    return {name: layout[name] for name in layout.names or ()}


def _table_type(kinds: Sequence[str]) -> "numpy.dtype[Any]":
    """Kinds share a column where their fields have the same name."""
    types = _types(COMMON)
    for kind in kinds:
        for name, own in _types(_kind_layout(kind)).items():
            types[name] = numpy.promote_types(types.get(name, own), own)
    if WITH_TEXT.intersection(kinds):
        types["text"] = object
    return numpy.dtype(list(types.items()))


def _read(handle: Handle, options: Any, function: Callable[..., Any], layout: "numpy.dtype[Any]",
          capacity: int) -> Iterator[Tuple[Any, Any]]:
    """Gives each batch with its reader. The library writes straight into a new array."""
    handle.rewind()
    row_pointer = ffi.typeof(function).args[1]
    with ffi.gc(handle.call(lib.tl_row_reader_new, options), lib.tl_row_reader_free) as reader:
        while True:
            memory = numpy.empty(capacity * layout.itemsize, numpy.uint8)
            count = call(function, reader, ffi.cast(row_pointer, ffi.from_buffer(memory)), capacity)
            if not count:
                return
            if count < capacity:
                memory = memory[:count * layout.itemsize].copy()
            yield memory.view(layout, Batch), reader


def read_ranges(is_by_time: bool, handle: Handle, emit: Emit[Any]) -> None:
    options = sized("tl_row_options", is_by_time=is_by_time)
    for batch, _ in _read(handle, options, lib.tl_row_reader_ranges, RANGE, RANGE_BATCH):
        emit(batch)


def choose_kinds(wanted: Sequence[str]) -> List[str]:
    for kind in wanted:
        if kind not in KINDS:
            raise ArgumentError(
                f"there is no kind of element {kind!r}; there are {', '.join(KINDS)}")
    return [kind for kind in KINDS if kind in wanted or not wanted]


def _texts(rows: Any, reader: Any) -> List[str]:
    places = rows.view(TEXT)
    ends = places["text_start"] + places["text_size"]
    text = ffi.unpack(lib.tl_row_reader_text(reader), int(ends[-1]))
    return [os.fsdecode(text[start:end])
            for start, end in zip(places["text_start"].tolist(), ends.tolist())]


def read_elements(kinds: Sequence[str], is_by_time: bool, handle: Handle, emit: Emit[Any]) -> None:
    options = sized("tl_row_options", is_by_time=is_by_time,
                    kinds=sum(1 << KINDS[kind] for kind in kinds))
    table_type = _table_type(kinds)
    for batch, reader in _read(handle, options, lib.tl_row_reader_elements, COMMON, ELEMENT_BATCH):
        rows = batch.view(COMMON, numpy.ndarray)
        table = numpy.zeros(len(rows), table_type)
        for name in _types(COMMON):
            table[name] = rows[name]
        counts = numpy.bincount(rows["kind"], minlength=lib.TL_KIND_COUNT * 2)
        for kind in (kind for kind in kinds if counts[KINDS[kind]]):
            own, is_own = rows.view(_kind_layout(kind)), rows["kind"] == KINDS[kind]
            for name in _types(own.dtype):
                numpy.copyto(table[name], own[name], where=is_own)
        if "text" in _types(table_type):
            table["text"] = _texts(rows, reader)
        emit(table.view(Batch))


def _names_at(pointers: Any, name_of: Callable[[int], Any]) -> Any:
    distinct, places = numpy.unique(pointers, return_inverse=True)
    return numpy.array([string(name_of(each)) if each else None for each in distinct.tolist()],
                       object)[places]


def _flow_table(rows: Any) -> Any:
    named = {"function": _names_at(rows["function"], lambda at: ffi.cast("tl_function *", at).name),
             "thread_name": _names_at(rows["thread_name"], lambda at: ffi.cast("char *", at))}
    columns = {name: named.get(name, rows[name]) for name in _types(FLOW)}
    return numpy.rec.fromarrays(columns.values(),
                                [(name, column.dtype) for name, column in columns.items()])


def read_flow(handle: Handle, emit: Emit[Any]) -> None:
    def take(user: Any, rows: Any, count: int) -> None:
        emit(_flow_table(numpy.frombuffer(ffi.buffer(rows, count * FLOW.itemsize), FLOW)))

    handle.rewind()
    with handle.callback("tl_flow_row_taker *", take) as taker:
        handle.call(lib.tl_flow_rows, taker, ffi.NULL)
