"""Where recordings are: paths, globs, lists and URLs."""

import glob
import os
import sys
from pathlib import PurePosixPath
from typing import Any, Iterable, Iterator, List, Tuple

from .job import FleetError, Outcome, describe


def is_url(name: str) -> bool:
    return "://" in name


def _file_system(url: str) -> Tuple[Any, str]:
    # Most runs have no URL, and each worker would spend the time to import this.
    from fsspec.core import url_to_fs

    system, path = url_to_fs(url)
    # A worker may live for days, and fsspec remembers what folders held.
    system.invalidate_cache()
    return system, path


def _read_list(path: str) -> List[str]:
    try:
        with open(sys.stdin.fileno() if path == "-" else path, encoding="utf-8-sig",
                  errors="surrogateescape", closefd=path != "-") as file:
            lines = [line.strip() for line in file]
    except OSError as error:
        raise FleetError(f"{path}: {error.strerror}") from None
    if any("\0" in line for line in lines):
        raise FleetError(f"{path}: a list of recordings is UTF-8 text, with one on each line")
    return [line for line in lines if line and not line.startswith("#")]


def _matches(word: str) -> List[str]:
    if word.startswith("file://"):
        word = word[len("file://"):]
    if not is_url(word):
        is_pattern = glob.has_magic(word) and not os.path.lexists(word)
        return sorted(glob.glob(word, recursive=True)) if is_pattern else [word]
    # In a URL, "?" starts a query. What follows "::" is the file that holds the others.
    first, between, rest = word.partition("::")
    if "*" not in first.partition("?")[0]:
        return [word]
    system, pattern = _file_system(word)
    return [system.unstrip_protocol(path) + between + rest for path in sorted(system.glob(pattern))]


def _listed(words: Iterable[str]) -> Iterator[str]:
    for word in words:
        yield from _read_list(word[1:]) if word.startswith("@") else [word]


def expand(words: Iterable[str]) -> Tuple[List[str], List[Outcome]]:
    """Returns the names of the recordings, and an outcome for each pattern that gives none."""
    names: List[str] = []
    failures = []
    for word in _listed(words):
        try:
            found, problem = _matches(word), "nothing matches it"
        except Exception as error:  # Each file system has exceptions of its own.
            found, problem = [], describe(error)
        names += found
        if not found:
            failures.append(Outcome(word, problem))
    return names, failures


def fetch(url: str, folder: str) -> str:
    """Copies a file, or a folder with all that it holds, into a folder. Returns the copy's name."""
    system, path = _file_system(url)
    name = PurePosixPath(path).name if not url.startswith("http") else ""
    name = name if name not in ("", "..") else "recording"
    if system.isfile(path) or not system.isdir(path):
        system.get_file(path, os.path.join(folder, name))
        return name
    for file in system.find(path):
        inside = PurePosixPath(file).relative_to(path)
        if ".." in inside.parts:
            raise ValueError(f"{file} lies outside it")
        copy = os.path.join(folder, name, inside)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        system.get_file(file, copy)
    return name
