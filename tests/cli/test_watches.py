"""Which variable a DWT comparator watches, its values by type, and the CSV export."""

import json
import math
import random
import struct

from support import BUILD, TestCase, json_lines, main, run, traceloom
from tracegen import frames, itm, snapshot
from watching import (PENDSV, PLAIN, RAM, SYSTICK, address, columns, firmware, handled, low_half,
                      pc, read, table, written)

R3 = address("r3", RAM)
STORE = "str r0, [r3, 4]"  # With R3, this is to `ticks`.
AT_STORE = ".p2align 6; " + STORE  # It lies 0x40 into its function.
DWT_COMP1 = 0xe0001030


class Case(TestCase):
    def build(self, **functions):
        self.folder = self.scratch()
        data, self.starts = firmware(functions)
        (self.folder / "firmware.elf").write_bytes(data)

    def save(self, *packets):
        (self.folder / "swo.bin").write_bytes(itm.SYNC + b"".join(packets))
        return [self.folder / "swo.bin", "--elf", self.folder / "firmware.elf", *PLAIN]

    def names(self, *packets):
        return [each.get("variable") for each in json_lines("decode", *self.save(*packets))
                if each.get("type") in ("read", "write")]


class ByPc(Case):
    def check(self, cases):
        """A first comparator that is seen to watch two things lends no name to any access."""
        self.build(first=f"{R3}; str r0, [r3]; str r0, [r3, 36]", leaf="nop",
                   **{f"f{n}": code for n, code in enumerate(cases)})
        places = [self.starts["first"] + 8, self.starts["first"] + 10]
        places += [self.starts[f"f{n}"] + 0x40 for n in range(len(cases))]
        found = self.names(*(pc(0, place) + written(0, 1) for place in places))
        self.assertEqual(dict(zip(cases, found[2:])), cases)

    def test_each_way_to_make_an_address(self):
        self.check({f"{code}; .p2align 6; {store}": "ticks" for code, store in (
            (R3, STORE), ("ldr r3, =0x20000001; subs r3, 1", STORE),
            ("mov.w r3, 0x20000000", STORE), ("movs r3, 1; lsls r3, r3, 29", STORE),
            ("mvn r3, 0xe0000000; addw r3, r3, 1", STORE), (f"{R3}; mov r9, r3", "str r0, [r9, 4]"),
            (f"{R3}; movs r1, 1", "str r0, [r3, r1, lsl #2]"),
            (f"{R3}; add r3, 20", "str r0, [r3, #-16]"), (R3, "str r0, [r3, 4]!"),
            (f"{R3}; ldr r0, [r3], 4", "str r0, [r3], 8"),
            (f"{R3}; stm r3!, {{r0}}", "str r0, [r3]"),
            (R3, "vstr s0, [r3, 4]"), (R3, "strex r1, r0, [r3, 4]"))})

    def test_what_holds_on_every_path(self):
        r4 = address("r4", RAM)
        self.check({
            f"{R3}; 1: cbz r0, 2f; adds r1, 1; 2: {AT_STORE}; b 1b": "ticks",
            f"{R3}; 1: {AT_STORE}; adds r3, 4; b 1b": None,
            f"{R3}; cbz r0, 1f; mov r3, r1; 1: {AT_STORE}": None,
            f"{R3}; bl leaf; {AT_STORE}": None,
            f"{r4}; bl leaf; mov r3, r4; {AT_STORE}": "ticks",
            f"{R3}; it eq; moveq r3, r1; {AT_STORE}": None,
            f"{R3}; itt eq; moveq r3, r1; bxeq lr; {AT_STORE}": "ticks",
            ".rept 29; nop; .endr; itt eq; moveq r3, 0x20000000; streq r0, [r3, 4]": "ticks",
            ".rept 29; nop; .endr; ite eq; moveq r3, 0x20000000; strne r0, [r3, 4]": None,
            ".rept 28; nop; .endr; ittt eq; moveq r3, 0x20000000; cmpeq r0, 1; streq r0, [r3, 4]":
            "ticks",
            f"{R3}; tbb [pc, r0]; .byte 1, 1; bx lr; {AT_STORE}": "ticks"})

    def test_each_way_to_lose_a_register(self):
        self.check({f"{R3}; {code}; {AT_STORE}": None for code in (
            "ldr r3, [r0]", "ldrb r3, [r0, r1]", "pop {r3}", "pop {r3, r8}", "ldrd r2, r3, [r0]",
            "ldrd r3, r2, [r0]", "umull r3, r2, r0, r1", "umull r2, r3, r0, r1", "mrs r3, psp",
            "vmov r3, s0", "vmov r2, r3, d0", "vmov r3, r2, d0", "uxtb r3, r0", "rev r3, r3",
            "ands r3, r0", "bfi r3, r0, #0, #4", "udiv r3, r0, r1", "strex r3, r0, [r1]",
            "strexb r3, r0, [r1]", "add r3, r0", "sub r3, r3, r0", "lsrs r3, 1", "svc 0",
            "ldrex r3, [r0]", "orr r3, r0, 1", "clz r3, r0", "add r3, sp, 8")})

    def test_an_instruction_that_does_not_fit_names_nothing(self):
        self.check({f"{R3}; .p2align 6; {code}": None for code in (
            "strh r0, [r3, 4]", "ldr r0, [r3, 4]", "strd r0, r1, [r3, 4]", "nop")})

    def test_one_variable_lends_its_name_to_the_other_accesses(self):
        self.build(clear="str r0, [r1]", tick=f"{R3}; {AT_STORE}")
        unknown = pc(2, self.starts["clear"])
        packets = [unknown + written(2, 0), pc(2, self.starts["tick"] + 0x40) + written(2, 1),
                   read(2, 1), unknown + written(2, 2, 1), written(1, 3)]
        self.assertEqual(self.names(*packets), ["ticks"] * 3 + [None] * 2)
        words = self.save(*packets)
        expected = {"ticks": ["0", "1", "1"], "watch 1": ["3"], "watch 2": ["2"]}
        self.assertEqual(columns(*words), expected)
        self.assertEqual(columns("-", *words[1:], input=words[0].read_bytes()), expected)

    def test_a_member_does_so_only_if_it_has_most_of_them(self):
        self.build(clear="str r0, [r1]", turn=f"{R3}; .p2align 6; str r0, [r3, 28]")
        known, unknown = (pc(0, place) + written(0, 1)
                          for place in (self.starts["turn"] + 0x40, self.starts["clear"]))
        self.assertEqual(self.names(known, unknown, unknown), ["motors[1].turns", None, None])
        self.assertEqual(self.names(known, known, unknown), ["motors[1].turns"] * 3)

    def test_a_pc_with_no_value_is_an_instant(self):
        self.build(tick=f"{R3}; {AT_STORE}")
        place = self.starts["tick"] + 0x40
        done = traceloom("export", *self.save(pc(0, place) * 2, pc(1, place), written(1, 5)),
                         "--format", "chrome", "-o", "-")
        self.assertEqual([each["name"] for each in json.loads(done.stdout)["traceEvents"]
                          if each["ph"] == "i"],
                         [f"ticks {verb} by tick at {place:#x}"
                          for verb in ("accessed", "accessed", "written")])


