"""Watches, counters, coverage and `top`, against what QEMU and other tools found."""

import csv
import json

from support import CORPUS, TestCase, json_lines, json_object, main, needs_corpus, traceloom
from tracefiles import parse
from watching import columns, table

RTOS = CORPUS / "workloads/rtos"
CASES = CORPUS / "cases/firmware"
FIELD = CORPUS / "captures/field"
FIRMWARE = ("--elf", RTOS / "firmware.elf")


def truth():
    return json.loads((RTOS / "truth.json").read_text())


@needs_corpus
class Watches(TestCase):
    def test_each_write_with_its_name_and_time(self):
        first = truth()["first_timestamp"]
        expected = {name: [(first + cycle, value)
                           for cycle, value in zip(each["cycles"], each["values"])]
                    for name, each in truth()["watches"].items()}
        for capture in ("swo.bin", "etm-itm"):
            names, *rows = table(RTOS / capture, *FIRMWARE)
            self.assertEqual({name: [(int(row[0]), int(row[at], 0)) for row in rows if row[at]]
                              for at, name in enumerate(names) if at}, expected)
        listed = json_lines("decode", RTOS / "swo.bin", *FIRMWARE)
        self.assertEqual({name: [(each["timestamp"], int(each["shown"], 0)) for each in listed
                                 if each.get("variable") == name] for name in expected}, expected)

    def test_a_short_buffer_or_window_has_the_names_too(self):
        for words in ([RTOS / "etb-wrapped.bin"], [RTOS / "swo.bin", "--to", 5001000]):
            self.assertEqual(set(columns(*words, *FIRMWARE)), set(truth()["watches"]))

    def test_real_hardware_agrees_with_its_vendor_s_tool(self):
        with open(FIELD / "stm32h747-swo/expected-ctrace.csv") as file:
            values = [int(row["value"], 0) for row in csv.DictReader(file) if row["value"]]
        found = ",".join(columns(FIELD / "stm32h747-swo/snapshot")["watch 0"])
        self.assertIn(",".join(map(str, values[:200])), found)

    def test_counters_and_numbers(self):
        self.assertEqual({name: cells[-1] for name, cells
                          in columns(CASES / "dwt-counters.bin").items()},
                         {"sleep wraps": "60", "cpi wraps": "20", "exception wraps": "20",
                          "load_store wraps": "20"})
        self.assertEqual(columns(CASES / "itm-numbers.bin"),
                         {"channel 1": "10 20 65 100 2000 16706 48 10 13".split()})

    def test_a_port_with_bytes_of_text_and_words_of_numbers(self):
        self.assertEqual(columns(FIELD / "stm32f105-swo/snapshot")["channel 1"],
                         "2 2 11 35 235".split() * 8)


@needs_corpus
class Coverage(TestCase):
    def test_lines_and_branches(self):
        expected = truth()["coverage"]
        done = traceloom("export", RTOS / "etm", "--format", "lcov", "-o", "-")
        source = parse(done.stdout)["src/pump.c"]
        skipped, = expected["lines_only_skipped"]
        self.assertRegex(done.stderr, f"pump.c: lines left out as unknown.*: {skipped}\n")
        self.assertEqual({line for line, count in source.lines.items() if count},
                         set(expected["executed_lines"]) - {skipped})
        self.assertEqual({line for line, count in source.lines.items() if not count},
                         set(expected["unexecuted_lines"]))
        branches = {}
        for each in expected["conditional_branches"]:
            sides = [each["taken"], each["not_taken"]]
            branches.setdefault(each["line"], []).extend(sides if any(sides) else [None, None])
        self.assertEqual(source.branches, branches)

    def test_the_listing_has_the_conditions(self):
        for each in truth()["coverage"]["instructions_only_skipped"]:
            listed = json_lines("decode", RTOS / "etm", "--instructions", "--function",
                                each["function"], "--last", 60)
            text, = {one["text"] for one in listed if one.get("address") == each["address"]}
            self.assertRegex(text, r"^[a-z]{3}(eq|ne|lt|le|gt|ge|lo|hs)\b")


@needs_corpus
class Top(TestCase):
    def test_handlers_and_functions(self):
        expected = truth()
        for capture in ("swo.bin", "etm", "etm-itm"):
            found = json_object("top", RTOS / capture, *FIRMWARE)
            self.assertEqual(
                {each["function"]: (each["count"], each.get("minimum") and {
                    "min": each["minimum"], "max": each["maximum"], "total": each["total"]})
                 for each in found["handlers"]},
                {each["handler"]: (each["count"], each["elapsed_cycles"])
                 for each in expected["exceptions"].values()})
        self.assertEqual({each["name"]: each["instructions"] for each in found["functions"]},
                         {name: each["instructions"] for name, each in expected["functions"].items()
                          if each["instructions"]})
        self.assertEqual([each["text"] for each in found["lines"]], expected["text"].splitlines())
        self.assertEqual({each["name"]: (each["count"], int(each["shown"], 0))
                          for each in found["values"]},
                         {name: (len(each["values"]), each["values"][-1])
                          for name, each in expected["watches"].items()})


if __name__ == "__main__":
    main()
