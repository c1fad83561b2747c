"""What a capture consists of. These are copies, which outlast it."""

from dataclasses import dataclass
from typing import Any, Optional, Tuple

from ._library import ffi, lib, listed, optional_string, string


@dataclass(frozen=True)
class Source:
    """One trace unit, core or log."""

    name: str
    id: int
    """The trace ID; for UIA or samples the core, and for Arm NN the process."""
    protocol: str
    capture: str
    buffer: str
    cpu: Optional[int]
    core: Optional[str]
    clock: str
    """Sources whose clocks have the same name are on one timeline."""
    hertz: Optional[int]
    """The clock's rate. Times are in nanoseconds if it is known, and otherwise in ticks."""


@dataclass(frozen=True)
class CodeFile:
    """A part of a file that supplies code."""

    binary: str
    """What a profile calls it: the recorded path, "[kernel]", "[MODULE]", "[vdso]" or "[jit]"."""
    path: str
    offset: int
    address: int
    length: int
    problem: Optional[str]
    """Why it supplies nothing."""


@dataclass(frozen=True)
class Frame:
    function: Optional[str]
    file: Optional[str]
    line: Optional[int]


@dataclass(frozen=True)
class Place:
    """Where an address lies. What is not known is None."""

    binary: Optional[str]
    function: Optional[str]
    """The function that a profile counts it in."""
    file: Optional[str]
    line: Optional[int]
    frames: Tuple[Frame, ...]
    """The functions that were inlined here, innermost first, and then the function itself."""


@dataclass(frozen=True)
class ExportFormat:
    name: str
    purpose: str
    is_for_each_binary: bool
    is_timeline: bool
    takes_counts: bool
    """It can be exported from a file of counts."""


def describe_source(capture: str, source: Any) -> Source:
    return Source(string(source.name), source.id, string(source.options.protocol.name), capture,
                  string(source.buffer.name), source.cpu if source.cpu >= 0 else None,
                  optional_string(source.core_name), string(source.clock.name),
                  source.clock.hertz or None)


def describe_code_file(file: Any) -> CodeFile:
    return CodeFile(string(file.binary), string(file.path), file.offset, file.address, file.length,
                    optional_string(file.problem))


def export_formats() -> Tuple[ExportFormat, ...]:
    """The formats that Capture.export() writes."""
    return tuple(ExportFormat(string(each.name), string(each.purpose), each.is_for_each_binary,
                              each.is_timeline, not lib.tl_counts_check_format(each.name, ffi.NULL))
                 for each in listed(lib.tl_export_format_at))
