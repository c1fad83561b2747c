"""`top` on captures, streams, growing files and a terminal."""

import fcntl
import json
import os
import pty
import re
import signal
import socket
import struct
import subprocess
import termios
import threading

from support import DEMO, TRACELOOM, TestCase, json_object, main, traceloom
from tracegen import itm
from watching import PLAIN, SYSTICK, firmware, handled, low_half, written


class Case(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        data, self.starts = firmware({"SysTick_Handler": "nop", "work": "nop"})
        (self.folder / "firmware.elf").write_bytes(data)
        self.code = ["--elf", self.folder / "firmware.elf", *PLAIN]

    def burst(self, number):
        sample = itm.hardware(2, self.starts["work"], 4)
        return (itm.SYNC + sample * 3 + itm.hardware(2, 0, 1) + handled(SYSTICK, b"", 10 + number) +
                low_half(0, 8) + written(0, -number, 2) + itm.text(0, f"line {number} \x1b[2J\n"))

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
        process = subprocess.Popen([TRACELOOM, "top", *words, *self.code], stderr=subprocess.PIPE,
                                   **options)
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.addCleanup(watchdog.cancel)
        return process

    def await_lines(self, process, count):
        for line in process.stdout:
            table = json.loads(line)
            if len(table["lines"]) and table["lines"][-1]["number"] == count:
                return table
        self.fail(process.stderr.read())


class Finished(Case):
    def save(self, data):
        path = self.folder / "swo.bin"
        path.write_bytes(data)
        os.utime(path, (0, 0))
        return path

    def test_each_part_of_the_table(self):
        path = self.save(b"".join(map(self.burst, range(150))))
        table = json_object("top", path, *self.code)
        self.assertEqual([(each["name"], each["samples"]) for each in table["functions"]],
                         [("work", 450), ("[asleep]", 150)])
        self.assertEqual(table["handlers"], [{
            "name": "SysTick", "function": "SysTick_Handler", "count": 150, "recent": 150,
            "timed": 150, "minimum": 10, "maximum": 159, "total": sum(range(10, 160)),
            "unit": "ticks"}])
        self.assertEqual([(each["name"], each["shown"]) for each in table["values"]],
                         [("level", "-149")])
        self.assertEqual([each["number"] for each in table["lines"]], list(range(51, 151)))
        text = traceloom("top", path, *self.code).stdout
        self.assertRegex(text, r"75.0 +450  work\n(?s:.*)150  line 149 \\x1b\[2J\n$")

    def test_instructions_are_those_of_a_profile(self):
        for words in ([], ["--plain"]):
            self.assertEqual({each["name"]: each["instructions"]
                              for each in json_object("top", DEMO, *words)["functions"]},
                             {each["name"]: each["instructions"]
                              for each in json_object("profile", DEMO)["functions"]})

    def test_a_gap_times_no_handler(self):
        path = self.save(itm.SYNC + itm.enter(SYSTICK) + itm.local_time(9) + itm.OVERFLOW +
                         itm.leave(SYSTICK) + itm.local_time(9))
        table = json_object("top", path, *self.code, "--strict", status=3)
        self.assertEqual((table["gaps"], "minimum" in table["handlers"][0]), (1, False))

    def test_nothing_to_show(self):
        done = traceloom("top", self.save(itm.SYNC + itm.local_time(9)), *self.code, status=1)
        self.assertIn("found no sample", done.stderr)
        self.assertIn("missing.bin", traceloom("top", self.folder / "missing.bin", status=1).stderr)


class Live(Case):
    def test_a_server_that_restarts(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            process = self.start(f"tcp:127.0.0.1:{server.getsockname()[1]}", "--json",
                                 "--reconnect", "60")
            for number in (1, 2):
                with server.accept()[0] as client:
                    client.sendall(self.burst(number))
                    table = self.await_lines(process, number)
                self.assertEqual(table["functions"][0],
                                 {"name": "work", "samples": 3 * number, "recent": 3})
        process.send_signal(signal.SIGINT)
        last = json.loads(process.stdout.readlines()[-1])
        self.assertEqual((process.wait(), last["last"], last["samples"]), (0, True, 8))

    def test_a_file_is_followed_until_its_writer_has_gone(self):
        path = self.folder / "swo.bin"
        with open(path, "wb", buffering=0) as file:
            file.write(self.burst(1))
            process = self.start(path, "--json", "--reconnect", "2")
            self.await_lines(process, 1)
            file.write(self.burst(2))
            os.utime(path, (0, 0))
        self.assertEqual((self.await_lines(process, 2)["samples"], process.wait()), (8, 0))

    def test_a_pipe_ends_with_its_totals(self):
        done = traceloom("top", "-", *self.code, input=self.burst(1) + itm.text(0, "no end"),
                         text=False)
        self.assertRegex(done.stdout.decode(), r"2  no end\n$")


class Terminal(Case):
    def resize(self, rows, columns):
        fcntl.ioctl(self.screen, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def open(self):
        self.screen, self.device = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.device)
        self.resize(12, 60)
        self.seen = b""
        with socket.create_server(("127.0.0.1", 0)) as server:
            process = self.start(f"tcp:127.0.0.1:{server.getsockname()[1]}", stdin=self.device,
                                 stdout=self.device, env={**os.environ, "TERM": "xterm"})
            client = server.accept()[0]
        self.addCleanup(client.close)
        client.sendall(b"".join(map(self.burst, range(30))))
        return process

    def await_text(self, pattern):
        signal.alarm(60)
        while not (found := re.search(pattern, self.seen, re.S)):
            self.seen += os.read(self.screen, 4096)
        signal.alarm(0)
        self.seen = self.seen[found.end():]
        return found[0]

    def await_rows(self):
        """Those of the next picture that has the last line."""
        picture = self.await_text(rb"\x1b\[1H(?:(?!\x1b\[1H).)* 30  line 29").decode()
        return [re.sub(r"\x1b\[\d*[Km]", "", row) for row in re.split(r"\x1b\[\d+H", picture)[1:]]

    def test_it_fits_and_follows_the_size(self):
        process = self.open()
        for size in ((12, 60), (20, 30)):
            self.resize(*size)
            process.send_signal(signal.SIGWINCH)
            while len(rows := self.await_rows()) != size[0]:
                self.assertEqual(len(rows), 12)
            self.assertEqual(max(map(len, rows)), size[1])
            self.assertNotIn("\x1b", "".join(rows))
        os.write(self.screen, b"q")
        self.await_text(rb"\x1b\[\?1049l.*samples: 120")
        self.assertEqual(process.wait(), 0)

    def test_it_is_given_back_after_any_signal(self):
        for number, status in ((signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGHUP, -1),
                               (signal.SIGUSR1, -signal.SIGUSR1)):
            process = self.open()
            self.await_text(rb"\x1b\[\?1049h")
            self.assertFalse(termios.tcgetattr(self.device)[3] & termios.ECHO)
            process.send_signal(number)
            self.await_text(rb"\x1b\[\?25h\x1b\[\?1049l")
            self.assertEqual(process.wait(), status)
            self.assertTrue(termios.tcgetattr(self.device)[3] & termios.ECHO)


if __name__ == "__main__":
    main()
