"""Ranges, elements and flow events as arrays, against what the command line lists."""

import collections
import gc

import numpy
import pandas

import traceloom
from captures import DEMO_INSTRUCTIONS, random_snapshot, totals
from package_support import PackageCase, flags, generated, whole
from support import CORPUS, DEMO, json_lines, json_object, main, needs_corpus, path_digest
from tracegen.unit import Settings


class Ranges(PackageCase):
    def test_they_are_what_ran_in_each_source(self):
        folder = self.scratch()
        runs = random_snapshot(folder, 3, [Settings(timestamps=True), Settings(cycles=True)], 35000)
        capture = self.open(folder)
        batches = list(capture.ranges())
        self.assertGreater(len(batches), 1)
        rows = whole(batches)
        for number, source in enumerate(capture.sources):
            own = rows[rows.source == number]
            self.assertEqual(
                {"instructions": own.instructions.sum(), "ranges": len(own),
                 "path_digest": path_digest(zip(own.start.tolist(), own.end.tolist()))},
                totals(runs[source.id]))

    def test_they_go_into_pandas_after_the_capture_is_gone(self):
        with traceloom.open(DEMO) as capture:
            batches = list(capture.ranges())
        del capture
        gc.collect()
        self.assertIsInstance(batches[0], numpy.recarray)
        self.assertEqual(batches[0][0].start, batches[0]["start"][0])
        table = pandas.concat(map(pandas.DataFrame, batches))
        self.assertEqual(list(table.columns[:3]), ["start", "end", "instructions"])
        self.assertEqual(table.instructions.sum(), DEMO_INSTRUCTIONS)

    def test_each_has_the_latest_timestamp_of_its_source(self):
        latest, expected = 0, []
        for line in json_lines("decode", DEMO, "--rate=1000000", "--offset=7"):
            latest = line["time"] if line["kind"] == "timestamp" else latest
            expected += [latest] * (line["kind"] == "range")
        rows = whole(self.open(DEMO, rate=10**6, offset=7).ranges())
        self.assertEqual(rows.time.tolist(), expected)

    def test_a_filter_leaves_the_other_rows_as_they_are(self):
        options = {"symfs": generated() / "root"}
        rows = whole(self.open(generated() / "perf.data", **options).ranges())
        for thread in (100, 101, 200):
            own = whole(self.open(generated() / "perf.data", thread=thread, **options).ranges())
            self.assertEqual(own.tolist(), rows[rows.thread == thread].tolist())
        own = whole(self.open(generated() / "perf.data", binary="libm.so", **options).ranges())
        self.assertEqual(own.tolist(), rows[rows.start >= 0x7f0000].tolist())

    @needs_corpus
    def test_firmware_has_the_threads_of_its_profile(self):
        capture = self.open(CORPUS / "workloads/rtos/etm-itm")
        table = pandas.DataFrame(whole(capture.ranges()))
        threads = capture.profile()["threads"]
        self.assertEqual(table.groupby("thread").instructions.sum().to_dict(),
                         {each["id"]: each["instructions"] for each in threads})
        self.assertEqual(set(whole(capture.flow()).thread_name), {each["name"] for each in threads})

    def test_order_of_time(self):
        capture = self.open(generated() / "perf.data", symfs=generated() / "root")
        merged = whole(capture.ranges(order="time"))
        self.assertEqual(merged.time.tolist(), sorted(merged.time))
        self.assertCountEqual(merged.tolist(), whole(capture.ranges()).tolist())

    def test_sources_and_code_files_are_numbered_through_the_captures(self):
        capture = self.open(generated() / "perf.data", DEMO, symfs=generated() / "root")
        last = whole(capture.ranges())[-1]
        self.assertEqual(capture.sources[last.source].capture, str(DEMO))
        self.assertEqual(capture.code_files[last.code_file].path, str(DEMO / "demo.elf"))
        self.assertEqual(whole(capture.flow()).source.max(), last.source)


