"""Seeded random programs, settings and damage. Each trace is also decoded in every way."""

import platform
import random
import unittest

from listing import SpecCase
from support import EMULATOR, SANITIZED, assemble, main, needs_cross
from tracegen.a64 import RandomProgram
from tracegen.etm4 import ASYNC, encode
from tracegen.older import OlderUnit, a32_code
from tracegen.unit import Unit, random_settings

SEEDS = 12 if EMULATOR or SANITIZED else 30


def path_of(elements):
    return [(int(each["start"], 16), int(each["end"], 16), each["taken"])
            for each in elements if each["kind"] == "range"]


def number(value):
    groups = [value >> shift & 0x7f for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes(0x80 | group for group in groups[:-1]) + bytes(groups[-1:])


def any_packets(chance, code_size, deepest):
    """Packets of the kinds that the fast path takes, with no regard for what the code does."""
    depth = 0  # At least so many atoms are uncommitted.
    for _ in range(chance.choice((30, 500))):
        target = 0x1000 + chance.randrange(code_size // 4) * 4
        stamp = number(chance.getrandbits(chance.choice((6, 13, 20, 30, 56))))
        count = number(chance.getrandbits(chance.choice((4, 10, 21) * 20 + (23,))))
        kinds = [  # the bytes, their weight, and the atoms that they add
            ([chance.randrange(0xc0, 0xd5) + chance.choice((0, 0x20))], 6, 4),
            ([chance.randrange(0xd5, 0xe0)], 14, 2), ([chance.randrange(0xf5, 0x100)], 40, 1),
            ([0x95, 0x80 | target >> 2 & 0x7f, target >> 9], 25, 0), ([0x95, 1], 2, 0),
            ([0x9a, target >> 2 & 0x7f, target >> 9, 0, 0], 2, 0),
            ([chance.randrange(0x90, 0x93)], 4, 0), ([0x02, *stamp], 4, 0),
            ([0x03, *stamp, *count], 1, 0), ([0x02] + [0x81] * 9, 0.2, 0), ([0x88], 0.3, 0),
            ([0x71], 0.1, 0), ([chance.randrange(0x10, 0x14)], 3, -1), ([0x0c, 0x05], 1, -1),
            ([0x0e, 0x01, 0x71], 0.5, -1), ([0x0f, 0x70], 0.01, -0x70), ([0x2d, 1], 6, -1),
            ([0x2d, depth & 0x7f], 2, -depth), ([0x2e, 1], 2, -1), ([0x2f, 2], 1, -3),
            ([chance.randrange(0x30, 0x38)], 2, -2), ([chance.randrange(0x38, 0x40)], 1, -6)]
        weights = [weight if depth + atoms >= 0 or (not deepest and first < 0x20) else weight / 500
                   for (first, *_), weight, atoms in kinds]
        packet, _, atoms = chance.choices(kinds, weights)[0]
        depth = max(min(depth + atoms, deepest), 0)
        yield bytes(packet)


def generate(seed):
    chance = random.Random(seed)
    program = RandomProgram(chance, chance.choice((0x1000, 0x7fffe000, 0xffff800008000000)))
    settings = random_settings(chance)
    steps = list(program.run(chance, 4000))
    options = {"code": program.code, "base": program.base, **settings.registers(),
               "protocol": chance.choice(("etmv4", "ete"))}
    return chance, steps, Unit(settings).run(steps), options


class Properties(SpecCase):
    def test_the_decoded_path_is_the_one_that_ran(self):
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                _, steps, trace, options = generate(seed)
                elements = self.elements(trace, **options)
                self.assertEqual(path_of(elements),
                                 [(step.start, step.end, step.taken) for step in steps])
                self.assertNotIn("gap", {each["kind"] for each in elements})

    def test_damage_ends_at_the_next_sync_point(self):
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                chance, _, trace, options = generate(seed)
                sync = trace.index(ASYNC, 200)
                damaged = bytearray(trace)
                for _ in range(chance.randint(1, 20)):
                    damaged[sync - chance.randint(1, 200)] = chance.randrange(256)
                clean, found = (
                    path_of(each for each in self.elements(data, **options)
                            if each["offset"] >= sync) for data in (trace, bytes(damaged)))
                self.assertTrue(clean)
                self.assertEqual(found, clean)

    def test_any_mix_of_common_packets_decodes_the_same_in_every_way(self):
        start = ASYNC + bytes.fromhex("01 08 04 85 0008000000000000 30") + b"\xc4"
        ranges = 0
        for seed in range(SEEDS * 2 // 3):
            chance = random.Random(seed)
            code = RandomProgram(chance, 0x1000).code
            depth = chance.choice((0, 0, 5, 20, 300))
            with self.subTest(seed=seed):
                trace = b"".join(start + b"".join(any_packets(chance, len(code), depth))
                                 for _ in range(8))
                elements = self.elements(
                    trace, code=code, base=0x1000, protocol="ete", TRCIDR2=0x488, TRCIDR8=depth,
                    TRCCONFIGR=chance.choice((0x841, 0x851, 0x851, 0x1851)), TRCDEVARCH=0x47715a13,
                    TRCIDR0=0x08000ea1 | chance.choice((0, 1 << 23)) |
                    (chance.choice((0, 1 << 29)) if depth else 1 << 29))
                ranges += len(path_of(elements))
        self.assertGreater(ranges, 200 * SEEDS)

    def test_a_cycle_count_that_is_too_long_is_damage_among_many_others(self):
        """Where only totals are wanted, the others are passed over unread."""
        counted = b"\xf7\x11\xf7\x0c\x05\xf7\x0e\x81\x81\x01" * 60
        for extra, reasons in ((b"", []), (b"\x81", ["bad_packet"]), (b"\x81\x81", ["bad_packet"])):
            trace = (encode("sync; address 1000 a64") + counted + b"\xf7\x0e\x81\x81" + extra +
                     b"\x01" + counted + b"\xf7")
            elements = self.elements(trace, code=assemble("top: b top"), TRCCONFIGR=0x11,
                                     TRCIDR0=0x28000ea1, TRCIDR2=0x488)
            self.assertEqual([each["reason"] for each in elements if each["kind"] == "gap"],
                             reasons)
            self.assertEqual(len(path_of(elements)), 181 if extra else 362)

    def test_runs_of_etmv3_headers_decode_the_same_in_every_way(self):
        code = assemble(".thumb; top: nop; nop; bne top; nop; beq top; nop; bx lr", "armv7a")
        isync = bytes.fromhex("08 01 01 10 00 00")
        others = (isync, b"\x01", b"\x07", b"\x0c", b"\x76", b"\x42\x05", b"\x81\x60\x3c")
        for seed in range(SEEDS // 2):
            chance = random.Random(seed)
            timed = seed % 2
            headers = [each for each in range(0x80, 0x100, 2) if not timed or each & 0x22 != 0x22]
            headers += [0xa4] * chance.choice((0, 400)) * timed
            with self.subTest(seed=seed):
                trace = bytes(5) + b"\x80" + isync + b"".join(
                    bytes(chance.choices(headers, k=chance.choice((1, 3, 30, 200)))) +
                    chance.choice(others) for _ in range(40))
                elements = self.elements(trace, code=code, base=0x1000, protocol="etmv3",
                                         core="Cortex-A7", ETMIDR=0x4114f250, ETMCR=timed << 12)
                self.assertGreater(len(path_of(elements)), 50)

    def test_etmv3_of_a_program_decodes_the_same_in_every_way_with_any_damage(self):
        for seed in range(SEEDS // 2):
            chance = random.Random(seed)
            program = RandomProgram(chance, 0x1000)
            steps = list(program.run(chance, 2000))
            unit = OlderUnit(cycles=seed % 2 == 1, sync_period=chance.choice((256, 4096)))
            trace = bytearray(unit.run(steps))
            damage = chance.choice((0, 3, 30))
            for _ in range(damage):
                trace[chance.randrange(20, len(trace))] = chance.randrange(256)
            with self.subTest(seed=seed):
                path = path_of(self.elements(
                    bytes(trace), code=a32_code(program), base=0x1000, protocol="etmv3",
                    core="Cortex-A7", ETMIDR=0x410cf250, ETMCR=unit.control))
                ran = [at for step in steps for at in range(step.start, step.end, 4)]
                self.assertTrue(path)
                if not damage:
                    self.assertEqual([start for start, _, _ in path], ran)

    def test_any_etmv3_branch_between_long_runs_decodes_the_same_in_every_way(self):
        # Arm code of conditional returns, and then Thumb code of them.
        code = bytes.fromhex("1eff2f11") * 1024 + bytes.fromhex("18bf 7047") * 1024
        for seed in range(SEEDS // 2):
            chance = random.Random(seed)

            def branch():
                thumb = chance.random() < 0.5
                whole = [0x81 | chance.getrandbits(6) << 1,
                         (0xc0 if thumb else 0x90) | chance.getrandbits(3), 0x80, 0x80, 8 << thumb]
                size = chance.choice((1, 2, 3, 4, 5, 5, 5))
                whole[size - 1] &= 0x7f
                whole[size - 1] ^= chance.choice((0,) * 60 + (0x40, 0x20, 0x80, 0x08))
                return bytes(whole[:size])

            with self.subTest(seed=seed):
                trace = b"".join(
                    bytes(5) + bytes.fromhex("80 08 01 00 10 00 00") + b"".join(
                        b"\xc0" * chance.choice((0, 1, 5, 40)) + b"\x84" + branch()
                        for _ in range(30)) for _ in range(8))
                elements = self.elements(
                    trace, code=code, base=0x1000, protocol="etmv3", core="Cortex-A7",
                    ETMIDR=0x4104f250 | seed % 2 << 20, ETMCR=seed // 2 % 2 << 12)
                self.assertGreater(len(path_of(elements)), 500)

    def test_noise_decodes_the_same_in_every_way(self):
        older = bytes(5) + b"\x80\x08\x01\x10\x00\x00\x01"
        starts = {"etmv4": ASYNC + b"\x01\x00\x82\x00\x08\x00\x00\x30", "ptm": older,
                  "ete": ASYNC + b"\x01\x00\x83\x00\x10\x00\x00\x20", "itm": bytes(5) + b"\x80",
                  "etmv3": bytes(5) + b"\x80\x08\x01\x01\x10\x00\x00",
                  "stm": b"\xff" * 10 + b"\x0f\x0f\x30"}
        for seed in range(SEEDS + 12):
            chance = random.Random(seed)
            protocol = list(starts)[seed % len(starts)]
            with self.subTest(seed=seed):
                trace = b"".join(starts[protocol] + chance.randbytes(chance.randrange(60))
                                 for _ in range(150))
                elements = self.elements(
                    trace, code=chance.randbytes(1 << 14), protocol=protocol,
                    TRCCONFIGR=chance.getrandbits(13) & ~6, TRCIDR0=chance.getrandbits(32),
                    TRCIDR2=0x488, TRCIDR8=chance.choice((0, 0, 8)), ETMIDR=0x4114f250,
                    ETMCR=chance.getrandbits(32) & ~(1 << 20), ETMCCER=chance.getrandbits(32))
                self.assertGreater(max(each["offset"] for each in elements), len(trace) * 0.9)


@unittest.skipIf(EMULATOR or SANITIZED or platform.machine() != "x86_64", "needs a plain x86 build")
class WithoutVectors(SpecCase):
    emulator = ["qemu-x86_64", "-cpu", "qemu64"]

    @needs_cross
    def test_a_processor_without_avx2_decodes_the_path_that_ran(self):
        for seed in range(8):
            with self.subTest(seed=seed):
                _, steps, trace, options = generate(seed)
                self.assertEqual(path_of(self.elements(trace, **options)),
                                 [(step.start, step.end, step.taken) for step in steps])


if __name__ == "__main__":
    main()
