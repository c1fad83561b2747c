"""The C library. CFFI releases the GIL during each of its functions."""

import itertools
import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Callable, Dict, Iterable, Iterator, Optional

ffi: Any
if find_spec("._parsed", __package__):
    ffi = import_module("._parsed", __package__).ffi
else:
    ffi = import_module("._declarations", __package__).parse()

# This holds an element, which points back to it. CFFI can lay the two out only in this order.
ffi.sizeof("tl_segments")

PATH = os.path.join(os.path.dirname(__file__), "libtraceloom.so.0")

try:
    # A thread may still be inside the library when the interpreter ends, so it is never unloaded.
    lib: Any = ffi.dlopen(PATH, os.RTLD_NOW | os.RTLD_NODELETE)
except OSError as error:
    raise ImportError(str(error)) from None


def string(pointer: Any) -> str:
    """Bytes that are not UTF-8 are kept, as they are in Python's file names."""
    return os.fsdecode(ffi.string(pointer))


def optional_string(pointer: Any) -> Optional[str]:
    return string(pointer) if pointer else None


def c_string(text: "str | os.PathLike[str]") -> Any:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return ffi.new("char[]", encoded)


def c_strings(texts: Iterable[str]) -> Any:
    """A list that ends at a NULL. The strings last as long as it does."""
    strings = [c_string(text) for text in texts]
    return ffi.gc(ffi.new("char *[]", [*strings, ffi.NULL]), lambda _: strings.clear())


def sized(struct: str, **fields: Any) -> Any:
    """A new struct that starts with its size. It does not keep alive what its fields point to."""
    return ffi.new(f"{struct} *", {"size": ffi.sizeof(struct), **fields})


def listed(function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """What a function gives for each index, until it gives NULL."""
    return itertools.takewhile(bool, (function(*arguments, index) for index in itertools.count()))


def names(enum: str) -> Dict[int, str]:
    """The names of the values of a C enum, such as "element_kind", "gap_reason" or "flow_kind"."""
    if f"tl_{enum}" not in ffi.list_types()[0] or ffi.typeof(f"tl_{enum}").kind != "enum":
        raise ValueError(f"the library has no enum tl_{enum}")
    members: Dict[int, str] = ffi.typeof(f"tl_{enum}").elements
    prefix = os.path.commonprefix(list(members.values())).rindex("_") + 1
    return {value: members[value][prefix:].lower() for value in sorted(members)}
