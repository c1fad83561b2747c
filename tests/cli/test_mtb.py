"""A Micro Trace Buffer is recognised in a dump, and read oldest packet first."""

import random
import struct

from support import TestCase, json_lines, json_object, main, path_digest, traceloom
from tracegen import mtb

SIZE = 1024
FIRMWARE = mtb.Firmware(random.Random(1), blocks=200)


def run(seed, count, firmware=FIRMWARE):
    return mtb.Run(firmware, random.Random(seed), count)


def digest(done, size=SIZE):
    return path_digest((each.start, each.end) for each in done.events(size) if not each.number)


def other_memory(size):
    """Variables, a list of pointers, a painted stack and zeros."""
    chance = random.Random(2)
    pointers = struct.pack("<64I", *(0x20000000 + 4 * chance.randrange(99) for _ in range(64)))
    return ((chance.randbytes(256) + pointers + b"\xa5" * 256 + bytes(256)) * size)[:size]


class Dumps(TestCase):
    def setUp(self):
        self.path = self.scratch() / "mtb.bin"
        self.code = self.place(FIRMWARE)

    def place(self, firmware):
        path = self.path.with_name(f"{firmware.base}.bin")
        path.write_bytes(firmware.code)
        return ["--bin", f"{path}@{firmware.base}"]

    def read(self, data, *flags):
        """The path's digest, and the codes of the warnings."""
        self.path.write_bytes(data)
        stats = json_object("stats", self.path, *self.code, *flags)
        return stats["sources"][0]["path_digest"], [each["code"] for each in stats["warnings"]]

    def info(self, data, *flags):
        self.path.write_bytes(data)
        return json_object("info", self.path, *flags)

    def check(self, data, position, expected, warnings=()):
        for flags in ([], ["--write-pointer", position], ["--source", "mtb"]):
            self.assertEqual(self.read(data, *flags), (expected, list(warnings)), flags)

    def test_a_buffer_that_has_wrapped(self):
        for seed in range(5):
            done = run(seed, 700)
            data, position = mtb.ring(bytes(done.packets), SIZE)
            self.check(data, position | 0x4000, digest(done))

    def test_the_seam_may_be_at_either_end(self):
        done = run(1, 700)
        kept = bytes(done.packets[-SIZE:])
        for pointer in (0, 8, 16, SIZE - 8):
            data = kept[SIZE - pointer:] + kept[:SIZE - pointer]
            self.check(data, pointer | mtb.WRAP, digest(done))

    def test_a_buffer_that_has_not_wrapped(self):
        done = run(2, 60)
        earlier, _ = mtb.ring(bytes(run(3, 700).packets), SIZE)
        for before in (b"", b"\xff" * SIZE):
            self.check(*mtb.ring(bytes(done.packets), SIZE, before), digest(done))
        for before in (random.Random(1).randbytes(SIZE), earlier):
            self.check(*mtb.ring(bytes(done.packets), SIZE, before), digest(done), ["stale_bytes"])

    def test_a_dump_of_all_the_ram(self):
        for count in (60, 700):
            done = run(4, count)
            data, position = mtb.ring(bytes(done.packets), SIZE)
            memory = other_memory(3 * SIZE) + data + other_memory(12 * SIZE)
            self.check(memory, 3 * SIZE + position, digest(done), ["trace_in_memory"])

    def test_it_is_recognised_without_code(self):
        for count, order in ((60, "as_saved"), (700, "wrapped")):
            data, position = mtb.ring(bytes(run(0, count).packets), SIZE)
            found = self.info(data)
            self.assertEqual((found["sources"][0]["protocol"], found["buffers"][0]["order"]),
                             ("mtb", order))
        self.assertIn(f"--write-pointer {position:#x}",
                      [each["flags"] for each in found["assumptions"]])
        oldest = json_lines("packets", self.path)[0]
        source, destination = struct.unpack_from("<II", data, position & ~7)
        self.assertEqual((oldest["source"], oldest["destination"]),
                         (hex(source & ~1), hex(destination)))

    def test_other_memory_is_not_taken_for_one(self):
        rising = struct.pack("<256I", *range(0x8000100, 0x8000900, 8))
        for data in (other_memory(8192), rising, FIRMWARE.code):
            self.path.write_bytes(data)
            self.assertIn("not trace", traceloom("stats", self.path, status=1).stderr)

    def test_a_loop_hides_the_seam(self):
        self.code[1] = f"{self.path.with_name('loop')}@0x1000"
        self.path.with_name("loop").write_bytes(struct.pack("<3H", 0xbf00, 0xd0fd, 0xe7fc))
        short, long = mtb.branch(0x1002, 0x1000), mtb.branch(0x1004, 0x1000)
        self.assertEqual(self.read(short * 5 + long + short * 10)[1], ["unknown_order"])
        self.assertEqual(self.read(short * 5 + long + short * 10, "--write-pointer", 20)[1], [])
        self.assertEqual(self.read(short * 16)[1], [])

    def test_a_damaged_packet_is_no_seam(self):
        data, position = mtb.ring(bytes(run(1, 700).packets), SIZE)
        at = (position & ~7) ^ SIZE // 2
        found = self.info(data[:at] + mtb.branch(0x4000, 0x5000) + data[at + 8:], *self.code)
        self.assertEqual(found["buffers"][0]["oldest"], position & ~7)

    def test_a_position_that_disagrees(self):
        data, position = mtb.ring(bytes(run(1, 700).packets), SIZE)
        self.assertIn("wrong_pointer", self.read(data, "--write-pointer", position & ~7)[1])
        self.path.write_bytes(data[:600])
        done = traceloom("stats", self.path, "--source", "mtb", "--write-pointer", 804, status=None)
        self.assertIn("lies outside", done.stderr)

    def test_a_pipe(self):
        done = run(1, 700)
        stats = json_object("stats", "-", *self.code, text=False,
                            input=mtb.ring(bytes(done.packets), SIZE)[0])
        self.assertEqual(stats["sources"][0]["path_digest"], digest(done))

    def test_a_long_trace_on_any_number_of_threads(self):
        packets = bytes(run(1, 3000).packets)
        results = {self.read(packets * 40, "--threads", threads)[0] for threads in (1, 3)}
        ranges = [(each.start, each.end) for each in run(1, 3000).events() if not each.number]
        self.assertEqual(results, {path_digest(ranges * 40)})

    def test_a_boot_loader_and_a_program_have_a_table_each(self):
        program = mtb.Firmware(random.Random(5), FIRMWARE.base + 0x8000)
        runs = [run(1, 200), run(2, 200, program)]
        self.path.write_bytes(b"".join(each.packets for each in runs))
        numbers = [event.number for each in runs for event in each.events() if event.number]
        for code in (self.code + self.place(program), self.place(program) + self.code):
            self.assertEqual([each["number"] for each in json_lines("decode", self.path, *code)
                              if each["kind"] == "exception"], numbers)


if __name__ == "__main__":
    main()
