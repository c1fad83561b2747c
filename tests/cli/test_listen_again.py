"""Serial devices, FIFOs and growing files, and streams that break off and begin again."""

import fcntl
import os
import random
import signal
import socket
import struct

from captures import texts
from support import DEMO, Listener, TestCase, json_lines, main, traceloom
from tracegen.frames import frame
from wrappings import itm, itm_lines, orbflow, readings

FIRST, SECOND = readings(range(3)), readings(range(3, 6))
# If the two were spliced, this header would take the next one for its character.
CUT = b"\x01"
TCGETS2 = 0x802c542a


def framed(data):
    return b"\xff\xff\xff\x7f" + frame([(1, data)])


class Case(TestCase):
    def listen(self, address):
        self.listener = Listener(self, address, "--reconnect", 600, "--strict")

    def expect(self, lines):
        shown = [self.listener.next() for _ in lines]
        self.assertEqual([each.get("text") or each["reason"] for each in shown], lines)

    def await_remark(self, words):
        for line in self.listener.process.stderr:
            if words in line:
                return
        self.fail(f"nothing said {words}")

    def expect_one_break(self):
        self.expect(["break"] + SECOND)
        self.assertEqual(self.listener.stop()[:2], (3, []))
        path = self.listener.path
        self.assertEqual(texts(path), FIRST + SECOND)
        self.assertEqual([each["reason"] for each in json_lines("decode", path)
                          if each["kind"] == "gap"], ["break"])
        self.assertIn("broke off", traceloom("log", path, "--strict", status=3).stderr)


class Servers(Case):
    def serve(self, port=0):
        server = socket.create_server(("127.0.0.1", port))
        self.addCleanup(server.close)
        return server, server.getsockname()[1]

    def start(self, data):
        server, port = self.serve()
        self.listen(f"tcp:127.0.0.1:{port}")
        with server.accept()[0] as probe, server:
            probe.sendall(data)
        self.expect(FIRST)
        self.await_remark("closed the connection")
        return port

    def test_a_restart_is_a_gap(self):
        for wrap in (bytes, framed, orbflow):
            with self.subTest(wrap.__name__):
                port = self.start(wrap(itm_lines(FIRST) + CUT))
                with self.serve(port)[0].accept()[0] as probe:
                    probe.sendall(wrap(itm_lines(SECOND)))
                    self.expect_one_break()

    def test_a_break_is_found_far_from_both_ends(self):
        many = readings(range(6000))
        port = self.start(itm_lines(FIRST) + CUT)
        with self.serve(port)[0].accept()[0] as probe:
            probe.sendall(itm_lines(many))
            self.expect(["break"] + many)
        self.listener.stop(signal.SIGKILL)
        self.assertEqual(texts(self.listener.path), FIRST + many)
        self.assertIn("1 time", traceloom("log", "-", input=self.listener.path.read_bytes(),
                                          text=False).stderr.decode())

    def test_with_no_break_the_file_has_only_the_bytes(self):
        self.start(itm_lines(FIRST))
        self.assertEqual(self.listener.stop()[:2], (0, []))
        self.assertEqual(self.listener.path.read_bytes(), itm_lines(FIRST))

    def test_the_wait_ends(self):
        server, port = self.serve()
        listener = Listener(self, f"tcp:127.0.0.1:{port}", "--reconnect", 1)
        with server.accept()[0] as probe, server:
            probe.sendall(itm_lines(FIRST))
        status, shown, _ = listener.stop(None)
        self.assertEqual((status, len(shown)), (0, len(FIRST)))


class Serial(Case):
    def plug_in(self, link):
        """Returns the two ends of a new terminal, which the link then names."""
        ends = [open(each, "r+b", buffering=0) for each in os.openpty()]
        for each in ends:
            self.addCleanup(each.close)
        link.unlink(missing_ok=True)
        link.symlink_to(os.ttyname(ends[1].fileno()))
        return ends

    def assert_baud(self, port, baud):
        self.assertEqual(struct.unpack("36xII", fcntl.ioctl(port, TCGETS2, bytes(44)))[0], baud)

    def test_every_byte_passes_at_any_rate(self):
        link = self.scratch() / "ttyUSB0"
        chip, port = self.plug_in(link)
        self.listen(f"{link}@2250000")
        self.assertIn("at 2250000 baud", self.listener.greeting)
        self.assert_baud(port, 2250000)
        values = random.Random(1).sample(range(256), 256)
        data = itm_lines(FIRST) + b"".join(bytes([0x0b, value, 0, 0, 0x80]) for value in values)
        chip.write(data + itm_lines(SECOND))
        while self.listener.next().get("text") != SECOND[-1]:
            pass
        self.listener.stop()
        self.assertEqual(self.listener.path.read_bytes(), data + itm_lines(SECOND))

    def test_a_device_that_returns(self):
        link = self.scratch() / "ttyUSB0"
        chip, _ = self.plug_in(link)
        self.listen(f"{link}@2250000")
        chip.write(itm_lines(FIRST) + CUT)
        self.expect(FIRST)
        link.unlink()
        chip.close()
        self.await_remark("has gone")
        chip, port = self.plug_in(link)
        self.await_remark("again")
        self.assert_baud(port, 2250000)
        chip.write(itm_lines(SECOND))
        self.expect_one_break()


class Paths(Case):
    def test_a_fifo_with_two_writers(self):
        path = self.scratch() / "swo"
        os.mkfifo(path)
        self.listen(path)
        path.write_bytes(itm_lines(FIRST) + CUT)
        self.expect(FIRST)
        self.await_remark("closed")
        path.write_bytes(itm_lines(SECOND))
        self.expect_one_break()

    def test_a_file_that_grows_and_is_written_anew(self):
        for is_renamed in (False, True):
            path = self.scratch() / "swo"
            path.write_bytes(itm_lines(FIRST[:2]) + itm(FIRST[2][:5].encode()))
            self.listen(path)
            self.expect(FIRST[:2])
            with open(path, "ab") as file:
                file.write(itm_lines([FIRST[2][5:]]))
            while not self.listener.next()["text"].endswith("pump"):
                pass
            if is_renamed:
                path.unlink()
            path.write_bytes(itm_lines(SECOND))
            self.expect_one_break()

    def test_mistakes(self):
        path, out = self.scratch() / "swo", self.scratch() / "out"
        path.write_bytes(itm_lines(FIRST))
        for address, status, words in ((f"{path}@9600", 2, "no serial device"),
                                       (f"{path}@fast", 2, "whole number"),
                                       (f"{path}0", 1, "No such file"), (DEMO, 2, "only raw")):
            self.assertIn(words, traceloom("listen", address, "-o", out, status=status).stderr)
        self.assertIn("one of the inputs", traceloom("listen", path, "-o", path, status=1).stderr)
        self.assertFalse(out.exists())


if __name__ == "__main__":
    main()
