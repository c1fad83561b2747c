"""The viewer's server: whom it answers, what it serves, and how it ends."""

import os
import signal
import socket
from pathlib import Path

from bench.viewer_client import Viewer
from captures import copy_demo
from support import DEMO, TRACELOOM, TestCase, main, traceloom
from viewing import view


class Guards(TestCase):
    def setUp(self):
        self.viewer = view(self, DEMO)
        self.root = self.viewer.address.path

    def status(self, path, **options):
        return self.viewer.request(path, **options)[0].status

    def test_it_listens_on_loopback_alone(self):
        self.assertRegex(self.viewer.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        port = f":{self.viewer.address.port:04X}"
        sockets = [line.split() for table in Path("/proc/net").glob("tcp*")
                   for line in table.read_text().splitlines()]
        listening = [each[1] for each in sockets if each[1].endswith(port) and each[3] == "0A"]
        self.assertEqual(listening, ["0100007F" + port])

    def test_it_needs_the_token(self):
        other = view(self, DEMO).address.path
        self.assertNotEqual(other, self.root)
        for root in ("/", other, self.root[:-2] + "/", self.root[:-1] + "0/", "/x" + self.root):
            for path in ("", "status", "page.js"):
                self.assertEqual(self.status(root + path), 403, root + path)
        self.assertEqual(self.status(self.root), 200)

    def test_it_checks_the_host(self):
        for host, status in (("localhost:8080", 200), ("127.0.0.1", 200), ("site.invalid", 403),
                             ("localhost.site.invalid", 403), ("127.0.0.1:80.site.invalid", 403)):
            self.assertEqual(self.status(self.root + "status", host=host), status, host)

    def test_it_serves_no_file_and_changes_nothing(self):
        for path in ("demo.c", "../README.md", "%2e%2e/README.md", str(DEMO / "trace.bin"),
                     "source?path=README.md"):
            self.assertEqual(self.status(self.root + path), 404, path)
        self.assertEqual(self.status(self.root + "status", method="POST"), 405)

    def test_the_page_may_load_only_its_own_parts(self):
        response, body = self.viewer.request(self.root)
        policy = response.getheader("Content-Security-Policy")
        self.assertIn("default-src 'none'", policy)
        self.assertNotIn("unsafe", policy)
        self.assertEqual(response.getheader("Referrer-Policy"), "no-referrer")
        self.assertNotIn(b"//", body)

    def test_bad_questions_get_a_reason(self):
        for query in ("picture", "picture?to=9&width=0", "picture?to=9&width=99999",
                      "picture?to=nan&width=9", "picture?from=-1e308&to=1e308&width=9",
                      "picture?to=1e-320&width=9", "picture?to=9x&width=9", "figures?from=9&to=1",
                      "figures?to=9&track=77", "call?track=-1", "call?track=1", "call?track=2.5",
                      "slowest", "functions"):
            response, body = self.viewer.request(self.root + query)
            self.assertEqual(response.status, 400, query)
            self.assertIn(b'"error"', body)

    def test_questions_beyond_the_trace_get_nothing(self):
        for start, end in ((-1e300, -1e299), (1e299, 1e300)):
            self.assertEqual(self.viewer.ask("picture", start, end, width=9)["boxes"], [])
            self.assertEqual(self.viewer.ask("figures", start, end)["instructions"], 0)
        self.assertNotIn("call", self.viewer.ask("call", 500, track=2, row=2**32 - 1))


class Lifetime(TestCase):
    def test_a_source_must_be_a_regular_file(self):
        folder = self.scratch()
        os.mkfifo(folder / "demo.c")
        viewer = view(self, DEMO, "--source-map", f".={folder}")
        source, = viewer.ask("call", 500, track=2, row=0)["sources"]
        self.assertEqual((source["problem"], source["lines"]), ("It is not a regular file", []))

    def test_a_port_that_is_taken(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            self.assertIn(f"port {port}", traceloom("view", DEMO, "--http", port, status=1).stderr)
        self.assertEqual(view(self, DEMO, "--http", port).address.port, port)

    def test_signals_end_it_well(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with Viewer([TRACELOOM, "view", DEMO, "--http", "0"]) as viewer:
                viewer.process.send_signal(number)
                viewer.process.communicate(timeout=60)
                self.assertEqual(viewer.process.returncode, 0)

    def test_with_nothing_to_show_it_says_why_and_ends(self):
        self.assertIn("--thread 7", traceloom("view", DEMO, "--thread", 7, status=1).stderr)

    def test_a_capture_that_shrinks_is_an_error(self):
        folder = copy_demo(self.scratch())
        viewer = view(self, folder)
        os.truncate(folder / "trace.bin", 100)
        with self.assertRaisesRegex(RuntimeError, "500: .*trace.bin"):
            viewer.ask("picture", 0, viewer.length, width=9)


if __name__ == "__main__":
    main()
