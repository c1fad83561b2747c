"""What the tests of generated Linux systems share: a kernel, and checks against what ran."""

import collections
import json

from captures import reported
from support import TestCase, json_object, path_digest, traceloom
from tracegen import elf
from tracegen.code import Code
from tracegen.linux import Clock, Loaded, System

PROGRAM, LIBRARY = 0x401000, 0xffff90001000
LINKED, MOVED = 0xffff800008000000, 0xffffa92edb000000  # These are before and after KASLR.
UNRELATED = (Clock.OTHER, Clock.NONE)  # With these, the trace is not in perf's time.

KERNEL_FUNCTIONS = {
    "head": "_text: nop 64",
    "vectors": "_stext: nop; bl dispatch; eret",
    "dispatch": "nop; blr; ret",
    "sys_getpid": "nop 3; ret",
    "sys_ioctl": "blr; ret",
    "sys_flag": "nop; key: nop; bl sys_getpid; skipped: ret",
    "schedule": "bl switch_to; ret",
    "switch_to": "nop; isb; switched: ret",
    "idle": "bl schedule; b idle",
}
KERNEL = Code(KERNEL_FUNCTIONS)
CALLER = Code({"main": "svc 29; b main"})


def kallsyms(kernel, *modules):
    def lines(loaded, names, ending):
        return "".join(f"{loaded[name]:016x} T {name}{ending}\n" for name in names)
    return lines(kernel, ["_text", "_stext", *kernel.code.functions], "") + "".join(
        lines(each, each.code.functions, f"\t{each.binary}") for each in modules)


def with_kernel(clock=Clock.PERF, address=MOVED, code=KERNEL, **options):
    """A system whose kernel is traced, and is mapped as perf does it."""
    system = System(clock, Loaded("[kernel]", code, address), **options)
    system.recording.map(-1, "[kernel.kallsyms]_text", address, code.size, address)
    return system


def own_counts(profile):
    """Instructions by binary and function."""
    counts = collections.Counter()
    for each in profile["functions"]:
        counts[each["binary"], each["name"]] += each["instructions"]
    return dict(+counts)


def warning_codes(report):
    return {each["code"] for each in report["warnings"]}


def chrome_tracks(*words):
    """The slices of each track, as (name, start, end) in order of start.

    The key is the name of a thread, or that of a CPU such as "cpu0".
    """
    text = traceloom("export", *words, "--format", "chrome", "-o", "-").stdout
    groups = {}
    names = {}
    begun = collections.defaultdict(list)
    slices = collections.defaultdict(list)
    for event in json.loads(text)["traceEvents"]:
        track = event.get("pid"), event.get("tid")
        if event["ph"] == "M" and event["name"] == "process_name":
            groups[event["pid"]] = event["args"]["name"].split()[0]
        elif event["ph"] == "M" and event["name"] == "thread_name":
            name = event["args"]["name"]
            names[track] = groups[event["pid"]] if name == "running" else name
        elif event["ph"] == "B":
            begun[track].append(len(slices[track]))
            slices[track].append((event["name"], event["ts"]))
        elif event["ph"] == "E":
            slices[track][begun[track].pop()] += (event["ts"],)
    assert not any(begun.values()), "some slices have no end"
    tracks = {names[track]: found for track, found in slices.items()}
    assert len(tracks) == len(slices), "two tracks have one name"
    return tracks


class SystemCase(TestCase):
    """The recording is the folder `perf.data`, and the target's files are under `symfs`."""

    def setUp(self):
        self.folder = self.scratch()
        self.symfs = self.folder / "symfs"
        self.symfs.mkdir()

    def each_clock(self, test, clocks=Clock):
        for clock in clocks:
            with self.subTest(clock=clock.name):
                test(clock)

    def put(self, path, data):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data.encode() if isinstance(data, str) else data)
        return file

    def install(self, path, code, address=elf.TEXT_OFFSET, **options):
        return self.put(f"symfs{path}", elf.program(code, address, **options))

    def start(self, system, pid, path, code):
        self.install(path, code, PROGRAM)
        return system.start(pid, path, code, PROGRAM)

    def install_vmlinux(self, code=KERNEL):
        return self.put("symfs/vmlinux", elf.kernel(code, LINKED))

    def copy_kcore(self, kernel, *modules, unnamed=(), folder="perf.data/kcore_dir"):
        memory = {each.address: each.code.assemble(
            **{name: kernel[name] - each.address for name in kernel.code.functions})
            for each in (kernel, *modules, *unnamed)}
        self.put(f"{folder}/kcore", elf.core(memory))
        self.put(f"{folder}/kallsyms", kallsyms(kernel, *modules))
        self.put(f"{folder}/modules", "".join(
            f"{each.binary[1:-1]} {elf.PAGE} 0 - Live {each.address:#x}\n" for each in modules))

    def words(self, system):
        """Writes the recording, and returns the arguments that name it."""
        system.write(self.put("perf.data/data", b""))
        return [self.folder / "perf.data", "--symfs", self.symfs]

    def assert_same_path(self, system, *flags):
        stats = json_object("stats", *self.words(system), "--strict", *flags)
        self.assertEqual(reported(stats), {
            cpu.trace_id: {"instructions": sum(end - start for start, end in cpu.ranges) // 4,
                           "ranges": len(cpu.ranges), "path_digest": path_digest(cpu.ranges)}
            for cpu in system.cpus if cpu.ranges})

    def assert_exact(self, system, *flags):
        """Checks the path of each CPU, and the count of each function, binary and thread."""
        self.assert_same_path(system, *flags)
        profile = json_object("profile", *self.words(system), "--strict", *flags)
        self.assertEqual(own_counts(profile), dict(system.by_function))
        binaries = collections.Counter()
        for (binary, _), count in system.by_function.items():
            binaries[binary] += count
        builds = {(each["name"], each.get("build_id")): each["instructions"]
                  for each in profile["binaries"]}
        for (binary, _), count in builds.items():
            binaries[binary] -= count
        self.assertFalse(any(binaries.values()), binaries)
        self.assertEqual(sorted((each["id"], each["instructions"]) for each in profile["threads"]),
                         sorted(system.by_thread.items()))
        return profile

    def assert_gap(self, system, binaries, warning, *flags):
        """Checks that nothing is credited to some binaries, and everything to the others."""
        words = self.words(system)
        profile = json_object("profile", *words, *flags)
        self.assertEqual(own_counts(profile), {key: count for key, count
                                               in system.by_function.items()
                                               if key[0] not in binaries})
        self.assertIn(warning, warning_codes(profile))
        traceloom("stats", *words, "--strict", *flags, status=3)
