"""What a capture is opened from: a path, or bytes."""

import mmap
import os
import shutil
import stat
import sys
import tempfile
from dataclasses import dataclass
from typing import IO, Any, Optional, Union

Path = Union[str, "os.PathLike[str]"]
Given = Union[Path, bytes, bytearray, memoryview, IO[bytes]]


@dataclass(frozen=True)
class Input:
    name: str
    content: Any = None
    """A buffer with its bytes, or None if the name is its path."""


def _drain(stream: IO[bytes]) -> Any:
    """A capture is read more than once, which a pipe does not allow."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy.tell() else b""


def _is_pipe(path: str) -> bool:
    try:
        return stat.S_ISFIFO(os.stat(path).st_mode)
    except OSError:
        return False  # The library says what is wrong with it.


def take(given: Any, name: Optional[str]) -> Input:
    if isinstance(given, (str, os.PathLike)):
        path = os.fsdecode(given)
        if path == "-":
            return Input(name or path, _drain(sys.stdin.buffer))
        if _is_pipe(path):
            with open(path, "rb") as pipe:
                return Input(name or path, _drain(pipe))
        return Input(path)
    if hasattr(given, "read"):
        own_name = getattr(given, "name", None)
        return Input(name or (own_name if isinstance(own_name, str) else "<file>"), _drain(given))
    try:
        view = memoryview(given)
    except TypeError:
        raise TypeError(
            f"a capture is a path, bytes or a binary file, not {type(given).__name__}") from None
    # The library has to find the same bytes each time, so those that could change are copied.
    return Input(name or "<bytes>", given if isinstance(given, bytes) else view.tobytes())
