"""Live UIA and SWO, from a pipe or on loopback ports that the system picks."""

import signal
import socket
import subprocess

from captures import spans, texts
from support import BUILD, TRACELOOM, Listener, TestCase, json_lines, main, run, traceloom
from tracegen import uia
from tracegen.frames import frame

ONCE = ("--reconnect", 0)


def plain(text):
    return b"".join(bytes([1, byte]) for byte in text)


def framed(text, trace_id=1):
    return b"\xff\xff\xff\x7f" + frame([(trace_id, plain(text))])


class Udp(TestCase):
    def listen(self, *words):
        listener = Listener(self, "udp:0", *words)
        self.assertIn("udp:127.0.0.1:", listener.greeting)
        return listener, int(listener.greeting.rpartition(":")[2])

    def test_the_example(self):
        program = BUILD / "examples/example_udp"
        listener, port = self.listen("--elf", program)
        listener.process.send_signal(signal.SIGSTOP)
        run(program, port)
        listener.process.send_signal(signal.SIGINT)
        status, shown, _ = listener.stop(signal.SIGCONT)
        self.assertEqual((status, shown),
                         (0, json_lines("decode", listener.path, "--elf", program)))
        self.assertEqual(spans(listener.path, "--elf", program, "--strict")["frame"][0], 100)

    def test_bad_datagrams_and_a_kill(self):
        build = uia.Build()
        packets = [build.packet([build.record(n, "print", "%d", n)], n, size=64) for n in range(3)]
        options = build.write(self.scratch())
        listener, port = self.listen(*options)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for data in (b"", b"noise" * 99, packets[0], packets[0], packets[1][:30], packets[2]):
                sender.sendto(data, ("127.0.0.1", port))
        self.assertEqual([listener.next()["kind"] for _ in range(4)],
                         ["message", "gap", "gap", "message"])
        self.assertIn("left out a datagram", listener.stop(signal.SIGKILL)[2])
        self.assertEqual(texts(listener.path, *options), ["0", "2"])

    def test_a_restart_that_says_the_same(self):
        build = uia.Build()
        packets = [build.packet([build.record(n, "print", "%d", n)], n) for n in range(3)]
        options = build.write(self.scratch())
        listener, port = self.listen(*options, "--strict")
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for index in (0, 1, 1, 2, 0, 1, 2):
                sender.sendto(packets[index], ("127.0.0.1", port))
        status, shown, remarks = listener.stop()
        self.assertEqual((status, [each["text"] for each in shown]), (0, [*"012012"]))
        self.assertEqual(remarks.count("started again"), 1)
        self.assertEqual(texts(listener.path, *options), [*"012012"])

    def test_failures_keep_an_older_file(self):
        listener, port = self.listen()
        path = self.scratch() / "old"
        path.write_text("old")
        self.assertIn("in use", traceloom("listen", f"udp:{port}", "-o", path, status=1).stderr)
        for address in ("udp:70000", "serial:1", "armnn:1"):
            traceloom("listen", address, "-o", path, status=2)
        with socket.create_server(("127.0.0.1", 0)) as server:
            traceloom("listen", f"tcp:127.0.0.1:{server.getsockname()[1]}", "--source", "itn", "-o",
                      path, status=2)
        self.assertEqual([each.read_text() for each in path.parent.iterdir()], ["old"])
        self.assertEqual(listener.stop()[0], 1)


class Tcp(TestCase):
    def test_swo(self):
        first = "a first line, long enough for two frames"
        for encode in (plain, framed):
            with socket.create_server(("127.0.0.1", 0)) as server:
                listener = Listener(self, f"tcp:127.0.0.1:{server.getsockname()[1]}", *ONCE)
                with server.accept()[0] as probe:
                    probe.sendall(encode(first.encode() + b"\n"))
                    self.assertEqual(listener.next()["text"], first)
                    probe.sendall(encode(b"no end"))
                    self.assertEqual(listener.next()["text"], "no end")
            self.assertEqual(listener.stop(None)[:2], (0, []))
            self.assertEqual(texts(listener.path), [first, "no end"])

    def test_a_source_that_appears_late(self):
        first, late = "a first line, long enough for two frames", "one from another trace ID"
        with socket.create_server(("127.0.0.1", 0)) as server:
            listener = Listener(self, f"tcp:127.0.0.1:{server.getsockname()[1]}", "--strict", *ONCE)
            with server.accept()[0] as probe:
                probe.sendall(framed(first.encode() + b"\n"))
                self.assertEqual(listener.next()["text"], first)
                for _ in range(20):
                    probe.sendall(framed(late.encode() + b"\n", 2))
        status, shown, _ = listener.stop(None)
        self.assertEqual((status, [(each["id"], each["text"]) for each in shown]),
                         (0, [(2, late)] * 20))


class Pipe(TestCase):
    def test_a_line_does_not_wait_for_the_next(self):
        for encode in (plain, framed):
            with subprocess.Popen([TRACELOOM, "log", "-"], stdin=subprocess.PIPE, bufsize=0,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                for number in range(3):
                    line = b"line %d, which is long enough for two frames\n" % number
                    process.stdin.write(encode(line))
                    self.assertTrue(process.stdout.readline().endswith(line))
                process.stdin.close()
                self.assertEqual((process.stdout.read(), process.wait()), (b"", 0))


if __name__ == "__main__":
    main()
