"""Analyses and exports."""

import contextlib
import sys
from typing import Any, Dict, Iterator, List

from ._handle import Handle, call, check
from ._library import c_string, ffi, lib, listed, sized, string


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


def health(handle: Handle) -> Dict[str, Any]:
    handle.rewind()
    for capture in handle.captures:
        check(capture, lib.tl_capture_count(capture))
    state = handle.state()
    return {"lossy": state.is_lossy,
            "empty": all(lib.tl_capture_health(capture).is_empty for capture in handle.captures),
            "warnings": [{"code": each.code, "message": str(each)} for each in state.warnings]}


def input_files(handle: Handle) -> List[str]:
    return [string(path) for capture in handle.captures
            for path in listed(lib.tl_capture_input, capture)]


def export(format: str, path: str, path_prefixes: List[str], handle: Handle) -> List[str]:
    kept = [*map(c_string, path_prefixes)]
    prefixes = ffi.new("char *[]", [*kept, ffi.NULL])
    remarks: List[str] = []
    c_format, c_path = c_string(format), c_string(path)
    for capture in handle.captures:
        call(lib.tl_capture_check_output, capture, c_path)
    with _analysis(handle, format=c_format) as analysis, handle.callback(
            "void(*)(void *, char *)", lambda user, text: remarks.append(string(text))) as remark:
        warnings = ffi.new("char *[]", [*(warning.message for capture in handle.captures for warning
                                          in listed(lib.tl_capture_warning, capture)), ffi.NULL])
        if path == "-":
            sys.stdout.flush()
        call(lib.tl_analysis_export, analysis,
             sized("tl_export_options", path=c_path, warnings=warnings, remark=remark,
                   path_prefixes=prefixes))
    return remarks
