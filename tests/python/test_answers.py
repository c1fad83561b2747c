"""The answers equal the command line's, whatever was asked of the capture before."""

import os

import traceloom
from captures import DEMO_ELF
from package_support import PackageCase, flags, generated
from support import (CORPUS, DEMO, PYTHON, ROOT, TRACELOOM, json_lines, json_object, main,
                     needs_corpus, run)


class Answers(PackageCase):
    def compare(self, captures, function, **options):
        capture = self.open(captures, **options)
        self.assertEqual(capture.backtrace(), json_object("backtrace", *captures, *flags(options)))
        words = [*captures, *flags(options)]
        self.assertEqual(capture.profile(), json_object("profile", *words))
        self.assertEqual(capture.calls(function),
                         json_object("calls", *words, "--function", function))
        self.assertEqual(capture.health(), json_object("stats", *words))
        self.assertEqual(capture.profile(lines=True),
                         json_object("profile", *words, "--by=line", status=None))

    def test_a_snapshot(self):
        self.compare([DEMO], "partition")

    def test_a_window(self):
        self.compare([DEMO], "partition", rate=10**9, from_="+20us", to=60000)

    def test_loss_and_the_hints_for_it(self):
        self.compare([generated() / "perf.data"], "leaf", symfs=generated() / "partial")

    def test_filters(self):
        self.compare([generated() / "perf.data"], "leaf", symfs=generated() / "root",
                     thread=["worker", 200], cpu=1)

    def test_several_captures_of_which_one_is_empty(self):
        empty = self.scratch() / "empty.bin"
        empty.write_bytes(bytes(64))
        self.compare([DEMO / "trace.bin", empty, DEMO / "trace.bin"], "partition", elf=DEMO_ELF,
                     source="etmv4,id=0x10", framing="frames")

    @needs_corpus
    def test_firmware(self):
        self.compare([CORPUS / "workloads/rtos/etm"], "control_step")

    def test_a_crash_and_that_warnings_do_not_outlast_their_answer(self):
        firmware = ROOT / "examples/demo/firmware"
        options = {"elf": firmware / "logger.elf", "memory": f"{firmware}/ram.bin@0x20000000"}
        capture = self.open(firmware / "mtb.bin", **options)
        self.assertEqual(capture.backtrace(20)["warnings"][-1]["code"], "memory_is_later")
        self.assertEqual(capture.backtrace(),
                         json_object("backtrace", firmware / "mtb.bin", *flags(options)))

    def test_a_backtrace_at_a_moment(self):
        self.assertEqual(self.open(DEMO).backtrace("end-5000"),
                         json_object("backtrace", DEMO, "--at=end-5000"))

    def test_a_function_that_never_ran(self):
        self.assertRaisesRegex(traceloom.Error, "nowhere", self.open(DEMO).calls, "nowhere")

    def test_an_empty_result_says_why(self):
        capture = self.open(DEMO / "trace.bin")
        for ask in (capture.profile, capture.backtrace, lambda: capture.calls("start")):
            with self.assertRaisesRegex(traceloom.EmptyError, "no image covers") as caught:
                ask()
            self.assertIn("--elf", traceloom.hint(caught.exception.remedy))
        self.assertTrue(capture.health()["empty"])


class Logs(PackageCase):
    def test_records_are_merged_by_time(self):
        options = {"meta": generated() / "app.rta.xml"}
        for names in (["uia.bin"], ["two_cores.bin"], ["uia.bin", "two_cores.bin"]):
            paths = [generated() / name for name in names]
            self.assertEqual(list(self.open(paths, **options).logs()),
                             json_lines("log", *paths, *flags(options)))

    def test_ports(self):
        path = self.scratch() / "swo.bin"
        path.write_bytes(b"".join(bytes([port << 3 | 1, byte]) for port in (0, 3)
                                  for byte in b"caf\xe9 \xe2\x80\xa8 %d\n" % port * 5000))
        options = {"source": "itm", "framing": "none"}
        capture = self.open(path, **options)
        self.assertEqual(list(capture.logs()), json_lines("log", path, *flags(options)))
        self.assertEqual({line["channel"] for line in capture.logs(port=3)}, {3})

    def test_missing_code_is_no_loss_of_text(self):
        capture = self.open(DEMO / "trace.bin", strict=True)
        self.assertEqual(list(capture.logs()), [])
        self.assertRaises(traceloom.LossError, capture.health)


class Exports(PackageCase):
    def test_each_format(self):
        folder = self.scratch()
        paths = [DEMO, generated() / "damaged", generated() / "armnn.bin"]
        for each in traceloom.export_formats():
            ours, theirs = folder / each.name, folder / f"{each.name}.cli"
            ours.mkdir(), theirs.mkdir()
            self.open(paths).export(each.name, ours / "out")
            run(TRACELOOM, "export", *paths, "--format", each.name, "-o", theirs / "out")
            self.assertEqual(*({file.name: file.read_bytes() for file in side.iterdir()}
                               for side in (ours, theirs)))

    def test_refusals(self):
        capture = self.open(generated() / "demo")
        self.assertRaisesRegex(ValueError, "folded", capture.export, "none", self.scratch() / "out")
        self.assertRaises(traceloom.Error, capture.export, "folded", generated() / "demo/trace.bin")


class Example(PackageCase):
    def test_from_a_capture_to_a_table_and_a_plot(self):
        folder = self.scratch()
        done = run(PYTHON, "-B", ROOT / "examples/python/plot.py", DEMO, "-o", folder / "plot.png",
                   env={**os.environ, "MPLCONFIGDIR": str(folder)})
        costliest = json_object("profile", DEMO)["functions"][0]
        self.assertRegex(done.stdout, rf"{costliest['name']} +{costliest['instructions']}\b")
        self.assertEqual((folder / "plot.png").read_bytes()[1:4], b"PNG")


if __name__ == "__main__":
    main()
