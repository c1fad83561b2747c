"""The packets of a Micro Trace Buffer, and what each says has run."""

import random
import struct

from listing import SpecCase
from support import assemble, main
from tracegen.mtb import (TO_HANDLER, TO_THREAD, Firmware, Run, branch, exception, exception_return)

TABLE = 0x1000
TOP, LEAF, FAULT, TICK, DEVICE, SHARED = 0x1080, 0x1092, 0x1096, 0x1098, 0x109c, 0x10a0
VECTORS = {1: TOP, 2: SHARED, 3: FAULT, 8: LEAF, 14: SHARED, 15: TICK, 19: DEVICE, 20: SHARED}
START = branch(0x2000, TOP)


class Packets(SpecCase):
    protocol = "mtb"
    core = "Cortex-M33"
    registers = {"VTOR": TABLE}
    code = struct.pack("<32I", *(VECTORS[at] | 1 if at in VECTORS else 0 for at in range(32)))
    code += assemble("""
        .syntax unified; .thumb
        top:    nop; beq top; isb; bl leaf; blx r0; nop; b top   // 1080
        leaf:   nop; bx lr                                       // 1092
        fault:  b fault                                          // 1096
        tick:   nop; bx lr                                       // 1098
        device: nop; bx lr                                       // 109c
        shared: nop; bx lr                                       // 10a0
        """, "thumbv8m.main")

    def check(self, trace, expected, **options):
        self.assert_listing(self.elements(trace, **options), expected)

    def test_a_run_is_divided_at_each_waypoint(self):
        expected = "1080-1084 N; 1084-1088 E; 1088-108c E; 1092-1096 E"
        self.check(START + branch(0x1088, LEAF) + branch(0x1094, 0x108c), expected)
        self.check(START + branch(0x1084, 0x1088) + branch(0x1088, LEAF) + branch(0x1094, 0x108c),
                   expected)

    def test_any_instruction_may_give_a_packet(self):
        self.check(START + branch(TOP, 0x1082) + branch(0x1082, TOP), "1080-1082 E; 1082-1084 E")

    def test_nothing_is_known_before_a_start(self):
        self.check(START + branch(0x1094, 0x108e, True) + branch(0x1090, TOP),
                   "trace_on enabled; 108e-1092 E")

    def test_an_exception_s_return_address_has_not_run(self):
        self.check(START + exception(0x1084, TICK) + exception_return(0x109a, 0x1084)
                   + exception(0x1084, DEVICE),
                   "1080-1084 N; exception SysTick 15 1084; 1098-109c E; exception_return;"
                   "exception Interrupt 3 19 1084")

    def test_a_tail_chain(self):
        self.check(exception(TOP, TICK) + exception_return(0x109a, DEVICE),
                   "exception SysTick 15 1080; 1098-109c E; exception_return;"
                   "exception Interrupt 3 19")

    def test_a_handler_that_was_interrupted_at_once_is_resumed(self):
        self.check(exception(TOP, TICK) + exception(TICK, DEVICE)
                   + exception_return(0x109e, TICK, TO_HANDLER) + exception_return(0x109a, TOP),
                   "exception SysTick 15 1080; exception Interrupt 3 19 1098; 109c-10a0 E;"
                   "exception_return; 1098-109c E; exception_return")

    def test_the_oldest_packet_may_be_half_a_return(self):
        self.check(exception(TO_THREAD, TOP) + branch(0x1082, TOP), "1080-1084 E")

    def test_only_the_vector_table_gives_a_number(self):
        self.check(exception(TOP, SHARED), "exception unknown 1080")
        self.check(exception(TOP, LEAF), "exception unknown 1080")
        self.check(exception(TOP, TICK), "exception unknown 1080", VTOR=0)
        self.check(exception(TOP, TICK), "exception SysTick 15 1080", VTOR=0, VTOR_NS=TABLE)

    def test_a_wild_jump_shows_its_source(self):
        start = branch(0x1094, 0x108c)
        for target in (0xdeadbeee, 0xfffffffe, 0):
            self.check(start + branch(0x108c, target) + exception(target, FAULT),
                       f"108c-108e E; exception HardFault 3 {target:x}")
        self.check(start + branch(0x108c, 0x20000000) + exception(0x20000040, FAULT),
                   "108c-108e E; gap missing_code 20000000; exception HardFault 3 20000040")
        self.check(start + branch(0x108c, 0xdeadbeee), "108c-108e E; gap missing_code deadbeee")

    def test_code_that_cannot_have_run_is_a_gap(self):
        self.check(START + branch(0x1094, 0x108c), "gap wrong_code 1080; 1094-1096 E")
        self.check(START + exception(0x1086, TICK),
                   "gap wrong_code 1080; exception SysTick 15 1086")

    def test_damage_is_a_gap(self):
        loop = branch(0x1082, TOP)
        self.check(branch(0x1088, LEAF) + loop + loop, "gap bad_packet; 1082-1084 E; 1080-1084 E")
        self.check(START + bytes(16) + b"\xff" * 8 + loop + loop + loop[:5],
                   "gap bad_packet; 1080-1084 E; gap bad_packet")


class Properties(SpecCase):
    protocol = "mtb"
    core = "Cortex-M0+"

    def test_random_runs(self):
        for seed in range(8):
            chance = random.Random(seed)
            firmware = Firmware(chance, chance.choice((0, 0x8000000)))
            run = Run(firmware, chance, 1500)
            elements = self.elements(run.packets, firmware.code, firmware.base, VTOR=firmware.base)
            self.assertEqual(
                [(int(each.get("start", "0"), 16), int(each.get("end", "0"), 16),
                  each.get("number", 0), each.get("return_address"))
                 for each in elements if each["kind"] not in ("trace_on", "exception_return")],
                [(each.start, each.end, each.number,
                  each.return_address and hex(each.return_address)) for each in run.events()])

    def test_damage_costs_only_the_runs_beside_it(self):
        chance = random.Random(1)
        firmware = Firmware(chance)
        packets = Run(firmware, chance, 600).packets
        clean = self.elements(packets, firmware.code, firmware.base)
        places = chance.sample(range(len(packets)), 20)
        for at in places:
            packets[at] ^= 1 << chance.randrange(8)
        near = {at // 8 * 8 + step for at in places for step in (0, 8)}
        self.assertEqual(*(
            [each for each in elements if each["offset"] not in near]
            for elements in (clean, self.elements(packets, firmware.code, firmware.base))))


if __name__ == "__main__":
    main()
