/* What is not instruction trace: samples, spans, counters and text. */
#ifndef TRACELOOM_ANALYSIS_REPORTS_H
#define TRACELOOM_ANALYSIS_REPORTS_H

#include "analysis/timeline.h"

/* What the sources share. It starts zeroed, but for the first two. */
typedef struct tl_reports {
    tl_totals *totals;
    tl_timeline *timeline; /* or NULL */
    tl_list spans;         /* of tl_span_total */
    tl_list events;        /* of names */
    tl_table index;
    uint64_t samples;
} tl_reports;

enum { TL_MOST_OPEN_SPANS = 1024 };

/* One source's. It starts zeroed, but for the first three. */
typedef struct tl_reporter {
    tl_reports *shared;
    const tl_source *source;
    tl_lane_clock *lane;
    uint64_t time; /* the latest, in ticks; until there is one, it counts elements */
    bool has_time;
    bool has_local_time;
    tl_text open_spans;
    tl_text line;
    uint32_t line_channel;
} tl_reporter;

void tl_reporter_release(tl_reporter *reporter);

/* Takes notices[0], with any text that follows it. */
void tl_reporter_add(tl_reporter *reporter, const tl_notice *notices, size_t count);
void tl_reporter_end(tl_reporter *reporter);

#endif
