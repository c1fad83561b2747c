"""What the workers do: decode recordings to counts, and merge counts."""

import os
import tempfile
from pathlib import Path
from typing import Iterable, List, Optional, Sequence

from distributed import get_worker

import traceloom

from . import cache, locations
from .job import Counts, FleetError, Job, Outcome, Recording, Result, describe

COUNTS_MAGIC = b"TLCOUNTS"

# This is the entry in the cache of a recording in which nothing passes the filters.
FILTERED_OUT = b"Nothing passes the filters.\n"


def _ignore(warning: traceloom.TraceWarning) -> None:
    """A capture keeps its warnings, and they are read from there."""


def _is_of_missing_file(warning: traceloom.TraceWarning) -> bool:
    return warning.code == "missing_binary"


def _export(capture: traceloom.Capture, scratch: str, prefixes: Sequence[str] = ()) -> bytes:
    path = os.path.join(scratch, "counts")
    try:
        capture.export("counts", path, path_prefixes=prefixes)
    except traceloom.FileError as error:
        if str(error).startswith(f"{path}: "):
            raise FleetError(f"a worker cannot write {error}") from None
        raise
    return Path(path).read_bytes()


def merge(parts: Sequence[Counts]) -> Counts:
    if len(parts) == 1:
        return parts[0]
    with traceloom.open([part.content for part in parts], on_warning=_ignore) as capture, \
            tempfile.TemporaryDirectory() as scratch:
        return Counts(_export(capture, scratch))


class _Decoder:
    """Turns one recording into counts, and notes what becomes of it."""

    def __init__(self, job: Job, recording: Recording, scratch: str) -> None:
        self.job = job
        self.options = {**job.options, **recording.options}
        self.scratch = scratch
        self.outcome = Outcome(recording.name)
        self.path = os.path.join(job.anchor, recording.name)
        self.prefixes = [job.anchor]

    def shown(self, message: str) -> str:
        return message.replace(self.path, self.outcome.name).replace(self.job.anchor, "")

    def _note(self, warnings: Iterable[traceloom.TraceWarning]) -> None:
        for warning in warnings:
            self.outcome.is_lossy |= isinstance(warning, traceloom.LossWarning)
            self.outcome.warnings.setdefault(warning.code, self.shown(describe(warning)))

    def _key(self, capture: traceloom.Capture) -> str:
        # The counts have the paths of binaries, but not that of the recording's own file.
        files = [("" if path == self.path else path.replace(self.scratch, ""), path)
                 for path in capture.input_files]
        return cache.key_for(files, self.options)

    def _is_sound(self, entry: bytes) -> bool:
        if not entry.startswith(COUNTS_MAGIC):
            return entry == FILTERED_OUT
        try:
            with traceloom.open(entry, name=self.outcome.name, on_warning=_ignore) as capture:
                self._note(capture.warnings)
        except traceloom.Error:
            return False
        return True

    def _decode(self, capture: traceloom.Capture) -> bytes:
        try:
            content = _export(capture, self.scratch, self.prefixes)
        except traceloom.EmptyError as error:
            if self.job.has_filters and error.remedy not in ("place_code", "check_protocol"):
                return FILTERED_OUT
            # The costliest file that is missing says more than where the trace led.
            cause = next(filter(_is_of_missing_file, capture.warnings), error)
            raise traceloom.EmptyError(describe(cause)) from None
        self._note(capture.warnings)
        return content

    def _recall_or_decode(self, capture: traceloom.Capture, folder: str) -> bytes:
        key = self._key(capture)
        content = cache.load(folder, key)
        if content and self._is_sound(content):
            self.outcome.is_cached = True
            return content
        content = self._decode(capture)
        # A recording may still be being written.
        if self._key(capture) == key:
            cache.store(folder, key, content)
        return content

    def run(self) -> Optional[bytes]:
        if locations.is_url(self.outcome.name):
            copies = os.path.join(self.scratch, "copies", "")
            os.mkdir(copies)
            self.prefixes.insert(0, copies)
            self.path = copies + locations.fetch(self.outcome.name, copies)
        elif os.path.exists(self.path) and not any(
                test(self.path) for test in (os.path.isfile, os.path.isdir)):
            raise ValueError("it may have to be read twice, so it must be a file or a folder")
        with traceloom.open(self.path, threads=self.job.threads, on_warning=_ignore,
                            **self.options) as capture:
            content = (self._recall_or_decode(capture, self.job.cache) if self.job.cache
                       else self._decode(capture))
        self.outcome.is_filtered_out = content == FILTERED_OUT
        return None if self.outcome.is_filtered_out else content


def decode(recordings: Sequence[Recording], job: Job) -> Result:
    """Returns the sum of the recordings that are sound."""
    if job.version != traceloom.__version__:
        raise FleetError(f"a worker has traceloom {traceloom.__version__}, and not {job.version}")
    parts: List[Counts] = []
    outcomes = []
    for recording in recordings:
        # Dask clears a worker's folder even if the worker is killed.
        with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
            decoder = _Decoder(job, recording, scratch)
            try:
                content = decoder.run()
                parts += [Counts(content)] if content else []
            except FleetError:
                raise
            except Exception as error:  # Each file system has exceptions of its own.
                decoder.outcome.problem = decoder.shown(describe(error))
            outcomes.append(decoder.outcome)
    return Result(merge(parts) if parts else None, outcomes)
