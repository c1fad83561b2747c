"""The backtrace of the demo's firmware crash, with its memory whole, damaged and missing."""

import random
import re
import shlex
import struct

from captures import by_hand
from support import BUILD, ROOT, TestCase, json_object, main, run, traceloom
from tracegen.etm4 import encode

FIRMWARE = ROOT / "examples/demo/firmware"
WORDS = [FIRMWARE / "mtb.bin", "--elf", FIRMWARE / "logger.elf"]
RAM = (FIRMWARE / "ram.bin").read_bytes()
RAM_ADDRESS = 0x20000000
STACK = ["add_record", "commit", "write_record", "flush", "storage_task"]
WAITING = ["task_yield", "measure", "sensor_task"]


def names(thread):
    return [frame["function"] for frame in thread["frames"]]


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


class Memory(TestCase):
    def backtrace(self, ram, *words):
        path = self.scratch() / "ram.bin"
        path.write_bytes(ram)
        return json_object("backtrace", *WORDS, "--memory", f"{path}@{RAM_ADDRESS}", *words)

    def overwrite(self, index, value):
        """Changes a frame's return address wherever the memory has it."""
        frame = self.backtrace(RAM)["threads"][0]["frames"][index]
        old = struct.pack("<I", int(frame["return_address"], 16) | 1)
        self.assertIn(old, RAM)
        return self.backtrace(RAM.replace(old, struct.pack("<I", value)))

    def test_the_trace_alone_has_the_inner_frames(self):
        found = json_object("backtrace", *WORDS)
        self.assertEqual([names(each) for each in found["threads"]], [STACK[:-1] + ["[unknown]"]])
        self.assertEqual((found["exception"], found["instruction"]["text"].split()[0]),
                         ("HardFault", "str.w"))
        self.assertEqual((found["loop"]["function"], found["loop"]["endless"]),
                         ("HardFault_Handler", True))

    def test_a_dump_or_a_core_file_has_the_rest(self):
        for name, warnings in (("ram.bin@0x20000000", []), ("halted.core", []),
                               ("ram.bin", ["assumed_address"])):
            found = json_object("backtrace", *WORDS, "--memory", FIRMWARE / name)
            self.assertEqual([(each["name"], names(each)) for each in found["threads"]],
                             [("storage", STACK), ("sensor", WAITING)])
            self.assertEqual([(each["origin"], each.get("confirmed"))
                              for each in found["threads"][0]["frames"]],
                             [("trace", True)] * 4 + [("memory", None)])
            self.assertEqual((found["registers"]["r0"], codes(found)), ("0xa000000", warnings))

    def test_memory_in_several_files(self):
        path = self.scratch() / "high.bin"
        path.write_bytes(RAM[0x622:])
        self.assertEqual(self.backtrace(RAM[:0x622], "--memory", f"{path}@{RAM_ADDRESS + 0x622}"),
                         self.backtrace(RAM))

    def test_where_the_two_disagree_the_trace_stands(self):
        found = self.overwrite(3, 0x41414141)
        frames = found["threads"][0]["frames"]
        self.assertEqual(names(found["threads"][0]), STACK[:-1] + ["[unknown]"])
        self.assertEqual((frames[3].get("disputed"), codes(found)), (True, ["memory_disagrees"]))

    def test_a_return_address_that_no_call_can_have_left_is_no_frame(self):
        other = self.backtrace(RAM)["threads"][1]["frames"][2]["return_address"]
        for value in (0, 0xffffffff, 0x41414141, int(other, 16) | 1, int(other, 16) - 1):
            self.assertEqual(names(self.overwrite(4, value)["threads"][0]),
                             STACK[:-1] + ["[unknown]"])

    def test_random_damage_invents_no_frame(self):
        chance = random.Random(1)
        words = struct.unpack(f"<{len(RAM) // 4}I", RAM)
        used = [index for index, word in enumerate(words) if word]
        for _ in range(40):
            damaged = list(words)
            for index in chance.sample(used, 6):
                damaged[index] = chance.choice((chance.getrandbits(32), words[chance.choice(used)]))
            shown = names(self.backtrace(struct.pack(f"<{len(words)}I", *damaged))["threads"][0])
            self.assertIn([name for name in shown if name != "[unknown]"], (STACK, STACK[:-1]))

    def test_memory_of_another_run(self):
        found = self.backtrace(bytes(len(RAM)))
        self.assertEqual((names(found["threads"][0])[-1], codes(found), "registers" in found),
                         ("[unknown]", ["memory_disagrees"], False))

    def test_memory_is_not_of_an_earlier_moment(self):
        found = self.backtrace(RAM, "--at", 20)
        self.assertEqual((names(found["threads"][0])[-1], codes(found)),
                         ("[unknown]", ["memory_is_later"]))

    def test_files_that_cannot_be_used(self):
        folder = self.scratch()
        for name, data, message in (
                ("part.bin", RAM[:1000], "needs its address"), ("empty.bin", b"", "is empty"),
                ("cut.core", (FIRMWARE / "halted.core").read_bytes()[:3000], "cut off"),
                ("program", (FIRMWARE / "logger.elf").read_bytes(), "is a program")):
            (folder / name).write_bytes(data)
            done = traceloom("backtrace", *WORDS, "--memory", folder / name, status=None)
            self.assertRegex(done.stderr, f"{name}.*{message}")
            self.assertIn(done.returncode, (1, 2))

    def test_each_allocation_may_fail(self):
        done = run(BUILD / "tests/fail_allocations", WORDS[0], "crash", FIRMWARE / "ram.bin",
                   WORDS[2], FIRMWARE)
        self.assertGreater(int(done.stdout), 50)

    def test_the_manual(self):
        manual = (ROOT / "docs/crash.md").read_text().replace("\\\n", "")
        steps = re.findall(r"^\$ build/traceloom (.*)\n((?:[^$`\n].*\n|\n)*)", manual, re.M)
        self.assertEqual([command.split()[0] for command, _ in steps], ["backtrace", "decode"])
        for command, shown in steps:
            self.assertEqual(traceloom(*shlex.split(command), cwd=ROOT).stdout, shown)


