/* The timeline: what happened on each track, kept in a temporary file until it is exported. */
#ifndef TRACELOOM_ANALYSIS_TIMELINE_H
#define TRACELOOM_ANALYSIS_TIMELINE_H

#include "analysis/meter.h"

typedef enum tl_mark_kind {
    TL_MARK_BEGIN,
    TL_MARK_END,
    TL_MARK_INSTANT,
    TL_MARK_COUNTER
} tl_mark_kind;

typedef struct tl_mark {
    uint64_t time; /* in ticks, or on a track of code in instructions */
    double value;
    uint32_t name; /* from 1 */
    uint32_t track : 28;
    uint32_t kind : 4;
} tl_mark;

/* What turns a source's instruction counts into time. */
typedef struct tl_lane_clock {
    const tl_source *source;
    const char *label;
    tl_text readings; /* of tl_reading; a source with none is shown by its instruction count */
    bool has_time;
    uint64_t first_ticks; /* where the marks that came before any time belong */
    int64_t shift;
    uint32_t index;
} tl_lane_clock;

typedef struct tl_track {
    uint32_t index;
    tl_lane_clock *lane;
    const char *name;
    bool counts_instructions;
    bool has_marks;
    uint64_t latest;
    size_t cursor;
} tl_track;

/* It starts zeroed, but for the pool. */
typedef struct tl_timeline {
    tl_pool *pool;
    tl_list lanes;
    tl_list tracks;
    tl_list names;
    tl_table index;
    tl_text block;
    tl_file file;
    bool has_file;
    int problem; /* an errno value */
    uint64_t count;
    bool aligned; /* once it is settled: all lanes are on one clock */
} tl_timeline;

void tl_timeline_release(tl_timeline *timeline);

/* These give NULL or 0 without memory. */
tl_lane_clock *tl_timeline_lane(tl_timeline *timeline, const tl_source *source);
uint32_t tl_timeline_name(tl_timeline *timeline, const char *text);

/* The lane's track of this name, which is made if it is new. */
tl_track *tl_timeline_track(tl_timeline *timeline, tl_lane_clock *lane, const char *name,
                            bool counts_instructions);

void tl_timeline_add(tl_timeline *timeline, tl_track *track, tl_mark_kind kind, uint64_t time,
                     uint32_t name, double value);

/* Aligns the lanes, and says in words what their time is. */
const char *tl_timeline_settle(tl_timeline *timeline);

/* Gives every mark with its time on the timeline, which never goes back on a track. */
typedef void tl_mark_reader(void *user, const tl_track *track, const tl_mark *mark);
void tl_timeline_replay(tl_timeline *timeline, tl_mark_reader *reader, void *user);

#endif
