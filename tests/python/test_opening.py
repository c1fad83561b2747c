"""What open() takes, and how it says that something is wrong."""

import errno
import inspect
import io
import os
import pickle
import re
import shutil
import warnings

import numpy

import traceloom
from captures import DEMO_ELF, DEMO_INSTRUCTIONS, copy_demo
from package_support import PackageCase, generated, whole
from support import BUILD, DEMO, PYTHON, ROOT, TRACELOOM, main, run
from traceloom._library import ffi, lib

TRACE = DEMO / "trace.bin"


def instructions(capture):
    return sum(batch.instructions.sum() for batch in capture.ranges())


class Inputs(PackageCase):
    def test_paths_bytes_and_files(self):
        content = TRACE.read_bytes()
        for given in (TRACE, str(TRACE), content, bytearray(content), memoryview(content),
                      numpy.frombuffer(content, numpy.uint8), io.BytesIO(content)):
            capture = self.open(given, elf=DEMO_ELF)
            self.assertEqual([instructions(capture) for _ in range(2)], [DEMO_INSTRUCTIONS] * 2)

    def test_bytes_that_change_afterwards(self):
        content = bytearray(TRACE.read_bytes())
        capture = self.open(content, elf=[str(DEMO_ELF)], name="probe")
        content.clear()
        self.assertEqual(instructions(capture), DEMO_INSTRUCTIONS)
        self.assertEqual(capture.sources[0].capture, "probe")

    def test_standard_input_can_be_read_twice(self):
        done = run(PYTHON, "-Bc", f"""import traceloom
c = traceloom.open("-", elf="{DEMO_ELF}")
print(*(sum(b.instructions.sum() for b in c.ranges()) for _ in "12"))""",
                   input=TRACE.read_bytes(), text=False)
        self.assertEqual(done.stdout.split(), [b"%d" % DEMO_INSTRUCTIONS] * 2)

    def test_a_name_that_is_not_utf8(self):
        folder = copy_demo(self.scratch()).rename(self.scratch() / os.fsdecode(b"caf\xe9 @=1"))
        self.assertTrue(os.path.exists(self.open(folder).code_files[0].path))

    def test_a_change_of_folder(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(DEMO)
        capture = self.open("trace.bin", elf="demo.elf")
        os.chdir("/")
        first = capture.ranges()
        next(first)
        first.close()
        self.assertEqual(instructions(capture), DEMO_INSTRUCTIONS)

    def test_a_value_for_one_of_several_captures(self):
        capture = self.open([DEMO, TRACE], elf={TRACE: DEMO_ELF}, rate={DEMO: 1000})
        self.assertEqual(instructions(capture), 2 * DEMO_INSTRUCTIONS)
        self.assertEqual([source.hertz for source in capture.sources], [1000, None])

    def test_it_has_every_option_that_shapes_a_capture(self):
        of_commands = {"help", "version", "json", "format", "output", "by"}
        helps = "".join(run(TRACELOOM, command, "--help").stdout
                        for command in ("export", "profile", "backtrace", "stats"))
        listed = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", helps, re.MULTILINE))
        own = {name.strip("_").replace("_", "-")
               for name in [*inspect.signature(traceloom.open).parameters, "at"]}
        self.assertGreater(len(listed), 20)
        self.assertEqual(listed - of_commands - own, set())


class Errors(PackageCase):
    def test_they_have_the_message_of_the_command_line(self):
        missing = self.scratch() / "missing"
        for kind, path, options, words in (
                (FileNotFoundError, missing, {}, []),
                (traceloom.FormatError, DEMO, {"elf": TRACE}, ["--elf", TRACE]),
                (ValueError, DEMO, {"buffer": "none"}, ["--buffer=none"]),
                (ValueError, DEMO, {"from_": "soon"}, ["--from=soon"])):
            with self.assertRaises(kind) as caught:
                traceloom.open(path, **options)
            self.assertIsInstance(caught.exception, traceloom.Error)
            self.assertIn(str(caught.exception),
                          run(TRACELOOM, "stats", path, *words, status=None).stderr)

    def test_they_cross_processes(self):
        with self.assertRaises(traceloom.Error) as caught:
            traceloom.open(DEMO, elf=TRACE)
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((str(copy), copy.remedy), (str(caught.exception), "give_bytes"))
        self.assertRaises(TypeError, pickle.dumps, self.open(DEMO))

    def test_wrong_arguments(self):
        for options in ({"id": 128}, {"threads": 0}, {"rate": 0}, {"cpu": -1}, {"core": "a\0"},
                        {"elf": {"other": DEMO_ELF}}, {"bin": (TRACE, -1)}, {"from_": 9, "to": 1},
                        {"from_": "1ticks", "to": "9instructions"}):
            with self.subTest(options):
                self.assertRaises(ValueError, traceloom.open, DEMO, **options)
        for options in ({"id": "16"}, {"rate": 1.5}, {"elf": 1}, {"from_": 0.1}, {"symfs": []}):
            self.assertRaises(TypeError, traceloom.open, DEMO, **options)
        self.assertRaises(TypeError, traceloom.open, None)
        self.assertRaises(ValueError, traceloom.open, [])

    def test_a_file_that_changes_while_it_is_open(self):
        folder = copy_demo(self.scratch())
        capture = self.open(folder)
        (folder / "trace.bin").write_bytes(b"")
        self.assertRaisesRegex(OSError, "it changed", instructions, capture)

    def test_nothing_is_left_open(self):
        before = len(os.listdir("/proc/self/fd"))
        with traceloom.open(DEMO) as capture:
            instructions(capture)
        with self.assertRaises(OSError) as caught:
            traceloom.open(DEMO, "missing")
        self.assertEqual(len(os.listdir("/proc/self/fd")), before)
        self.assertIn(os.strerror(errno.ENOENT), str(caught.exception))


class Loss(PackageCase):
    def test_it_is_a_warning_at_the_callers_line(self):
        with traceloom.open(generated() / "damaged") as capture:
            with self.assertWarns(traceloom.LossWarning) as caught:
                whole(capture.ranges())
        self.assertIn("package_support.py", caught.filename)
        self.assertEqual(caught.warnings[0].message.code, "bad_packet")
        self.assertTrue(capture.is_lossy)

    def test_sound_trace_gives_none(self):
        with warnings.catch_warnings(), traceloom.open(DEMO, strict=True) as capture:
            warnings.simplefilter("error")
            self.assertEqual(instructions(capture), DEMO_INSTRUCTIONS)

    def test_strict(self):
        capture = self.open(generated() / "damaged", strict=True)
        self.assertRaisesRegex(traceloom.LossError, "a bad packet", instructions, capture)

    def test_opening_warns_once(self):
        given = []
        capture = self.open(TRACE, elf=DEMO_ELF, core="Cortex-A999", on_warning=given.append)
        instructions(capture)
        self.assertEqual([each.code for each in given].count("unknown_core"), 1)


class Declarations(PackageCase):
    def test_they_agree_with_the_compiler(self):
        structs = [name for name in ffi.list_types()[1] if name.startswith("tl_")
                   and ffi.typeof(f"struct {name}").fields]
        self.assertGreater(len(structs), 80)
        checks = [f"sizeof(struct {name}) == {ffi.sizeof(f'struct {name}')}" for name in structs]
        checks += [f"offsetof(struct {name}, {field}) == {place.offset}" for name in structs
                   for field, place in ffi.typeof(f"struct {name}").fields]
        run("cc", "-fsyntax-only", "-I", ROOT / "include", "-xc", "-", input="".join(
            ["#include <traceloom.h>\n", *(f'_Static_assert({each}, "");\n' for each in checks)]))

    def test_they_have_every_exported_function(self):
        maps = "".join(path.read_text() for path in ROOT.glob("src/*/exports.map"))
        self.assertEqual([name for name in re.findall(r"(tl_\w+);", maps)
                          if not hasattr(lib, name)], [])

    def test_a_build_that_had_no_cffi(self):
        folder = self.scratch()
        shutil.copytree(BUILD / "python/traceloom", folder / "traceloom",
                        ignore=shutil.ignore_patterns("_parsed.py", "__pycache__"))
        done = run(PYTHON, "-Bc", f"import traceloom; print(traceloom.open('{DEMO}').health())",
                   env={**os.environ, "PYTHONPATH": str(folder)})
        self.assertIn(f"'instructions': {DEMO_INSTRUCTIONS}", done.stdout)


if __name__ == "__main__":
    main()
