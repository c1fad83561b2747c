"""The times of an ITM's packets, on its local clock and on the global one."""

import json
import random

from captures import spans
from support import TestCase, json_lines, json_object, main, traceloom
from tracegen import frames, itm

SYSTICK = 15
PLAIN = ("--framing", "none", "--source", "itm")
TWO = ("--framing", "frames", "--source", "itm,id=1", "--source", "itm,id=2")


def handlers(count, start=None, every=1, rate=1.0, sleep=0, first=0):
    """Handlers of 200 local ticks, 1,000 apart. Returns the trace and their global start times."""
    trace, starts = itm.SYNC, []
    for index in range(count):
        starts.append(round((start or 0) + (1000 * index + 800) * rate) + sleep * (index >= 20))
        trace += itm.enter(SYSTICK) + itm.local_time(800)
        if start is not None and index >= first and index % every == 0:
            trace += itm.global_time(starts[-1])
        trace += itm.leave(SYSTICK) + itm.local_time(200)
    return trace, starts


class Times(TestCase):
    def save(self, trace):
        path = self.scratch() / "trace.bin"
        path.write_bytes(trace)
        return path

    def beside_another(self, trace):
        other = itm.SYNC + itm.text(0, "x\n") + itm.global_time(5)
        return self.save(frames.interleave({1: trace, 2: other}, 50)), *TWO

    def starts(self, *words):
        return [each.get("timestamp") for each in json_lines("decode", *words)
                if each["kind"] == "exception"]

    def warnings(self, *words):
        return [each["code"] for each in json_object("stats", *words)["warnings"]]

    def test_a_local_timestamp_dates_what_came_before(self):
        trace, starts = handlers(10)
        path = self.save(trace)
        self.assertEqual(self.starts(path, *PLAIN), starts)
        self.assertEqual(spans(path, *PLAIN), {"SysTick": (10, 200, 200)})
        self.assertEqual(self.starts(path, *PLAIN, "--from", 1800, "--to", 2800), [1800, 2800])

    def test_lines_are_dated_and_filtered_alike(self):
        path = self.save(itm.SYNC + b"".join(itm.text(0, word + "\n") + itm.local_time(1000)
                                             for word in ("one", "two", "three")))
        self.assertEqual([(each["text"], each["timestamp"])
                          for each in json_lines("log", path, *PLAIN, "--to", 2000)],
                         [("one", 1000), ("two", 2000)])

    def test_the_prescaler_is_applied(self):
        self.assertEqual(spans(self.save(handlers(3)[0]), "--framing", "none",
                               "--source", "itm,ITMTCR=0x100"), {"SysTick": (3, 800, 800)})

    def test_global_timestamps_give_the_offset_and_the_rate(self):
        for rate, every, first in (1, 1, 0), (4, 7, 0), (0.25, 3, 30), (16, 50, 0):
            with self.subTest(rate=rate):
                trace, starts = handlers(120, 2**26 - 20000, every, rate, first=first)
                words = self.beside_another(trace)
                self.assertEqual(self.starts(*words), starts)
                self.assertEqual(spans(*words),
                                 {"SysTick (ID 0x1)": (120, 200 * rate, 200 * rate)})
                self.assertEqual(self.warnings(*words), [])

    def test_global_timestamps_that_jitter_turn_no_time_back(self):
        chance = random.Random(1)
        trace = itm.SYNC + b"".join(
            itm.enter(SYSTICK) + itm.local_time(20) +
            itm.global_time(9000 + 20 * index + chance.randrange(15)) for index in range(500))
        words = self.beside_another(trace)
        starts = self.starts(*words)
        self.assertEqual(starts, sorted(starts))
        self.assertLess(max(abs(time - 9007 - 20 * index) for index, time in enumerate(starts)), 25)
        self.assertEqual(self.warnings(*words), [])

    def test_a_global_timestamp_may_come_before_the_local_one(self):
        trace = itm.SYNC + b"".join(
            itm.enter(SYSTICK) + itm.global_time(7000 + 1000 * index) + itm.local_time(500)
            for index in range(30))
        self.assertEqual(self.starts(*self.beside_another(trace)), list(range(7000, 37000, 1000)))

    def test_high_bits_that_come_late_date_nothing(self):
        trace, starts = handlers(5, 10000)
        trace += itm.global_low(15000, True) + itm.enter(SYSTICK) + itm.local_time(800)
        trace += itm.global_high(15000)
        self.assertEqual(self.starts(*self.beside_another(trace)), starts + [15800])

    def test_a_local_clock_that_stops_in_sleep_stretches_no_handler(self):
        trace, starts = handlers(40, 10000, 4, sleep=10**6)
        words = self.beside_another(trace)
        self.assertEqual(self.starts(*words), starts)
        self.assertEqual(spans(*words), {"SysTick (ID 0x1)": (40, 200, 200)})

    def test_the_time_that_an_overflow_hides_is_found_again(self):
        before, early = handlers(6, 10000, 2)
        after, late = handlers(6, 500000, 2, first=2)
        self.assertEqual(self.starts(*self.beside_another(before + itm.OVERFLOW + after)),
                         early + late)

    def test_a_handler_whose_timestamp_was_lost_is_not_summed(self):
        trace = handlers(3)[0] + itm.enter(SYSTICK) + itm.local_time(800) + itm.leave(SYSTICK)
        self.assertEqual(spans(self.save(trace + itm.OVERFLOW + handlers(2)[0]), *PLAIN),
                         {"SysTick": (5, 200, 200)})

    def test_global_timestamps_alone_date_the_packet_before_them(self):
        trace = itm.SYNC + b"".join(itm.enter(SYSTICK) + itm.global_time(time) + itm.leave(SYSTICK)
                                    + itm.global_low(time + 70) for time in (1000, 2000))
        self.assertEqual(spans(self.save(trace), *PLAIN), {"SysTick": (2, 70, 70)})

    def test_a_lone_itm_keeps_its_own_rate(self):
        self.assertEqual(spans(self.save(handlers(40, 9000, rate=0.01)[0]), *PLAIN),
                         {"SysTick": (40, 200, 200)})

    def test_clocks_that_cannot_be_related_are_reported(self):
        for trace in handlers(10)[0], handlers(10, 9000, every=10)[0]:
            self.assertEqual(self.warnings(*self.beside_another(trace)), ["unrelated_clocks"])
        done = traceloom("export", *self.beside_another(handlers(10)[0]),
                         "--format", "chrome", "-o", "-")
        self.assertIn("not aligned", json.loads(done.stdout)["otherData"]["time"])

    def test_a_long_trace_is_dated_alike_from_a_pipe_and_on_threads(self):
        trace = handlers(1)[0] + handlers(1)[0][len(itm.SYNC):] * 49999
        path = self.save(trace)
        for threads in 1, 3:
            self.assertEqual(spans(path, *PLAIN, "--threads", threads),
                             {"SysTick": (50000, 200, 200)})
        done = traceloom("profile", "-", *PLAIN, "--json", input=trace, text=False)
        self.assertEqual(json.loads(done.stdout)["spans"][0]["total"], 200 * 50000)

    def test_watches_and_wraps(self):
        path = self.save(itm.SYNC + b"".join(
            itm.hardware(0b10011, value, 4) + itm.hardware(0, 0b100 | value % 2, 1) +
            itm.local_time(1000) for value in range(4)))
        self.assertEqual(json_object("profile", path, *PLAIN)["counters"],
                         [{"wraps": 2, "name": "cpi"}, {"wraps": 4, "name": "sleep"}])
        done = traceloom("export", path, *PLAIN, "--format", "chrome", "-o", "-")
        self.assertEqual([(each["name"], each["ts"], each["args"]["value"])
                          for each in json.loads(done.stdout)["traceEvents"] if each["ph"] == "C"],
                         [("sleep wraps", 1, 1), ("cpi wraps", 2, 1), ("sleep wraps", 2, 2),
                          ("sleep wraps", 3, 3), ("cpi wraps", 4, 2), ("sleep wraps", 4, 4),
                          *(("watch 1", value + 1, value) for value in range(4))])


if __name__ == "__main__":
    main()
