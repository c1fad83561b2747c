"""Times a build beside the system's OpenCSD, on trace that it generates.

Usage: PYTHONPATH=tools python3 tools/bench/compare.py BUILD [FOLDER]
With a folder, the captures are kept there.
"""

import configparser
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Sequence, Union

from bench import cases
from tracegen.unit import Settings

ROUNDS = 5
REGISTERS = {"etmv4": ("TRCCONFIGR", "TRCIDR0", "TRCIDR1", "TRCIDR2", "TRCIDR8"),
             "etmv3": ("ETMCR", "ETMIDR", "ETMCCER"), "ptm": ("ETMCR", "ETMIDR", "ETMCCER")}
PROTOCOLS = {"ETM4": "etmv4", "ETM3": "etmv3", "PTM1": "ptm"}
Command = Sequence[Union[str, Path]]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def totals(command: Command) -> list[tuple[int, str]]:
    sources = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["sources"]
    return [(source["instructions"], source["path_digest"])
            for source in sources if source.get("instructions")]


def compare(name: str, ours: Command, theirs: Command, note: str = "") -> None:
    pairs = [(seconds(ours), seconds(theirs)) for _ in range(ROUNDS)]
    our_time, their_time = map(statistics.median, zip(*pairs))
    ratio = statistics.median(slow / fast for fast, slow in pairs)
    print(f"{name:44}{our_time:7.3f} s against {their_time:7.3f} s {ratio:7.1f}x{note}", flush=True)


def read_ini(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(delimiters="=")
    parser.read(path)
    return parser


def peer_arguments(case: cases.Case) -> Command:
    """All cores of the snapshot must have the same one piece of code."""
    folder = case.folder
    names = read_ini(folder / "snapshot.ini")["device_list"].values()
    devices = [read_ini(folder / name) for name in names]
    core = next(each for each in devices if each["device"]["class"] == "core")
    dump = next(core[section] for section in core if section.startswith("dump"))
    is_m_profile = int(core["device"]["type"].startswith("Cortex-M"))
    sources = []
    for device in devices:
        protocol = PROTOCOLS.get(device["device"]["type"][:4])
        values = {key.partition("(")[0].upper(): value for key, value in device["regs"].items()
                  } if protocol else {}
        trace_id = values.get("TRCTRACEIDR") or values.get("ETMTRACEIDR")
        if protocol and trace_id and case.only_id in (0, int(trace_id, 0)):
            sources.append(":".join([protocol, trace_id, str(is_m_profile),
                                     *(values[name] for name in REGISTERS[protocol])]))
    return [folder / read_ini(folder / "trace.ini")["buffer0"]["file"], folder / dump["file"],
            dump.get("offset", "0"), dump["length"], dump["address"], *sources]


def measure(build: Path, folder: Path) -> None:
    print("Running the workload under QEMU, and encoding its path", flush=True)
    program = cases.workload(folder)
    client = folder / "peer"
    subprocess.run(["cc", "-O2", cases.HERE / "peer.c", "-o", client, "-lopencsd_c_api"],
                   check=True)

    print("One thread, counting:")
    commands = []
    for case in cases.every_case(folder, program):
        only = [f"--id={case.only_id}"] if case.only_id else []
        ours: Command = [build / "traceloom", "stats", "--json", case.folder, *only]
        theirs: Command = [client, *peer_arguments(case)]
        agree = totals(ours) == totals(theirs)
        # OpenCSD invents a range before each tail-chained exception, and a repeat is damage.
        if not agree and not case.only_id:
            sys.exit(f"the decoders disagree on {case.name}")
        compare(f"  {case.name}", [*ours, "--threads=1"], theirs,
                "" if agree else "  (they differ)")
        commands.append((ours, theirs))

    stats, peer = commands[0]
    compare("Every core, counting", stats, peer)
    drop_in: Command = ["env", f"LD_LIBRARY_PATH={build}/compat", *peer]
    if totals(drop_in) != totals(peer):
        sys.exit("the drop-in disagrees")
    compare("Every element, through OpenCSD's C API", drop_in, peer)
    small = cases.etm4(folder / "small", program, Settings(), megabytes=1)
    compare("1 MB as text, against its lister", [build / "traceloom", "decode", small],
            ["trc_pkt_lister", "-ss_dir", small, "-decode_only", "-logstdout", "-logfilename",
             os.devnull])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]).resolve(), Path((*sys.argv, scratch)[2]).resolve())
