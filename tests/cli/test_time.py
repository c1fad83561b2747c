"""Typed times, windows of time, and listings in order of time."""

import random

from captures import DEMO_INSTRUCTIONS, random_snapshot
from support import DEMO, TestCase, json_lines, json_object, main, traceloom
from tracegen import frames, itm, snapshot
from tracegen.a64 import RandomProgram
from tracegen.etm4 import encode
from tracegen.unit import Settings, Unit

START = 5 * 10**9
STEP = 1000
COUNT = 3000


def stamped(folder, start=START):
    """One instruction runs before the first timestamp, and one after each."""
    text = "sync; on; address 1000 a64 id=1; atoms E;" + "".join(
        f"time {start + STEP * index}; atoms E;" for index in range(COUNT))
    snapshot.write(folder, encode(text), [snapshot.Source(Settings(timestamps=True).registers())],
                   [snapshot.Dump("code.bin", 0, 0x1000, 4)], framed=False)
    (folder / "code.bin").write_bytes(bytes.fromhex("00000014"))  # It branches to itself.
    return folder


def totals(*words):
    """Instructions, cycles and elements."""
    listed = json_lines("decode", *words, status=None)
    return (sum(each.get("instructions", 0) for each in listed),
            sum(each.get("count", 0) for each in listed if each["kind"] == "cycles"), len(listed))


class Typed(TestCase):
    def setUp(self):
        self.folder = stamped(self.scratch())

    def first(self, text, *words):
        """The index of the first timestamp that --from keeps."""
        found = next(each for each in json_lines("decode", self.folder, "--from", text, *words)
                     if each["kind"] == "timestamp")
        return (found["value"] - START) // STEP

    def test_every_form_names_its_moment(self):
        last = COUNT - 1
        for text, index in (
                ("5001500000", 1500), ("5,001,500,000", 1500), ("5_001_500_000", 1500),
                (hex(START + 7 * STEP), 7), ("5.0015s", 1500), ("5.001500000 s", 1500),
                ("5.0015", 1500), ("5001.5ms", 1500), ("5,001,500 us", 1500), ("+1.5ms", 1500),
                ("start+20\N{MICRO SIGN}s", 20), ("+20000", 20), ("+20001ns", 21), ("start", 0),
                ("end", last), ("-20us", last - 20), ("end-1ms", last - 1000), ("-1min", 0),
                ("1.5ms", 1500), ("4.9s", 0), ("5001500000ticks", 1500)):
            with self.subTest(text):
                self.assertEqual(self.first(text, "--rate", 10**9), index)

    def test_ticks_are_converted_at_the_rate(self):
        for text in ("+3ms", "+1,500,000 ticks", "5001500000ticks", "10.003s"):
            self.assertEqual(self.first(text, "--rate", 5 * 10**8), 1500, text)

    def test_a_clock_that_starts_near_zero_is_taken_as_it_is(self):
        folder = stamped(self.scratch(), 500 * STEP)
        self.assertEqual(totals(folder, "--rate", 10**9, "--to", "1.5ms")[0], 1 + 1001)

    def test_give_rate(self):
        self.assertRegex(traceloom("profile", self.folder, "--to", "2ms", status=2).stderr,
                         "--to: .* in ticks.*not known; give it with --rate")
        self.assertEqual(self.first("+2,000 ticks"), 2)
        self.assertEqual(self.first("2ms", "--rate", 10**9), 2000)

    def test_what_is_no_time_is_refused(self):
        for text in ("", "ms", "1,5ms", "0,500ms", "1.5 hours", "1e3", "--5", "start-1", "1.5ticks",
                     "1.", "99999999999999999999", "20000000000s", "5cycles"):
            with self.subTest(text):
                done = traceloom("stats", self.folder, "--rate", 10**9, f"--from={text}", status=2)
                self.assertIn("--from: ", done.stderr)
        self.assertIn("do not count the same", traceloom(
            "stats", self.folder, "--from", START, "--to", "9instructions", status=2).stderr)

    def test_a_pipe_has_a_start_and_an_end(self):
        words = ("--framing", "none", "--source", "etmv4", "--bin",
                 f"{self.folder}/code.bin@0x1000", "--from", "-2000")
        listed = json_lines("decode", "-", *words, input=(self.folder / "trace.bin").read_bytes())
        self.assertEqual(sum(each["kind"] == "range" for each in listed), 3)

    def test_real_time_is_shown_where_the_rate_is_known(self):
        stamps = [next(each for each in json_lines("decode", self.folder, *words)
                       if each["kind"] == "timestamp") for words in ([], ["--rate", 5 * 10**8])]
        self.assertEqual([each.get("time") for each in stamps], [None, 2 * START])

    def test_info_shows_the_resolution(self):
        self.assertEqual(json_object("info", self.folder)["captures"][0]["resolution"],
                         {"timestamps": STEP, "readings": STEP, "unit": "ticks"})
        self.assertIn("resolution of 1.000 us on average by timestamps; times in between are estim",
                      traceloom("info", self.folder, "--rate", 10**9).stdout)
        self.assertIn("resolution of 1,000 ticks", traceloom("profile", self.folder).stdout)
        self.assertEqual(json_object("profile", self.folder)["resolution"]["timestamps"], STEP)


