"""A worker preloads this. It adds file systems that give local files, but not without harm."""

import os
import signal
import time
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem


class Hazard(LocalFileSystem):
    @classmethod
    def _strip_protocol(cls, path):
        return path.rpartition("://")[2]


class Deadly(Hazard):
    def get_file(self, path, copy):
        os.kill(os.getpid(), signal.SIGKILL)


class Stalling(Hazard):
    """The first worker to read a file writes its process ID beside it, and never goes on."""

    def get_file(self, path, copy):
        mark = Path(f"{path}.stalled")
        if not mark.exists():
            Path(copy).write_text(str(os.getpid()))
            mark.symlink_to(copy)
            time.sleep(300)
        super().get_file(path, copy)


fsspec.register_implementation("deadly", Deadly)
fsspec.register_implementation("stalling", Stalling)
