"""The Linux cases of the corpus, and its whole system against what QEMU executed."""

import collections
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from captures import folded, functions, reported
from support import CORPUS, SANITIZED, TestCase, json_object, main, needs_corpus, run, traceloom
from systems import chrome_tracks, warning_codes

CASES = CORPUS / "cases/linux"
SYSTEM = CORPUS / "workloads/system"
VMLINUX = ["--elf", CASES / "vmlinux"]
SWITCH = [CASES / "switch/trace.bin", "--elf", CASES / "switch/tasks.elf"]
LIBRARY = [CASES / "library/trace.bin", "--elf", CASES / "library/main.elf",
           "--elf", CASES / "library/lib.elf"]


def own(*words):
    return {name: each["instructions"] for name, each in functions(*words).items()}


def by_source(stats):
    return {each["name"]: each["instructions"] for each in stats["sources"] if each["instructions"]}


@needs_corpus
class Cases(TestCase):
    def test_a_task_gets_its_stack_back(self):
        page = self.scratch() / "report.html"
        traceloom("export", *SWITCH, "--format", "html", "-o", page)
        self.assertIn("inner", page.read_text())
        stacks = folded(*SWITCH)
        self.assertEqual((stacks["task;outer"], stacks["task;outer;inner"]), (4, 4))

    def test_migration(self):
        for name in ("per-cpu.data", "shared-sink.data"):
            words = [CASES / "migrate" / name, "--elf", CASES / "migrate/m"]
            self.assertEqual({name: each["inclusive"] for name, each in functions(*words).items()},
                             {"start": 72080, "app": 72074, "work": 72024, "parse": 18016,
                              "render": 18016, "save": 18016, "upload": 18016})
            self.assertEqual([track for track, slices in chrome_tracks(*words).items()
                              for each in slices if each[0] == "app"], ["m 100"])

    def test_calls_from_another_binary(self):
        folder = self.scratch()
        for name, line in (("bolt", "B X:0 4f1000 1000 0"), ("llvm", "ffffffffffb0f001->0:1000")):
            traceloom("export", *LIBRARY, "--format", name, "-o", folder / name)
            self.assertIn(line, (folder / f"{name}.lib.elf").read_text().splitlines())

    def test_a_guest(self):
        words = [CASES / "guest.data", *VMLINUX]
        self.assertEqual(own(*words), {"work": 3540})
        self.assertNotIn("wrong_image", warning_codes(json_object("profile", *words)))

    def test_more_cpus_than_legacy_ids(self):
        stats = json_object("stats", CASES / "many/cpu50.data", "--symfs", CASES / "many")
        self.assertEqual((by_source(stats), stats["warnings"]), ({"cpu50": 2348}, []))

    def test_simpleperf(self):
        symfs = ["--symfs", CASES / "simpleperf"]
        profile = json_object("profile", CASES / "simpleperf/exec-bpf.data", *symfs)
        self.assertEqual({Path(each["name"]).name: each["instructions"]
                          for each in profile["binaries"]}, {"prog": 3771, "tool": 3994})
        for name, expected in (("exec-bpf.data", 7765), ("initmap-z.data", 3983)):
            stats = json_object("stats", CASES / "simpleperf" / name, *symfs)
            self.assertEqual(sum(by_source(stats).values()), expected)
            self.assertNotIn("missing_binary", warning_codes(stats))
        self.assertEqual(own(CASES / "simpleperf-kaslr.data", *VMLINUX), {"work": 3983})

    def test_damage_does_not_change_what_is_detected(self):
        words = ["stats", CASES / "damaged-smp.bin",
                 "--elf", CORPUS / "workloads/smp/symfs/opt/demo/smp"]
        stats = json_object(*words)
        self.assertEqual([each["protocol"] for each in stats["sources"]], ["etmv4"] * 4)
        told = json_object(*words, "--source",
                           "etmv4,id=0x10,TRCCONFIGR=0x1841,TRCIDR0=0x28000ea1,TRCIDR2=0x488")
        self.assertEqual(reported(stats)[0x10], reported(told)[0x10])
        # The exact count depends on where each lost byte is taken to have been.
        self.assertAlmostEqual(reported(stats)[0x10]["instructions"], 3556762, delta=500)

    def test_kcore(self):
        self.assertEqual(own(CASES / "kcore"), {"work": 3679})
        self.assertEqual(own(CASES / "kcore", *VMLINUX), {"work": 3679})

    def test_a_debug_file_in_the_cache(self):
        cache = CASES / "build-id-cache"
        self.assertEqual(own(cache / "perf.data", "--buildid-dir", cache),
                         {"_start": 6009, "leaf": 4000})


