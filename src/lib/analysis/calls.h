/* Flow events on the timeline: a track for each thread's calls, and one for what each core ran. */
#ifndef TRACELOOM_ANALYSIS_CALLS_H
#define TRACELOOM_ANALYSIS_CALLS_H

#include "analysis/timeline.h"

/* One source's. It starts zeroed, but for the first two. */
typedef struct tl_call_marker {
    tl_timeline *timeline;
    tl_lane *lane;
    tl_track *core_track;
    const tl_stack *last_stack;
} tl_call_marker;

/* These say where the track of a core's thread belongs, given the core's own group, and what it is
 * called. */
tl_track_group tl_thread_track_group(tl_pool *pool, const tl_core_state *core, tl_track_group own);
const char *tl_thread_track_name(tl_pool *pool, const tl_stack *stack);

void tl_call_marker_add(tl_call_marker *marker, tl_core_state *core, const tl_flow_event *event);

#endif
