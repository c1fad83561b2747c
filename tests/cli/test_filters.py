"""The filters, the tables of `profile --by`, and what `info` says that a recording holds."""

import random

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, folded, functions, totals
from support import DEMO, TestCase, json_lines, json_object, main, traceloom
from tracegen import qemu
from tracegen.a64 import RandomProgram
from tracegen.frames import frame
from tracegen.perfdata import USER_MARKER, Counting, Recording
from tracegen.unit import Settings, Unit


def instructions(groups):
    return {each["name"]: each["instructions"] for each in groups}


def listed(*words):
    return sum(each["instructions"] for each in json_lines("decode", *words)
               if each["kind"] == "range")


def table(*words):
    """The rows of a text profile, by their headings. The last cell may have spaces in it."""
    heading, *rows = traceloom("profile", *words).stdout.splitlines()
    keys = heading.split()
    return [dict(zip(keys, row.split(None, len(keys) - 1))) for row in rows]


class System(TestCase):
    """Two processes on two CPUs. The server has a second thread, and a library mapped twice."""

    TURNS = ((0, 100, "server"), (0, 200, "client"), (1, 101, "library.so"), (1, 200, "client"),
             (0, 101, "server"))

    def setUp(self):
        self.folder = self.scratch()
        chance = random.Random(5)
        recording = Recording([Settings().registers(0x10), Settings().registers(0x12)])
        recording.comm(100, "server")
        recording.comm(200, "client")
        programs = {}
        for pid, name, address in ((100, "server", 0x400000), (200, "client", 0x400000),
                                   (100, "library.so", 0xffff90000000)):
            programs[name] = RandomProgram(chance, address)
            (self.folder / name).write_bytes(bytes(4096) + programs[name].code)
            recording.map(pid, f"/{name}", address, 0x8000, 4096)
        recording.map(200, "/library.so", 0xffffa0000000, 0x8000, 4096)
        recording.map(200, "/unused.so", 0xffffb0000000, 0x8000, 4096)
        recording.fork(100, 101, 100)
        recording.comm(100, "worker", tid=101)
        self.counts = []
        for cpu, tid, name in self.TURNS:
            steps = list(programs[name].run(chance, 400))
            self.counts.append(totals(steps)["instructions"])
            trace = Unit(Settings(context_id=tid)).run(steps)
            recording.trace(cpu, tid, frame([(0x10 + 2 * cpu, trace)]))
        self.words = [recording.write(self.folder / "perf.data"), "--symfs", self.folder]

    def of(self, *turns):
        return sum(self.counts[turn] for turn in turns)

    def test_every_command_keeps_the_same_instructions(self):
        for filters, turns in (("--thread worker", (2, 4)), ("--thread 100", (0,)),
                               ("--thread 100 --thread client", (0, 1, 3)),
                               ("--process server", (0, 2, 4)), ("--process 200", (1, 3)),
                               ("--binary library.so", (2,)), ("--binary /server", (0, 4)),
                               ("--cpu 1", (2, 3)), ("--cpu 0 --cpu 1", range(5)),
                               ("--process server --cpu 0 --thread 101", (4,))):
            with self.subTest(filters):
                words = self.words + filters.split()
                sources = json_object("stats", *words, "--strict")["sources"]
                self.assertEqual([json_object("profile", *words)["instructions"], listed(*words),
                                  sum(each["instructions"] for each in sources),
                                  sum(folded(*words).values())], [self.of(*turns)] * 4)

    def test_packets_of_one_cpu(self):
        self.assertEqual({each["id"] for each in json_lines("packets", *self.words, "--cpu", 1)},
                         {0x12})

    def test_the_last_lines_are_those_of_the_whole_listing(self):
        for flags in ([], ["--instructions"], ["--thread", "client"]):
            whole = traceloom("decode", *self.words, *flags).stdout.splitlines()
            for count in (3, 450):
                last = traceloom("decode", *self.words, *flags, "--last", count).stdout
                self.assertEqual(last.splitlines(), whole[-count:])

    def test_a_filter_that_matches_nothing(self):
        output = self.folder / "out"
        for command in (["decode"], ["stats"], ["profile"],
                        ["export", "--format", "folded", "-o", output]):
            for filters in ("--thread nobody", "--process 7", "--binary unused.so", "--cpu 2",
                            "--thread 100 --binary client"):
                with self.subTest(command=command[0], filters=filters):
                    done = traceloom(*command, *self.words, *filters.split(), status=1)
                    self.assertIn(f"nothing matches {filters};", done.stderr)
        self.assertFalse(output.exists())

    def test_json_has_threads_processes_and_binaries(self):
        profile = json_object("profile", *self.words)
        self.assertEqual({each["id"]: (each["name"], each["process"], each["instructions"])
                          for each in profile["threads"]},
                         {100: ("server", 100, self.of(0)), 101: ("worker", 100, self.of(2, 4)),
                          200: ("client", 200, self.of(1, 3))})
        self.assertEqual(instructions(profile["processes"]),
                         {"server": self.of(0, 2, 4), "client": self.of(1, 3)})
        binaries = {"/server": self.of(0, 4), "/client": self.of(1, 3), "/library.so": self.of(2)}
        self.assertEqual(instructions(profile["binaries"]), binaries)
        self.assertEqual({each["binary"] for each in profile["functions"]}, set(binaries))

    def test_text_tables_agree_with_json(self):
        profile = json_object("profile", *self.words)
        for by, key in (("thread", "threads"), ("process", "processes"), ("binary", "binaries")):
            rows = [(row[by], int(row["instructions"])) for row in table(*self.words, "--by", by)]
            self.assertEqual(rows, list(instructions(profile[key]).items()))
            self.assertEqual(rows, sorted(rows, key=lambda row: -row[1]))

    def test_functions_show_their_binary_if_there_are_several(self):
        self.assertEqual({row["binary"] for row in table(*self.words)},
                         {"server", "client", "library.so"})
        self.assertNotIn("binary", table(DEMO)[0])

    def test_lines_need_debug_information(self):
        self.assertIn("debug information",
                      traceloom("profile", *self.words, "--by", "line", status=1).stderr)

    def test_info_says_what_ran(self):
        held, = json_object("info", *self.words)["captures"]
        self.assertEqual((held["cpus"], held["instructions"], held["missing"]),
                         ([0, 1], sum(self.counts), []))
        self.assertEqual(instructions(held["processes"]),
                         {"server": self.of(0, 2, 4), "client": self.of(1, 3)})
        text = traceloom("info", *self.words).stdout
        self.assertIn("CPUs 0-1\n", text)
        self.assertIn("processes 2, with 3 threads\n", text)
        row, = (line for line in text.splitlines() if "library.so" in line)
        self.assertIn("2 mappings", row)
        self.assertIn("/unused.so  not needed", text)

    def test_only_a_binary_that_ran_is_missed(self):
        (self.folder / "library.so").unlink()
        held, = json_object("info", *self.words)["captures"]
        self.assertEqual([each["binary"] for each in held["missing"]], ["/library.so"])
        self.assertRegex(traceloom("info", *self.words).stdout,
                         r"ran but not found.*\n.*% +/library.so\n.*--symfs")
        warnings = json_object("stats", *self.words)["warnings"]
        self.assertRegex({each["code"]: each["message"] for each in warnings}["missing_binary"],
                         "library.so.*; give it with --elf or --symfs$")


