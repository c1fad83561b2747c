"""python3 -m traceloom.fleet, on a cluster in this process. tests/peers has real ones."""

import contextlib
import io
import json
import logging
import os
import shutil
import unittest
import zipfile
from pathlib import Path
from unittest import mock

import fleets
from captures import copy_demo
from fleets import files_of
from support import DEMO, TestCase, main, traceloom
from tracegen import elf
from tracegen.code import Code

try:
    from distributed import LocalCluster
    from traceloom.fleet import command
except ImportError:
    command = None


@unittest.skipUnless(command, "Dask's distributed is not installed")
class Fleet(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = LocalCluster(
            n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", host="127.0.0.1",
            dashboard_address="127.0.0.1:0", worker_dashboard_address="127.0.0.1:0",
            local_directory=str(cls.class_scratch()), memory_limit=0, silence_logs=logging.CRITICAL)
        cls.addClassCleanup(cls.cluster.close)

    def setUp(self):
        self.folder = self.scratch()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.paths = [path.name for path in fleets.write(self.folder, 4)]

    def run_fleet(self, *words, name="counts", status=0, terminal=False):
        """Returns the summary. What was said is kept in `said`."""
        out, said = io.StringIO(), io.StringIO()
        said.isatty = lambda: terminal
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(said):
            found = command.main([
                "--symfs=symfs", "--format", name, "-o", f"fleet-{name}", "--json",
                "--scheduler", self.cluster.scheduler_address, *map(str, words)])
        self.said = said.getvalue()
        self.assertEqual(found, status, self.said)
        return json.loads(out.getvalue() or "null")

    def assert_as_export(self, *words, name="counts"):
        traceloom("export", "--symfs=symfs", *words, "--format", name, "-o", f"alone-{name}")
        self.assertEqual(files_of(self.folder / f"fleet-{name}"),
                         files_of(self.folder / f"alone-{name}"))

    def test_each_format_is_as_export_writes_it(self):
        paths = [*self.paths, copy_demo(Path("."))]
        for name in ("counts", "llvm", "autofdo", "bolt", "lcov"):
            self.run_fleet(*paths, name=name)
            self.assert_as_export(*paths, name=name)

    def test_a_tree_of_several_levels(self):
        paths = self.paths * 18
        with mock.patch("traceloom.fleet.cluster.FAN_IN", 3):
            self.assertEqual(self.run_fleet(*paths, terminal=True)["decoded"], 72)
        self.assert_as_export(*paths)
        self.assertIn(f"[{'#' * 30}] 72 of 72 recordings", self.said)

    def test_globs_lists_and_urls(self):
        copy_demo(Path("."))
        with zipfile.ZipFile("day.zip", "w") as archive:
            for path in [*self.paths, *Path("demo").iterdir()]:
                archive.write(path)
        Path("list").write_bytes(b"\xef\xbb\xbf0.data\r\n\r\n# two more\r\n[12].data\r\n")
        self.run_fleet("@list", f"file://{self.folder}/3.data", "zip://*.data::day.zip",
                       "zip://demo::day.zip", "--strict")
        self.assert_as_export(*self.paths, *self.paths, "demo")

    def test_options_and_filters(self):
        code = shutil.move("symfs/lib/libshared.so", ".")
        words = [*self.paths, f"--elf=0.data={code}", "--thread=100", "--thread=101", "--cpu=0"]
        summary = self.run_fleet(*words)
        self.assert_as_export(*words)
        self.assertEqual((summary["lossy"], summary["filtered_out"], summary["bad"]), (1, 2, []))
        self.run_fleet(*words, "--strict", status=3)
        self.run_fleet(*self.paths, "--thread=none", status=1)
        self.assertIn("nothing passes the filters", self.said)

    def test_a_bad_recording_costs_only_itself(self):
        Path("cut\x1b").write_bytes(Path("0.data").read_bytes()[:50])
        os.mkfifo("pipe")
        bad = ["absent", "cut\x1b", "none*", "pipe", "zip://x::absent.zip"]
        summary = self.run_fleet(*bad, *self.paths)
        self.assert_as_export(*self.paths)
        self.assertEqual([each["recording"] for each in summary["bad"]], bad)
        self.assertIn("left out absent: No such file or directory\n", self.said)
        self.assertIn("left out cut\\x1b: ", self.said)
        self.assertIn("9 recordings: 4 decoded, 0 from the cache, 5 bad\n", self.said)
        self.run_fleet("absent", *self.paths, "--strict", status=3)
        self.run_fleet("0.data", "--symfs=absent", status=1)
        self.assertRegex(self.said, "left out 0.data: .kernel.*: not found; .* with --elf\n")

    def test_mistakes_are_refused_before_any_work(self):
        with mock.patch("traceloom.fleet.cluster.connect", side_effect=AssertionError):
            self.run_fleet(*self.paths, name="pprof", status=2)
            self.assertIn("pprof needs call stacks or times", self.said)
            self.run_fleet(*self.paths, "--rate=other.data=5", status=2)
            for output in ("absent/out", self.paths[0]):
                self.run_fleet(*self.paths, "-o", output, status=1)
            for word in ("@absent", "--elf=absent"):
                self.run_fleet(*self.paths, word, status=1)
                self.assertEqual(self.said, "traceloom: absent: No such file or directory\n")
            with self.assertRaises(SystemExit):
                self.run_fleet(*self.paths, "--from=+1us")

    def decoded(self, *words):
        """Returns how many recordings the cache did not have."""
        summary = self.run_fleet(*words, "--cache=cache")
        self.assert_as_export(*words)
        return summary["decoded"]

    def test_the_cache_has_what_is_unchanged(self):
        self.assertEqual(self.decoded(*self.paths[:3]), 3)
        Path("symfs/new").write_bytes(elf.program(Code({"main": "ret"}), build_id="12" * 20))
        os.rename("0.data", "moved.data")
        self.assertEqual(self.decoded("moved.data", *self.paths[1:]), 1)
        for expected in (3, 0):
            self.assertEqual(self.decoded(*self.paths[1:], "--thread=101"), expected)

    def test_the_cache_does_not_have_what_has_changed(self):
        build = Path("symfs/builds/aa/app")
        build.rename("hidden")
        self.assertEqual(self.decoded(*self.paths), 4)
        self.assertEqual(self.run_fleet(*self.paths, "--cache=cache")["lossy"], 2)
        os.rename("hidden", build)
        self.assertEqual(self.decoded(*self.paths), 2)

        before = os.stat("1.data")
        Path("1.data").write_bytes(Path("1.data").read_bytes().replace(b"worker", b"helper"))
        os.utime("1.data", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.decoded(*self.paths), 1)
        library = Path("symfs/lib/libshared.so")
        library.write_bytes(library.read_bytes().replace(b"api", b"new"))
        self.assertEqual(self.decoded(*self.paths), 4)
        with mock.patch("traceloom._library.PATH", DEMO / "demo.elf"):
            self.assertEqual(self.decoded(*self.paths), 4)

    def test_a_debug_file_is_part_of_the_code(self):
        build_id, code = next(iter(fleets.BUILDS.items()))
        Path("symfs/builds/aa/app").write_bytes(
            elf.program(code, fleets.PROGRAM, build_id=build_id, stripped=True))
        self.assertEqual(self.decoded(*self.paths), 4)
        Path("symfs/app.debug").write_bytes(
            elf.program(code, fleets.PROGRAM, build_id=build_id, debug_only=True))
        self.assertEqual(self.decoded(*self.paths), 2)

    def test_a_damaged_entry_is_made_again(self):
        self.decoded(*self.paths)
        for size, entry in zip((0, 5, 100), Path("cache").glob("*/*")):
            os.truncate(entry, size)
        self.assertEqual([self.decoded(*self.paths) for _ in range(2)], [3, 0])
        self.run_fleet(*self.paths, "--cache=/dev/null/cache", status=1)
        self.assertIn("the cache cannot be written", self.said)


if __name__ == "__main__":
    main()
