"""Files of counts: what they give, how they merge, and what is refused."""

import collections
import gzip
import json
import random
import re
import shutil

import fleets
from captures import DEMO_ELF, DEMO_INSTRUCTIONS, armnn_stream, copy_demo
from fleets import BUILDS, KEPT_COUNTS, files_of, sealed
from support import DEMO, TestCase, json_object, main, traceloom
from systems import PROGRAM, own_counts, warning_codes
from tracegen import elf, itm
from tracegen.armnn import Process
from tracegen.code import Code
from tracegen.etm4 import encode
from tracegen.linux import System
from tracegen.perfdata import Counting

HEADER_SIZE = 20
SWO = itm.SYNC + b"".join(
    itm.enter(15) + itm.local_time(100) + itm.hardware(2, 0x400410, 4) + itm.hardware(0, 1, 1)
    + itm.leave(15) + itm.local_time(10 + turn) for turn in range(20))


def report(*words):
    """Warnings name the file that they are about, so they differ."""
    return {**json_object(*words), "warnings": None}


def narrowed(found, like):
    """Leaves out the keys that later versions have added."""
    if isinstance(like, dict):
        return {key: narrowed(found[key], like[key]) for key in like}
    if isinstance(like, list) and len(found) == len(like):
        return [*map(narrowed, found, like)]
    return found