class Demo(TestCase):
    def test_time_divides_the_trace(self):
        span, = json_object("info", DEMO)["captures"][0]["times"]
        stamps = [each["value"] for each in json_lines("decode", DEMO)
                  if each["kind"] == "timestamp"]
        self.assertEqual((span["from"], span["to"]), (stamps[0], stamps[-1]))
        middle = stamps[len(stamps) // 2]
        halves = (["--to", middle], ["--from", middle + 1])
        counts = [json_object("profile", DEMO, *half)["instructions"] for half in halves]
        self.assertTrue(all(counts))
        self.assertEqual(sum(counts), DEMO_INSTRUCTIONS)
        self.assertEqual(counts, [listed(DEMO, *half) for half in halves])
        self.assertIn("nothing matches --from",
                      traceloom("profile", DEMO, "--from", span["to"] + 1, status=1).stderr)

    def test_a_context_id_is_a_thread(self):
        self.assertEqual(listed(DEMO, "--thread", 42), DEMO_INSTRUCTIONS)
        self.assertIn("nothing matches", traceloom("decode", DEMO, "--thread", 7, status=1).stderr)

    def test_lines_come_costliest_first(self):
        ran = {}
        for each in json_lines("decode", DEMO, "--instructions"):
            if "line" in each:
                place = f"{each['file']}:{each['line']}"
                ran[place] = ran.get(place, 0) + 1
        lines = json_object("profile", DEMO, "--by", "line")["lines"]
        self.assertEqual(instructions(lines), ran)
        self.assertEqual([each["instructions"] for each in lines], sorted(ran.values())[::-1])
        self.assertEqual([row["line"].split()[0] for row in table(DEMO, "--by", "line")],
                         [each["name"] for each in lines])

    def test_filters_are_refused_where_they_mean_nothing(self):
        every = ("--thread", "--process", "--binary", "--cpu", "--from", "--to")
        for command, accepted in (("info", ()), ("listen", ()), ("packets", ("--cpu",)),
                                  ("log", ("--cpu", "--from", "--to"))):
            for option in (each for each in every if each not in accepted):
                self.assertIn(f"{command} has no option {option}",
                              traceloom(command, DEMO, option, 1, status=2).stderr)

    def test_wrong_values(self):
        for words in ("--by colour", "--cpu first", "--from 5 --to 4", "--to soon"):
            self.assertIn(words.split()[0],
                          traceloom("profile", DEMO, *words.split(), status=2).stderr)


class Samples(TestCase):
    def setUp(self):
        known = functions(DEMO)
        start, fibonacci = (int(known[name]["address"], 16) for name in ("start", "fibonacci"))
        offset, address, length = qemu.code_segment(DEMO_ELF)
        recording = Counting(1000)
        recording.comm(42, "demo")
        recording.map(42, "/demo.elf", address, length, offset)
        for chain in ([fibonacci, start + 8], [fibonacci, start + 8], [start]):
            recording.sample(42, chain[0], chain=[USER_MARKER, *chain])
        self.words = [recording.write(self.scratch() / "perf.data"), "--symfs", DEMO]

    def test_inclusive_samples(self):
        self.assertEqual({name: (each["samples"], each["inclusive_samples"])
                          for name, each in functions(*self.words).items()},
                         {"fibonacci": (2, 2), "start": (1, 3)})

    def test_callers_follow_their_sample(self):
        def lines(*flags):
            return [(each["kind"], each["function"])
                    for each in json_lines("decode", *self.words, *flags)]

        called = [("sample", "fibonacci"), ("caller", "start")] * 2
        self.assertEqual(lines(), called + [("sample", "start")])
        self.assertEqual(lines("--function", "fibonacci"), called)
        self.assertEqual(lines("--function", "start"), [("sample", "start")])
        self.assertEqual(lines("--last", 2), lines()[-2:])


if __name__ == "__main__":
    main()
