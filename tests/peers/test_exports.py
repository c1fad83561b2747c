"""The real consumers of the exports, on programs that GNU ld and lld have linked."""

import re

from captures import DEMO_INSTRUCTIONS, traced
from support import DEMO, ROOT, TestCase, main, run, traceloom

# The table puts lld's code segment at an address, an offset and a page that all differ.
SOURCE = """const char table[20000] = {1};
volatile int sink;
__attribute__((noinline)) int leaf(int n) {
    if (n % 4 == 0)
        sink = table[sink];
    return n;
}
void _start(void) {
    for (int i = 0; i < 1000; i++)
        sink = leaf(i);
    __asm__ volatile("mov x0, 0; mov x8, 93; svc 0");
}
"""
CLANG = ["clang-19", "--target=aarch64-linux-gnu", "-O1", "-gdwarf-4", "-fdebug-info-for-profiling"]
LINKS = {
    "ld": ["-static"], "lld": ["-static", "-fuse-ld=lld"], "lld-pie":
    ["-fPIE", "-static-pie", "-fuse-ld=lld"]}


def export(capture, name):
    traceloom("export", capture, "--format", name, "-o", capture / name, "--strict")
    return capture / name


class Compilers(TestCase):
    @classmethod
    def setUpClass(cls):
        root = cls.class_scratch()
        cls.folders = [root / name for name in LINKS]
        for folder, flags in zip(cls.folders, LINKS.values()):
            folder.mkdir()
            (folder / "p.c").write_text(SOURCE)
            run(*CLANG, *flags, "-nostdlib", "-Wl,--emit-relocs,--build-id", "p.c", "-o", "p",
                cwd=folder)
            traced(folder, folder / "p")

    def check_sample_profile(self, folder):
        text = (folder / "prof").read_text()
        self.assertRegex(text, r"(?m)^leaf:\d+:1000\n 1(\.\d+)?: 1000\n 2(\.\d+)?: 250$")
        self.assertIn("1000 leaf:1000", text)
        code = run(*CLANG, "-fprofile-sample-use=prof", "-S", "-emit-llvm", "p.c", "-o", "-",
                   cwd=folder).stdout
        self.assertIn('"function_entry_count", i64 1001', code)
        self.assertRegex(code, r'"branch_weights", i32 25\d, i32 75\d')

    def test_llvm_profgen(self):
        for folder in self.folders:
            with self.subTest(folder.name):
                run("llvm-profgen-19", "--binary=p",
                    f"--unsymbolized-profile={export(folder, 'llvm')}", "--format=text",
                    "--output=prof", cwd=folder)
                self.check_sample_profile(folder)

    def test_autofdo(self):
        # Debian's 0.19 reads addresses, which equal file offsets only in what GNU ld links.
        for folder in self.folders[:1]:
            with self.subTest(folder.name):
                run("create_llvm_prof", "--binary=p", "--profiler=text",
                    f"--profile={export(folder, 'autofdo')}", "--format=text", "--out=prof",
                    cwd=folder)
                self.check_sample_profile(folder)

    def test_bolt(self):
        perf2bolt = run("llvm-config-19", "--bindir").stdout.strip() + "/perf2bolt"
        for folder in self.folders:
            with self.subTest(folder.name):
                done = run(perf2bolt, "-pa", "-p", export(folder, "bolt"), "-o", "fdata", "p",
                           cwd=folder)
                self.assertRegex(done.stdout,
                                 r"traces mismatching disassembled function contents: 0\b")
                self.assertRegex(done.stdout,
                                 r"(?i)out of range traces involving unknown regions: 0\b")
                self.assertRegex((folder / "fdata").read_text(), r"1 _start \w+ 1 leaf 0 0 1000")


class Viewers(TestCase):
    def setUp(self):
        self.folder = self.scratch()

    def export(self, name):
        traceloom("export", DEMO, "--format", name, "-o", self.folder / name)
        return self.folder / name

    def test_genhtml(self):
        (self.folder / "demo.c").write_bytes((ROOT / "examples/demo/demo.c").read_bytes())
        done = run("genhtml", "--branch-coverage", "-o", "site", self.export("lcov"),
                   cwd=self.folder)
        self.assertIn("(10 of 11 functions)", done.stdout)
        page = next(self.folder.rglob("demo.c.gcov.html")).read_text()
        self.assertRegex(re.sub("<[^>]*>", "", page), r" 400 : +state = state")

    def test_callgrind_annotate(self):
        path = self.export("callgrind")
        own = run("callgrind_annotate", "--auto=no", "--threshold=100", path).stdout
        self.assertRegex(own, rf"{DEMO_INSTRUCTIONS:,} .*PROGRAM TOTALS")
        self.assertRegex(own, r"47,910 .*:partition")
        self.assertRegex(
            run("callgrind_annotate", "--auto=no", "--inclusive=yes", path).stdout,
            r"57,027 .*:partition")


if __name__ == "__main__":
    main()
