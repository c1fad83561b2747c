"""Listings, profiles and exports of the demo capture."""

import os
import resource
import struct

from captures import FORMATS, DEMO_ELF, DEMO_INSTRUCTIONS, copy_demo, coverage, folded, functions
from support import (DEMO, ROOT, TestCase, assemble, json_lines, json_object, main, needs_cross,
                     traceloom)
from tracegen import qemu
from tracegen.etm4 import encode


class Listings(TestCase):

    def test_instructions(self):
        listed = [
            each for each in json_lines("decode", DEMO, "--instructions")
            if each["kind"] == "instruction"]
        self.assertEqual(len(listed), DEMO_INSTRUCTIONS)
        self.assertEqual([listed[-1][key] for key in ("function", "line", "text")],
                         ["system_call", 17, "svc #0"])

    def test_last(self):
        for words in ([], ["--instructions"]):
            whole = traceloom("decode", DEMO, *words).stdout.splitlines()
            for count in (1, 3000):
                last = traceloom("decode", DEMO, *words, "--last", count).stdout.splitlines()
                self.assertEqual(last, whole[-count:])

    def test_thumb_and_unknown_opcodes(self):
        folder = self.scratch()
        (folder / "code").write_bytes(
            assemble("it eq; moveq r0, r1; lda r0, [r1]; .inst.w 0xfb7f1ff3; bx lr",
                     "thumbv8m.main"))
        (folder / "trace").write_bytes(encode("sync; on; address 1000 t32 a32; atoms E"))
        listed = json_lines("decode", folder / "trace", "--bin", f"{folder}/code@0x1000", "--core",
                            "Cortex-M33", "--instructions")
        self.assertEqual([each["text"] for each in listed if "text" in each],
                         ["it eq", "moveq r0, r1", "lda r0, [r1]", ".inst 0xfb7f1ff3", "bx lr"])

    def test_filters(self):

        def count(*words):
            return sum(each["instructions"] for each in json_lines("decode", DEMO, *words)
                       if each["kind"] == "range")

        self.assertEqual(count("--function", "next_random"), 3600)
        self.assertEqual(count("--thread", 42), DEMO_INSTRUCTIONS)
        self.assertEqual(json_lines("decode", DEMO, "--thread", 7, status=1), [])
        early, late = count("--to", 50000), count("--from", 50001)
        self.assertTrue(early and late)
        self.assertEqual(early + late, DEMO_INSTRUCTIONS)


class Profiles(TestCase):

    def test_counts(self):
        found = functions(DEMO)
        self.assertEqual([found[name]["calls"] for name in ("fibonacci", "next_random")],
                         [1219, 400])
        self.assertEqual(found["start"]["inclusive"], DEMO_INSTRUCTIONS)
        self.assertEqual(found, functions(DEMO, "--plain"))

    def test_a_thread_can_be_selected(self):
        self.assertEqual(functions(DEMO, "--thread=42"), functions(DEMO))
        traceloom("profile", DEMO, "--thread=7", status=1)

    def test_an_option_of_another_command_is_refused(self):
        self.assertIn("no option --last", traceloom("profile", DEMO, "--last=7", status=2).stderr)

    def test_captures_are_summed(self):
        twice = folded(DEMO, copy_demo(self.scratch()))
        self.assertEqual(twice, {stack: 2 * count for stack, count in folded(DEMO).items()})

    def test_pc_samples_alone(self):
        found = functions(DEMO)
        path = self.scratch() / "swo.bin"
        path.write_bytes(b"".join(
            struct.pack("<BI", 0x17,
                        int(found[name]["address"], 16) + 4)
            for name in ["sort"] * 30 + ["fibonacci"] * 10))
        profile = json_object("profile", path, "--elf", DEMO_ELF)
        self.assertTrue(profile["sampled"])
        self.assertEqual([(each["name"], each["samples"]) for each in profile["functions"]],
                         [("sort", 30), ("fibonacci", 10)])

    @needs_cross
    def test_an_object_file_names_nothing(self):
        path = qemu.build(ROOT / "examples/demo/demo.c", self.scratch() / "demo.o", "-c")
        self.assertEqual(list(functions(DEMO, "--bin", f"{path}@0x400000")), ["[demo.o]"])

    def test_coverage_has_what_never_ran(self):
        records = coverage(DEMO)
        self.assertIn(["0", "report_failure"], records["FNDA"])
        self.assertIn(["1219", "fibonacci"], records["FNDA"])
        self.assertIn(["87", "0"], records["DA"])


class Files(TestCase):

    def test_a_failed_write_keeps_the_old_file(self):
        path = self.scratch() / "out"
        path.write_text("old")
        for name in FORMATS:
            done = traceloom("export", DEMO, "--format", name, "-o", path, status=1,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
            self.assertIn("File too large", done.stderr)
            self.assertEqual((path.read_text(), os.listdir(path.parent)), ("old", ["out"]))

    def test_an_empty_export_is_an_error(self):
        folder = self.scratch()
        (folder / "swo.bin").write_bytes(b"\x01A" * 99)
        for name in FORMATS[:6]:
            done = traceloom("export", folder / "swo.bin", "--format", name, "-o", folder / "out",
                             status=1)
            self.assertIn("would be empty", done.stderr)
        self.assertEqual(os.listdir(folder), ["swo.bin"])

    def test_names_stay_text(self):
        folder = copy_demo(self.scratch())
        (folder / "demo.elf").write_bytes(DEMO_ELF.read_bytes().replace(
            b"shuffle_and_sort", b'</script>;\n\x1b[,"x'))
        for name in ("folded", "callgrind", "lcov", "chrome", "html"):
            text = traceloom("export", folder, "--format", name, "-o", "-").stdout
            self.assertNotIn("\x1b", text)
            self.assertNotIn(">;\n", text)
        self.assertEqual(len(folded(folder)), len(folded(DEMO)))


if __name__ == "__main__":
    main()
