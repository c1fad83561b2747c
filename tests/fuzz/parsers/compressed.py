"""Each compression, as one stream and as two."""

import gzip
import lzma

from support import run

TEXT = b"".join(b"ffff80000800%04x T function_%d\n" % (64 * n, n) for n in range(5))


def seeds():
    packed = [gzip.compress(TEXT, mtime=0), lzma.compress(TEXT),
              run("zstd", input=TEXT, text=False).stdout]
    return packed + [each * 2 for each in packed]