class Windows(TestCase):
    def assert_add_up(self, folder, cuts, unit=""):
        parts = [totals(folder, "--from", f"{low}{unit}", "--to", f"{high - 1}{unit}")
                 for low, high in zip(cuts, cuts[1:])]
        self.assertTrue(all(part[0] for part in parts))
        self.assertEqual(tuple(map(sum, zip(*parts))), totals(folder))

    def test_what_precedes_the_first_timestamp_has_its_time(self):
        folder = stamped(self.scratch())
        self.assertEqual(totals(folder, "--from", START, "--to", START)[0], 2)
        self.assertEqual(totals(folder, "--to", START - 1), (0, 0, 0))
        self.assert_add_up(folder, [START, START + 1, START + 77777, START + COUNT * STEP])

    def test_adjacent_windows_add_up(self):
        folder = self.scratch()
        random_snapshot(folder, 1, [Settings(timestamps=True, dense_time=True, cycles=True),
                                    Settings(timestamps=True, speculation=8, sync_period=256)],
                        3000)
        span, = json_object("info", folder)["captures"][0]["times"]
        cuts = sorted(random.Random(1).sample(range(span["from"], span["to"]), 3))
        self.assert_add_up(folder, [span["from"], *cuts, span["to"] + 1])

    def test_with_no_timestamps_a_window_counts(self):
        folder = self.scratch()
        random_snapshot(folder, 2, [Settings(cycles=True)], 3000)
        instructions, cycles, _ = totals(folder)
        self.assert_add_up(folder, [0, 100, 5000, instructions + 1])
        self.assert_add_up(folder, [0, 100, 5000, cycles + 1], "cycles")
        before, expected = 0, []
        for each in json_lines("decode", folder):
            expected += [each] * (100 <= before <= 200)
            before += each.get("instructions", 0)
        self.assertEqual(json_lines("decode", folder, "--from", 100, "--to", 200), expected)
        self.assertIn("counts each source's instructions",
                      traceloom("stats", folder, "--from", "-100").stderr)
        self.assertIn("has no timestamps",
                      traceloom("stats", folder, "--from", "1ms", status=2).stderr)

    def test_a_log_with_no_time_has_nothing_to_count(self):
        path = self.scratch() / "swo.bin"
        path.write_bytes(itm.SYNC + itm.text(0, "text\n"))
        done = traceloom("log", path, "--framing=none", "--source=itm", "--to", 100, status=1)
        self.assertIn("has no time, so a filter of time selects nothing", done.stderr)

    def test_instructions_can_be_counted_beside_timestamps(self):
        self.assert_add_up(DEMO, [0, 500, DEMO_INSTRUCTIONS + 1], "instructions")


class Order(TestCase):
    def cores(self, *settings):
        """All of each source lies before the next one's, as far apart as can be."""
        chance = random.Random(3)
        program = RandomProgram(chance, 0x400000, 300)
        folder = snapshot.write(
            self.scratch(),
            frames.frame((0x10 + index, Unit(each, 50 * index).run(program.run(chance, 6000)))
                         for index, each in enumerate(settings)),
            [snapshot.Source(each.registers(0x10 + index)) for index, each in enumerate(settings)],
            [snapshot.Dump("code.bin", 0, program.base, len(program.code))])
        (folder / "code.bin").write_bytes(program.code)
        return folder

    def test_it_is_a_stable_sort_by_the_latest_timestamp(self):
        folder = self.cores(*[Settings(timestamps=True, dense_time=True)] * 3)
        listed = json_lines("decode", folder)
        times = {each["id"]: each["value"] for each in listed[::-1] if each["kind"] == "timestamp"}
        keys = []
        for each in listed:
            if each["kind"] == "timestamp":
                times[each["id"]] = each["value"]
            keys.append((times[each["id"]], each["id"]))
        expected = [(key[0], each)
                    for key, each in sorted(zip(keys, listed), key=lambda pair: pair[0])]
        for words in (["--threads", 1], ["--threads", 3], ["--plain"]):
            self.assertTrue(json_lines("decode", folder, "--order", "time", *words)
                            == [each for _, each in expected])
        self.assertEqual(json_lines("decode", folder, "--order=time", "--from", 900, "--to", 999),
                         [each for time, each in expected if 900 <= time <= 999])
        self.assertEqual(json_lines("decode", folder, "--order", "time", "--last", 40),
                         [each for _, each in expected[-40:]])

    def test_a_source_with_no_time_comes_first_with_a_warning(self):
        done = traceloom("decode", self.cores(Settings(timestamps=True), Settings()),
                         "--order", "time")
        ids = [line.split()[0] for line in done.stdout.splitlines()]
        self.assertEqual(ids, sorted(ids, reverse=True))
        self.assertIn("have no time are not aligned", done.stderr)

    def log(self, stamp):
        first, second = (
            itm.SYNC + b"".join(itm.text(0, f"{time}\n") + stamp(time) for time in times)
            for times in ((100, 300, 500), (200, 400)))
        return traceloom("log", "-", "--framing", "frames", "--source", "itm,id=1", "--source",
                         "itm,id=2", "--order", "time", text=False,
                         input=frames.frame([(1, first), (2, second)]))

    def test_logs_are_merged(self):
        done = self.log(itm.global_time)
        self.assertEqual([int(line.split()[-1]) for line in done.stdout.splitlines()],
                         [100, 200, 300, 400, 500])
        self.assertEqual(done.stderr, b"")

    def test_clocks_that_are_not_related_are_not_mixed(self):
        done = self.log(itm.local_time)
        self.assertEqual([int(line.split()[-1]) for line in done.stdout.splitlines()],
                         [100, 300, 500, 200, 400])
        self.assertIn(b"no common clock", done.stderr)

    def test_there_is_no_other_order(self):
        self.assertIn("--order takes time",
                      traceloom("decode", DEMO, "--order", "size", status=2).stderr)


if __name__ == "__main__":
    main()
