"""What the Python tests share: the build, the corpus, and running the tools."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TRACELOOM_BUILD", ROOT / "build")).resolve()
TRACELOOM = BUILD / "traceloom"
DEMO = ROOT / "examples/demo/snapshot"
CORPUS = ROOT.parent / "shared"

# This interpreter has the packages that the Python package needs.
PYTHON = os.environ.get("TRACELOOM_PYTHON") or "/usr/bin/python3"

EMULATOR = os.environ.get("TRACELOOM_EMULATOR", "").split()
SANITIZED = bool(os.environ.get("TRACELOOM_SANITIZE"))

# Under `make test-valgrind`, this is the command that the program runs under.
CHECKER = os.environ.get("TRACELOOM_CHECKER", "").split()

SKIPPED = 77  # the exit status that ctest reports as a skipped test

# Decorates a test or a class that reads the corpus.
needs_corpus = unittest.skipUnless(
    (CORPUS / "captures").is_dir(), "the corpus is not at ../shared")


def needs_cross(test):
    """Decorates a test or a class that uses a cross compiler or QEMU, which `make test` lacks."""
    test.needs_cross = True
    return test


def run(*command, status=0, text=True, timeout=300, **options):
    """Runs a program, keeps its output, and fails unless it exits with `status` (None: any)."""
    words = [str(word) for word in command]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run(words, encoding="utf-8" if text else None, timeout=timeout, **options)
    if status is not None and done.returncode != status:
        raise AssertionError(
            f"{' '.join(words)} exited with {done.returncode}, not {status}:\n{done.stderr}")
    return done


def traceloom(*arguments, **options):
    """As run(), for the traceloom program."""
    return run(*CHECKER, TRACELOOM, *arguments, **options)


def json_object(*arguments, **options):
    """The one object that a command such as `stats` prints with --json."""
    return json.loads(traceloom(*arguments, "--json", **options).stdout)


def json_lines(*arguments, **options):
    """The objects that a command such as `decode` prints with --json."""
    output = traceloom(*arguments, "--json", text=False, **options).stdout
    return [json.loads(line.decode()) for line in output.splitlines()]


def assemble(source, triple="aarch64", features=""):
    """Machine code from LLVM's assembler. Lines may also end at a semicolon."""
    with tempfile.TemporaryDirectory() as folder:
        run("llvm-mc", f"-triple={triple}", f"-mattr={features}", "-filetype=obj",
            "-o", f"{folder}/code.o", input=source.replace(";", "\n"))
        run("llvm-objcopy", "-Obinary", "-j.text", f"{folder}/code.o", f"{folder}/code")
        return Path(folder, "code").read_bytes()


def path_digest(ranges):
    """Of (start, end, ...) tuples."""
    digest = 0
    for start, end, *_ in ranges:
        digest = ((digest * 1099511628211 + start) * 1099511628211 + end) % 2**64
    return f"{digest:016x}"


class TestCase(unittest.TestCase):
    maxDiff = None

    def scratch(self):
        """A new empty folder that lasts until the test ends."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    @classmethod
    def class_scratch(cls):
        """The same, until the last of the class's tests ends."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        return Path(folder.name)


class PartLoader(unittest.TestLoader):
    """Loads only the tests that TRACELOOM_PART asks for: "native", "cross", or by default all."""

    def getTestCaseNames(self, case):
        def part_of(name):
            marked = hasattr(case, "needs_cross") or hasattr(getattr(case, name), "needs_cross")
            return "cross" if marked else "native"

        wanted = os.environ.get("TRACELOOM_PART")
        return [name for name in super().getTestCaseNames(case) if wanted in (None, part_of(name))]


def main():
    """Runs the calling module's tests. If every one was skipped, so is the module."""
    result = unittest.main(exit=False, testLoader=PartLoader()).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)


class Listener:
    """`traceloom listen --json`, from when it is ready until the test ends."""

    def __init__(self, test, *words):
        self.path = test.scratch() / "saved.bin"
        self.process = subprocess.Popen(
            [TRACELOOM, "listen", *map(str, words), "-o", self.path, "--json"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        test.addCleanup(self.process.__exit__, None, None, None)
        test.addCleanup(self.process.kill)
        self.greeting = self.process.stderr.readline().strip()

    def next(self):
        return json.loads(self.process.stdout.readline())

    def stop(self, number=signal.SIGINT):
        """Returns the exit status, the remaining lines and the remarks."""
        if number:
            self.process.send_signal(number)
        lines = [json.loads(line) for line in self.process.stdout]
        return self.process.wait(), lines, self.process.stderr.read()


def main_in_own_network():
    """As main(), in a network namespace of its own; skipped where none can be made."""
    if "TRACELOOM_OWN_NETWORK" in os.environ:
        main()
    unshare = ["unshare", "--net"] + ["--map-root-user"] * bool(os.geteuid())
    if run(*unshare, "true", status=None).returncode:
        print("no network namespace can be made here")
        sys.exit(SKIPPED)
    os.environ["TRACELOOM_OWN_NETWORK"] = "1"
    os.execvp(unshare[0], [*unshare, sys.executable, "-B", *sys.argv])
