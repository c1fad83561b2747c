"""Ctrl-C, closing, and using one capture from several threads."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from captures import DEMO_INSTRUCTIONS, copy_demo
from package_support import PackageCase, whole
from support import DEMO, PYTHON, main, run


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "traceloom"]


def join_workers():
    for worker in workers():
        worker.join()


class Endless(PackageCase):
    """The capture ends in a terabyte of zeros, so no reading of it comes to an end by itself."""

    def setUp(self):
        self.folder = copy_demo(self.scratch())
        os.truncate(self.folder / "trace.bin", 1 << 40)

    def meanwhile(self, action):
        """Python code can run during a reading only because that does not hold the GIL."""
        def wait_and_act():
            while not workers():
                time.sleep(0.001)
            time.sleep(0.02)
            action()

        join_workers()
        thread = threading.Thread(target=wait_and_act)
        thread.start()
        self.addCleanup(thread.join)

    def readings(self, capture):
        return [capture.profile, capture.health, capture.backtrace, lambda: capture.calls("start"),
                lambda: list(capture.ranges()), lambda: list(capture.elements("gap")),
                lambda: list(capture.flow()), lambda: list(capture.logs()),
                lambda: capture.export("folded", self.folder / "out")]

    def test_ctrl_c_ends_the_call_and_its_work(self):
        capture = self.open(self.folder)
        for read in self.readings(capture):
            with self.assertRaises(KeyboardInterrupt):
                self.meanwhile(lambda: os.kill(os.getpid(), signal.SIGINT))
                read()
            join_workers()
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual(capture.locate(0x400410).function, "start")

    def test_closing_ends_another_threads_call(self):
        capture = self.open(self.folder)
        self.meanwhile(capture.close)
        self.assertRaisesRegex(ValueError, "closed", capture.profile)
        join_workers()

    def test_the_interpreter_may_end_during_a_reading(self):
        done = run(PYTHON, "-Bc", f"""import threading, traceloom
capture = traceloom.open("{self.folder}")
threading.Thread(target=capture.profile, daemon=True).start()
unfinished = traceloom.open(["{DEMO}"] * 30).flow()
next(unfinished)""")
        self.assertEqual(done.stderr, "")


class Closed(PackageCase):
    def test_each_use_is_refused(self):
        capture = self.open([DEMO] * 8)
        started, unstarted = capture.ranges(), capture.flow()
        first = next(started)
        capture.close()
        capture.close()
        for use in (capture.ranges, capture.profile, capture.logs, capture.__enter__,
                    lambda: capture.locate(0), started.__next__, unstarted.__next__):
            self.assertRaisesRegex(ValueError, "closed", use)
        join_workers()
        self.assertEqual(first.start[0], 0x400410)
        self.assertEqual(len(capture.sources), 8)


class Shared(PackageCase):
    def test_readings_may_overlap(self):
        capture = self.open([DEMO] * 8)
        total = 0
        for one, other in zip(capture.ranges(), capture.ranges()):
            self.assertEqual(one.start.tobytes(), other.start.tobytes())
            self.assertEqual(capture.profile()["instructions"], 8 * DEMO_INSTRUCTIONS)
            total += one.instructions.sum()
        self.assertEqual(total, 8 * DEMO_INSTRUCTIONS)

    def test_threads_get_the_same_answers(self):
        capture = self.open(DEMO)

        def ask(_):
            return capture.profile(), whole(capture.ranges()).start.sum(), capture.locate(0x400410)

        with ThreadPoolExecutor(6) as pool:
            self.assertEqual(list(pool.map(ask, range(18))), [ask(0)] * 18)


if __name__ == "__main__":
    main()
