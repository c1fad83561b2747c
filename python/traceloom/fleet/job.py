"""What passes between the client and the workers."""

import os
from dataclasses import dataclass, field
from typing import Any, Dict, List, Optional

from .. import Error, TraceWarning, hint


def anchored(path: str) -> str:
    """A path that a worker in any folder can open. Its mark shows where the user's part starts, so
    that results and messages can have that part alone."""
    return path if os.path.isabs(path) else f"{os.getcwd().rstrip('/')}/./{path}"


@dataclass(frozen=True)
class Job:
    options: Dict[str, Any]
    """Keywords for traceloom.open()."""
    threads: int
    cache: Optional[str]
    anchor: str
    """What anchored() has put before the relative paths."""
    has_filters: bool
    version: str


@dataclass(frozen=True)
class Recording:
    name: str
    """A path as the user gave it, or a URL."""
    options: Dict[str, Any]
    """Its own, in place of the job's."""


@dataclass(frozen=True)
class Counts:
    """A file of counts. Dask looks inside plain containers, and this is opaque to it."""

    content: bytes = field(repr=False)


@dataclass
class Outcome:
    """What became of one recording."""

    name: str
    problem: Optional[str] = None
    """Why it is left out."""
    is_filtered_out: bool = False
    is_cached: bool = False
    is_lossy: bool = False
    warnings: Dict[str, str] = field(default_factory=dict)
    """The first message that has each code."""


@dataclass(frozen=True)
class Result:
    """What became of a batch of recordings."""

    counts: Optional[Counts]
    outcomes: List[Outcome]


class FleetError(Exception):
    """The work cannot go on, and no one recording is to blame."""


def describe(problem: BaseException) -> str:
    """The library's messages get their hints. Others, as from fsspec, may have no words at all."""
    if isinstance(problem, (Error, TraceWarning)):
        return "; ".join(filter(None, [str(problem), hint(problem.remedy)]))
    if isinstance(problem, FileNotFoundError):
        return "No such file or directory"
    return str(problem) or type(problem).__name__
