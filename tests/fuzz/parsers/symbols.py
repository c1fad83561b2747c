"""kallsyms and a perf map."""

KALLSYMS = b"""ffff800008000000 T _text
ffff800008000040 t $x
0000000000000000 t hidden
ffff800008001000 D jiffies
ffff800001000000 t probe\t[driver]
"""
PERF_MAP = b"\xef\xbb\xbf7f0000 40 LazyCompile: main a.js:1\r\n0x7f0040 0x10 stub \n"


def seeds():
    return KALLSYMS, PERF_MAP
