"""Every piece of advice is provoked and then followed, after which the complaint has to be gone.

The test of a hint in hints.c is named after its remedy, or is in test_forms.py.
"""

import gzip
import json
import random
import re
import shutil

from captures import DEMO_ELF, DEMO_INSTRUCTIONS, copy_demo, uia_log
from support import DEMO, ROOT, assemble, json_object, main, run, traceloom
from systems import (CALLER, KERNEL, KERNEL_FUNCTIONS, LINKED, MOVED, PROGRAM, SystemCase,
                     with_kernel)
from tracegen import dwarf, elf, frames, jitdump, uia
from tracegen.a64 import RandomProgram
from tracegen.code import Code
from tracegen.etm4 import encode
from tracegen.linux import Loaded, System
from tracegen.unit import Settings, Unit

HINTS = {remedy: "".join(re.findall(r'"([^"]*)"', text)) for remedy, text in re.findall(
    r'\{"(\w+)",((?:\s*"[^"]*")+)\}', (ROOT / "src/lib/report/hints.c").read_text())}
OF_FORMS = re.compile("dump_bytes|dump_in_hex|export_bytes|state_anyway|state_framing|unpack")
LOOP = Code({"main": "nop; b main"})
TRACE = encode(f"sync; on; address {PROGRAM:x} a64 el=0; atoms EEEEEEEE") * 8
DRIVER = Code({"driver_ioctl": "nop; bl sys_getpid; ret"})
DEMO_TRACE = DEMO / "trace.bin"


class Case(SystemCase):
    def complaint(self, advice, *words):
        """Runs a command that has to give some advice, and returns the line that has it."""
        said = traceloom(*words, status=None).stderr
        self.assertIn(HINTS.get(advice, advice), said)
        return next(line for line in said.splitlines() if HINTS.get(advice, advice) in line)

    def followed(self, *words):
        done = traceloom(*words, "--strict")
        self.assertNotIn("warning", done.stderr)
        return done

    def instructions(self, *words):
        return json.loads(self.followed("profile", *words, "--json").stdout)["instructions"]

    def loop(self):
        return self.put("trace", TRACE), self.put("program", elf.program(LOOP, PROGRAM))


class Hints(Case):
    def test_no_hint_lacks_a_test(self):
        tests = "".join(path.read_text() for path in ROOT.glob("tests/cli/test_*.py"))
        self.assertIn("give_code", HINTS)
        self.assertEqual([each for each in HINTS
                          if f"def test_{each}(" not in tests and not OF_FORMS.match(each)], [])

    def test_check_filters(self):
        system = System()
        self.start(system, 10, "/bin/caller", CALLER).run()
        words = self.words(system)
        for flag, wrong, right in (("--process", "callr", "caller"), ("--thread", "9", "10"),
                                   ("--binary", "callr", "caller"), ("--cpu", "7", "0")):
            line = self.complaint("; traceloom ", "profile", *words, flag, wrong)
            command = re.search(r"; traceloom (.*) (lists|shows)", line)[1]
            self.assertIn(right, traceloom(*command.split(), *words).stdout)
            self.assertTrue(self.instructions(*words, flag, right))

    def test_list_sources(self):
        self.complaint("list_sources", "profile", DEMO, "--id", "3")
        source, = json_object("info", DEMO)["sources"]
        self.assertEqual(self.instructions(DEMO, "--id", source["id"]), DEMO_INSTRUCTIONS)

    def test_check_protocol(self):
        trace, program = self.loop()
        words = [trace, "--elf", program, "--framing", "none", "--source"]
        self.complaint("check_protocol", "profile", *words, "stm")
        self.assertEqual(self.instructions(*words, "etmv4"), 128)

    def test_give_as_code(self):
        trace, program = self.loop()
        self.complaint("give_as_code", "profile", trace, program)
        self.assertEqual(self.instructions(trace, "--elf", program), 128)

    def test_place_code(self):
        trace, program = self.loop()
        plain = self.put("plain", LOOP.assemble())
        self.complaint("place_code", "profile", trace)
        self.complaint("place_code", "profile", trace, "--bin", f"{plain}@0x1000")
        self.assertEqual(self.instructions(trace, "--elf", program), 128)
        self.assertEqual(self.instructions(trace, "--bin", f"{plain}@{PROGRAM:#x}"), 128)

    def test_give_base(self):
        trace = self.put("trace", TRACE)
        library = self.put("library", elf.program(LOOP))
        placed = ["--elf", f"{library}@{PROGRAM - elf.TEXT_OFFSET:#x}"]
        self.complaint("give_base", "profile", trace, "--elf", library)
        self.assertEqual(self.instructions(trace, *placed), 128)
        system = System()
        system.start(10, "/bin/other", LOOP, PROGRAM).run(until="main")
        self.complaint("give_base", "profile", *self.words(system), "--elf", library)
        self.assertTrue(self.instructions(*self.words(system), *placed))

    def test_give_bytes(self):
        trace, _ = self.loop()
        plain = self.put("plain", LOOP.assemble())
        self.complaint("give_bytes", "profile", trace, "--elf", plain)
        self.assertEqual(self.instructions(trace, "--bin", f"{plain}@{PROGRAM:#x}"), 128)

    def test_give_code(self):
        system = System()
        system.start(10, "/bin/caller", CALLER, PROGRAM).run()
        recording, *symfs = self.words(system)
        self.complaint("give_code", "profile", recording)
        program = self.install("/bin/caller", CALLER, PROGRAM)
        self.assertEqual(self.instructions(recording, "--elf", program), 2)
        self.assertEqual(self.instructions(recording, *symfs), 2)

    def test_give_metadata(self):
        build = uia.Build()
        log = self.put("log", build.packet([build.record(10, "print", "%d apples", 7)]))
        self.complaint("give_metadata", "log", log)
        self.assertIn("7 apples", self.followed("log", log, *build.write(self.folder)).stdout)

    def test_open_trace_file(self):
        self.complaint("open_trace_file", "profile", DEMO, "--source", "etmv4")
        self.assertEqual(self.instructions(DEMO_TRACE, "--source", "etmv4", "--elf", DEMO_ELF),
                         DEMO_INSTRUCTIONS)

    def test_state_id(self):
        trace = self.put("frames", frames.frame([(0x10, TRACE)]))
        words = [trace, "--elf", self.loop()[1], "--framing", "frames", "--source"]
        self.complaint("state_id", "profile", *words, "etmv4", "--source", "stm")
        self.assertEqual(self.instructions(*words, "etmv4", "--source", "stm,id=0x20"), 128)

    def test_state_source(self):
        """The atoms fit whether or not WFI is a waypoint."""
        code = self.put("plain", assemble("top: nop; wfi; nop; b top"))
        words = [self.loop()[0], "--bin", f"{code}@{PROGRAM:#x}"]
        line = self.complaint("state_source", "profile", *words)
        choices = re.search(r"using (\S+), but (\S+) fits", line).groups()
        self.assertEqual({self.instructions(*words, "--source", each) for each in choices},
                         {128, 256})