class ByAddress(Case):
    def test_the_low_half_has_to_fit_only_one(self):
        self.build(device=f"{address('r3', 0x40020000)}; str r0, [r3, 36]",
                   driver=f"{address('r0', 0x40010028)}; bl device")
        words = self.save(*(low_half(0, offset) + written(0, 7, size) for offset, size in (
            (4, 4), (32, 2), (1, 1), (48, 4), (36, 4), (44, 2), (0x999, 1))))
        self.assertEqual(set(columns(*words)), {
            "ticks", "motors[1].speed", "count+1",
            *(f"watch 0 at {offset:#x}" for offset in (48, 36, 44, 0x999))})

    def test_the_firmware_sets_the_comparator(self):
        setup = f"{address('r1', DWT_COMP1)}; {address('r2', RAM + 48)}; str r2, [r1]"
        for more, name in (("nop", "near"), ("str r0, [r1]", None),
                           ("movs r2, 5; str r2, [r1, 4]", None)):
            self.build(setup=f"{setup}; {more}")
            found = self.names(written(1, 1), low_half(1, 48), written(1, 2), written(0, 3))
            self.assertEqual(found, [name, name, None])

    def test_a_large_buffer_has_a_limit(self):
        self.build(main="nop")
        found = columns(*self.save(*(low_half(3, 0x1000 + n) + written(3, n) for n in range(300))))
        self.assertEqual((len(found), len(found["watch 3"])), (257, 44))


class ByHandler(Case):
    def test_a_handler_that_stores_to_one_variable(self):
        for more, name in (("push {r4}; pop {r4}", "ticks"), ("strb r0, [r1]", "ticks"),
                           ("movs r0, 1; str r0, [r3]", "ticks"), ("str r0, [r3]", None),
                           ("str r0, [r1]", None), ("blx r1", None)):
            self.build(SysTick_Handler="b tick", tick=f"{R3}; {STORE}; {more}")
            self.assertEqual(set(self.names(*(handled(SYSTICK, written(0, n)) for n in range(5)))),
                             {name}, more)

    def test_most_writes_have_to_come_in_it(self):
        self.build(SysTick_Handler=f"{R3}; {STORE}")
        self.assertEqual(set(self.names(*(handled(SYSTICK, written(0, n)) + written(0, n)
                                          for n in range(9)))), {None})

    def test_the_pointer_to_the_current_task(self):
        self.build(PendSV_Handler=f"{R3}; str r0, [r1]; str r0, [r3, 16]")
        tasks = [written(0, RAM + 0x100 * (n % 3)) for n in range(1, 20)]
        for runs, name in ((tasks, "pxCurrentTCB"), (tasks + [b""] * 9, None),
                           ([written(0, n) for n in range(19)], None)):
            self.assertEqual(set(self.names(*(handled(PENDSV, each) for each in runs))), {name})


