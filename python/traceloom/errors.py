"""Exceptions and warnings. Each has the library's message."""

import errno
import os
from typing import Any, Dict, Optional, Tuple, Type

from ._library import c_string, lib, optional_string, string


class Error(Exception):
    """The library could not go on."""

    remedy = ""
    """A stable word for what would help, such as "give_code", or "". See hint()."""


class ArgumentError(Error, ValueError):
    """An option is wrong, or names what the capture does not have."""


class UnsupportedError(Error):
    """The input is valid, and this version cannot decode it."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file."""


class FormatError(Error, ValueError):
    """A file is not what it has to be."""


class EmptyError(Error):
    """Nothing could be decoded, or nothing passes the filters. The message says what was met."""


class LossError(Error):
    """Trace was lost, and the capture was opened with strict=True."""


class TraceWarning(UserWarning):
    """Something was assumed, or could not be used."""

    code = ""
    """A stable word for what happened, such as "missing_dump"."""
    remedy = ""
    """As in Error."""


class LossWarning(TraceWarning):
    """Trace was lost or disagrees with the code, so results lack a part of what ran."""


_KINDS: Dict[int, Type[Error]] = {
    lib.TL_ERROR_ARGUMENT: ArgumentError,
    lib.TL_ERROR_UNSUPPORTED: UnsupportedError,
    lib.TL_ERROR_IO: FileError,
    lib.TL_ERROR_FORMAT: FormatError,
}


def hint(remedy: str) -> Optional[str]:
    """The command line's advice for a remedy. The keywords of open() have its options' names."""
    return optional_string(lib.tl_report_hint(c_string(remedy)))


def error_from(cause: Any) -> Exception:
    """The exception for a tl_error."""
    message = string(cause.text)
    if cause.status == lib.TL_ERROR_MEMORY:
        return MemoryError(message)
    kind = _KINDS.get(cause.status, Error)
    if kind is FileError and message.endswith(os.strerror(errno.ENOENT)):
        kind = MissingFileError
    error = kind(message)
    error.remedy = string(lib.tl_error_remedy(cause))
    return error


def warning_from(given: Any) -> TraceWarning:
    """The warning for a tl_warning."""
    warning = (LossWarning if given.lossy else TraceWarning)(string(given.message))
    warning.code = string(given.code)
    warning.remedy = string(given.remedy) if given.remedy else ""
    return warning


def identity(warning: TraceWarning) -> Tuple[str, str]:
    return warning.code, str(warning)
