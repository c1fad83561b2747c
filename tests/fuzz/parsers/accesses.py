"""Seeds for accesses.c."""

from support import assemble


def seeds():
    for code in ("push {r4, lr}; ldr r4, =0x20000000; 1: str r0, [r4, 4]; blx r1; cbz r0, 2f; b 1b;"
                 "2: pop {r4, pc}",
                 "movw r3, 4; movt r3, 0x2000; tbb [pc, r0]; .byte 1, 2; bx lr; itte eq;"
                 "ldreq r2, [r3], 4; cmpeq r2, 0; strdne r0, r1, [r3]; vstr s0, [r3, 8]; bx lr"):
        yield assemble(code, "thumbv7em", "+vfp4d16")
