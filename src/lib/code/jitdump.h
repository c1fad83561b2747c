/* A jitdump: the file in which a JIT compiler notes each function that it makes, with its code. */
#ifndef TRACELOOM_CODE_JITDUMP_H
#define TRACELOOM_CODE_JITDUMP_H

#include "vector.h"

/* A function came to an address, by being compiled or by being moved. */
typedef struct tl_jit_load {
    uint64_t time;
    uint64_t address;
    uint64_t offset; /* This is where its code lies in the file. */
    uint64_t size;
    const char *name; /* This points into the file. */
} tl_jit_load;

typedef struct tl_jitdump {
    bool counts_ticks; /* Times are on the core's counter, and not on CLOCK_MONOTONIC. */
    TL_VECTOR(tl_jit_load) loads;
    const char *damage; /* This says why reading stopped at `end`, or is NULL. */
    uint64_t end;
} tl_jitdump;

/* The caller releases the loads. */
tl_jitdump tl_jitdump_parse(const uint8_t *bytes, size_t size);

#endif
