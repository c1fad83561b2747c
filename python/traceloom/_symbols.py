"""Looking up functions and lines."""

import functools
import itertools
from typing import Any, List, Optional, Sequence, Tuple

from ._handle import Handle
from ._library import ffi, lib, listed, optional_string, string
from .descriptions import CodeFile, Frame, Place, describe_code_file
from .errors import ArgumentError


def _all_files(handle: Handle) -> List[Any]:
    return [file for capture in handle.captures
            for file in listed(lib.tl_capture_code_file, capture)]


def code_files(handle: Handle) -> Tuple[CodeFile, ...]:
    return tuple(map(describe_code_file, _all_files(handle)))


def _place_in(file: Any, address: int) -> Place:
    frames = []
    for levels in itertools.count():
        found = lib.tl_code_file_locate_outer(file, address, levels)
        frames.append(Frame(optional_string(found.inlined or found.function),
                            optional_string(found.source_file), found.line or None))
        if not found.inlined:
            break
    return Place(string(file.binary) if file else None, frames[-1].function, frames[0].file,
                 frames[0].line, tuple(frames))


def _place_anywhere(files: List[Any], address: int) -> Place:
    """With no row to say which file ran, all the files that name the address have to agree."""
    places = [_place_in(file, address) for file in files
              if 0 <= address - file.address < file.length]
    named = {place.frames: place for place in places if place.function or place.file}
    if len(named) > 1:
        choices = ", ".join(f"{place.function} in {place.binary}" for place in named.values())
        raise ArgumentError(f"{address:#x} lies in several code files ({choices}); give the "
                            "code_file of its row")
    return [_place_in(ffi.NULL, address), *places, *named.values()][-1]


def locate(wanted: Sequence[Tuple[int, Optional[int]]], handle: Handle) -> List[Place]:
    """Takes addresses, each with the number of its code file or None."""
    files = _all_files(handle)

    @functools.lru_cache(maxsize=None)
    def place(address: int, number: Optional[int]) -> Place:
        if number is None:
            return _place_anywhere(files, address)
        if not lib.TL_NO_CODE_FILE <= number < len(files):
            raise ArgumentError(f"there is no code file {number}; there are {len(files)}")
        return _place_in(files[number] if number >= 0 else ffi.NULL, address)

    return [place(*each) for each in wanted if not handle.is_interrupted]