class LinuxHints(Case):
    def call(self, system, *choices):
        self.start(system, 10, "/bin/caller", CALLER).run().run(*choices).run().run(*choices)
        return system

    def test_give_kernel(self):
        system = self.call(with_kernel(), "sys_getpid")
        self.complaint("give_kernel", "profile", *self.words(system))
        self.assert_exact(system, "--elf", self.put("vmlinux", elf.kernel(KERNEL, LINKED)))

    def test_give_module(self):
        """The module's build ID is in a section, since it has no segments."""
        self.install_vmlinux()
        system = with_kernel()
        system.kernel.append(Loaded("[driver]", DRIVER, MOVED - 0x100000))
        system.recording.map(-1, "/lib/driver.ko", MOVED - 0x100000, elf.PAGE)
        system.recording.build_id("/lib/driver.ko", "ab" * 20, True)
        self.call(system, "sys_ioctl", "driver_ioctl")
        self.complaint("give_module", "profile", *self.words(system))
        module = self.put("renamed.ko", elf.module(DRIVER, "ab" * 20))
        self.assert_exact(system, "--elf", module)
        module = module.rename(self.symfs / module.name)
        self.assert_exact(system)
        module.unlink()
        self.copy_kcore(*system.kernel)
        self.assert_exact(system)

    def test_record_kcore(self):
        self.put("symfs/vmlinux", elf.kernel(Code(
            {**KERNEL_FUNCTIONS, "sys_ioctl": "b sys_getpid; ret", "dispatch": "nop; b idle; ret"}),
            LINKED))
        system = self.call(with_kernel(code=Code(
            {**KERNEL_FUNCTIONS, "dispatch": "nop; b.ne idle; ret"})), False)
        self.complaint("record_kcore", "profile", *self.words(system))
        self.copy_kcore(*system.kernel)
        self.assert_exact(system)

    def compile_and_call(self, has_dump):
        arena = 0xffff80000000
        code = Code({"compiled": "nop; ret"})
        system = System()
        host = self.start(system, 10, "/bin/host", Code({"main": "svc 1; blr; b main"}))
        system.recording.map(10, "//anon", arena, elf.PAGE, arena)
        dump = jitdump.Dump(10, False)
        if has_dump:
            system.recording.map(10, "/absent/jit-10.dump", 0xffff70000000, elf.PAGE)
        dump.load(system.recording.time, "compiled", arena, code.assemble())
        host.run().memory.append(Loaded("[jit]", code, arena))
        host.run(arena)
        return system, dump.data

    def test_record_jitdump(self):
        self.complaint("record_jitdump", "profile", *self.words(self.compile_and_call(False)[0]))
        system, dump = self.compile_and_call(True)
        self.put("symfs/absent/jit-10.dump", dump)
        self.assert_exact(system)

    def test_give_symfs(self):
        system, dump = self.compile_and_call(True)
        self.put("symfs/absent/jit-10.dump", dump)
        self.complaint("give_symfs", "profile", self.words(system)[0])
        self.assert_exact(system)


