/* Samples of the PC and of perf_event counters, added to the call tree. */
#ifndef TRACELOOM_ANALYSIS_SAMPLES_H
#define TRACELOOM_ANALYSIS_SAMPLES_H

#include "analysis/pen.h"
#include "analysis/sites.h"

/* It starts zeroed, but for the flow. */
typedef struct tl_samples {
    tl_flow *flow;
    tl_words events;
    tl_table event_numbers;
    uint64_t count;
    tl_sites *sites; /* This may be NULL. */
} tl_samples;

/* Takes sides[0], with any callers that follow it. `event` is NULL for a sample of the PC. */
void tl_samples_add(tl_samples *samples, tl_core_state *core, const tl_pen *pen,
                    const tl_side_element *sides, size_t count, const char *event);

void tl_samples_add_period(tl_samples *samples, tl_function_entry *function, const char *event,
                           uint64_t period);

#endif