class Branches(TestCase):
    # Each function has 0x100 bytes, from 0x1000 on.
    FUNCTIONS = {"start": "again: bl work; b.ne again; bl leap; nop", "work": "nop; ret",
                 "leap": "blr; br", "halt": "b halt", "short": "ret"}
    BEGIN = "sync; on; address 1000 a64 el=1 id=1;"
    TURN = "atoms EE; address 1004; atoms"

    def backtrace(self, text, *words):
        capture = by_hand(self.scratch(), self.FUNCTIONS, self.BEGIN + text + "; atoms EEEE")
        return json_object("backtrace", capture, *words)

    def crash(self, turns, ending, address):
        return self.backtrace(f"{self.TURN} E;" * (turns - 1) + f"{self.TURN} NE; {ending};"
                              f"address {address}; exception 11; address {address}; address 1300")

    def test_a_loop_is_listed_once(self):
        found = self.crash(3000, "atoms E", "dead0")
        self.assertEqual(
            [(each["kind"], each["from"]["address"], each["to"]["address"], each.get("turns"))
             for each in found["branches"]],
            [("call", "0x1000", "0x1100", None), ("return", "0x1104", "0x1004", None),
             ("jump", "0x1004", "0x1000", 2999), ("call", "0x1000", "0x1100", None),
             ("return", "0x1104", "0x1004", None), ("call", "0x1008", "0x1200", None),
             ("call", "0x1200", "0xdead0", None)])
        self.assertEqual(found["loop"]["function"], "halt")

    def test_each_kind_of_wild_branch(self):
        jump = "atoms E; address 1400; atoms E; address 1204; atoms E"
        for address in ("dead0", "0"):
            for ending, kind, callers in (("atoms E", "call", ["leap", "start"]),
                                          (jump, "jump", ["start"]),
                                          ("atoms E; address 1400; atoms E", "return",
                                           ["leap", "start"])):
                with self.subTest(kind=kind, address=address):
                    found = self.crash(1, ending, address)
                    thread = found["threads"][0]
                    self.assertEqual(
                        (found["wild_branch"]["kind"], thread["frames"][0]["address"],
                         names(thread)[1:]), (kind, f"0x{address}", callers))

    def test_a_wild_jump_does_not_make_a_raw_dump_a_large_core_s(self):
        path = self.scratch() / "dump.bin"
        for first, jumps, is_small in ((0x8000000, 1, True), (0x8000000, 9, False),
                                       (0xc0000000, 0, False)):
            places = [first + 0x40 * (turn % 7) for turn in range(200)]
            places += [0xdeadbe00 + 0x10 * turn for turn in range(jumps)]
            path.write_bytes(encode(f"sync; on; address {first:x} t32 a32 el=0;" + "".join(
                f"atoms EE; address {place:x} t32;" for place in places)))
            assumed = traceloom("info", path).stdout
            self.assertEqual(bool(re.search("--core .*-M", assumed)), is_small, assumed)


if __name__ == "__main__":
    main()
