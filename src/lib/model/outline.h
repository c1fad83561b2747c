/* A source's outline: when it ran which thread, and in which eras of the code. It is worked out
 * once, before the first reading that needs it, and only where it can change a result. */
#ifndef TRACELOOM_MODEL_OUTLINE_H
#define TRACELOOM_MODEL_OUTLINE_H

#include "model/tasks.h"

/* From the element at its offset to the next passage, all the trace has one scope. */
typedef struct tl_passage {
    uint64_t offset;
    tl_scope scope;
} tl_passage;

/* Names a slice: the one of this number, from 1, in the source of this index. */
typedef struct tl_slice_name {
    uint32_t source;
    uint32_t number;
} tl_slice_name;

/* A slice is trace of one thread, with no break in it. */
typedef struct tl_slice {
    uint64_t offset;
    /* This is the offset of its last element if a break follows that, or else UINT64_MAX. */
    uint64_t break_offset;
    uint64_t rank; /* This is its place among the slices of all sources. */
    /* The thread's latest slice before it, if the thread has one stack for all sources. */
    tl_slice_name previous;
    uint64_t last_ticks; /* No later slice of that thread has a lower value. */
    bool is_linked;
    bool shares_stack; /* It is linked, and the present reading misses no later slice. */
    bool is_unordered; /* The thread may have run elsewhere between that slice and this one. */
} tl_slice;

typedef struct tl_outline {
    TL_VECTOR(tl_passage) passages;
    TL_VECTOR(tl_slice) slices;
} tl_outline;

#endif
