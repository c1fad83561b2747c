"""Reports and exports. Each function here is the work of a job."""

import contextlib
import json
import sys
from typing import Any, Callable, Dict, Generator, Iterator, List, Optional

from ._handle import Handle, call, check
from ._jobs import Emit
from ._library import c_string, c_strings, ffi, lib, listed, sized, string
from .errors import FormatError, hint

Report = Dict[str, Any]

# Calls and their stacks may reach far outside a window of time.
WHOLE_CALLS = lib.TL_WINDOW_READS_ALL


@contextlib.contextmanager
def _analysis(handle: Handle, **options: Any) -> Iterator[Any]:
    handle.rewind()
    made = call(lib.tl_analysis_new, sized("tl_analysis_options", **options))
    with ffi.gc(made, lib.tl_analysis_free) as analysis:
        for capture in handle.captures:
            check(capture, lib.tl_capture_visit(capture, lib.tl_analysis_visitor(analysis)))
        handle.check_not_empty()
        call(lib.tl_analysis_finish, analysis)
        yield analysis


def _report(handle: Handle, function: Callable[..., Any], *arguments: Any) -> Report:
    with ffi.gc(handle.call(function, *arguments), lib.tl_report_free) as text:
        report: Report = json.loads(ffi.string(text))
    return report


def health(handle: Handle) -> Report:
    handle.rewind()
    for capture in handle.captures:
        check(capture, lib.tl_capture_count(capture))
    return _report(handle, lib.tl_report_health, c_strings(handle.names))


def profile(with_lines: bool, handle: Handle) -> Report:
    gathers = lib.TL_GATHER_NO_TREE | (lib.TL_GATHER_COUNTS if with_lines else 0)
    with _analysis(handle, gathers=gathers) as analysis:
        return _report(handle, lib.tl_report_profile, analysis, with_lines)


def _follow_calls(handle: Handle, measure: Any, argument: Any, free: Any) -> Any:
    try:
        return ffi.gc(handle.call(measure, argument), free)
    except FormatError:
        handle.check_not_empty()
        raise


def calls(function: str, handle: Handle) -> Report:
    handle.rewind(WHOLE_CALLS)
    name = c_string(function)
    options = sized("tl_calls_options", function=name)
    with _follow_calls(handle, lib.tl_calls_measure, options, lib.tl_calls_free) as measured:
        handle.check_not_empty()
        return _report(handle, lib.tl_report_calls, measured, name)


def backtrace(at: Optional[str], handle: Handle) -> Report:
    handle.rewind(WHOLE_CALLS)
    moment = handle.parse_time(at)
    with _follow_calls(handle, lib.tl_backtrace_new, moment, lib.tl_backtrace_free) as stacks:
        handle.check_not_empty()
        return _report(handle, lib.tl_report_backtrace, stacks)


def logs(port: Optional[int], is_by_time: bool, handle: Handle, emit: Emit[bytes]) -> None:
    """Emits the bytes of the listing, in pieces that may end within a line."""
    def write(user: Any, piece: Any, size: int) -> int:
        emit(ffi.unpack(piece, size))
        return handle.is_interrupted

    handle.rewind()
    c_port = ffi.NULL if port is None else ffi.new("uint16_t *", port)
    with handle.callback("int(*)(void *, char *, size_t)", write) as writer, handle.callback(
            "void(*)(void *, tl_warning *)", handle.notices.keep) as warn:
        handle.call(lib.tl_report_written, sized(
            "tl_written_options", port=c_port, is_by_time=is_by_time, write=writer, warn=warn))


def parse_lines(pieces: Generator[bytes, None, None]) -> Iterator[Report]:
    rest = b""
    with contextlib.closing(pieces):
        for piece in pieces:
            *lines, rest = (rest + piece).split(b"\n")
            yield from json.loads(b"[%s]" % b",".join(lines))


def input_files(handle: Handle) -> List[str]:
    return [string(path) for capture in handle.captures
            for path in listed(lib.tl_capture_input, capture)]


def export(format: str, path: str, path_prefixes: List[str], handle: Handle) -> List[str]:
    remarks: List[str] = []
    c_format, c_path, prefixes = c_string(format), c_string(path), c_strings(path_prefixes)
    for capture in handle.captures:
        call(lib.tl_capture_check_output, capture, c_path)
    with _analysis(handle, format=c_format) as analysis, handle.callback(
            "void(*)(void *, char *)", lambda user, text: remarks.append(string(text))) as remark:
        warnings = c_strings("; ".join(filter(None, [str(warning), hint(warning.remedy)]))
                             for warning in handle.warnings())
        if path == "-":
            sys.stdout.flush()
        call(lib.tl_analysis_export, analysis,
             sized("tl_export_options", path=c_path, warnings=warnings, remark=remark,
                   path_prefixes=prefixes))
    return remarks
