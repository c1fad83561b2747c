"""One run, from the arguments to the exit status."""

import argparse
import concurrent.futures
import os
from typing import Any, Dict, Optional, Sequence

import traceloom

from . import arguments, cluster, locations
from .job import Counts, FleetError, Job, Recording, describe
from .report import Report, say

WRITTEN, NOTHING, USAGE, LOSSY, INTERRUPTED = 0, 1, 2, 3, 130


def _check_format(name: str) -> None:
    possible = [each.name for each in traceloom.export_formats() if each.takes_counts]
    if name in possible:
        return
    is_known = any(each.name == name for each in traceloom.export_formats())
    raise traceloom.ArgumentError(
        (f"{name} needs call stacks or times, which counts do not have; " if is_known else "")
        + f'the format is one of {", ".join(possible)}, not "{name}"')


def _check_output(path: str, names: Sequence[str]) -> None:
    """The export checks this too, but only after all the work."""
    if path == "-":
        return
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise FleetError(f"{path} cannot be written")
    if os.path.isfile(path) and any(os.path.exists(name) and os.path.samefile(name, path)
                                    for name in names):
        raise FleetError(f"{path} is one of the inputs, so it is not replaced")


def _check_options(job: Job) -> None:
    """A missing --elf or the like would otherwise make every recording bad."""
    name = "<no recording>"
    options: Dict[str, Any] = {**job.options, "from_": None, "to": None}
    try:
        traceloom.open(b"", name=name, on_warning=lambda warning: None, **options).close()
    except traceloom.Error as error:
        if name not in str(error):
            raise type(error)(describe(error).replace(job.anchor, "")) from None


def _write(counts: Counts, given: argparse.Namespace, options: Dict[str, Any]) -> bool:
    """Returns whether anything is missing from the export."""
    with traceloom.open(counts.content, name="the merged counts", on_warning=lambda warning: None,
                        **options) as capture:
        repeated = {str(warning) for warning in capture.warnings}
        try:
            for remark in capture.export(given.format, given.output):
                say(remark)
        finally:
            for warning in capture.warnings:
                if str(warning) not in repeated:
                    say(f"warning: {describe(warning)}")
        return any(isinstance(warning, traceloom.LossWarning) for warning in capture.warnings)


def _run(given: argparse.Namespace) -> int:
    _check_format(given.format)
    names, failures = locations.expand(given.captures)
    _check_output(given.output, names)
    known = set(names)
    job, own = arguments.make_job(given, known)
    _check_options(job)
    no_options: Dict[str, Any] = {}
    recordings = [Recording(name, own.get(name, no_options)) for name in names]

    report = Report(len(names) + len(failures))
    counts: Optional[Counts] = None
    for failure in failures:
        report.add(failure)
    if recordings:
        report.show_progress()
        with cluster.connect(given.scheduler, given.workers) as client:
            if not client.nthreads():
                say(f"waiting for {given.scheduler} to have a worker")
            counts = cluster.add_up(client, job, recordings, report.add)
    try:
        if not counts:
            raise FleetError("nothing passes the filters" if report.numbers["filtered_out"]
                             else "no recording could be decoded")
        is_lossy = _write(counts, given, arguments.code_options(given, known))
    finally:
        report.summarize(given.json)
    return LOSSY if given.strict and (is_lossy or report.bad) else WRITTEN


def main(words: Sequence[str]) -> int:
    try:
        return _run(arguments.parse(words))
    except (traceloom.Error, FleetError) as error:
        say(describe(error))
        return USAGE if isinstance(error, traceloom.ArgumentError) else NOTHING
    except concurrent.futures.CancelledError:
        say("the scheduler has gone, or has cancelled the work")
        return NOTHING
    except OSError as error:
        say(f"the cluster failed: {describe(error)}")
        return NOTHING
    except ImportError as error:
        say(f"the cluster lacks a package: {error}")
        return NOTHING
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
