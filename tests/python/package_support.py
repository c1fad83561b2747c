"""What the tests of the Python package share."""

import functools
import tempfile
from pathlib import Path

import numpy

import traceloom
from api import inputs
from support import TestCase

_folder = tempfile.TemporaryDirectory()


@functools.lru_cache(maxsize=None)
def generated():
    """A folder with the captures that the tests of the C API read."""
    folder = Path(_folder.name)
    for write in (inputs.snapshots, inputs.recordings, inputs.logs):
        write(folder)
    return folder


def whole(batches):
    return numpy.concatenate(list(batches)).view(numpy.recarray)


def flags(options):
    """The command line's words for the keywords of open()."""
    return [f"--{key.strip('_').replace('_', '-')}={each}" for key, value in options.items()
            for each in (value if isinstance(value, list) else [value])]


class PackageCase(TestCase):
    def open(self, *captures, **options):
        """It lasts until the test ends, and its warnings are only kept."""
        capture = traceloom.open(*captures, **{"on_warning": lambda warning: None, **options})
        self.addCleanup(capture.close)
        return capture
