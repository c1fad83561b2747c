"""`decode --last` on a trace that ends in a loop."""

import struct

from support import TestCase, json_lines, main
from tracegen import etm4, snapshot
from tracegen.unit import Settings

NOP, FORWARD_IF_EQUAL, BACK, BACK_IF_EQUAL = 0xd503201f, 0x54000020, 0x17ffffff, 0x54ffffe0


class EndlessLoop(TestCase):
    def capture(self, branch, turns=500, ending=""):
        """Thirty branches lead to a loop of two instructions."""
        folder = self.scratch()
        code = struct.pack("<32I", *[FORWARD_IF_EQUAL] * 30, NOP, branch)
        (folder / "code.bin").write_bytes(code)
        trace = etm4.encode("sync; on; address 0x1000 a64; atoms " + "E" * (30 + turns) + ending)
        return snapshot.write(folder, trace, [snapshot.Source(Settings().registers())],
                              [snapshot.Dump("code.bin", 0, 0x1000, len(code))], framed=False)

    def test_its_repeats_take_one_line(self):
        for turns in (3, 500, 20000):
            folder = self.capture(BACK, turns)
            for words in (), ("--instructions",):
                *before, loop = json_lines("decode", folder, *words, "--last", 10, "--strict")
                whole = json_lines("decode", folder, *words)
                end = len(whole) - (turns - 1) * (2 if words else 1)
                self.assertEqual(before, whole[end - 9:end])
                keys = "kind", "address", "repeats", "instructions", "endless"
                self.assertEqual([loop[key] for key in keys],
                                 ["loop", "0x1078", turns - 1, 2 * (turns - 1), True])

    def test_a_halt_follows_it(self):
        folder = self.capture(BACK, ending="; exception 1; address 107c")
        self.assertEqual([each["kind"] for each in json_lines("decode", folder, "--last", 3)],
                         ["range", "loop", "exception"])

    def test_a_loop_with_a_condition_counts_in_the_handler_of_a_fault(self):
        code = struct.pack("<3H", 0xbf00, 0xbf00, 0xd1fd)  # Two NOPs, and BNE to the second.
        for number, kind in ((3, "loop"), (15, "range")):
            folder = self.scratch()
            (folder / "code.bin").write_bytes(code)
            trace = etm4.encode(f"sync; on; address 1000 t32 a32; exception {number};"
                                "address 1002 t32; address 1002 t32; atoms " + "E" * 99)
            source = snapshot.Source(Settings().registers(), core="Cortex-M33")
            snapshot.write(folder, trace, [source],
                           [snapshot.Dump("code.bin", 0, 0x1000, len(code))], framed=False)
            last = json_lines("decode", folder, "--last", 5)[-1]
            self.assertEqual((last["kind"], last.get("endless")), (kind, None))

    def test_other_endings_are_left_as_they_are(self):
        left = "; exception 14; address 1078; address 1000; atoms EE"
        for branch, turns, ending in ((BACK_IF_EQUAL, 500, ""), (BACK, 2, ""), (BACK, 5000, left)):
            folder = self.capture(branch, turns, ending)
            self.assertEqual(json_lines("decode", folder, "--last", 10),
                             json_lines("decode", folder)[-10:])


if __name__ == "__main__":
    main()
