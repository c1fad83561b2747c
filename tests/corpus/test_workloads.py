"""The large workloads, against what QEMU executed."""

import collections
import json

from captures import coverage, folded, functions, reported
from support import CORPUS, TestCase, json_object, main, needs_corpus, run

WORKLOADS = CORPUS / "workloads"
NAMES = ("small", "sqlite", "lua", "smp")


def truth(name):
    return json.loads((WORKLOADS / name / "truth.json").read_text())


def true_totals(name):
    return {source["trace_id"]: {"instructions": source["instructions"],
                                 "ranges": source["ranges"], "path_digest": source["digest"]}
            for source in truth(name)["sources"]}


def sized_symbols(program):
    """The truth takes only these for functions, and not stubs or symbols without a size."""
    rows = map(str.split, run("llvm-nm", "-S", "--defined-only", program).stdout.splitlines())
    return {int(row[0], 16) for row in rows if int(row[1], 16)}


@needs_corpus
class Totals(TestCase):
    def test_snapshots(self):
        for name in NAMES:
            for threads in (1, 3):
                stats = json_object("stats", WORKLOADS / name, "--strict", "--threads", threads)
                self.assertEqual(reported(stats), true_totals(name))

    def test_recordings(self):
        for name in ("small", "sqlite", "smp"):
            stats = json_object("stats", WORKLOADS / name / "perf.data", "--strict",
                                "--symfs", WORKLOADS / name / "symfs")
            self.assertEqual(reported(stats), true_totals(name))

    def test_bare_dumps(self):
        for name in NAMES:
            stats = json_object("stats", WORKLOADS / name / "trace.bin", "--strict",
                                "--elf", WORKLOADS / name / "symfs/opt/demo" / name)
            self.assertEqual(list(reported(stats).values()), list(true_totals(name).values()))


@needs_corpus
class Answers(TestCase):
    def test_profiles_and_stacks(self):
        for name in NAMES:
            profile = json_object("profile", WORKLOADS / name)
            found = {each["address"]: each["instructions"] for each in profile["functions"]}
            for each in truth(name)["top_functions"]:
                self.assertEqual(found[each["address"]], each["instructions"])
            sized = sized_symbols(WORKLOADS / name / "symfs/opt/demo" / name)
            others = [each for each in profile["functions"]
                      if int(each["address"], 16) not in sized]
            self.assertEqual(sum(each["instructions"] for each in others),
                             truth(name)["instructions_outside_functions"])
            self.assertLessEqual({"memcpy@plt", "frame_dummy"}, {each["name"] for each in others})
            stacks = folded(WORKLOADS / name, "--threads=3")
            self.assertEqual(sum(stacks.values()), truth(name)["instructions"])
            self.assertEqual({stack.split(";")[0] for stack in stacks}, {"_start"})

    def test_short_cuts_change_nothing(self):
        self.assertEqual(functions(WORKLOADS / "lua", "--threads=3"),
                         functions(WORKLOADS / "lua", "--threads=1", "--plain"))

    def test_calls(self):
        found = {each["address"]: (each["instructions"], each["calls"])
                 for each in json_object("profile", WORKLOADS / "small")["functions"]}
        for each in truth("small")["functions"]:
            self.assertEqual(found.get(each["address"], (0, 0)),
                             (each["instructions"], each["calls"]), each["name"])

    def test_lines_and_branches(self):
        records, expected = coverage(WORKLOADS / "small"), truth("small")
        for key, ran in (("executed_lines", True), ("unexecuted_lines", False)):
            self.assertEqual([int(line) for line, count in records["DA"] if (count != "0") == ran],
                             expected[key])
        branches = collections.defaultdict(list)
        for line, _, _, count in records["BRDA"]:
            branches[int(line)].append(int(count.replace("-", "0")))
        for each in expected["conditional_branches"]:
            self.assertEqual([branches[each["line"]].pop(0) for _ in range(2)],
                             [each["taken"], each["not_taken"]])
        self.assertFalse(any(branches.values()))


if __name__ == "__main__":
    main()
