"""Stacks from a short trace and from memory, of firmware that crashes under QEMU."""

import re
import sys
from pathlib import Path

from support import ROOT, TestCase, json_object, main, run
from tracegen import cortex_m, etm4, mtb, snapshot
from tracegen.unit import Settings

HERE = Path(__file__).resolve().parent / "firmware"
WAYS = re.search(r"enum \{ (STORE.*) \}", (HERE / "crashes.c").read_text())[1].split(", ")
CALLERS = ["inner", "middle", "outer"]
IN_TASK, IN_MAIN = [*CALLERS, "crashing_task"], [*CALLERS, "main", "Reset_Handler"]
WAITING = {"plain": ["task_yield", "wait_here", "plain_task"],
           "computing": ["task_yield", "wait_here", "compute", "computing_task"]}


def names(thread):
    return [frame["function"] for frame in thread["frames"] if not frame.get("inlined")]


def places(thread):
    return [(frame["function"], frame["address"], frame.get("line")) for frame in thread["frames"]]


class Crashes(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.programs = cls.class_scratch()

    def crash(self, way="STORE", board=cortex_m.M4F, port="ref", flags=("-O2",), **variables):
        """Leaves whole.bin and short.bin in the folder, beside the memory."""
        self.folder = self.scratch()
        self.board = board
        self.program = self.programs / re.sub(r"\W", "_", f"{board.flags}{port}{flags}")
        if not self.program.exists():
            cortex_m.build(board, [HERE / name for name in ("crashes.c", "kernel.c", "port.S")],
                           self.program, ROOT / "examples/demo/firmware/start.S", *flags,
                           f'-DSAVED="{port}"', f"-DPORT={port}", f"-DREVERSED_PORT={port[::-1]}")
        variables = {"way": WAYS.index(way), "has_tasks": 1, **variables}
        packets = cortex_m.crash(board, self.program, self.folder, *(
            f"set var {name} = {int(value)}" for name, value in variables.items()))
        (self.folder / "whole.bin").write_bytes(packets)
        (self.folder / "short.bin").write_bytes(packets[-32 * mtb.PACKET_SIZE:])

    def backtrace(self, trace, *memory):
        words = [word for each in memory for word in ("--memory", self.folder / each)]
        return json_object("backtrace", self.folder / trace, "--elf", self.program, "--source",
                           "mtb", "--write-pointer", mtb.WRAP, *words)

    def with_ram(self, trace="short.bin", *more):
        found = self.backtrace(trace, f"ram.bin@{self.board.ram}", *more)
        self.assertEqual(found["warnings"], [])
        return found

    def check(self, expected):
        """The whole trace is a second witness, which needs no memory."""
        whole = self.backtrace("whole.bin")["threads"][0]
        self.assertEqual(names(self.backtrace("short.bin")["threads"][0])[-1], "[unknown]")
        self.assertEqual([name for name in names(whole) if name != "[unknown]"],
                         [name for name in expected if name != "[unknown]"])
        found = self.with_ram()
        self.assertEqual(names(found["threads"][0]), expected)
        self.assertEqual(places(found["threads"][0]), places(whole)[:len(expected)])
        self.assertEqual(found["threads"][0]["frames"][-1]["origin"], "memory")
        both = self.with_ram("whole.bin")["threads"][0]["frames"]
        self.assertTrue(all(frame.get("confirmed") for frame in both[:len(expected) - 1]), both)
        return found

    def check_tasks(self, found, suffix=""):
        self.assertEqual(found["threads"][0]["name"], "crashing" + suffix)
        self.assertEqual({each["name"]: names(each) for each in found["threads"][1:]},
                         {name + suffix: frames for name, frames in WAITING.items()})

    def test_each_kind_of_exception_frame(self):
        for way, function in (("PLAIN_LEAF", "store_without_rules"), ("PADDED", "store_padded")):
            for uses_floats in (False, True):
                with self.subTest(way=way, uses_floats=uses_floats):
                    self.crash(way, uses_floats=uses_floats)
                    found = self.check([function, *IN_TASK])
                    self.check_tasks(found)
                    self.assertEqual(bool(int(found["registers"]["xpsr"], 16) & 1 << 9),
                                     way == "PADDED")

    def test_a_fault_in_a_handler(self):
        handler = ["store", "in_handler", "SVC_Handler", "call_system"]
        for uses_floats, has_tasks in ((False, True), (True, True), (True, False)):
            with self.subTest(uses_floats=uses_floats, has_tasks=has_tasks):
                self.crash("IN_HANDLER", uses_floats=uses_floats, has_tasks=has_tasks)
                found = self.check(handler + (IN_TASK if has_tasks else IN_MAIN))
                self.assertEqual(found["threads"][0]["frames"][2]["exception"], "SVCall")

    def test_code_that_goes_by_its_frame_pointer(self):
        for board, port in ((cortex_m.M4F, "ref"), (cortex_m.M0, "er")):
            with self.subTest(port=port):
                self.crash(board=board, port=port, flags=("-O0",))
                self.check_tasks(self.check(["store", *IN_TASK]))

    def test_wild_calls(self):
        for way, address in (("WILD_CALL", "0x70000000"), ("NULL_CALL", "0x0")):
            with self.subTest(way=way):
                self.crash(way)
                found = self.with_ram()
                self.assertEqual(names(found["threads"][0])[1:], IN_TASK)
                wild = found["wild_branch"]
                self.assertEqual((wild["kind"], wild["from"]["function"], wild["to"]["address"]),
                                 ("call", "inner", address))

    def test_a_wild_return_gains_no_frame_from_the_link_register(self):
        self.crash("WILD_RETURN")
        for trace in ("whole.bin", "short.bin"):
            found = self.with_ram(trace)
            self.assertEqual(found["wild_branch"]["from"]["function"], "return_to")
            self.assertEqual(names(found["threads"][0]), ["[unknown]", *IN_TASK])

    def test_assembly_that_has_pushed_and_has_no_rules(self):
        self.crash("NO_RULES")
        self.assertNotIn("middle", names(self.with_ram()["threads"][0]))

    def test_the_core_file_that_gdb_writes_in_the_handler(self):
        for has_tasks, callers in ((True, IN_TASK), (False, IN_MAIN)):
            self.crash(has_tasks=has_tasks, uses_floats=True)
            found = self.backtrace("short.bin", "halted.core", "scb.bin@0xe000ed00")
            self.assertEqual(names(found["threads"][0]), ["store", *callers])
            self.assertEqual((found["registers"]["bfar"], found["causes"][0].split(":")[0]),
                             ("0x70000000", "PRECISERR"))

    def test_a_fault_that_shares_its_handler(self):
        self.crash(board=cortex_m.M0, port="er",
                   flags=("-O2", "-Wl,--defsym=NMI_Handler=HardFault_Handler"))
        for memory, exception in (("ram.bin@0x20000000", "Other"), ("halted.core", "HardFault")):
            found = self.backtrace("short.bin", memory)
            self.assertEqual((found["exception"], names(found["threads"][0])),
                             (exception, ["store", *IN_TASK]))

    def test_each_kernel_and_port(self):
        for board, port, flags in (
                (cortex_m.M3, "r", ()), (cortex_m.M33, "xerf", ()), (cortex_m.M33, "xxerf", ()),
                (cortex_m.M4F, "ref", ("-DZEPHYR",)),
                (cortex_m.M33, "ref", ("-DZEPHYR", "-DMONITOR")),
                (cortex_m.M33, "efr", ("-DTHREADX",))):
            with self.subTest(port=port, flags=flags):
                self.crash(board=board, port=port, flags=("-Os", *flags), uses_floats=True)
                self.check_tasks(self.check(["store", *IN_TASK]),
                                 "_task" if "-DMONITOR" in flags else "")


class OtherProfiles(TestCase):
    SOURCE = """volatile int sink;
        __attribute__((noinline)) void leaf(void) { sink++; }
        __attribute__((noinline, target("thumb"))) void inner(void) { leaf(); sink++; }
        __attribute__((noinline)) void outer(void) { inner(); sink++; }
        void Reset_Handler(void) { for (;;) outer(); }"""

    def test_a_core_file_of_both_instruction_sets_gives_what_gdb_does(self):
        folder = self.scratch()
        (folder / "a.c").write_text(self.SOURCE)
        board = cortex_m.Board("virt", 0x40200000, 0x40300000, ["-mcpu=cortex-r5", "-marm"])
        program = cortex_m.build(board, [folder / "a.c"], folder / "a.elf", "-O1")
        steps = ["target remote | qemu-system-arm -M virt -nodefaults -display none -S -gdb stdio"
                 " -kernel a.elf", "set $sp = &stack_top", "break *leaf", "continue", "stepi",
                 "generate-core-file a.core", "set print frame-info location-and-address",
                 "backtrace 4", "kill"]
        # QEMU may exit before GDB has acknowledged the kill, and the last command gives the status.
        steps.append("echo")
        said = run("gdb-multiarch", "-nx", "-batch", program,
                   *(word for step in steps for word in ("-ex", step)), cwd=folder).stdout
        expected = [(name, int(address, 16))
                    for address, name in re.findall(r"#\d +(0x\w+) in (\w+)", said)]
        pc = expected[0][1]
        trace = etm4.encode(f"sync; on; address {pc - 4:x} a32; exception 12; address {pc:x}")
        snapshot.write(folder, trace, [snapshot.Source(Settings().registers(), core="Cortex-R52")],
                       [], framed=False)
        found = json_object("backtrace", folder, "--elf", program, "--memory", folder / "a.core")
        self.assertEqual(len(expected), 4)
        self.assertEqual([(each["function"], int(each["return_address"], 16))
                          for each in found["threads"][0]["frames"][1:]], expected[1:])


class Demo(TestCase):
    def test_its_crash_can_be_made_again(self):
        folder = self.scratch()
        run(sys.executable, "-B", ROOT / "examples/demo/firmware/generate.py", folder)
        found = json_object("backtrace", folder / "mtb.bin", "--elf", folder / "logger.elf",
                            "--memory", folder / "ram.bin")
        self.assertEqual(names(found["threads"][0]),
                         ["commit", "write_record", "flush", "storage_task"])


if __name__ == "__main__":
    main()
