/* What a worker makes of one stretch: it counts runs, and lists what must be taken in order. */
#ifndef TRACELOOM_ANALYSIS_STRETCH_H
#define TRACELOOM_ANALYSIS_STRETCH_H

#include "analysis/runs.h"

/* A run that may change the call stack, with the instructions since the last such; or else, for
 * TL_TURN_FIRST and TL_TURN_NOTICE, the stretch's first run or its next notice. */
typedef struct tl_turn {
    uint32_t run;
    uint32_t instructions;
} tl_turn;

#define TL_TURN_FIRST UINT32_MAX
#define TL_TURN_NOTICE (UINT32_MAX - 1)

/* An element other than a range. A context stands for a change of thread. */
typedef struct tl_notice {
    tl_element element;
    uint64_t position; /* in the stretch's instructions */
    union {
        const tl_mapping *mapping; /* of a sample */
        const char *thread_name;
    };
    uint32_t thread;
    uint32_t process;
} tl_notice;

/* It starts zeroed. The tl_text members are growing arrays. */
typedef struct tl_stretch {
    tl_dictionary *dictionary;
    tl_text counts;  /* of uint32_t, by the run's number; not for TL_DETAIL_TURNS */
    tl_text turns;   /* of tl_turn */
    tl_text notices; /* of tl_notice */
    /* The first run may have begun in the stretch before, and the open one may go on in the next.
     */
    tl_run first;
    tl_run open;
    bool has_first;
    uint64_t instructions;
    uint32_t unlisted; /* instructions since the last turn */

    bool failed;         /* for lack of memory */
    tl_run_index *index; /* while a batch is being added */
    bool has_thread;
    uint32_t thread;
} tl_stretch;

/* It needs a dictionary, which says in what detail. Returns false without memory. */
bool tl_stretch_add(tl_stretch *stretch, const tl_view *view, const tl_element *elements,
                    size_t count);
void tl_stretch_release(tl_stretch *stretch);

#endif