class Case(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        self.symfs = ["--symfs", self.folder / "symfs"]
        self.numbers = iter(range(1000))

    def new_path(self):
        return self.folder / f"out{next(self.numbers):03}"

    def counts(self, *words):
        path = self.new_path()
        traceloom("export", *words, "--format", "counts", "-o", path)
        return path

    def exported(self, name, *words):
        path = self.new_path()
        traceloom("export", *words, "--format", name, "-o", path)
        return files_of(path)

    def assert_same_answers(self, these, those, formats=("llvm", "autofdo", "bolt")):
        self.assertEqual(report("profile", *these), report("profile", *those))
        for name in (*formats, "counts"):
            self.assertEqual(self.exported(name, *these), self.exported(name, *those), name)

    def refusal(self, *words):
        done = traceloom(*words, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr


class Answers(Case):
    def test_a_fleet_with_a_kernel_jit_code_and_two_builds(self):
        paths = fleets.write(self.folder, 6)
        counts = self.counts(*paths, *self.symfs)
        self.assert_same_answers([counts, *self.symfs], [*paths, *self.symfs])
        tally = sum((fleets.record(path, seed).by_function for seed, path in enumerate(paths)),
                    collections.Counter())
        self.assertEqual(own_counts(json_object("profile", counts)), dict(tally))

    def test_counts_and_recordings_mix_in_any_order(self):
        paths = fleets.write(self.folder, 4)
        counts = self.counts(*paths[:2], *self.symfs)
        for mixed in ([counts, *paths[2:]], [*paths[2:], counts]):
            self.assert_same_answers([*mixed, *self.symfs], [*paths, *self.symfs], ["bolt"])

    def test_only_lines_need_the_binaries(self):
        paths = fleets.write(self.folder, 2)
        counts = self.counts(*paths, *self.symfs)
        words = [*paths, *self.symfs]
        expected = report("profile", *words), self.exported("llvm", *words)
        shutil.rmtree(self.folder / "symfs")
        self.assertEqual((report("profile", counts, "--strict"), self.exported("llvm", counts)),
                         expected)

    def test_lines_and_differences(self):
        counts = self.counts(DEMO)
        self.assert_same_answers([counts], [DEMO], ["lcov"])
        for by in ("line", "function", "thread", "binary"):
            self.assertEqual(traceloom("profile", counts, "--by", by).stdout,
                             traceloom("profile", DEMO, "--by", by).stdout)
        twice = self.counts(DEMO, DEMO)
        self.assertEqual(report("diff", counts, DEMO), report("diff", DEMO, DEMO))
        found = json_object("diff", counts, twice, "--function", "partition", "--fail-above", 50,
                            status=4)
        self.assertEqual((found["old"], found["new"]), (57027, 2 * 57027))

    def test_samples_handlers_and_counters(self):
        (self.folder / "swo").write_bytes(SWO)
        words = [self.folder / "swo", "--source", "itm", "--elf", DEMO_ELF]
        found = report("profile", *words)
        self.assertTrue(found["samples"] and found["handlers"] and found["counters"])
        counts = self.counts(*words)
        self.assertEqual(report("profile", counts), found)
        self.assertEqual(report("profile", counts, *words), report("profile", words[0], *words))

    def test_firmware_with_tasks_and_handlers(self):
        firmware = DEMO.with_name("firmware")
        words = [firmware / "mtb.bin", "--elf", firmware / "logger.elf"]
        self.assertTrue(report("profile", *words)["handlers"])
        self.assert_same_answers([self.counts(*words), *words], [words[0], *words],
                                 ["bolt", "lcov"])

    def test_a_cortex_m_handlers_return_is_no_branch(self):
        start, tick = "00bf 00bf fce7", "00bf 7047"
        (self.folder / "code").write_bytes(elf.firmware(
            bytes.fromhex(start + tick), 0x1000, {"start": range(6), "tick": range(6, 10)}))
        (self.folder / "trace").write_bytes(encode(
            "sync; on; address 1000 t32 a32; atoms E; exception 15; address 1002 t32;"
            "address 1006 t32; atoms E; address fffffff8 t32; eret; address 1002 t32; atoms EE"))
        words = [self.folder / "trace", "--elf", self.folder / "code", "--core", "Cortex-M7"]
        self.assert_same_answers([self.counts(*words)], words)
        self.assertEqual(re.findall(b"B .*", self.exported("bolt", *words)[""]),
                         [b"B 1004 1000 2 0"])

    def test_spans(self):
        (self.folder / "log").write_bytes(b"".join(armnn_stream(Process())))
        found = report("profile", self.folder / "log", self.folder / "log")
        self.assertTrue(found["spans"])
        self.assertEqual(report("profile", self.counts(self.folder / "log"), self.folder / "log"),
                         found)

    def test_events_and_call_chains(self):
        recording = Counting(1000)
        recording.map(5, "/demo.elf", 0x400000, 0x1000)
        for address in (0x400410, 0x400304, 0x400304, 0x777000):
            recording.sample(5, address, chain=[address, 0x400414])
        words = [recording.write(self.folder / "perf.data"), "--elf", DEMO_ELF]
        self.assert_same_answers([self.counts(*words)], words, [])

    def test_a_filter_of_binaries_applies_to_exports(self):
        paths = fleets.write(self.folder, 2)
        counts = self.counts(*paths, *self.symfs)
        words = [*self.symfs, "--binary", "libshared.so"]
        self.assertEqual(self.exported("bolt", counts, *words),
                         self.exported("bolt", *paths, *words))
        self.assertIn("nothing matches --binary none",
                      self.refusal("export", counts, "--binary=none", "--format=llvm", "-o", "-"))

    def test_loss_is_kept(self):
        damaged = copy_demo(self.folder)
        trace = bytearray((damaged / "trace.bin").read_bytes())
        trace[2000:2064] = b"\x0b" * 64
        (damaged / "trace.bin").write_bytes(trace)
        codes = warning_codes(json_object("profile", damaged, "--strict", status=3))
        counts = self.counts(self.counts(damaged, DEMO), DEMO)
        found = json_object("profile", counts, "--strict", status=3)
        self.assertLessEqual(warning_codes(found), codes)
        self.assertIn("in 1 of 3 recordings", found["warnings"][0]["message"])
        self.assertEqual(json_object("diff", counts, counts, "--fail-above", 1,
                                     status=3)["verdict"], "unknown")

    def test_info_lists_the_builds(self):
        found = json_object("info", self.counts(DEMO, DEMO))["captures"][0]
        self.assertEqual((found["format"], found["recordings"]), ("counts", 2))
        self.assertEqual([(len(each["build_id"]), each["instructions"])
                          for each in found["binaries"]], [(40, 2 * DEMO_INSTRUCTIONS)])


class Builds(Case):
    def test_each_build_has_its_own_file_and_rows(self):
        paths = fleets.write(self.folder, 4)
        self.assertCountEqual(
            self.exported("llvm", *paths, *self.symfs),
            [*(f".app.{build_id}" for build_id in BUILDS), ".libshared.so", ".vmlinux"])
        found = json_object("profile", self.counts(*paths, *self.symfs))
        names = collections.Counter(each["name"] for each in found["functions"])
        self.assertEqual((names["parse"], names["dispatch"], names["compiled"]), (2, 1, 1))
        self.assertCountEqual(
            [(each["name"], each.get("build_id")) for each in found["binaries"]],
            [*(("/bin/app", build_id) for build_id in BUILDS), ("[kernel]", fleets.KERNEL_ID),
             ("/lib/libshared.so", None), ("[jit]", None)])
        text = traceloom("profile", *paths, *self.symfs, "--by=binary").stdout
        self.assertCountEqual(re.findall(r"/bin/app \(build ID (\w+)\)", text), BUILDS)

    def test_a_file_with_no_build_id_goes_by_its_content(self):
        (self.folder / "symfs").mkdir()
        parts = []
        for body in ("nop; nop; svc 93", "nop; isb; svc 93", "nop; nop; svc 93"):
            system = System()
            code = Code({"main": body})
            (self.folder / "symfs/app").write_bytes(elf.program(code, PROGRAM))
            system.start(1, "/app", code, PROGRAM).run()
            parts.append(self.counts(system.write(self.folder / "perf.data"), *self.symfs))
        found = json_object("profile", *parts)["functions"]
        self.assertEqual([each["instructions"] for each in found], [8, 4])

    def test_a_binary_is_found_by_its_build_id(self):
        copy = copy_demo(self.folder)
        counts = self.counts(copy)
        build_id = json_object("info", counts)["captures"][0]["binaries"][0]["build_id"]
        (copy / "demo.elf").write_bytes(elf.program(Code({"other": "ret"}), build_id="ab" * 20))
        self.assertRegex(self.refusal("export", counts, "--format", "lcov", "-o", "-"),
                         f"with build ID {build_id}: .*has build ID abab")
        places = {"--elf": "renamed", "--symfs": "root/deep/down",
                  "--buildid-dir": f"cache/.build-id/{build_id[:2]}/{build_id[2:]}/elf"}
        for option, place in places.items():
            (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(DEMO_ELF, self.folder / place)
            given = self.folder / place.split("/")[0]
            self.assertEqual(self.exported("lcov", counts, option, given),
                             self.exported("lcov", DEMO))


class Merging(Case):
    def test_any_order_and_grouping_gives_the_same_bytes(self):
        chance = random.Random(1)
        paths = [*fleets.write(self.folder, 6), DEMO, copy_demo(self.folder)]
        expected = self.counts(*paths, *self.symfs).read_bytes()
        singles = [self.counts(path, *self.symfs) for path in paths]
        for _ in range(4):
            parts = [chance.choice(pair) for pair in zip(paths, singles)]
            while len(parts) > 1:
                chance.shuffle(parts)
                size = chance.randrange(2, 5)
                parts = [*parts[size:], self.counts(*parts[:size], *self.symfs)]
            self.assertEqual(parts[0].read_bytes(), expected)

    def test_too_many_threads_are_summed_by_name(self):
        def sampled(first):
            recording = Counting(1)
            for thread in range(first, first + 1500):
                recording.comm(thread, "worker")
                recording.sample(thread, 0x1000)
            return self.counts(recording.write(self.folder / "perf.data"))

        one, two, three = map(sampled, (1, 2000, 4000))
        both = self.counts(one, two)
        self.assertEqual(len(json_object("profile", both)["threads"]), 3000)
        merged = self.counts(self.counts(both, three), one)
        self.assertEqual(merged.read_bytes(),
                         self.counts(self.counts(one, one), three, two).read_bytes())
        found = json_object("profile", merged)
        self.assertEqual([(each["name"], each["id"], each["samples"]) for each in found["threads"]],
                         [("worker", 0, 6000)])
        self.assertIn("no_thread_ids", warning_codes(found))

    def test_a_sum_that_overflows_is_refused(self):
        huge = self.folder / "huge"
        huge.write_bytes(sealed(b"\0\1\5\2" + b"\xff" * 9 + b"\1" + bytes(12)))
        self.assertEqual(json_object("info", huge)["captures"][0]["instructions"], 2**63)
        self.assertIn("more than 64 bits", self.refusal("profile", huge, huge))
        self.assertIn("past the limits",
                      self.refusal("export", huge, huge, "--format", "counts", "-o", "-"))


class Format(Case):
    def refusal_of(self, content):
        (self.folder / "bad").write_bytes(content)
        return self.refusal("profile", self.folder / "bad")

    def test_version_1_is_still_read_and_written(self):
        self.assertEqual(self.counts(KEPT_COUNTS).read_bytes(), KEPT_COUNTS.read_bytes())
        expected = json.loads(KEPT_COUNTS.with_suffix(".json").read_text())
        self.assertEqual(narrowed(json_object("profile", KEPT_COUNTS), expected), expected)
        self.assertEqual(
            traceloom("export", KEPT_COUNTS, "--format", "bolt", "--binary", "libshared.so", "-o",
                      "-").stdout, KEPT_COUNTS.with_suffix(".bolt").read_text())

    def test_it_may_be_compressed_or_piped(self):
        done = traceloom("export", "-", "--format", "counts", "-o", "-", text=False,
                         input=gzip.compress(KEPT_COUNTS.read_bytes()))
        self.assertEqual(done.stdout, KEPT_COUNTS.read_bytes())

    def test_a_newer_version(self):
        self.assertIn("has version 2, and traceloom", self.refusal_of(sealed(b"anything", 2)))

    def test_damage(self):
        whole = KEPT_COUNTS.read_bytes()
        for size in (8, 13, HEADER_SIZE, len(whole) - 1):
            self.assertIn(f"cut off after {size} bytes", self.refusal_of(whole[:size]))
        for place in (12, 16, HEADER_SIZE, len(whole) // 2, len(whole) - 1):
            flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1:]
            self.assertIn("this file of counts is damaged", self.refusal_of(flipped))
        self.assertIn("not by joining their bytes", self.refusal_of(whole + whole))
        self.assertIn("refers to one that is not there", self.refusal_of(sealed(b"\0\1\0\1\1\2")))

    def test_what_needs_more_says_why(self):
        commands = [["packets"], ["decode"], ["log"], ["stats"], ["backtrace"], ["view"],
                    ["calls", "--function", "main"]]
        exports = [["export", "--format", name, "-o", "-"]
                   for name in ("folded", "callgrind", "pprof", "fxt", "chrome", "html")]
        filters = [["profile", f"--{name}={value}"] for name, value in dict(
            thread=1, process=1, cpu=0, id=16, buffer="etr", to="-1us", binary="app").items()]
        for words in commands + exports + filters:
            self.assertRegex(self.refusal(*words, KEPT_COUNTS),
                             "is a file of counts, which has no .*; this needs the recordings")


if __name__ == "__main__":
    main()
