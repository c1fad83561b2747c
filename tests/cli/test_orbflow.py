"""ORBFLOW from a file, a pipe and a socket."""

import random
import socket
import subprocess

from captures import DEMO_ELF, texts
from support import DEMO, TRACELOOM, Listener, TestCase, json_lines, json_object, main, traceloom
from wrappings import SIGNATURE, itm_lines, orbflow, orbflow_frame, readings

LINES = readings(range(20))
TRACE = itm_lines(LINES)


def with_bad_frame(index):
    """Each line has a frame."""
    frames = [orbflow_frame(1, itm_lines([line])) for line in LINES]
    frames[index] = frames[index].replace(b"p", b"q", 1)
    return frames


class Files(TestCase):
    def save(self, data):
        path = self.scratch() / "saved.orb"
        path.write_bytes(data)
        return path

    def test_any_size_of_frame(self):
        for size in (1, 2, 13, 14, 15, 253, 254, 8192):
            for start in (SIGNATURE, b""):
                with self.subTest(size=size, start=start):
                    path = self.save(start + orbflow(TRACE, size))
                    self.assertEqual(texts(path, "--strict"), LINES)

    def test_a_stated_source_is_that_of_the_stream(self):
        self.assertEqual(texts(self.save(orbflow(TRACE)), "--framing", "none", "--source", "itm"),
                         LINES)

    def test_a_start_inside_a_frame_is_no_loss(self):
        data = b"".join(orbflow_frame(1, itm_lines([line])) for line in LINES)
        self.assertEqual(texts(self.save(data[9:]), "--strict"), LINES[1:])

    def test_each_stream_is_a_source(self):
        def instructions(*words):
            found = json_object("stats", *words, "--strict")
            return [(each["instructions"], each["path_digest"]) for each in found["sources"]
                    if each.get("instructions")]

        stream = demo_stream()
        streams = {1: TRACE, 2: stream}
        chance = random.Random(1)
        data = SIGNATURE
        while any(streams.values()):
            tag, size = chance.choice([1, 2]), chance.randrange(1, 600)
            data += orbflow(streams[tag][:size], size, tag)
            streams[tag] = streams[tag][size:]
        path = self.save(data)
        expected = instructions(self.save(stream), "--elf", DEMO_ELF)
        self.assertEqual((len(expected), instructions(path, "--elf", DEMO_ELF)), (1, expected))
        self.assertEqual(texts(path, "--id", 1), LINES)

    def test_a_bad_checksum_is_a_gap(self):
        frames = with_bad_frame(7)
        path = self.save(b"".join(frames))
        self.assertEqual(texts(path), LINES[:7] + LINES[8:])
        self.assertEqual([each["reason"] for each in json_lines("decode", path)
                          if each["kind"] == "gap"], ["break"])
        self.assertIn(f"wrong checksum, 1 time, first at byte {len(b''.join(frames[:7]))} ",
                      traceloom("log", path, "--strict", status=3).stderr)

    def test_a_file_that_is_cut_off(self):
        path = self.save(orbflow(TRACE)[:-9])
        self.assertIn("cut short", traceloom("log", path, "--strict", status=3).stderr)


def demo_stream():
    """The demo's ETM bytes, out of their frames."""
    data, out, current = (DEMO / "trace.bin").read_bytes(), b"", 0
    for at in range(0, len(data), 16):
        frame = data[at:at + 16]
        for k in range(8):
            flag, earlier = frame[15] >> k & 1, current
            if frame[2 * k] & 1:
                current = frame[2 * k] >> 1
            elif current:
                out += bytes([frame[2 * k] | flag])
            if k < 7 and (earlier if flag else current):
                out += frame[2 * k + 1:2 * k + 2]
    return out


class Live(TestCase):
    def test_a_pipe_is_followed(self):
        with subprocess.Popen([TRACELOOM, "log", "-", "--strict"], stdin=subprocess.PIPE, bufsize=0,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            for index, frame in enumerate(with_bad_frame(3)[:6]):
                process.stdin.write(frame)
                if index != 3:
                    self.assertIn(LINES[index].encode(), process.stdout.readline())
            process.stdin.close()
            self.assertEqual((process.stdout.read(), process.wait()), (b"", 3))
            self.assertIn(b"wrong checksum", process.stderr.read())

    def test_a_socket(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            listener = Listener(self, f"tcp:127.0.0.1:{server.getsockname()[1]}", "--reconnect", 0)
            frames = with_bad_frame(3)
            with server.accept()[0] as probe:
                probe.sendall(frames[0])
                self.assertEqual(listener.next()["text"], LINES[0])
                probe.sendall(b"".join(frames[1:]))
        _, shown, remarks = listener.stop(None)
        self.assertEqual([each.get("text") or each["reason"] for each in shown],
                         LINES[1:3] + ["break"] + LINES[4:])
        self.assertIn("wrong checksum", remarks)
        self.assertEqual(listener.path.read_bytes(), b"".join(frames))


if __name__ == "__main__":
    main()
