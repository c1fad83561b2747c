"""Recordings that are constructed here, against what ran and against stock perf."""

import os
import random
import re
import shutil
import unittest

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, reported, totals
from support import BUILD, DEMO, SANITIZED, TestCase, json_object, main, needs_cross, run, traceloom
from tracegen import perfdata
from tracegen.a64 import RandomProgram
from tracegen.frames import frame
from tracegen.perfdata import Recording
from tracegen.unit import Settings, Unit

UNITS = [Settings().registers(0x10), Settings().registers(0x12)]
KERNEL = 0xffff800008000000
needs_perf = unittest.skipUnless(shutil.which("perf"), "perf is not installed")


class Case(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        self.chance = random.Random(5)
        self.ran = {}

    def program(self, recording, pid, name, address):
        program = RandomProgram(self.chance, address)
        (self.folder / name).write_bytes(bytes(4096) + program.code)
        recording.map(pid, f"/{name}", address, 0x8000, 4096)
        return program

    def execute(self, recording, cpu, tid, program, trace_id=None, raw=False):
        trace_id = trace_id or 0x10 + 2 * cpu
        steps = list(program.run(self.chance, 400))
        self.ran.setdefault(trace_id, []).extend(steps)
        data = Unit(Settings(context_id=tid)).run(steps)
        recording.trace(cpu, tid, data if raw else frame([(trace_id, data)]), raw * perfdata.RAW)

    def two_processes(self, **options):
        """With different code at the same address; one has a library and a second thread."""
        self.ran = {}
        recording = Recording(UNITS, **options)
        recording.comm(100, "first")
        first = self.program(recording, 100, "first", 0x400000)
        library = self.program(recording, 100, "library.so", 0xffff90000000)
        recording.comm(200, "second")
        second = self.program(recording, 200, "second", 0x400000)
        recording.fork(100, 101, 100)
        for cpu, tid, program in ((0, 100, first), (0, 200, second), (1, 101, library),
                                  (1, 200, second), (0, 101, first)):
            self.execute(recording, cpu, tid, program)
        return recording

    def check(self, recording, *flags):
        path = recording.write(self.folder / "perf.data")
        stats = json_object("stats", path, "--symfs", self.folder, "--strict", *flags)
        self.assertEqual(reported(stats), {key: totals(steps) for key, steps in self.ran.items()})


class Layouts(Case):
    def test_byte_orders_versions_and_attribute_sizes(self):
        for options in ({}, {"order": ">"}, {"version": 0}, {"version": 2},
                        {"attribute_size": 64}, {"attribute_size": 200}):
            with self.subTest(**options):
                self.check(self.two_processes(**options))

    def test_compressed_records_in_a_pipe(self):
        recording = self.two_processes()
        recording.compress()
        self.check(recording)
        piped = json_object("stats", "-", "--symfs", self.folder, input=recording.piped(),
                            text=False)
        self.assertEqual(reported(piped), {key: totals(run) for key, run in self.ran.items()})

    def test_hardware_ids_and_raw_buffers(self):
        recording = Recording(UNITS, version=2)
        program = self.program(recording, 7, "program", 0x400000)
        recording.hardware_id(0, 0x01, sink=5)
        self.execute(recording, 0, 7, program, trace_id=0x01)
        self.execute(recording, 1, 7, program, raw=True)
        self.check(recording)

    def test_overlapping_snapshots_count_once(self):
        recording = Recording(UNITS, snapshot=True)
        steps = list(self.program(recording, 7, "program", 0x400000).run(self.chance, 4000))
        data = frame([(0x10, Unit(Settings(context_id=7)).run(steps))])
        recording.trace(0, 7, data[:1600], perfdata.OVERWRITE)
        recording.trace(0, 7, data[800:], perfdata.OVERWRITE, overlap=800)
        self.ran = {0x10: steps}
        self.check(recording)

    def test_a_cut_off_file_decodes_up_to_the_cut(self):
        path = self.two_processes().write(self.folder / "perf.data")
        path.write_bytes(path.read_bytes()[:-400])
        stats = json_object("stats", path, "--symfs", self.folder, "--strict", status=3)
        self.assertIn("cut_off", [each["code"] for each in stats["warnings"]])
        self.assertIn(reported(stats)[0x10]["ranges"], range(801, 1200))

    def test_a_recording_with_no_trace_says_so(self):
        path = Recording(UNITS).write(self.folder / "perf.data")
        self.assertIn("no trace data", traceloom("stats", path, status=1).stderr)


class Tasks(Case):
    def test_fork_exec_and_a_mapping_that_is_replaced(self):
        recording = Recording(UNITS)
        shell = self.program(recording, 100, "shell", 0x400000)
        recording.fork(200, 200, 100)
        self.execute(recording, 0, 200, shell)
        recording.comm(200, "tool", is_exec=True)
        self.execute(recording, 0, 200, self.program(recording, 200, "tool", 0x400000))
        self.execute(recording, 0, 100, shell)
        self.execute(recording, 0, 100, self.program(recording, 100, "plugin", 0x400000))
        self.check(recording)

    @needs_cross
    def test_a_kernel_that_has_moved(self):
        program = RandomProgram(self.chance, KERNEL + 0x200000)
        (self.folder / "code").write_bytes(program.code)
        run("aarch64-linux-gnu-gcc", "-nostdlib", "-static", f"-Wl,-Ttext={KERNEL:x},-e0", "-o",
            "vmlinux", "-xassembler", "-", cwd=self.folder, input='_text: .incbin "code"\n')
        recording = Recording(UNITS)
        recording.map(-1, "[kernel.kallsyms]_text", program.base, 1 << 20, program.base)
        self.execute(recording, 0, 0, program)
        self.check(recording, "--elf", self.folder / "vmlinux")


class Binaries(Case):
    def demo(self, build_id):
        recording = Recording([Settings(timestamps=True).registers()])
        recording.map(42, "/opt/demo", 0x400000, 0x1000)
        recording.build_id("/opt/demo", build_id)
        recording.trace(0, 42, (DEMO / "trace.bin").read_bytes())
        return recording.write(self.folder / "perf.data")

    def test_found_by_build_id(self):
        digits = re.search(r"Build ID: (\w+)", run("llvm-readelf", "-n", DEMO_ELF).stdout)[1]
        entry = self.folder / "cache/.build-id" / digits[:2] / digits[2:]
        entry.mkdir(parents=True)
        shutil.copy(DEMO_ELF, entry / "elf")
        for flags in (["--elf", DEMO_ELF], ["--buildid-dir", self.folder / "cache"]):
            stats = json_object("stats", self.demo(digits), "--strict", *flags)
            self.assertEqual(stats["sources"][0]["instructions"], DEMO_INSTRUCTIONS)

    def test_another_build_is_refused(self):
        done = traceloom("stats", self.demo("ab" * 20), "--elf",
                         shutil.copy(DEMO_ELF, self.folder / "demo"), status=1)
        self.assertRegex(done.stderr, "not the recorded abab.*refused")

    def test_a_missing_binary_has_its_share(self):
        path = self.two_processes().write(self.folder / "perf.data")
        (self.folder / "second").unlink()
        share = re.search(r"/second: not found.* ([\d.]+)% of",
                          traceloom("stats", path, "--symfs", self.folder).stderr)
        self.assertAlmostEqual(float(share[1]), 40, delta=15)


@needs_perf
class StockPerf(Case):
    def script(self, path, *flags, **environment):
        return run("perf", "script", "-f", "-i", path, "--symfs", self.folder, *flags,
                   env={**os.environ, **environment}).stdout

    def test_perf_sees_the_instructions_that_ran(self):
        path = self.two_processes().write(self.folder / "perf.data")
        listed = self.script(path, "--itrace=i1i", "-F", "ip").split()
        ran = [f"{at:x}" for steps in self.ran.values()
               for step in steps for at in range(step.start, step.end, 4)]
        self.assertEqual(sorted(listed), sorted(ran))

    @unittest.skipIf(SANITIZED, "perf cannot load a library built with a sanitizer")
    def test_perf_prints_the_same_on_our_library(self):
        path = self.two_processes().write(self.folder / "perf.data")
        ours = {"LD_LIBRARY_PATH": str(BUILD / "compat")}
        if str(BUILD) not in run("ldd", shutil.which("perf"), env=ours, status=None).stdout:
            self.skipTest("this perf does not use OpenCSD")
        for itrace in ("b", "i1i", "i100il16"):
            stock = self.script(path, f"--itrace={itrace}")
            self.assertGreater(len(stock), 1000)
            self.assertEqual(self.script(path, f"--itrace={itrace}", **ours), stock)


if __name__ == "__main__":
    main()
