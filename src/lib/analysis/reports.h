/* What is not instruction trace: samples, spans, counters and text. */
#ifndef TRACELOOM_ANALYSIS_REPORTS_H
#define TRACELOOM_ANALYSIS_REPORTS_H

#include "analysis/timeline.h"
#include "flow/flow.h"
#include "text.h"

enum { TL_MOST_OPEN_SPANS = 1024 };

/* What the sources share. It starts zeroed, but for the first two. */
typedef struct tl_reports {
    tl_flow *flow;
    tl_timeline *timeline; /* This may be NULL. */
    TL_VECTOR(tl_span_total *) spans;
    tl_words events;
    tl_table span_index;
    tl_table event_numbers;
    uint64_t samples;
} tl_reports;

typedef struct tl_open_span {
    uint64_t key;
    uint64_t time;
    uint32_t track;
    uint8_t sort; /* This is TL_NOTE_TASK, TL_NOTE_INTERRUPT or 0. */
    uint32_t row; /* Spans that overlap get tracks of their own. */
    tl_span_total *total;
} tl_open_span;

/* One source's. It starts zeroed, but for the first three. */
typedef struct tl_reporter {
    tl_reports *shared;
    tl_core_state *core;
    tl_lane *lane;
    uint64_t time; /* This is the latest, in ticks. Until there is one, it counts elements. */
    bool has_time;
    bool has_local_time;
    TL_VECTOR(tl_open_span) open_spans;
    TL_VECTOR(tl_text) lines; /* Each channel has one. */
    tl_table line_numbers;
    TL_VECTOR(tl_side_element) undated; /* These wait for the local timestamp that follows them. */
} tl_reporter;

void tl_reporter_release(tl_reporter *reporter);

/* Takes sides[0], with any text and callers that follow it. */
void tl_reporter_add(tl_reporter *reporter, const tl_side_element *sides, size_t count);
void tl_reporter_end(tl_reporter *reporter);

#endif