class Values(Case):
    def setUp(self):
        self.build(main="nop")

    def store(self, offset, size, *values):
        return b"".join(low_half(0, offset) + written(0, value, size) + itm.local_time(10)
                        for value in values)

    def typed(self):
        floats = struct.unpack(
            "<5I", struct.pack("<5f", 0.1, -2.5e-9, 16777216, -math.inf, math.nan))
        return self.save(self.store(0, 4, 2**32 - 1), self.store(8, 2, -40, 7),
                         self.store(10, 1, 1, 2, 9), self.store(11, 1, 0, 1),
                         self.store(12, 4, *floats), self.store(16, 4, RAM + 20),
                         self.store(36, 4, -2**31), self.store(40, 4, 1),
                         self.store(44, 2, 0xc100, 0x7bff))

    def test_each_type_and_no_formula(self):
        self.assertEqual(columns(*self.typed()), {
            "count": ["4294967295"], "level": ["-40", "7"], "state": ["RUNNING", "'=1+1", "9"],
            "is_on": ["false", "true"], "gain": ["0.1", "-2.5e-09", "16777216", "'-inf", "nan"],
            "pxCurrentTCB": ["0x20000014"], "error": ["-2147483648"], "half": ["-2.5", "65504"],
            "'@SUM(1);'=2,\"\\x1b": ["1"]})
        self.assertIn(" variable=level shown=-40\n", traceloom("decode", *self.typed()).stdout)

    def test_a_timeline_has_numbers_and_words(self):
        done = traceloom("export", *self.typed(), "--format", "chrome", "-o", "-")
        events = json.loads(done.stdout)["traceEvents"]
        for name, values in (("level", [-40, 7]), ("state", [1, 2, 9]), ("half", [-2.5, 65504])):
            self.assertEqual([each["args"]["value"] for each in events if each["name"] == name],
                             values)
        self.assertEqual(sum(each["name"] == "gain" for each in events), 3)
        self.assertEqual([each["name"] for each in events if each["ph"] == "i"],
                         ["-inf", "nan", "RUNNING", "=1+1"])

    def test_rows_are_in_order_of_time_and_lose_no_value(self):
        chance = random.Random(1)
        packets, expected, time = [], {"count": [], "ticks": [], "channel 3": []}, 0
        for _ in range(4000):
            time += 100
            for name in chance.choices(list(expected), k=chance.randint(1, 3)):
                value = chance.getrandbits(24) << 8 | 1
                expected[name].append((time, value))
                packets.append(itm.write(3, value) if name == "channel 3" else
                               low_half(0, 4 * (name == "ticks")) + written(0, value))
            packets.append(itm.local_time(100))
        names, *rows = table(*self.save(*packets))
        self.assertEqual({name: [(int(row[0]), int(row[index])) for row in rows if row[index]]
                          for index, name in enumerate(names) if index}, expected)
        self.assertEqual(rows, sorted(rows, key=lambda row: int(row[0])))

    def test_each_core_has_its_own_column(self):
        path = self.folder / "two.bin"
        path.write_bytes(frames.frame([(number, itm.SYNC + written(0, number) + itm.local_time(9))
                                       for number in (1, 2)]))
        found = columns(path, "--source", "itm,id=1", "--source", "itm,id=2", "--framing",
                        "frames,offset=0")
        self.assertEqual(list(found.values()), [["1"], ["2"]])
        self.assertTrue(all(name.startswith("watch 0 of ") for name in found))

    def test_text_alone_makes_no_table(self):
        done = traceloom("export", *self.save(itm.text(0, "hello\n")), "--format", "csv", "-o", "-",
                         status=1)
        self.assertIn("no watched value, written number or counter", done.stderr)

    def test_a_lack_of_memory(self):
        self.build(SysTick_Handler=f"{R3}; {STORE}", main=f"{R3}; {AT_STORE}")
        words = self.save(*(handled(SYSTICK, written(1, n)) + self.store(10, 1, 1) +
                            pc(2, self.starts["main"] + 0x40) + written(2, n) + itm.text(0, "ok\n")
                            for n in range(9)))
        folder = snapshot.write(self.folder / "snapshot", words[0].read_bytes(),
                                [snapshot.Source({"ITMTCR": 0}, "ITM", "Cortex-M4")], framed=False)
        for name in ("csv", "top"):
            done = run(BUILD / "tests/fail_allocations", folder, name, self.folder / "out",
                       words[2], self.folder)
            self.assertGreater(int(done.stdout), 30)


if __name__ == "__main__":
    main()