class Symbols(PackageCase):
    def test_a_row_settles_which_program_lay_at_its_address(self):
        words = [generated() / "perf.data"]
        options = {"symfs": generated() / "root"}
        capture = self.open(*words, **options)
        rows = whole(capture.ranges())
        self.assertEqual(
            [place.function for place in capture.locate_all(rows.start, rows.code_file)],
            [line["function"] for line in json_lines("decode", *words, *flags(options))
             if line["kind"] == "range"])
        with self.assertRaisesRegex(traceloom.ArgumentError, "main in /tool, begin in /other"):
            capture.locate(0x401000)
        self.assertEqual(capture.locate(0x7f0000).function, "compute")

    def test_bytes_over_an_elf_file_keep_its_names(self):
        capture = self.open(DEMO / "trace.bin", elf=DEMO / "demo.elf",
                            bin=(DEMO / "demo.elf", 0x400000))
        first = next(capture.ranges())[0]
        self.assertEqual(capture.locate(first.start, first.code_file).function, "start")

    def test_lines_and_inlined_frames(self):
        lines = [line for line in json_lines("decode", DEMO, "--instructions", "--to=3000")
                 if line["kind"] == "instruction"]
        places = self.open(DEMO).locate_all(int(line["address"], 16) for line in lines)
        self.assertEqual(
            [(each.function, each.file, each.line, each.frames[0].function) for each in places],
            [(line["function"], line["file"], line["line"], line.get("inlined", line["function"]))
             for line in lines])

    def test_what_is_not_there(self):
        capture = self.open(DEMO)
        self.assertIsNone(capture.locate(1).binary)
        self.assertIsNone(capture.locate(0x400000, -1).function)
        for arguments in ([-1], [2**64], [0, 1], [0, -2]):
            self.assertRaises(traceloom.ArgumentError, capture.locate, *arguments)
        self.assertRaises(traceloom.ArgumentError, capture.locate_all, [1, 2], [0])


class Elements(PackageCase):
    def test_every_kind_has_its_fields(self):
        rows = whole(self.open(generated() / "mixed").elements())
        lines = json_lines("decode", generated() / "mixed")
        kinds = traceloom.names("element_kind")
        self.assertEqual([(kinds[kind], offset) for kind, offset in rows[["kind", "offset"]]],
                         [(line["kind"], line["offset"]) for line in lines])
        self.assertEqual(rows.end.tolist(), [int(line.get("end", "0"), 16) for line in lines])
        self.assertEqual(rows.value.tolist(), [line.get("value", 0) for line in lines])

    def test_chosen_kinds_have_only_their_own_columns(self):
        table = pandas.DataFrame(whole(self.open(generated() / "damaged").elements("gap")))
        self.assertNotIn("start", table)
        self.assertEqual(list(table.reason.map(traceloom.names("gap_reason"))),
                         [line["reason"] for line in json_lines("decode", generated() / "damaged")
                          if line["kind"] == "gap"])

    def test_text_and_counters(self):
        meta = generated() / "app.rta.xml"
        for name, options in (("uia.bin", {"meta": meta}), ("armnn.bin", {})):
            kinds = ["message", "span_begin", "counter"]
            rows = whole(self.open(generated() / name, **options).elements(*kinds))
            lines = json_lines("decode", generated() / name, *flags(options))
            self.assertCountEqual(rows[["text", "reading"]].tolist(),
                                  [(line["text"], line.get("value", 0))
                                   for line in lines if line["kind"] in kinds])

    def test_wrong_words(self):
        self.assertRaisesRegex(ValueError, "there are range, ", self.open(DEMO).elements, "rang")
        self.assertRaises(ValueError, self.open(DEMO).ranges, order="size")
        self.assertRaises(ValueError, traceloom.names, "element")


class Flow(PackageCase):
    def test_its_calls_are_those_of_the_profile(self):
        table = pandas.concat(map(pandas.DataFrame, self.open(DEMO).flow()))
        kinds = table.kind.map(traceloom.names("flow_kind"))
        self.assertEqual((kinds == "enter").sum(), (kinds == "leave").sum())
        self.assertEqual(
            collections.Counter(table.function[(kinds == "enter") & table.is_call]),
            {each["name"]: each["calls"]
             for each in json_object("profile", DEMO)["functions"] if each["calls"]})


if __name__ == "__main__":
    main()
