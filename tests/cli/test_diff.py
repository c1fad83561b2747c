"""Comparing two runs, and the exit status that CI goes by."""

from captures import by_hand
from support import DEMO, TestCase, json_object, main, traceloom

BEGIN = "sync; on; address 1000 a64;"
OLD = {"start": "bl work; bl rest; b start", "work": "nop 7; ret", "rest": "nop 8; ret"}
OLD_TURN = "atoms EE; address 1004; atoms EE; address 1008; atoms E;"


class Diff(TestCase):
    def setUp(self):
        self.old = by_hand(self.scratch(), OLD, BEGIN + OLD_TURN * 5)

    def build(self, work="work", length=9, ending=""):
        """Another build, whose functions lie elsewhere."""
        code = {"start": f"bl {work}; bl rest; b start", "rest": "nop 8; ret",
                work: f"nop {length}; ret"}
        return by_hand(self.scratch(), code, BEGIN + OLD_TURN * 5 + ending)

    def rows(self, *words):
        return [(each["name"], each["old"], each["new"])
                for each in json_object("diff", *words)["functions"]]

    def test_functions_go_by_name(self):
        self.assertEqual(self.rows(self.old, self.build()),
                         [("work", 40, 50), ("rest", 45, 45), ("start", 15, 15)])
        self.assertEqual(self.rows(self.old, self.build("renamed", 2))[:2],
                         [("work", 40, 0), ("renamed", 0, 15)])

    def test_a_copy_that_the_compiler_made(self):
        copied = self.build("work.constprop.0")
        self.assertEqual(self.rows(self.old, copied)[0], ("work", 40, 50))
        self.assertEqual(self.rows(copied, copied)[0], ("work.constprop.0", 50, 50))

    def test_each_capture_has_its_own_code(self):
        folders = [self.old, self.build()]
        words = []
        for folder in folders:
            trace, = folder.glob("*.bin")
            words += [trace, "--elf", f"{trace}={folder / 'code'}"]
        self.assertEqual(self.rows(*words, "--source", "etmv4", "--framing", "none"),
                         self.rows(*folders))

    def test_the_check(self):
        new = self.build()
        for words, status, verdict in (
                ([new, "--fail-above", 10], 0, "pass"), ([new, "--fail-above", "9.9%"], 4, "fail"),
                ([self.old, "--fail-above", 0], 0, "pass"),
                ([self.build(length=1), "--fail-above", 0], 0, "pass"),
                ([new, "--fail-above", 24, "--function", "work"], 4, "fail"),
                ([new, "--fail-above", 0, "--function", "rest"], 0, "pass")):
            found = json_object("diff", self.old, *words, status=status)
            self.assertEqual(found["verdict"], verdict)

    def test_lost_trace_never_passes(self):
        lossy = self.build(length=1, ending="overflow; sync; on; address 1000 a64; atoms E")
        for pair in ([self.old, lossy], [lossy, self.old]):
            found = json_object("diff", *pair, "--fail-above", 1000, status=3)
            self.assertEqual(found["verdict"], "unknown")

    def test_missing_code_never_passes(self):
        partial = self.build(ending="on; address 9000 a64; atoms E; address 1000; atoms E")
        traceloom("diff", self.old, partial, "--fail-above", 1000, status=3)

    def test_nothing_to_compare_never_passes(self):
        empty = by_hand(self.scratch(), OLD, "sync")
        for words in ([empty], [self.old, "--function", "absent"], [self.old, "--thread", 77]):
            traceloom("diff", self.old, *words, "--fail-above", 5, status=1)

    def test_misuse(self):
        for words in ([], [DEMO, DEMO], *([DEMO, "--fail-above", limit]
                                          for limit in ("", "-1", "nan", "1e9", "5 ", "1.2.3"))):
            self.assertEqual(traceloom("diff", DEMO, *words, status=2).stdout, "")


if __name__ == "__main__":
    main()
