"""Writes Android packages, whose libraries are stored so that they can be mapped in place."""

import struct
import zipfile
from pathlib import Path

from tracegen.elf import PAGE

LOCAL_HEADER, ALIGNMENT_FIELD = 30, 0xd935


def write(path: Path, libraries: dict[str, bytes]) -> dict[str, int]:
    """Returns where each library starts in the file."""
    with path.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("classes.dex"), bytes(999), zipfile.ZIP_DEFLATED)
        offsets = {}
        for name, data in libraries.items():
            unpadded = file.tell() + LOCAL_HEADER + len(name) + 4
            padding = -unpadded % PAGE
            entry = zipfile.ZipInfo(name)
            entry.extra = struct.pack("<HH", ALIGNMENT_FIELD, padding) + bytes(padding)
            archive.writestr(entry, data)
            offsets[name] = unpadded + padding
    return offsets
