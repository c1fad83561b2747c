"""Text and numbers on an ITM's ports, and what a lost byte costs."""

import json
import random

from support import TestCase, json_lines, main, traceloom
from tracegen import itm

PLAIN = ("--framing", "none", "--source", "itm")
WORDS = "motor speed 80 Hz ok high (x) valve8 pump".split()


class ItmCase(TestCase):
    def save(self, trace):
        path = self.scratch() / "swo.bin"
        path.write_bytes(itm.SYNC + trace)
        return path

    def logged(self, trace, *words):
        return [(each["channel"], each["text"] if "text" in each else int(each["value"], 16))
                for each in json_lines("log", self.save(trace), *PLAIN, *words)]


class Ports(ItmCase):
    def check(self, trace, expected):
        """A log of a file, a log of a pipe and an export must agree."""
        self.assertEqual(self.logged(trace), expected)
        piped = json_lines("log", "-", *PLAIN, input=itm.SYNC + trace)
        self.assertEqual([each.get("text") or int(each["value"], 16) for each in piped],
                         [value for _, value in expected])
        done = traceloom("export", self.save(trace), *PLAIN, "--format", "chrome", "-o", "-")
        self.assertCountEqual(
            [each["args"]["value"] if each["ph"] == "C" else each["name"]
             for each in json.loads(done.stdout)["traceEvents"] if each["ph"] != "M"],
            [value for _, value in expected])

    def numbers(self, values, size):
        return b"".join(itm.write(1, value, size) for value in values), [(1, v) for v in values]

    def test_text_in_every_form(self):
        lines = ["boot ok", "température 20 °C", "準備完了", "ready"]
        for size, characters in (1, 1), (2, 2), (4, 4), (4, 1), (2, 1):
            with self.subTest(size=size, characters=characters):
                self.check(b"".join(itm.text(0, line + "\r\n", size, characters) for line in lines),
                           [(0, line) for line in lines])

    def test_words_with_a_tail_of_bytes(self):
        self.check((itm.text(0, "pump", 4) + itm.text(0, " o", 2) + itm.text(0, "n\n")) * 3,
                   [(0, "pump on")] * 3)

    def test_numbers_that_look_like_characters(self):
        for values, size in (([10, 20, 65, 100, 2000, 16706, 48, 10, 13], 4), ([16706], 4),
                             ([0xbaadf00d], 4),
                             (range(40, 100), 4), (range(2600, 2680), 2), ([65, 10] * 4, 4)):
            with self.subTest(values=values):
                self.check(*self.numbers(values, size))

    def test_a_file_is_judged_by_what_comes_later_too(self):
        trace, expected = self.numbers([0x41424344] * 300 + list(range(300)), 4)
        self.assertEqual(self.logged(trace), expected)
        trace, expected = self.numbers(list(range(128)) * 3, 1)
        self.assertEqual(self.logged(trace), expected)

    def test_a_port_with_bytes_of_text_and_words_of_numbers(self):
        self.check(b"".join(itm.text(0, "level\n") + itm.write(0, v) for v in (65, 16706, 0)),
                   [(0, each) for v in (65, 16706, 0) for each in ("level", v)])

    def test_a_number_that_looks_like_half_a_character_spoils_no_text(self):
        turn = itm.text(1, "Sort") + itm.write(1, 2) + itm.write(1, 235)
        self.assertEqual(self.logged(turn * 8).count((1, "Sort")), 8)

    def test_ports_keep_their_own_lines(self):
        self.check(b"".join(itm.text(0, a) + itm.text(1, b) for a, b in zip("one\n", "two\n")),
                   [(0, "one"), (1, "two")])

    def test_a_long_line_is_divided_between_characters(self):
        parts = [text for _, text in self.logged(itm.text(0, "a" + "é" * 3000 + "\n"))]
        self.assertEqual((len(parts), "".join(parts)), (2, "a" + "é" * 3000))

    def test_a_line_does_not_go_on_over_an_overflow(self):
        self.check(itm.text(0, "level 1") + itm.OVERFLOW + itm.text(0, "5 bar\n"),
                   [(0, "level 1"), (0, "5 bar")])

    def test_a_timeline_keeps_many_texts(self):
        lines = [f"line {number} " + "x" * (number % 50) for number in range(5000)]
        done = traceloom("export", self.save(itm.text(0, "\n".join(lines), 4)), *PLAIN,
                         "--format", "chrome", "-o", "-")
        self.assertEqual([each["name"] for each in json.loads(done.stdout)["traceEvents"]
                          if each["ph"] == "i"], lines)


