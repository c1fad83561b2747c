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

void tl_call_marker_add(tl_call_marker *marker, tl_core_state *core, const tl_flow_event *event);

#endif