def demangled(names):
    return dict(zip(names, run("c++filt", *names).stdout.splitlines()))


@needs_corpus
@unittest.skipIf(SANITIZED, "it is too slow under a sanitizer")
class WholeSystem(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = cls.class_scratch()
        run("sh", SYSTEM / "unpack.sh", cls.folder)
        cls.truth = json.loads((SYSTEM / "truth.json").read_text())
        cls.words = [cls.folder / "perf.data", "--symfs", cls.folder / "symfs", "--strict"]
        cls.profile = json_object("profile", *cls.words, "--threads", 2)

    def assert_digests(self, *words):
        self.assertEqual(reported(json_object("stats", *words)), {
            each["trace_id"]: {"instructions": each["instructions"], "ranges": each["ranges"],
                               "path_digest": each["digest"]} for each in self.truth["sources"]})

    def test_digests(self):
        for threads in (1, 2):
            self.assert_digests(*self.words, "--threads", threads)

    def test_threads(self):
        self.assertCountEqual(
            [(each["id"], each["name"], each["instructions"]) for each in self.profile["threads"]],
            [(each["tid"], each["comm"], each["instructions"]) for each in self.truth["threads"]])

    def test_binaries(self):
        self.assertCountEqual(
            *([(each["name"], each["instructions"]) for each in report["binaries"]]
              for report in (self.profile, self.truth)))

    def assert_functions(self, profile):
        found = collections.defaultdict(list)
        for each in profile["functions"]:
            found[each["binary"], each["name"]].append((each["instructions"], each["calls"]))
        listed = self.truth["top_functions"] + self.truth["functions"]
        shown = demangled([name for each in listed for name in (each["name"], *each["aliases"])])
        for each in listed:
            with self.subTest(function=each["name"]):
                counts = [pair for name in (each["name"], *each["aliases"])
                          for pair in found[each["binary"], shown[name]]]
                self.assertIn((each["instructions"], each["calls"]), counts)

    def test_functions(self):
        self.assert_functions(self.profile)

    def test_one_thread_gives_the_same(self):
        self.assertEqual(json_object("profile", *self.words, "--threads", 1), self.profile)

    def test_vmlinux_changes_no_count(self):
        profile = json_object("profile", *self.words, "--elf", self.folder / "vmlinux")
        self.assert_functions(profile)
        for key in ("instructions", "threads", "binaries"):
            self.assertEqual(profile[key], self.profile[key])
        self.assertCountEqual(*([(each["instructions"], each["inclusive"], each["calls"])
                                 for each in report["functions"]]
                                for report in (profile, self.profile)))

    def assert_same_path(self, name, changed):
        """Decodes a copy of the recording in which one file has other bytes."""
        copy = shutil.copytree(self.words[0], self.scratch() / "copy", copy_function=os.symlink)
        (copy / name).unlink()
        (copy / name).write_bytes(changed)
        self.assert_digests(copy, *self.words[1:])

    def test_timestamps_on_another_clock(self):
        """TS_SOURCE is the last of the eight values in each CPU's block of the header."""
        data, count = re.subn(rb"(?s)(@{8}.{8}\x08\0{7}.{56})\x01", rb"\1\0",
                              (self.words[0] / "data").read_bytes(), count=2)
        self.assertEqual(count, 2)
        self.assert_same_path("data", data)

    def test_modules_from_their_files(self):
        self.assert_same_path("kcore_dir/modules", b"other 4096 0 - Live 0xffff000000001000\n")

    def test_stacks_of_the_probes(self):
        """A probe has two instructions. Frame records show neither vectors nor stripped names."""
        def comparable(frames):
            return tuple(re.sub(r"\+0x\w+$", "", name) for name in frames if name != "vectors")

        shown = demangled([name for each in self.truth["stacks"] for name in each["frames"]])
        expected = collections.Counter()
        for each in self.truth["stacks"]:
            expected[comparable(map(shown.get, each["frames"]))] += 2 * each["hits"]
        found = collections.Counter()
        for stack, count in folded(*self.words).items():
            _, *frames = stack.split(";")
            if frames[-1] in {probe[-1] for probe in expected}:
                found[comparable(frames)] += count
        self.assertEqual(dict(found), dict(expected))


if __name__ == "__main__":
    main()
