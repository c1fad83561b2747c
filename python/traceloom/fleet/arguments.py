"""The command line, which has the options of `traceloom export`."""

import argparse
from typing import Any, Collection, Dict, Optional, Sequence, Tuple

from .. import ArgumentError, __version__, export_formats
from .job import Job, anchored

FILES = ("elf", "bin", "meta", "memory")
CLOCKS = ("rate", "offset")
FOLDERS = ("symfs", "buildid_dir")
FILTERS = ("buffer", "id", "thread", "process", "binary", "cpu", "from_", "to")
OTHERS = ("source_map", "source", "core", "framing", "write_pointer", "plain")

EPILOG = """\
A CAPTURE is a path, a quoted glob, an fsspec URL such as s3://bucket/day/*.data, or @FILE for a
list with one of these on each line; @- reads the list from standard input.

Exit status: 0 written, 1 nothing could be decoded or the work failed, 2 wrong usage, 3 see
--strict."""


def number(text: str) -> int:
    return int(text, 16 if text.lower().startswith("0x") else 10)


def count(text: str) -> int:
    if number(text) < 1:
        raise ValueError(text)
    return number(text)


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m traceloom.fleet", epilog=EPILOG, allow_abbrev=False,
        usage="%(prog)s CAPTURE... --format F -o FILE [OPTION]...",
        description="Writes what `traceloom export` writes, and decodes on a Dask cluster.",
        formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("captures", nargs="+", metavar="CAPTURE")
    add("--version", action="version", version=f"traceloom {__version__}")
    add("--format", required=True, metavar="F",
        help=", ".join(each.name for each in export_formats() if each.takes_counts))
    add("-o", "--output", required=True, metavar="FILE",
        help="- is standard output; where each of several binaries gets a file, it is FILE.NAME")
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument("--scheduler", metavar="ADDRESS",
                         help="use this cluster, and not one of its own on loopback")
    cluster.add_argument("--workers", type=count, metavar="N",
                         help="of its own cluster; default: one for each core")
    add("--cache", metavar="FOLDER", help="keep each recording's counts here, and use them again")
    add("--threads", type=count, default=1, metavar="N", help="for each recording; default: 1")
    add("--strict", action="store_true", help="exit 3 if any recording is bad, or has lost trace")
    add("--json", action="store_true", help="print the summary as JSON")

    add = parser.add_argument_group("as in traceloom export --help").add_argument
    for option, value in (("elf", "FILE[@BASE]"), ("bin", "FILE@ADDRESS"), ("meta", "FILE"),
                          ("memory", "FILE[@ADDRESS]"), ("rate", "HZ"), ("offset", "NS")):
        add(f"--{option}", action="append", default=[], metavar=f"[CAPTURE=]{value}")
    for option, value in (("source-map", "OLD=NEW"), ("source", "PROTOCOL"), ("thread", "THREAD"),
                          ("process", "PROCESS"), ("binary", "NAME")):
        add(f"--{option}", action="append", metavar=value)
    for option, value in (("symfs", "DIR"), ("buildid-dir", "DIR"), ("core", "NAME"),
                          ("framing", "F"), ("buffer", "NAME"), ("to", "T")):
        add(f"--{option}", metavar=value)
    add("--from", dest="from_", metavar="T")
    add("--id", action="append", type=number, metavar="N")
    add("--cpu", action="append", type=number, metavar="N")
    add("--write-pointer", type=number, metavar="N")
    add("--plain", action="store_true")

    given = parser.parse_intermixed_args(words)
    if given.json and given.output == "-":
        parser.error("--json and -o - cannot share standard output")
    if any(time and time.lstrip()[:1] in "+-" for time in (given.from_, given.to)):
        parser.error("each recording is decoded by itself, so --from and --to cannot count from "
                     "the start or the end of them all")
    return given


def _split(word: str, names: Collection[str]) -> Tuple[Optional[str], str]:
    """Divides [CAPTURE=]VALUE."""
    for place, letter in enumerate(word):
        if letter == "=" and word[:place] in names:
            return word[:place], word[place + 1:]
    return None, word


def _clock_value(option: str, text: str) -> int:
    try:
        return number(text)
    except ValueError:
        raise ArgumentError(
            f'--{option} takes a whole number, or one of the captures, "=" and a whole number; '
            f'not "{text}"') from None


def make_job(given: argparse.Namespace,
             names: Collection[str]) -> Tuple[Job, Dict[str, Dict[str, Any]]]:
    """Returns what all recordings share, and the options that some of them have in its place."""
    shared = {key: getattr(given, key) for key in (*FILTERS, *OTHERS)}
    shared.update({key: getattr(given, key) and anchored(getattr(given, key)) for key in FOLDERS})
    own: Dict[str, Dict[str, Any]] = {}
    for key in (*FILES, *CLOCKS):
        values = [_split(word, names) for word in getattr(given, key)]
        for name in {None, *(name for name, _ in values)}:
            texts = [text for each, text in values if each in (None, name)]
            options = shared if name is None else own.setdefault(name, {})
            if key in FILES:
                options[key] = [*map(anchored, texts)]
            elif texts:
                options[key] = _clock_value(key, texts[-1])
    return Job(shared, given.threads, given.cache and anchored(given.cache), anchored(""),
               any(shared[key] is not None for key in FILTERS), __version__), own


def code_options(given: argparse.Namespace, names: Collection[str]) -> Dict[str, Any]:
    """The options with which the merged counts find their binaries."""
    if given.format == "counts":
        return {}
    return {"elf": [*dict.fromkeys(_split(word, names)[1] for word in given.elf)],
            **{key: getattr(given, key) for key in (*FOLDERS, "source_map")}}
