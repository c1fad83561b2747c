"""What `listen` saves, whatever becomes of its listing, and what it says when it cannot."""

import os
import re
import resource
import signal
import socket
import subprocess
import time

from captures import texts
from support import TRACELOOM, Listener, TestCase, main, traceloom
from tracegen import uia

PLAIN_ITM = ["--framing", "none", "--source", "itm"]


def itm(text):
    return b"".join(bytes([1, byte]) for byte in text.encode())


class Case(TestCase):
    def wait_for_size(self, path, size):
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size >= size):
            self.assertLess(time.monotonic(), deadline, "the bytes were not saved")
            time.sleep(0.002)


class Udp(Case):
    def start(self, count):
        build = uia.Build()
        self.packets = [
            build.packet([build.record(50 * k + n, "print", "%d", n) for n in range(50)], k)
            for k in range(count)]
        self.options = build.write(self.scratch())
        self.listener = Listener(self, "udp:0", "--strict", *self.options)
        self.board = socket.socket(type=socket.SOCK_DGRAM)
        self.addCleanup(self.board.close)
        self.board.connect(("127.0.0.1", int(self.listener.greeting.rpartition(":")[2])))

    def test_saving_does_not_wait_for_the_reader(self):
        self.start(300)
        for count, packet in enumerate(self.packets, 1):
            self.board.send(packet)
            if count % 20 == 0:
                self.wait_for_size(self.listener.path, count * len(packet))
        status, shown, remarks = self.listener.stop()
        self.assertEqual((status, len(shown), remarks), (0, 15000, ""))

    def test_what_the_kernel_drops_is_counted(self):
        self.start(1)
        packet, sent = self.packets[0].ljust(60000, b"\0"), 600
        self.listener.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.listener.process.pid, os.WUNTRACED)
        for _ in range(sent):
            self.board.send(packet)
        self.listener.process.send_signal(signal.SIGINT)
        status, _, remarks = self.listener.stop(signal.SIGCONT)
        dropped = int(re.findall(r"dropped (\d+) datagrams", remarks)[-1])
        self.assertEqual((status, self.listener.path.stat().st_size),
                         (3, (sent - dropped) * len(packet)))


class Tcp(Case):
    def start(self, *words):
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.listener = Listener(self, f"tcp:127.0.0.1:{server.getsockname()[1]}",
                                     "--reconnect", 0, *words)
            self.probe = server.accept()[0]
        self.addCleanup(self.probe.close)
        self.probe.settimeout(60)

    def test_a_backlog_beyond_memory_is_listed_in_order(self):
        self.start(*PLAIN_ITM)
        lines = [f"line {n}" for n in range(5000)]
        filler = (bytes(1000) + b"\x80") * 4
        data = b"".join(itm(line + "\n") + filler for line in lines)
        self.probe.sendall(data)
        self.probe.close()
        self.wait_for_size(self.listener.path, len(data))
        status, shown, _ = self.listener.stop(None)
        self.assertEqual((status, [each["text"] for each in shown]), (0, lines))

    def test_saving_outlives_the_reader(self):
        self.start()
        self.listener.process.stdout.close()
        self.probe.sendall(itm("the first line\n"))
        self.assertTrue(any("goes on" in line for line in self.listener.process.stderr))
        self.probe.sendall(itm("the second line\n"))
        self.probe.close()
        self.assertEqual(self.listener.process.wait(), 0)
        self.assertEqual(texts(self.listener.path), ["the first line", "the second line"])

    def test_a_failed_write_is_told_while_the_listing_is_blocked(self):
        self.start(*PLAIN_ITM)
        data = itm("a line\n") * 5000
        resource.prlimit(self.listener.process.pid, resource.RLIMIT_FSIZE, (len(data), len(data)))
        self.probe.sendall(data)
        self.wait_for_size(self.listener.path, len(data))
        self.probe.sendall(itm("too much\n"))
        self.assertTrue(any("saving has stopped" in line for line in self.listener.process.stderr))
        status, _, remarks = self.listener.stop(None)
        self.assertNotIn("saving has stopped", remarks)
        self.assertEqual((status, self.listener.path.stat().st_size), (1, len(data)))

    def test_bytes_that_are_no_trace_are_saved(self):
        self.start()
        data = b"\x7fELF" + bytes(range(256)) * 40
        self.probe.sendall(data)
        self.probe.close()
        status, shown, remarks = self.listener.stop(None)
        self.assertEqual((status, shown, self.listener.path.read_bytes()), (1, [], data))
        self.assertIn("only saved", remarks)


class Output(TestCase):
    def test_files_that_are_not_replaced(self):
        folder = self.scratch()
        options = uia.Build().write(folder)
        (folder / "kept").write_text("old")
        (folder / "kept").chmod(0o444)
        before = {path: path.read_bytes() for path in folder.iterdir()}
        for path in (*before, folder / "missing/file", folder):
            remarks = traceloom("listen", "udp:0", "-o", path, *options, status=1).stderr
            self.assertIn(str(path), remarks)
            self.assertNotIn("listening on", remarks)
        self.assertEqual({path: path.read_bytes() for path in folder.iterdir()}, before)

    def test_the_listing_is_not_mixed_with_the_bytes(self):
        for path in ("-", "/dev/stdout"):
            self.assertIn("another file", traceloom("listen", "udp:0", "-o", path, status=2).stderr)

    def test_an_older_file_stays_if_nothing_comes(self):
        path = self.scratch() / "old"
        path.write_text("old")
        with subprocess.Popen([TRACELOOM, "listen", "udp:0", "-o", path],
                              stderr=subprocess.PIPE) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), 1)
        self.assertEqual([each.read_text() for each in path.parent.iterdir()], ["old"])


if __name__ == "__main__":
    main()
