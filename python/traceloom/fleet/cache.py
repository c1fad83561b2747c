"""A folder of the counts of single recordings, each under a digest of all that it depends on."""

import functools
import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any, Dict, Iterable, Optional, Tuple

from .. import _library
from .job import FleetError

MOST_REMEMBERED = 1 << 12


@functools.lru_cache(maxsize=MOST_REMEMBERED)
def _digest_once(path: str, state: Tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(functools.partial(file.read, 1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def _digest(path: str) -> str:
    """Most recordings share their binaries, so a file is read again only if it was written."""
    found = os.stat(path)
    return _digest_once(path, (found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns,
                               found.st_ctime_ns))


def key_for(files: Iterable[Tuple[str, str]], options: Dict[str, Any]) -> str:
    """Takes each file that was read, with the name that the counts know it by."""
    # The library's own bytes tell builds apart that have one version.
    parts = [_digest(_library.PATH), options, [(name, _digest(path)) for name, path in files]]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _path_of(folder: str, key: str) -> Path:
    return Path(folder, key[:2], f"{key[2:]}.counts")


def load(folder: str, key: str) -> Optional[bytes]:
    try:
        return _path_of(folder, key).read_bytes()
    except OSError:
        return None


def store(folder: str, key: str, content: bytes) -> None:
    """An entry appears whole, and runs that race for one write the same bytes."""
    path = _path_of(folder, key)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise FleetError(f"the cache cannot be written: {error}") from None
