/* Pairing the ends of spans with their beginnings, and summing them by name. */
#ifndef TRACELOOM_ANALYSIS_SPANS_H
#define TRACELOOM_ANALYSIS_SPANS_H

#include "analysis/pen.h"

/* What the sources share. It starts zeroed, but for the pool. */
typedef struct tl_span_totals {
    tl_pool *pool;
    TL_VECTOR(tl_span_total *) totals;
    tl_table index;
} tl_span_totals;

/* One source's. It starts zeroed, but for the first three. */
typedef struct tl_open_spans {
    tl_span_totals *shared;
    const tl_source *source;
    const tl_pen *pen;
    TL_VECTOR(struct tl_span_rows *) groups;
    tl_table by_track;
    tl_table by_key; /* This gives the latest that is open, or NULL. */
    size_t count;
} tl_open_spans;

typedef struct tl_span_start {
    uint64_t key;
    uint32_t track;
    unsigned flags; /* TL_NOTE_ bits */
    const char *name;
    const char *shown_name; /* The timeline calls it this. */
    bool has_time;
} tl_span_start;

/* These two happen at the pen's time. A span is summed if both its ends have a time. */
void tl_spans_begin(tl_open_spans *spans, tl_span_start start);
void tl_spans_end(tl_open_spans *spans, uint64_t key, bool has_time);

/* Ends the spans whose ends a gap may have cost, or with NULL all, and does not sum them. */
void tl_spans_abandon(tl_open_spans *spans, const tl_gap *gap);
void tl_spans_release(tl_open_spans *spans);

/* Returns the total of a name, which is made if it is new; or NULL without memory. */
tl_span_total *tl_span_total_for(tl_span_totals *totals, const char *name, bool in_ticks);

/* Puts the costliest first, and drops those that never ended. */
void tl_span_totals_rank(tl_span_totals *totals);

#endif
