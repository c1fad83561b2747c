"""What single calls cost: `calls` and `decode --calls`."""

import collections
import random

from captures import DEMO_INSTRUCTIONS, by_hand, functions, traced
from support import DEMO, TestCase, json_lines, json_object, main, needs_cross, traceloom
from tracegen import elf
from tracegen.code import Code
from tracegen.linux import System

# Each function has 0x100 bytes, from 0x1000 on.
FUNCTIONS = {
    "start": "bl work; bl work; bl work; end: b end", "work": "bl leaf; nop; ret",
    "leaf": "nop; nop; ret", "handler": "nop; eret", "caller": "bl tail; b caller",
    "tail": "nop; b leaf"}
BEGIN = "sync; on; address 1000 a64 el=1 id=1;"
INTERRUPT = "exception 14; address 1204; address 1300; atoms E; address 1204;"


def work(index, within=""):
    """One of the three calls that start makes."""
    return f"atoms EE; {within} atoms E; address 1104; atoms E; address {0x1004 + 4 * index:x};"


def spread(found, key):
    return [found[key][name] for name in ("minimum", "median", "p99", "maximum", "total")]


def calls(*words, function, **options):
    return json_object("calls", *words, "--function", function, **options)


def left(*words):
    return [each for each in json_lines("decode", *words, "--calls") if each["kind"] == "leave"]


class ByHand(TestCase):
    def capture(self, text, **settings):
        return by_hand(self.scratch(), FUNCTIONS, text, **settings)

    def test_an_interrupt_is_only_in_the_elapsed_cost(self):
        capture = self.capture(BEGIN + work(0) + work(1, INTERRUPT) + work(2))
        found = calls(capture, function="work")
        self.assertEqual(found, calls(capture, "--plain", function="work"))
        self.assertEqual(spread(found, "instructions"), [6, 6, 6, 6, 18])
        self.assertEqual(spread(found, "elapsed_instructions"), [6, 6, 8, 8, 20])
        self.assertEqual({"ns", "ticks", "cycles"} & {*found}, set())
        slowest = found["slowest"][0]
        self.assertEqual((slowest["from"], slowest["to"]), (8, 15))
        self.assertEqual([(each["kind"], each.get("name"), each["cost"], each["usual_cost"])
                          for each in slowest["causes"]],
                         [("interrupt", "handler", 2, 0), ("self", None, 3, 3),
                          ("callee", "leaf", 3, 3)])
        window = functions(capture, "--from", slowest["from"], "--to", slowest["to"])
        self.assertEqual({name: each["instructions"] for name, each in window.items()
                          if each["instructions"]}, {"work": 3, "leaf": 3, "handler": 2})
        self.assertEqual(spread(calls(capture, function="handler"), "instructions"), [2] * 5)

    def test_cycles_and_time(self):
        capture = self.capture(
            "sync threshold=0; on; address 1000 a64; time 100; cycles 0; atoms E; cycles 1;"
            "time 101; atoms E; cycles 2; exception 14; address 1200; cycles 12; time 115;"
            "address 1300; atoms E; address 1200; cycles 50; time 165; atoms E; address 1104;"
            "cycles 4; atoms E; address 1004; cycles 3; time 172; atoms E; cycles 1; time 173",
            cycles=True, timestamps=True)
        found = calls(capture, "--rate", 1000000, function="work")
        keys = ("cycles", "elapsed_cycles", "elapsed_ns")
        self.assertEqual([found[key]["total"] for key in keys], [21, 71, 71000])
        self.assertEqual((found["resolution"], found["cycle_resolution"]), (0, 0))
        self.assertNotIn("estimate", traceloom("calls", capture, "--function", "work").stdout)
        self.assertIn("Times are estimates",
                      traceloom("calls", capture, "--function", "leaf").stdout)

    def test_a_time_with_no_timestamp_after_it_is_in_no_figure(self):
        capture = self.capture(BEGIN + "time 100;" + work(0) + work(1) + "time 240;" + work(2),
                               timestamps=True)
        found = calls(capture, function="work")
        self.assertEqual((found["count"], found["extrapolated"], found["ticks"]["count"]),
                         (3, 1, 2))
        self.assertEqual(spread(found, "ticks"), [60, 60, 60, 60, 120])

    def test_a_tail_call_returns_with_its_caller(self):
        capture = self.capture("sync; on; address 1400 a64;"
                               + "atoms EEE; address 1404; atoms E;" * 2)
        self.assertEqual(spread(calls(capture, function="tail"), "instructions"), [5, 5, 5, 5, 10])
        found = calls(capture, function="leaf")
        self.assertEqual((found["count"], found["tail_calls"], found["instructions"]["total"]),
                         (2, 2, 6))

    def test_calls_that_are_not_whole_are_left_out(self):
        capture = self.capture(
            "sync; on; address 1104 a64 el=1 id=1; atoms E; address 1004;"
            "atoms EE; overflow; sync; on; address 1104 a64 el=1 id=1; atoms E; address 1008;"
            "atoms EE")
        found = calls(capture, function="work")
        self.assertEqual([found[key] for key in ("count", "unseen_entries", "lost", "unreturned")],
                         [0, 1, 1, 1])
        self.assertEqual(found["slowest"], [])

    def test_trace_that_is_on_for_one_function(self):
        turn = "on; address 1100 a64; atoms E; on; address 1104 a64; atoms E; address 1004;"
        found = calls(self.capture("sync;" + turn * 3), function="work")
        self.assertEqual((found["count"], found["partial"], found["instructions"]["total"]),
                         (3, 3, 9))

    def test_trace_with_no_code(self):
        capture = self.capture("sync; on; address 9000 a64; atoms E; exception 14; address 9004")
        for words in (["calls", "--function", "work"], ["backtrace"], ["decode", "--calls"]):
            self.assertIn("--elf", traceloom(*words, capture, status=1).stderr)

    def test_the_tree(self):
        capture = self.capture(BEGIN + work(0, INTERRUPT) + "atoms EE")
        lines = traceloom("decode", capture, "--calls").stdout.splitlines()
        self.assertEqual([(line.partition("|")[0].split(), line.partition("| ")[2])
                          for line in lines[2:]], [
            ([], "start() {"), ([], "  work() {"), ([], "    leaf() {"),
            (["-", "2"], "      handler(); /* IRQ */"), (["-", "3"], "    } /* leaf */"),
            (["-", "6"], "  } /* work */"), ([], "  work(); /* end not seen */"),
            ([], "} /* start, end not seen */")])
        self.assertEqual([each["function"] for each in left(capture, "--function", "leaf")],
                         ["handler", "leaf"])


