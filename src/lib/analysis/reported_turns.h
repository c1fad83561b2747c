/* The time that each task and handler had, where an ITM is all that shows it. */
#ifndef TRACELOOM_ANALYSIS_REPORTED_TURNS_H
#define TRACELOOM_ANALYSIS_REPORTED_TURNS_H

#include "analysis/pen.h"
#include "flow/flow.h"

/* One source's. It starts zeroed. */
typedef struct tl_reported_turns {
    tl_thread_total *running; /* It has run since `time`, unless it is NULL. */
    bool is_selected;
    int64_t time;
    const tl_thread_total *task; /* This ran last, and has a slice open if `is_shown`. */
    bool is_shown;
} tl_reported_turns;

/* The pen must have taken the element's time. */
void tl_reported_turns_add(tl_reported_turns *turns, tl_flow *flow, const tl_core_state *core,
                           const tl_pen *pen, const tl_side_element *side);
void tl_reported_turns_end(tl_reported_turns *turns, const tl_pen *pen);

#endif
