"""The library when memory runs out, and work that input must not be able to buy."""

import resource
import unittest

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, armnn_stream, copy_demo, uia_log
from dump_texts import ADDRESS, gdb, saved
from support import BUILD, DEMO, SANITIZED, TestCase, json_object, main, run, traceloom
from tracegen import uia
from tracegen.armnn import Process
from tracegen.etm4 import encode
from tracegen.perfdata import Recording
from tracegen.unit import Settings
from wrappings import itm_lines, orbflow, readings

TRACE = (DEMO / "trace.bin").read_bytes()


def page_faults():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_minflt + usage.ru_majflt


class FailedAllocations(TestCase):

    def setUp(self):
        self.folder = self.scratch()

    def check(self, capture, name, *meta):
        if isinstance(capture, bytes):
            (self.folder / "input").write_bytes(capture)
            capture = self.folder / "input"
        done = run(BUILD / "tests/fail_allocations", capture, name, self.folder / "out", DEMO_ELF,
                   DEMO, *meta)
        self.assertGreater(int(done.stdout), 50)

    def test_a_snapshot(self):
        folder = copy_demo(self.folder)
        (folder / "trace.bin").write_bytes(TRACE[:256])
        for name in ("html", "callgrind", "lcov", "llvm", "pprof", "counts",
                     "calls", "window", "view", "reports"):
            self.check(folder, name)

    def test_counts(self):
        for name in ("counts", "lcov"):
            self.check(traceloom("export", DEMO, "--to=200", "--format=counts", "-o", "-",
                                 text=False).stdout, name)

    def test_a_raw_dump(self):
        self.check(TRACE[:128], "folded")

    def test_wrapped_and_text_dumps(self):
        lines = gdb(TRACE[:256], ADDRESS)
        self.check(saved(lines[:-2] + lines[-1:]), "folded")
        self.check(orbflow(itm_lines(readings(range(3)))) + b"\x05cut", "chrome")

    def test_a_recording(self):
        recording = Recording([Settings().registers()])
        recording.comm(42, "demo")
        recording.map(42, "/demo.elf", 0x400000, 0x1000)
        recording.trace(0, 42, TRACE[:256])
        recording.sample(42, 0x400410)
        recording.compress()
        self.check(recording.piped(), "chrome")

    def test_logs(self):
        build = uia.Build()
        for name in ("fxt", "reports"):
            self.check(uia_log(build), name, build.write(self.folder)[1])
        self.check(b"".join(armnn_stream(Process())), "chrome")


@unittest.skipIf(SANITIZED, "a sanitizer needs memory of its own")
class Bounds(TestCase):

    def stats(self, *words, **options):

        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, ) * 2)

        return json_object("stats", *words, "--threads=2", preexec_fn=limit, **options)

    def test_memory_does_not_follow_the_length_of_a_pipe(self):
        repeats = (100 << 20) // len(TRACE)
        source, = self.stats("-", "--elf", DEMO_ELF, text=False,
                             input=TRACE * repeats)["sources"]
        self.assertEqual(source["instructions"], DEMO_INSTRUCTIONS * repeats)

    def test_a_few_bytes_buy_no_walk_through_gigabytes(self):
        folder = self.scratch()
        with open(folder / "zeros", "wb") as zeros:
            zeros.truncate(8 << 30)
        (folder / "trace").write_bytes(
            encode("sync; on; address 0 a64;" +
                   "".join(f"address {n << 12:x}; atoms E; exception 14; address 1f0000000;"
                           for n in range(4000))))
        before = page_faults()
        stats = self.stats(folder / "trace", "--bin", f"{folder}/zeros@0", status=None)
        # Each address costs a page. The file has two million of them.
        self.assertLess(page_faults() - before, 20000)
        self.assertIn("wrong_image", [each["code"] for each in stats["warnings"]])


if __name__ == "__main__":
    main()