class Tasks(TestCase):
    """Tasks that a handler switches, mostly at one address."""

    CODE = {"handler": "nop; eret", "wait": "bl block; nop; ret", "block": "nop; nop; ret",
            **{f"task{n}": f"bl job{n}; b task{n}" for n in range(4)},
            **{f"job{n}": "bl wait; bl wait; ret" for n in range(4)}}

    def simulate(self, chance, preemption):
        """Returns the trace, and for each call that returned its function, start and end."""
        starts = {name: 0x1000 + 0x100 * index for index, name in enumerate(self.CODE)}
        code = {starts[name] + 4 * index: line.split()
                for name, text in self.CODE.items() for index, line in enumerate(text.split(";"))}
        places = [starts[f"task{n}"] for n in range(4)]
        stacks = [[] for _ in places]
        text, returned, task, count = [f"sync; on; address {places[0]:x} a64 el=1"], set(), 0, 0
        for _ in range(3000):
            mnemonic, *operand = code[places[task]]
            count += 1
            places[task] += 4
            if mnemonic == "bl":
                stacks[task].append((places[task], operand[0], count))
            if mnemonic == "ret":
                places[task], *call = stacks[task].pop()
                returned.add((*call, count))
                text.append(f"atoms E; address {places[task]:x}")
            elif operand:
                places[task] = starts[operand[0]]
                text.append("atoms E")
            if places[task] == starts["block"] + 4 or chance.random() < preemption:
                text.append(f"exception 14; address {places[task]:x}; address 1000; atoms E")
                task = chance.randrange(4)
                count += 2
                text.append(f"address {places[task]:x}")
        return ";".join(text), returned

    def found(self, seed, preemption):
        text, returned = self.simulate(random.Random(seed), preemption)
        found = [each for each in left(by_hand(self.scratch(), self.CODE, text))
                 if each["entry"] == "call" and each["exit"] == "returned"]
        sure = {(each["function"], each["from"], each["time"])
                for each in found if "guessed" not in each}
        return found, sure, returned

    def test_returns_tell_the_tasks_apart(self):
        found, sure, returned = self.found(1, 0)
        self.assertEqual(sure - returned, set())
        self.assertGreater(len(sure), len(returned) - 10)
        self.assertEqual({(each["function"][:3], each["instructions"]) for each in found},
                         {("blo", 3), ("wai", 6), ("job", 15)})

    def test_what_is_not_marked_as_guessed_is_right(self):
        for seed in range(12):
            _, sure, returned = self.found(seed, 0.03)
            self.assertEqual(sure - returned, set(), seed)
            self.assertGreater(len(sure), len(returned) / 2, seed)


