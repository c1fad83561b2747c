/* Taking trace out of its wrapping, piece by piece: a listener's marks, and then perhaps ORBFLOW.
 * The tags of that are the trace IDs which the chip gave, so it is turned back into frames.
 */
#ifndef TRACELOOM_WRAPPED_UNWRAPPER_H
#define TRACELOOM_WRAPPED_UNWRAPPER_H

#include "formats/wrapped/framer.h"
#include "formats/wrapped/orbflow.h"
#include "support/holes.h"

/* It starts zeroed, but for `is_orbflow`. */
typedef struct tl_unwrapper {
    bool is_orbflow;
    tl_text trace;        /* This has what has not been taken. */
    uint64_t trace_start; /* This counts the bytes before those. */
    tl_holes holes;

    uint64_t position; /* This counts the wrapped bytes that have been passed on. */
    size_t matched;    /* So many more are held back, since they may start a mark. */
    bool is_in_step;   /* The present frame was seen from its start. */
    uint64_t frame_position;
    size_t frame_size;
    uint8_t frame[TL_ORBFLOW_LONGEST];
    tl_framer framer;
} tl_unwrapper;

void tl_unwrapper_release(tl_unwrapper *unwrapper);

void tl_unwrapper_add(tl_unwrapper *unwrapper, tl_bytes wrapped);

/* Passes on what may start a mark. A mark is written at once, so none has a pause in it. */
void tl_unwrapper_pause(tl_unwrapper *unwrapper);

void tl_unwrapper_finish(tl_unwrapper *unwrapper);

/* Says that all of `trace` has been used. */
static inline void tl_unwrapper_take(tl_unwrapper *unwrapper)
{
    unwrapper->trace_start += unwrapper->trace.size;
    unwrapper->trace.size = 0;
}

static inline bool tl_unwrapper_failed(const tl_unwrapper *unwrapper)
{
    return unwrapper->trace.failed || unwrapper->holes.failed;
}

#endif