class Messages(Case):
    def test_compressed_code_is_expanded(self):
        trace, program = self.loop()
        packed = self.put("packed.gz", gzip.compress(program.read_bytes()))
        self.complaint("with gzip -d", "profile", trace, "--bin", f"{packed}@0")
        self.complaint("with gzip -d", "profile", trace, "--elf", packed)
        run("gzip", "-d", packed)
        self.assertEqual(self.instructions(trace, "--elf", self.folder / "packed"), 128)

    def test_a_cut_program_is_copied_again(self):
        trace, program = self.loop()
        for size in (3, 40, 100, program.stat().st_size - 1):
            cut = self.put("cut", program.read_bytes()[:size])
            self.complaint("copy it again", "profile", trace, "--elf", cut)
            self.assertNotIn("-g", traceloom("export", trace, "--elf", cut, "--format", "lcov",
                                             "-o", "-", status=1).stderr.replace(str(cut), ""))
        self.assertEqual(self.instructions(trace, "--elf", shutil.copy(program, cut)), 128)

    def test_an_object_file_is_linked(self):
        trace, program = self.loop()
        self.complaint("give the linked program", "profile", trace, "--elf",
                       self.put("code.o", elf.module(LOOP)))
        self.assertEqual(self.instructions(trace, "--elf", program), 128)

    def test_an_address_is_written_in_full(self):
        trace, _ = self.loop()
        plain = self.put("plain", LOOP.assemble())
        self.complaint("as in FILE@0x", "profile", trace, "--bin", plain)
        self.complaint("with 0x", "profile", trace, "--bin", f"{plain}@{PROGRAM:08x}")
        self.assertEqual(self.instructions(trace, "--bin", f"{plain}@0x{PROGRAM:08x}"), 128)

    def test_a_program_is_built_with_lines(self):
        trace, program = self.loop()
        words = ["export", trace, "--elf", program, "--format", "lcov", "-o", "-"]
        self.complaint("build it with -g", *words)
        self.put("program", elf.program(LOOP, PROGRAM, more=dwarf.sections(
            [dwarf.Function("main", ("a.c", 1), PROGRAM, [("a.c", 1), ("a.c", 2)])])))
        self.assertIn("DA:2,64", self.followed(*words).stdout)

    def test_an_ini_file_is_saved_as_utf8(self):
        ini = copy_demo(self.folder) / "trace.ini"
        text = ini.read_text()
        ini.write_text(text, "utf-16")
        self.complaint("save it as UTF-8", "profile", ini.parent)
        for encoding in ("utf-8", "utf-8-sig"):
            ini.write_text(text, encoding)
            self.assertEqual(self.instructions(ini.parent), DEMO_INSTRUCTIONS)

    def test_align_captures(self):
        words = ["decode", DEMO, DEMO_TRACE, "--elf", DEMO_ELF, "--last", "1"]
        self.complaint("align_captures", *words)
        self.followed(*words, "--rate", "1000000", "--offset", "0")

    def test_clocks_get_a_rate_and_an_offset(self):
        build = uia.Build()
        log = self.put("log", uia_log(build))
        words = [DEMO, log, *(f"{log}={word}" if index % 2 else word
                              for index, word in enumerate(build.write(self.folder)))]
        rate, offsets = ["--rate", f"{DEMO}=1000000"], ["--offset", "0"]
        export = ["export", *words, "--format", "chrome", "-o", "-"]
        self.complaint("with --rate", *export)
        self.complaint("with --offset", *export, *rate)
        self.assertNotIn("with --", traceloom(*export, *rate, *offsets).stderr)

    def test_a_register_is_corrected(self):
        chance = random.Random(1)
        program = RandomProgram(chance, PROGRAM, 30)
        trace = Unit(Settings(speculation=32)).run(program.run(chance, 3000))
        words = [self.put("trace", trace), "--framing", "none", "--bin",
                 f"{self.put('plain', program.code)}@{PROGRAM:#x}", "--source"]
        self.complaint("check TRCIDR8", "profile", *words, "etmv4,TRCIDR8=0")
        self.assertTrue(self.instructions(*words, "etmv4,TRCIDR8=32"))

    def test_the_framing_is_corrected(self):
        trace, program = self.loop()
        words = [trace, "--elf", program, "--framing"]
        self.complaint("framing", "profile", *words, "frames")
        self.assertEqual(self.instructions(*words, "none"), 128)

    def test_a_mistyped_command_leads_to_help(self):
        for words in (["prfile"], ["profile", "--fast"], ["profile"], ["export", DEMO],
                      ["stats", DEMO, "--format", "lcov"], ["listen", "udp:0"]):
            command = self.complaint("; see traceloom", *words).split("; see traceloom")[1]
            self.assertIn("Usage", traceloom(*command.split()).stdout)


if __name__ == "__main__":
    main()
