"""The small cases from users' reports that no test of a single feature reads."""

import json
import re
import socket
import subprocess
import time

from support import (CORPUS, TRACELOOM, Listener, TestCase, json_lines, json_object, main,
                     needs_corpus, traceloom)

CASES = CORPUS / "cases"
FIRMWARE = CASES / "firmware"
RTOS = CORPUS / "workloads/rtos"


def instructions(*words):
    return sum(each["instructions"] for each in json_object("stats", *words)["sources"])


def size_of(path):
    return path.stat().st_size if path.exists() else 0


def texts(name):
    return [(each["channel"], each["text"]) for each in json_lines("log", CASES / name)
            if "text" in each]


@needs_corpus
class Settings(TestCase):
    def test_a_wide_vmid(self):
        found = json_lines("decode", CASES / "etm4-wide-vmid.bin", "--elf", CASES / "a64.elf")
        self.assertEqual({each["context_id"] for each in found if "context_id" in each}, {915795})
        self.assertNotIn("cycles", {each["kind"] for each in found})
        self.assertEqual(sum(each.get("instructions", 0) for each in found), 1600)

    def test_a_context_id_in_etmv3(self):
        words = [CASES / "etm3-context-id.bin", "--elf", CASES / "a32.elf"]
        (source,) = json_object("stats", *words)["sources"]
        self.assertEqual((source["protocol"], source["instructions"]), ("etmv3", 14400))
        self.assertEqual({each["context_id"] for each in json_lines("decode", *words)
                          if "context_id" in each}, {0x42a})

    def test_counters_alone(self):
        self.assertRegex(traceloom("profile", FIRMWARE / "dwt-counters.bin").stdout,
                         r"20 +cpi\s+20 +exception\s+20 +load_store\s+60 +sleep")

    def test_no_trace_is_made_up(self):
        self.assertRegex(traceloom("decode", CASES / "etm4-no-sync.bin", status=1).stderr,
                         "offset 0 gives 831 bytes on ID 0x2, but no sync point")
        self.assertIn("not trace",
                      traceloom("decode", CASES / "swo-wrong-baud.bin", status=1).stderr)


@needs_corpus
class Text(TestCase):
    def test_a_sync_resets_the_page(self):
        self.assertEqual(texts("itm-page-after-sync.bin"), [(32, "one"), (0, "two")])

    def test_a_character_in_each_word(self):
        self.assertEqual(texts("itm-char-per-word.bin"), [(0, "boot ok"), (0, "ready")])

    def test_noise_before_a_sync(self):
        self.assertEqual(texts("swo-noise-then-sync.bin"), [(0, "ready")] * 20)

    def test_a_bad_timestamp(self):
        self.assertEqual(texts("swo-bad-timestamp.bin"), [(0, "before")] + [(0, "after")] * 20)
        (source,) = json_object("stats", CASES / "swo-bad-timestamp.bin")["sources"]
        self.assertEqual(source["gaps"], {"bad_packet": 1})

    def test_a_frequency_with_a_timestamp_in_stm(self):
        self.assertEqual([text for _, text in texts("stm-freq-ts.bin")], ["ok"])

    def test_a_pipe_that_stays_open(self):
        with subprocess.Popen([TRACELOOM, "log", "-", "--json"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            process.stdin.write((CASES / "itm-text-times.bin").read_bytes())
            process.stdin.flush()
            self.assertEqual([json.loads(process.stdout.readline())["text"] for _ in range(3)],
                             ["a", "b", "c"])

    def test_a_first_burst_with_little_itm(self):
        data = (RTOS / "etm-itm/trace.bin").read_bytes()
        with socket.create_server(("127.0.0.1", 0)) as server:
            listener = Listener(self, f"tcp:127.0.0.1:{server.getsockname()[1]}", "--reconnect", 0)
            with server.accept()[0] as probe:
                probe.sendall(data[:4096])
                while listener.process.poll() is None and size_of(listener.path) < 4096:
                    time.sleep(0.01)
                probe.sendall(data[4096:])
        self.assertEqual([each["text"] for each in listener.stop(None)[1] if "text" in each],
                         json.loads((RTOS / "truth.json").read_text())["text"].splitlines())

    def test_numbers_are_not_text(self):
        numbers = [10, 20, 65, 100, 2000, 16706, 48, 10, 13]
        path = FIRMWARE / "itm-numbers.bin"
        self.assertEqual([int(each["value"], 16) for each in json_lines("log", path)], numbers)
        done = traceloom("export", path, "--format", "chrome", "-o", "-")
        self.assertEqual([value for each in json.loads(done.stdout)["traceEvents"]
                          if each["ph"] == "C" for value in each["args"].values()], numbers)


@needs_corpus
class Code(TestCase):
    def test_a_micro_trace_buffer(self):
        self.assertEqual(instructions(CASES / "mtb.bin", "--elf", CASES / "m4.elf"), 126)

    def test_a_kernel_module(self):
        profile = json_object("profile", CASES / "module.data", "--elf", CASES / "sensor.ko")
        self.assertEqual([(each["name"], each["instructions"]) for each in profile["functions"]],
                         [("spin", 40)])

    def test_a_program_that_was_moved(self):
        self.assertEqual(instructions(CASES / "moved.data", "--symfs", CASES / "symbols"), 40)

    def test_a_boot_loader_and_a_program_in_either_order(self):
        for first, second in (("boot", "app"), ("app", "boot")):
            self.assertEqual(
                instructions(FIRMWARE / "boot-then-app.bin", "--strict", "--elf",
                             FIRMWARE / f"{first}.elf", "--elf", FIRMWARE / f"{second}.elf"), 167)

    def test_lines_of_dropped_code_at_address_zero(self):
        done = traceloom("export", FIRMWARE / "flash-at-zero.bin", "--elf",
                         FIRMWARE / "flash-at-zero.elf", "--format", "lcov", "-o", "-")
        lines = {int(line) for line in re.findall(r"^DA:(\d+),[1-9]", done.stdout, re.M)}
        self.assertTrue(lines and lines <= set(range(21, 28)), lines)

    def test_a_function_whose_symbol_has_no_size(self):
        profile = json_object("profile", RTOS / "etm", "--elf", RTOS / "firmware.elf")
        self.assertEqual([each["instructions"] for each in profile["functions"]
                          if each["name"] == "memset"], [17865])


if __name__ == "__main__":
    main()
