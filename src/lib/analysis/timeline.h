/* The timeline: what happened on each track, kept in a temporary file until it is exported. */
#ifndef TRACELOOM_ANALYSIS_TIMELINE_H
#define TRACELOOM_ANALYSIS_TIMELINE_H

#include "flow/stack.h"

#define TL_UNALIGNED_REMARK "Nothing relates the sources' clocks, so they are not aligned."

typedef enum tl_mark_kind {
    TL_MARK_BEGIN,
    TL_MARK_END,
    TL_MARK_INSTANT,
    TL_MARK_COUNTER,
    /* The slices that are open stay so, but their thread stops or starts running. */
    TL_MARK_SLEEP,
    TL_MARK_WAKE,
} tl_mark_kind;

typedef struct tl_mark {
    uint64_t time;
    double value;  /* A counter has one. At the end of a span that is not summed, it is 1. */
    uint32_t name; /* This counts from 1. It is 0 for a text, which is used only once. */
    uint32_t kind; /* a tl_mark_kind */
} tl_mark;

/* A source, and where its clock lies on the timeline. */
typedef struct tl_lane {
    const tl_source *source;
    const char *label;
    size_t index; /* This is that of its tl_core_state. */
    bool has_time;
    uint64_t first_ticks; /* Marks that came before any time belong here. */
    int64_t shift;
} tl_lane;

/* A viewer shows the tracks of one group together: those of a source, or of a process. */
typedef struct tl_track_group {
    const char *label;
    uint64_t order;
} tl_track_group;

/* Marks that lie in the file. */
typedef struct tl_mark_block {
    uint64_t position;
    size_t count;
} tl_mark_block;

/* What a track's slices are, where the marks alone do not show it. */
typedef enum tl_mark_subject {
    TL_MARKS_OTHER,
    TL_MARKS_TURNS,
    TL_MARKS_GAPS, /* A mark's value is 1 if trace was lost. */
} tl_mark_subject;

typedef struct tl_track {
    tl_track_group group;
    const char *name;
    tl_lane *lane;    /* Its times are on this one's clock. */
    bool is_in_ticks; /* Otherwise its marks have the times of flow events. */
    bool is_hidden;
    bool is_handler; /* It has the calls of a handler, and comes after those of the tasks. */
    bool has_counters;
    const struct tl_type *type; /* This is that of the variable that its counter is, or NULL. */
    tl_mark_subject subject;
    uint64_t first_time;
    TL_VECTOR(tl_mark_block) blocks;
    /* These come after the blocks. A text's bytes take the room of the marks that follow it. */
    TL_VECTOR(tl_mark) marks;
    /* These are set when the timeline is settled. */
    uint32_t index;
    uint32_t group_index;
} tl_track;

/* It starts zeroed, but for the pool. */
typedef struct tl_timeline {
    tl_pool *pool;
    TL_VECTOR(tl_lane *) lanes;
    TL_VECTOR(tl_track *) tracks;
    size_t shown_count; /* Once it is settled, so many tracks come first and have marks to show. */
    tl_words names;
    tl_table index;
    tl_file file;
    bool has_file;
    int problem; /* This is an errno value. */
    bool is_aligned;
    const char *remark; /* This says in words what its time is. */
} tl_timeline;

void tl_timeline_release(tl_timeline *timeline);

/* These return NULL or 0 without memory. */
tl_lane *tl_timeline_add_lane(tl_timeline *timeline, const tl_core_state *core);
tl_track *tl_timeline_add_track(tl_timeline *timeline, tl_track_group group, tl_lane *lane,
                                const char *name);
uint32_t tl_timeline_name(tl_timeline *timeline, const char *text);

/* Returns the lane's track of this name, which counts ticks and is made if it is new. */
tl_track *tl_timeline_named_track(tl_timeline *timeline, tl_lane *lane, const char *name);

enum { TL_LANE_ORDER_SHIFT = 33 };

static inline tl_track_group tl_lane_group(const tl_lane *lane)
{
    return (tl_track_group){lane->label, (uint64_t)lane->index << TL_LANE_ORDER_SHIFT};
}

/* Marks are so many that passing each through memory would show. */
void tl_timeline_add_fields(tl_timeline *timeline, tl_track *track, uint64_t time, double value,
                            uint32_t name, uint32_t kind);

/* `track` may be NULL, and the name 0, after a lack of memory. */
static inline void tl_timeline_add(tl_timeline *timeline, tl_track *track, tl_mark mark)
{
    tl_timeline_add_fields(timeline, track, mark.time, mark.value, mark.name, mark.kind);
}

/* Adds an instant whose name is kept with it, and not in memory. */
void tl_timeline_add_text(tl_timeline *timeline, tl_track *track, uint64_t time, const char *text);

/* These two keep bytes in the timeline's file. The first returns their position. */
uint64_t tl_timeline_store(tl_timeline *timeline, const void *bytes, size_t size);
bool tl_timeline_load(tl_timeline *timeline, uint64_t position, void *bytes, size_t size);

/* Aligns the lanes, and puts the tracks in order. */
void tl_timeline_settle(tl_timeline *timeline);

/* A place among a track's marks, once the timeline is settled. It starts zeroed, but for the first
 * two. */
typedef struct tl_mark_cursor {
    tl_timeline *timeline;
    const tl_track *track;
    size_t blocks_read;
    const tl_mark *next;
    size_t left;
    uint64_t latest;
    TL_VECTOR(tl_mark) loaded;
} tl_mark_cursor;

/* Gives the next mark with its time on the timeline, which never goes back. Returns its name, or
 * NULL at the end. A text lasts only until the next call. */
const char *tl_mark_cursor_next(tl_mark_cursor *cursor, tl_mark *mark);
void tl_mark_cursor_release(tl_mark_cursor *cursor);

/* Gives all the marks so, track by track. Names are numbered as they first appear, so that nothing
 * depends on the order of the merge. A text keeps the number 0. */
typedef void tl_mark_reader(void *user, const tl_track *track, const tl_mark *mark,
                            const char *name);
void tl_timeline_replay(tl_timeline *timeline, tl_mark_reader *reader, void *user);

#endif