class Linux(TestCase):
    TOOL = Code({"main": "bl work; bl work; svc 93", "work": "nop 2; bl leaf; ret",
                 "leaf": "nop 3; ret"})
    OTHER = Code({"begin": "bl work; b.ne begin; svc 93", "work": "nop 7; ret"})

    def setUp(self):
        folder = self.scratch()
        system = System()
        threads = []
        for number, (name, code) in enumerate((("tool", self.TOOL), ("other", self.OTHER))):
            (folder / name).write_bytes(elf.program(code, 0x401000))
            threads.append(system.start(100 + number, f"/{name}", code, 0x401000))
        threads[0].run(until="leaf", cpu=0)
        threads[1].run(*[True] * 9, False, cpu=0)
        threads[0].run(cpu=1)
        self.words = [system.write(folder / "perf.data"), "--symfs", folder]

    def test_a_call_that_sleeps_and_changes_cores(self):
        found = calls(*self.words, "--thread", "tool", function="work")
        self.assertEqual(spread(found, "instructions"), [8, 8, 8, 8, 16])
        self.assertEqual((found["count"], found["moved"]), (2, 1))
        slowest = found["slowest"][0]
        self.assertEqual((slowest["thread"], slowest["thread_id"], slowest["causes"][0]["kind"]),
                         ("tool", 100, "wait"))
        self.assertEqual(sum(each["cost"] for each in slowest["causes"]),
                         slowest[f"elapsed_{found['unit']}"])

    def test_two_functions_of_one_name(self):
        found = calls(*self.words, function="work")["functions"]
        self.assertEqual([(each["binary"], each["count"]) for each in found],
                         [("/other", 10), ("/tool", 2)])
        self.assertEqual(calls(*self.words, "--binary", "other", function="work")["count"], 10)
        self.assertIn("--binary", traceloom("calls", *self.words, "--function", "work").stdout)


class Demo(TestCase):
    def test_every_function_agrees_with_the_profile(self):
        returned = collections.Counter(each["function"] for each in left(DEMO)
                                       if each["exit"] == "returned")
        for name, each in functions(DEMO).items():
            if name in ("start", "system_call"):
                continue
            found = calls(DEMO, function=name)
            self.assertEqual((found["count"], returned[name]), (each["calls"],) * 2, name)
            self.assertEqual(sum(row["count"] for row in found["histogram"]),
                             found[found["unit"]]["count"])
            if not found["recursive"]:
                self.assertEqual(found["instructions"]["total"], each["inclusive"], name)
        self.assertEqual(left(DEMO)[-1]["instructions"], DEMO_INSTRUCTIONS)

    def test_the_figures_are_those_of_the_single_calls(self):
        for name in ("partition", "fibonacci"):
            costs = sorted(each["instructions"] for each in left(DEMO) if each["function"] == name)
            ranks = [(len(costs) * percent + 99) // 100 - 1 for percent in (50, 99)]
            self.assertEqual(spread(calls(DEMO, function=name), "instructions"),
                             [costs[0], costs[ranks[0]], costs[ranks[1]], costs[-1], sum(costs)])

    def test_recursion_is_no_callee(self):
        found = calls(DEMO, function="sort")
        self.assertEqual(found["recursive"], found["count"] - 2)
        self.assertEqual([each.get("name") for each in found["slowest"][0]["causes"]],
                         ["partition", None])

    def test_a_window_holds_its_call(self):
        slowest = calls(DEMO, function="partition")["slowest"][0]
        again = calls(DEMO, "--from", slowest["from"], "--to", slowest["to"], function="partition")
        self.assertEqual(again["slowest"][0]["start"], slowest["start"])
        self.assertLess(again["count"], 50)

    def test_by_address(self):
        address = functions(DEMO)["partition"]["address"]
        self.assertEqual(calls(DEMO, function=address)["count"], 258)

    def test_what_is_not_found(self):
        for words, status, said in (
                (["--function", "partiton"], 1, "the nearest names are partition"),
                (["--function", "report_failure"], 1, "never enters it"),
                (["--function", "partition", "--from", "end-10"], 1, "filters"),
                (["--function", ""], 2, "no name"), ([], 2, "--function")):
            done = traceloom("calls", DEMO, *words, status=status)
            self.assertIn(said, done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertIn("partition", traceloom("decode", DEMO, "--calls", "--function", "partiton",
                                             status=1).stderr)
        traceloom("decode", DEMO, "--calls", "--last", 3, status=2)


@needs_cross
class Programs(TestCase):
    SOURCE = """
        #include <setjmp.h>
        #define KEPT __attribute__((noipa))
        static jmp_buf back;
        volatile int sink;
        static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
        KEPT void f(int n) __asm__("_ZN5space4workEi");
        void f(int n) { inner(); sink = n; }
        KEPT void g(int n) __asm__("_Z4pickIiEvT_");
        void g(int n) { sink = n; }
        KEPT void risky(int n) { if (n) longjmp(back, 1); sink++; }
        void other_name(int n) __attribute__((alias("risky")));
        int main(void) { f(2); g(1); risky(0); if (!setjmp(back)) risky(1); return 0; }"""

    def test_names_and_longjmp(self):
        capture = traced(self.scratch(), self.SOURCE, "-O1", "-static")
        for name in ("space::work", "space::work(int)", "_ZN5space4workEi", "pick", "pick<int>"):
            self.assertEqual(calls(capture, function=name)["count"], 1, name)
        for name in ("risky", "other_name"):
            found = calls(capture, function=name)
            self.assertEqual((found["count"], found["unreturned"]), (1, 1))
        for name, said in (("inner", "inlined, as in space::work(int)"), ("work", "space::work")):
            self.assertIn(said, traceloom("calls", capture, "--function", name, status=1).stderr)


if __name__ == "__main__":
    main()
