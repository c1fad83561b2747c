"""Turning the arguments of open() into tl_capture_options."""

import operator
import os
from dataclasses import dataclass, replace
from typing import (Any, Collection, Dict, Iterable, List, Mapping, Optional, Sequence, Tuple,
                    TypeVar, Union)

from ._inputs import Path
from ._library import c_string, c_strings, ffi, lib, sized
from .errors import ArgumentError

T = TypeVar("T")
Some = Union[T, Sequence[T]]
ByCapture = Union[T, Mapping[Any, T]]
File = Union[Path, Tuple[Path, int]]
Time = Union[int, str]

LARGEST_ID = lib.TL_ID_UNKNOWN - 1
MOST_THREADS = 4096


def _number(option: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{option} takes a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ArgumentError(f"{option} takes a number from {least} to {most}, not {number}")
    return number


def _is_placed_file(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and hasattr(value[1], "__index__")


def _each(value: Any) -> List[Any]:
    """An option that may be repeated takes one value, or several."""
    if value is None:
        return []
    is_several = isinstance(value, Iterable) and not isinstance(value, (str, bytes))
    return [*value] if is_several else [value]


def _files(option: str, value: Any) -> List[str]:
    return [f"{os.fsdecode(file[0])}@{_number(option, file[1], 0, 2**64 - 1):#x}"
            if _is_placed_file(file) else os.fsdecode(file)
            for file in ([value] if _is_placed_file(value) else _each(value))]


def _names(option: str, value: Any) -> List[str]:
    return [str(_number(option, each, 0, 2**32 - 1)) if hasattr(each, "__index__")
            else os.fsdecode(each) for each in _each(value)]


def _source_maps(value: Any) -> List[str]:
    if isinstance(value, Mapping):
        return [f"{os.fsdecode(old)}={os.fsdecode(new)}" for old, new in value.items()]
    return [os.fsdecode(each) for each in _each(value)]


@dataclass(frozen=True)
class Options:
    """One capture's options, by their names in tl_capture_options."""

    paths: Dict[str, str]
    path_lists: Dict[str, List[str]]
    words: Dict[str, str]
    word_lists: Dict[str, List[str]]
    numbers: Dict[str, int]
    pointed_to: Dict[str, List[int]]

    def under(self, folder: str) -> "Options":
        """The same, with paths that do not depend on the working folder."""
        return replace(
            self, paths={key: os.path.join(folder, path) for key, path in self.paths.items()},
            path_lists={key: [os.path.join(folder, path) for path in paths]
                        for key, paths in self.path_lists.items()})

    def to_c(self, kept: List[Any]) -> Any:
        """Adds all that the result points to to `kept`."""
        fields: Dict[str, Any] = {key: c_string(text)
                                  for key, text in {**self.paths, **self.words}.items()}
        for key, texts in {**self.path_lists, **self.word_lists}.items():
            fields[key] = c_strings(texts)
        types = dict(ffi.typeof("tl_capture_options").fields)
        for key, numbers in self.pointed_to.items():
            fields[key] = ffi.new(f"{types[key].type.item.cname}[]", numbers)
        kept.append(fields)
        return sized("tl_capture_options", **fields, **self.numbers)


def _for_capture(option: str, value: Any, name: str, all_names: Collection[str]) -> Any:
    """A mapping gives each capture a value of its own, as CAPTURE=VALUE does."""
    if not isinstance(value, Mapping):
        return value
    by_name = {os.fsdecode(key): each for key, each in value.items()}
    for key in by_name:
        if key not in all_names:
            raise ArgumentError(f'{option} names "{key}", which is none of the captures')
    return by_name.get(name)


def gather(given: Mapping[str, Any], name: str, all_names: Collection[str]) -> Options:
    """Takes the keyword arguments of open(), for the capture with a name."""
    def own(option: str) -> Any:
        return _for_capture(option, given[option], name, all_names)

    def numbers(option: str, values: List[Any], least: int, most: int) -> List[int]:
        return [_number(option, value, least, most) for value in values if value is not None]

    ids = numbers("id", _each(given["id"]), 0, LARGEST_ID)
    cpus = numbers("cpu", _each(given["cpu"]), 0, 2**31 - 1)
    paths = {"symfs": given["symfs"],
             "build_id_cache": given["buildid_dir"] or os.path.expanduser("~/.debug")}
    pointed_to = {
        "ids": ids, "only_cpus": cpus,
        "shift": numbers("offset", [own("offset")], 1 - 2**63, 2**63 - 1),
        "write_pointer": numbers("write_pointer", [given["write_pointer"]], 0, 2**64 - 1)}
    return Options(
        paths={key: os.fsdecode(path) for key, path in paths.items() if path is not None},
        path_lists={f"{key}_files": _files(key, own(key))
                    for key in ("elf", "bin", "meta", "memory")},
        words={key: os.fsdecode(given[key])
               for key in ("buffer", "core", "framing") if given[key] is not None},
        word_lists={"sources": [os.fsdecode(each) for each in _each(given["source"])],
                    "source_maps": _source_maps(given["source_map"]),
                    "only_threads": _names("thread", given["thread"]),
                    "only_processes": _names("process", given["process"]),
                    "only_binaries": [os.fsdecode(each) for each in _each(given["binary"])]},
        numbers={"id_count": len(ids), "only_cpu_count": len(cpus),
                 "threads": sum(numbers("threads", [given["threads"]], 1, MOST_THREADS)),
                 "hertz": sum(numbers("rate", [own("rate")], 1, 2**64 - 1)),
                 "decode_flags": lib.TL_DECODE_PLAIN if given["plain"] else 0},
        pointed_to={key: values for key, values in pointed_to.items() if values})


def address(value: int) -> int:
    return _number("an address", value, 0, 2**64 - 1)


def port(value: Optional[int]) -> Optional[int]:
    return None if value is None else _number("port", value, 0, 2**16 - 1)


def time_text(option: str, time: Optional[Time]) -> Optional[str]:
    """A time as tl_time_parse() takes it."""
    if time is None or isinstance(time, str):
        return time
    return str(_number(option, time, 0, 2**64 - 1))
