"""The C API's declarations, which the build takes from the public headers.

The build also runs this file, to store the parsed form, which is far quicker to import.
"""

import re
from pathlib import Path
from typing import Any

import cffi

FOLDER = Path(__file__).parent
INLINE_FUNCTION = re.compile(r"^static inline .*?^}", re.MULTILINE | re.DOTALL)


def parse() -> Any:
    ffi = cffi.FFI()
    ffi.cdef(INLINE_FUNCTION.sub("", (FOLDER / "_api.h").read_text()))
    return ffi


if __name__ == "__main__":
    parsed = parse()
    parsed.set_source("_parsed", None)
    parsed.compile(str(FOLDER))
