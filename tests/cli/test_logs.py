"""UIA logs and Arm NN streams that are constructed here."""

import codecs
import json
import struct

from captures import DEMO_ELF, armnn_stream, spans, texts
from support import DEMO, TestCase, json_lines, json_object, main, needs_cross, traceloom
from tracegen import qemu, uia
from tracegen.armnn import Process


class Case(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        self.build = uia.Build()

    def saved(self, *packets, name="log.bin"):
        (self.folder / name).write_bytes(b"".join(packets))
        return self.folder / name

    def log(self, *packets):
        return [self.saved(*packets), *self.build.write(self.folder)]

    def numbered(self, count, timed=True, **options):
        """Packets of three records, which print their numbers."""
        return [
            self.build.packet([
                self.build.record(10 * n if timed else None, "print", "%d", n)
                for n in range(3 * index, 3 * index + 3)], index, **options)
            for index in range(count)]


class Uia(Case):
    def test_formats(self):
        half = struct.unpack("I", struct.pack("f", -0.5))[0]
        cases = {("%d %u %04x %o %c %%", -5, -1, 171, 8, 122): "-5 4294967295 00ab 10 z %",
                 ("[%-4d|%5s|%.2s|%*d]", 7, "a", "text", 3, 1): "[7   |    a|te|  1]",
                 ("%.2f %p %ld %05d", half, 16, 2, -3): "-0.50 @10 2 -0003",
                 ("%$F%$S!", "a.c", 9, "<%$S>", "%x", 255): '"a.c", line 9: <ff>!',
                 ("%n %s %d %", 4): "%n <string at 0x4> %d %", ("%300d", 1): "1".rjust(300),
                 ("%.160f|%.250X|%#x|%.0d", half, 171, 0, 0): f"{-0.5:.160f}|{171:0250X}|0|",
                 ("%$S", *["<%$S>"] * 7, "deep"): "<" * 7 + "deep" + ">" * 7,
                 (0x44, 5): "<string at 0x44> 0x5"}
        for order in "<>":
            self.build = uia.Build(order)
            words = self.log(
                self.build.packet([self.build.record(None, "print", *case) for case in cases]))
            self.assertEqual(texts(*words), list(cases.values()))
        self.assertIn("--elf", traceloom("log", *words).stderr)

    def test_long_messages_are_whole(self):
        wanted = ["a" * size + '€"' * 4000 for size in range(4)] + ["b" * 1380, "c" * 1381]
        records = [self.build.record(1, "print", text) for text in wanted]
        for cores in (1, 2):
            words = self.log(*(self.build.packet(records, core=core) for core in range(cores)))
            self.assertEqual(texts(*words, "--strict"), wanted * cores)
            self.assertEqual([line.partition(": ")[2]
                              for line in traceloom("decode", *words).stdout.splitlines()],
                             wanted * cores)

    def test_what_is_cut_is_marked(self):
        for event, text, size in (("print", "%99999999999d", 65536), ("start", "n" * 2000, 1380)):
            words = self.log(self.build.packet([self.build.record(1, event, text, 1)]))
            done = traceloom("decode", *words, "--json", "--strict", status=3)
            shown = json.loads(done.stdout.splitlines()[-1])["text"]
            self.assertEqual((len(shown), shown[-6:]), (size, " [cut]"))
            self.assertIn("is cut", done.stderr)

    def test_spans_and_counters(self):
        record = self.build.record
        words = self.log(
            self.build.packet([
                record(0, "stop", "frame"),
                record(10, "start", "frame"),
                record(30, "stop", "frame"),
                record(40, "startInstance", "job %d", 1),
                record(41, "startInstance", "copy", 1),
                record(45, "stopInstance", "job %d", 1),
                record(50, "stopInstance", "done", 1),
                record(60, "LM_switch", 1, 0x10, 2, 0x20),
                record(61, "LM_begin", 9, 0x30),
                record(64, "LD_end", 9),
                record(70, "LM_switch", 2, 0x20, 1, 0x10),
                record(80, "intWithKey", -3, 0, 0, "depth"),
                record(90, "LS_hwiLoad", 1, 8)]))
        self.assertEqual(
            spans(*words), {
                "frame": (1, 20, 20), "job 1": (1, 5, 5), "copy": (1, 9, 9), "task 0x20":
                (1, 10, 10), "hwi 0x30": (1, 3, 3)})
        self.assertEqual([(each["text"], each["value"])
                          for each in json_lines("decode", *words) if each["kind"] == "counter"],
                         [("depth", -3), ("hwi load %", 12.5)])

    def test_rings_and_repeated_uploads(self):
        for timed in (True, False):
            self.build = uia.Build()
            packets = self.numbered(5, timed, size=128)
            words = self.log(*packets[3:], *packets[:3], *packets[1:4])
            self.assertEqual(texts(*words, "--strict"), [str(n) for n in range(15)])

    def test_loss_is_counted_and_makes_no_span(self):
        packets = [
            self.build.packet([self.build.record(time, event, "frame")], time)
            for time, event in enumerate(["start", "stop"] * 3)]
        words = self.log(packets[0], *packets[3:])
        self.assertEqual([
            each["count"] for each in json_lines("decode", *words, "--strict", status=3)
            if each["kind"] == "gap"], [2])
        self.assertEqual(spans(*words), {"frame": (1, 1, 1)})

    def test_damage_costs_only_what_it_touches(self):
        packets = self.numbered(4)
        for place, lost in ((0, "345"), (2, ""), (19, "3"), (43, "4")):
            damaged = bytearray(packets[1])
            damaged[place] = 0x7c
            words = self.log(packets[0], damaged, *packets[2:], packets[3][:50])
            self.assertEqual(texts(*words), [str(n) for n in range(12) if str(n) not in set(lost)])
            buffer, = json_object("stats", *words, "--strict", status=3)["buffers"]
            self.assertEqual(buffer["bytes"], words[0].stat().st_size)

    def test_a_restart(self):
        first = self.numbered(2)
        self.build.sequences = {}
        words = self.log(*first, self.build.packet([self.build.record(5, "print", "again")]))
        self.assertEqual(texts(*words), [*"012345", "again"])
        self.assertIn("started again", traceloom("log", *words).stderr)

    def test_snapshots_are_joined(self):
        pieces = [
            self.build.packet([
                self.build.record(1, "memoryRange", "a.c", 3, 5, 0x100 + 4 * n, 4 << 16 | 7,
                                  "table", data=data)], n)
            for n, data in enumerate((b"\1\2\3\4", b"\5\6\7\xff"))]
        self.assertEqual(
            texts(*self.log(*pieces)),
            ['Snapshot at "a.c", line 3: table [ID 5, address 0x100, 7 bytes]: 01020304050607'])
        self.assertIn("4 of 7 bytes", texts(*self.log(pieces[0]))[0])

    def test_metadata_as_people_save_it(self):
        words = self.log(self.build.packet([self.build.record(1, "start", "frame")]))
        path = self.folder / "app.rta.xml"
        clean = path.read_text()
        for data in (codecs.BOM_UTF8 + clean.replace("\n", "\r\n").encode(), clean.encode("utf-16"),
                     clean.replace("<id>", "<id> <!-- x -->\n").replace("evtMap",
                                                                        "EVTMAP").encode()):
            path.write_bytes(data)
            self.assertEqual(texts(*words), ["Start: frame "])
        path.write_text(clean.replace("101", "1o1"))
        self.assertIn('app.rta.xml:7: id is "1o1"', traceloom("log", *words, status=1).stderr)

    @needs_cross
    def test_a_program_that_keeps_its_formats(self):
        (self.folder / "app.c").write_text("""
            const char xdc_runtime_Text_charTab__A[] = "%sbegin %%x\\0";
            const unsigned ti_uia_events_UIABenchmark_start__C = 100 << 16 | 4;""" % ("." * 100))
        program = qemu.build(self.folder / "app.c", self.folder / "app", *qemu.FREESTANDING,
                             "-Wl,-e0")
        path = self.saved(self.build.packet([self.build.record(1, "start", 0)]))
        self.assertEqual([
            (each["kind"], each["text"]) for each in json_lines("decode", path, "--elf", program)],
                         [("message", "begin 0"), ("span_begin", "<string at 0x0>")])


class ArmNn(Case):
    def test_both_byte_orders(self):
        for order in "<>":
            for late in (False, True):
                path = self.saved(*armnn_stream(Process(order=order), late))
                self.assertEqual(
                    spans(path, "--strict"),
                    {"inference": (2, 50, 500), "conv": (2, 30, 40), "relu": (2, 10, 470)})
                self.assertEqual("by their order" in traceloom("stats", path).stderr, late)
                elements = json_lines("decode", path)[1:]
                self.assertEqual(elements, sorted(elements, key=lambda each: each["time"]))
                self.assertIn(("bytes", 4.5),
                              [(each["text"], each.get("value")) for each in elements])

    def test_a_note_too_late_to_be_sorted(self):
        process = Process()
        path = self.saved(process.metadata(), process.capture(9, 1) * 140000, process.capture(5, 1))
        self.assertIn("not in order", traceloom("stats", path, "--strict", status=3).stderr)

    def test_a_note_with_no_time_does_not_stretch_the_timeline(self):
        done = traceloom("export", self.saved(*armnn_stream(Process())), "--format=chrome", "-o-")
        self.assertEqual(min(each.get("ts", 1) for each in json.loads(done.stdout)["traceEvents"]),
                         0.1)

    def test_damage(self):
        packets = armnn_stream(Process())
        for place in (3, 6, 8):
            damaged = bytearray(packets[4])
            damaged[place] = 0x7c
            path = self.saved(*packets[:4], damaged, *packets[5:], packets[6][:11])
            self.assertEqual(spans(path)["inference"][::2], (2 - (place == 3), 500))
            traceloom("stats", path, "--strict", status=3)


class OneClock(Case):
    def test_sync_points_relate_cores(self):
        paths = []
        clocks = (10**9, 2**32, (0, 4000)), (10**6, 7, (2, 6))
        for core, (hertz, start, times) in enumerate(clocks):
            self.build.sequences = {}
            records = [self.build.record(start + time, "print", "%d", core) for time in times]
            paths.append(
                self.saved(
                    self.build.packet(records, core=core),
                    self.build.packet([self.build.sync(start, hertz, 250, 250 * 10**6)], logger=2,
                                      core=core), name=str(core)))
        done = traceloom("log", *paths, *self.build.write(self.folder), "--json")
        self.assertEqual(done.stderr, "")
        self.assertEqual([
            (each["text"], each["time"])
            for each in map(json.loads, done.stdout.splitlines()) if each["track"] == 1],
                         [("0", 1000), ("1", 3000), ("0", 5000), ("1", 7000)])

    def test_each_capture_can_have_its_own_build(self):
        words = []
        for text in ("first", "second"):
            build, folder = uia.Build(), self.scratch()
            (folder / "log").write_bytes(build.packet([build.record(1, "print", text)]))
            words += [folder / "log", "--bin", f"{folder}/log={build.write(folder)[3]}"]
        self.assertEqual(texts(*words), ["first", "second"])

    def test_unrelated_clocks_are_said_to_be(self):
        path = self.saved(*armnn_stream(Process()))
        words = [DEMO, path, "--elf", DEMO_ELF]
        placed = ["--rate", f"{DEMO}=1000000000", "--offset", f"{DEMO}=300"]
        for command in (["decode"], ["export", "--format", "chrome", "-o", "-"],
                        ["export", "--format", "html", "-o", "-"]):
            self.assertIn("not aligned", traceloom(*command, *words).stderr)
            self.assertEqual(traceloom(*command, *words, *placed).stderr, "")
        kinds = [each["kind"] for each in json_lines("decode", *words, *placed)]
        self.assertLess(kinds.index("span_begin"), kinds.index("range"))
        self.assertLess(kinds.index("range"), kinds.index("counter"))


if __name__ == "__main__":
    main()
