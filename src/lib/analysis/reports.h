/* What is not instruction trace. It keeps each source's time, and hands its elements on to the
 * samples, the spans, the writes, the watches and the hardware's reports. */
#ifndef TRACELOOM_ANALYSIS_REPORTS_H
#define TRACELOOM_ANALYSIS_REPORTS_H

#include "analysis/hardware.h"
#include "analysis/samples.h"
#include "analysis/watch_marks.h"
#include "analysis/written.h"

/* What the sources share. */
typedef struct tl_reports {
    tl_timeline *timeline; /* This may be NULL. */
    tl_samples samples;
    tl_span_totals spans;
    tl_counter_totals counters;
} tl_reports;

/* One source's. It must not move. */
typedef struct tl_reporter {
    tl_reports *shared;
    tl_core_state *core;
    tl_pen pen;
    bool has_time;
    tl_open_spans spans;
    tl_writes writes;
    tl_watch_marks watches;
    tl_hardware_reporter hardware;
} tl_reporter;

void tl_reports_init(tl_reports *reports, tl_flow *flow, tl_timeline *timeline);
void tl_reports_finish(tl_reports *reports);
void tl_reports_release(tl_reports *reports);

void tl_reporter_init(tl_reporter *reporter, tl_reports *shared, tl_core_state *core,
                      tl_lane *lane);
void tl_reporter_release(tl_reporter *reporter);

/* Takes sides[0], with any text and callers that follow it. */
void tl_reporter_add(tl_reporter *reporter, const tl_side_element *sides, size_t count);
void tl_reporter_end(tl_reporter *reporter);

#endif