class Pages(ItmCase):
    def test_a_sync_resets_the_page(self):
        self.assertEqual(
            self.logged(itm.page(1) + itm.text(0, "one\n") + itm.SYNC + itm.text(0, "two\n")),
            [(32, "one"), (0, "two")])

    def test_a_real_change_of_page_counts(self):
        start = itm.text(0, "motor ok\n") * 5
        self.assertEqual(self.logged(start + itm.page(3) + itm.text(0, "far\n") * 40, "--strict"),
                         [(0, "motor ok")] * 5 + [(96, "far")] * 40)
        turns = b"".join(itm.text(0, a) + itm.page(3) + itm.text(0, b) + itm.page(0)
                         for a, b in zip("one\n", "two\n"))
        self.assertEqual(self.logged(start + turns, "--strict")[5:], [(0, "one"), (96, "two")])


class LostBytes(ItmCase):
    def test_one_costs_only_the_lines_around_it(self):
        chance = random.Random(1)
        for size in (1, 2, 4):
            for is_timed in (False, True):
                lines = [" ".join(chance.choices(WORDS, k=4)) for _ in range(400)]
                parts = [bytearray(itm.text(0, line + "\n", size) +
                                   (itm.local_time(chance.randrange(900)) if is_timed else b""))
                         for line in lines]
                for part in parts[9::10]:
                    del part[chance.randrange(size + 1, len(part))]
                with self.subTest(size=size, is_timed=is_timed):
                    found = self.logged(b"".join(parts))
                    self.assertEqual(found, self.logged(b"".join(parts), "--plain"))
                    self.assertEqual([line for index, line in enumerate(lines)
                                      if 0 < index % 10 < 9 and (0, line) not in found], [])
                    traceloom("log", self.save(b"".join(parts)), *PLAIN, "--strict", status=3)

    def test_one_among_dense_timestamps_seldom_invents_a_packet(self):
        """Some of the losses leave bytes that a sound stream might have."""
        chance = random.Random(1)
        for least, most in ((20, 120), (5, 3000)):
            parts = [bytearray(b"".join(
                itm.text(0, letter) + itm.local_time(chance.randint(least, most))
                for letter in " ".join(chance.choices(WORDS, k=12)) + "\n")) for _ in range(203)]
            for part in parts[3:]:
                del part[chance.randrange(len(part) // 2, len(part) - 20)]
            path = self.save(b"".join(parts))
            found = json_lines("decode", path, *PLAIN)
            self.assertEqual(found, json_lines("decode", path, *PLAIN, "--plain"))
            self.assertLess(sum(each["kind"] not in ("gap", "local_time") and
                                each.get("channel") != 0 for each in found), 25)
            self.assertGreater(sum(each["kind"] == "gap" for each in found), 130)

    def test_the_first_packet_of_a_kind_among_dense_timestamps_is_no_loss(self):
        chance = random.Random(1)
        line = b"".join(itm.text(0, letter) + itm.local_time(77) for letter in "a line of text\n")
        firsts = [itm.write(port, chance.getrandbits(8 * size), size)
                  for port in range(1, 32) for size in (1, 2, 4)]
        firsts += [itm.enter(15), itm.hardware(2, 0x8000400, 4), itm.hardware(0, 4, 1),
                   itm.hardware(13, 0xd0ad, 2) + itm.hardware(20, 0x62c8, 2)]
        data = b"".join(line * 2 + first + itm.local_time(300) for first in firsts)
        traceloom("stats", self.save(data), *PLAIN, "--strict")

    def test_sound_streams_lose_nothing(self):
        for seed in range(40):
            chance = random.Random(seed)
            parts = []
            for _ in range(150):
                size = chance.choice((1, 2, 4))
                value = chance.choice((0, 1, 3, chance.getrandbits(8 * size)))
                word = chance.choice(WORDS) + chance.choice(" \n")
                parts += [itm.text(0, word, 1 + seed % 2 * 3),
                          chance.choice((b"", b"", b"", itm.local_time(chance.randrange(1, 9)),
                                         itm.write(chance.randrange(1, 32), value, size),
                                         itm.enter(15) + itm.leave(15)))]
            with self.subTest(seed=seed):
                traceloom("stats", self.save(b"".join(parts)), *PLAIN, "--strict")


if __name__ == "__main__":
    main()
