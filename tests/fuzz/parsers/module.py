"""A kernel module for each architecture."""

from support import run

# The first letter of an import's name decides where module.c puts it.
MODULES = {
    "aarch64": """.globl entry; entry: bl near; bl far; b far; b further; b.eq near
        tbz x0, 1, far; bl cold; .section .text.cold, "ax"; cold: bl unknown; b entry
        .section .init.text, "ax"; bl entry; .section .plt, "ax"; .byte 0""",
    "armv7": """.globl entry; entry: bl near; b far; bleq unknown; .thumb; bl near; b.w near""",
}


def module(triple):
    return run("llvm-mc", f"-triple={triple}", "-filetype=obj", text=False,
               input=MODULES[triple].replace(";", "\n").encode()).stdout


def seeds():
    return map(module, MODULES)
