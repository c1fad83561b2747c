"""The real pprof, as `go tool pprof`, on our export."""

import collections
import re

import fleets
from captures import DEMO_ELF, DEMO_INSTRUCTIONS, folded, functions, traced
from support import DEMO, TestCase, json_object, main, run, traceloom
from tracegen.perfdata import Counting

SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void store(int n) {
    sink = n;
}
__attribute__((noinline)) int fib(int n) {
    if (n < 2)
        return n;
    int one = fib(n - 1);
    int other = fib(n - 2);
    store(one + other);
    return sink;
}
void _start(void) {
    fib(18);
    __asm__ volatile("mov x0, 0; mov x8, 93; svc 0");
}
"""


class Pprof(TestCase):
    def setUp(self):
        self.folder = self.scratch()

    def export(self, *words):
        traceloom("export", *words, "--format", "pprof", "-o", self.folder / "profile.pb.gz")

    def pprof(self, *words):
        done = run("go", "tool", "pprof", *words, self.folder / "profile.pb.gz")
        self.assertEqual(done.stderr, "")
        return done.stdout

    def top(self, *words):
        """Each row's flat and cumulative value."""
        text = self.pprof("-top", "-nodefraction=0", *words)
        return {name: (int(flat), int(cumulative)) for flat, cumulative, name in re.findall(
            r"(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", text)}

    def stacks(self):
        found = collections.Counter()
        for trace in re.split(r"-+\+-+\n", self.pprof("-traces", "-noinlines"))[1:-1]:
            value, *names = re.sub(r"(?m)^ *\w+:  .*", "", trace).split()
            found[";".join(reversed(names))] += int(value)
        return dict(found)

    def test_functions_stacks_and_lines(self):
        self.export(DEMO)
        self.assertIn(f"100% of {DEMO_INSTRUCTIONS} total", self.pprof("-top", "-nodefraction=0"))
        self.assertEqual(self.top("-noinlines"), {
            name: (each["instructions"], each["inclusive"])
            for name, each in functions(DEMO).items()})
        self.assertEqual(self.stacks(), folded(DEMO))
        lines = collections.Counter()
        for name, (flat, _) in self.top("-lines").items():
            lines[int(re.search(r":(\d+)", name)[1]) if flat else 0] += flat
        self.assertEqual(dict(+lines), {each["line"]: each["instructions"] for each in
                                        json_object("profile", DEMO, "--by=line")["lines"]})
        self.assertRegex(self.pprof("-list=partition", f"-source_path={DEMO.parent}"),
                         r"21171 +30288 +\d+: +if \(i == count - 1 \|\| before")

    def test_inlined_frames_and_recursion(self):
        capture = traced(self.folder, SOURCE, "-O1", "-g", "-static", "-nostdlib")
        self.export(capture)
        fib = functions(capture)["fib"]
        top = self.top()
        self.assertEqual(top["fib"],
                         (fib["instructions"] - top["store (inline)"][0], fib["inclusive"]))
        self.assertEqual(self.stacks(), folded(capture))
        self.assertRegex(self.pprof("-traces", "-lines"),
                         r"store \S*program.c:3 \(inline\)\n +fib \S*program.c:10\n")
        self.assertLess(self.pprof("-traces").count("-+-"), fib["calls"] / 3)

    def test_threads_time_and_builds(self):
        words = [*fleets.write(self.folder, 4), "--symfs", self.folder / "symfs"]
        self.export(*words)
        ours = json_object("profile", *words)
        tags = self.pprof("-tags").partition("thread_id:")[2]
        self.assertEqual({int(name): int(count) for count, name in
                          re.findall(r"(\d+)\.0 \(.*\): (\d+)", tags)},
                         {each["id"]: each["instructions"] for each in ours["threads"]})
        self.assertEqual(self.top("-tagfocus=thread=worker", "-tagfocus=process=app"), self.top())
        times = self.top("-sample_index=time", "-unit=ns")
        self.assertEqual(sum(flat for flat, _ in times.values()),
                         sum(each["ns"] for each in ours["functions"]))
        mappings = self.pprof("-raw").partition("Mappings")[2]
        for build_id in fleets.BUILDS:
            self.assertIn(f"/bin/app {build_id}", mappings)
        self.assertIn(f"[kernel] {fleets.KERNEL_ID}", mappings)

    def test_samples_with_call_chains(self):
        recording = Counting(1000)
        recording.map(5, "/demo.elf", 0x400000, 0x1000)
        for address in (0x400304, 0x400304, 0x400194):
            recording.sample(5, address, chain=[address, 0x400414])
        words = [recording.write(self.folder / "perf.data"), "--elf", DEMO_ELF]
        self.export(*words)
        self.assertEqual(self.stacks(), folded(*words))
        self.assertIn("of 3000 total", self.pprof("-top", "-sample_index=1"))


if __name__ == "__main__":
    main()
