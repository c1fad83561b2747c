/* The vector table of Cortex-M firmware, which names the handler of each exception. */
#ifndef TRACELOOM_CODE_VECTORS_H
#define TRACELOOM_CODE_VECTORS_H

#include "code/placement.h"

enum { TL_FIRST_HANDLER_VECTOR = 2, TL_FIRST_INTERRUPT_VECTOR = 16, TL_VECTOR_COUNT = 512 };

/* It starts zeroed. A name is NULL if it is not known, or if several exceptions share it. */
typedef struct tl_vectors {
    const char *handlers[TL_VECTOR_COUNT];
    uint32_t addresses[TL_VECTOR_COUNT]; /* Shared handlers have these too. */
} tl_vectors;

void tl_vectors_read(tl_vectors *vectors, const tl_placements *code);

#endif
