"""Turns a chip's trace into what ran, when, and where the time went.

    with traceloom.open("perf.data", symfs="root") as capture:
        instructions = sum(batch.instructions.sum() for batch in capture.ranges())
        costliest = capture.profile()["functions"][0]
"""

from ._library import lib as _lib, names, string as _string
from .capture import Capture, open
from .descriptions import CodeFile, ExportFormat, Frame, Place, Source, export_formats
from .errors import (ArgumentError, EmptyError, Error, FileError, FormatError, LossError,
                     LossWarning, MissingFileError, TraceWarning, UnsupportedError, hint)

__version__ = _string(_lib.tl_version())

__all__ = [
    "ArgumentError", "Capture", "CodeFile", "EmptyError", "Error", "ExportFormat", "FileError",
    "FormatError", "Frame", "LossError", "LossWarning", "MissingFileError", "Place", "Source",
    "TraceWarning", "UnsupportedError", "export_formats", "hint", "names", "open",
]
