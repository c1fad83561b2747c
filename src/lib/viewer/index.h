/* What the one pass keeps of instruction trace.
 *
 * A source's trace is divided into *sections*, each of which starts at a checkpoint and can be
 * decoded alone. A *visit* is a thread's stay in one section, from where it came in from another,
 * and has a snapshot of its stack. The overview has samples of the stack, for wide pictures. */
#ifndef TRACELOOM_VIEWER_INDEX_H
#define TRACELOOM_VIEWER_INDEX_H

#include "analysis/analysis.h"
#include "viewer/overview.h"

enum { TL_NAME_BITS = 8192 };

typedef struct tl_indexed_thread {
    tl_track_entry *track;
    tl_stack *stack;
    bool is_shown; /* What it ran last passed the filters. */
    TL_VECTOR(struct tl_thread_visit *) visits;
} tl_indexed_thread;

typedef struct tl_thread_visit {
    tl_indexed_thread *thread;
    struct tl_section *section;
    uint64_t snapshot; /* This is its position in the timeline's file. */
    int64_t start;
    uint32_t snapshot_size;
    uint32_t attachment; /* It begins at this one of the section's, from 1; or at its start. */
    uint32_t lowest;     /* The frames up to this depth stay all through it. */
    uint32_t index;      /* This is among its thread's. */
} tl_thread_visit;

typedef struct tl_section {
    struct tl_indexed_source *source;
    struct tl_section *next;
    tl_join join;
    uint64_t offset; /* This is that of its first element. */
    uint64_t end_position;
    int64_t start; /* These four are moments. Time that goes back makes the last two differ. */
    int64_t end;
    int64_t least;
    int64_t most;
    uint64_t start_cycles; /* These sum the cycles up to its start, its first count, and its end. */
    uint64_t first_cycles;
    uint64_t end_cycles;
    bool starts_unweighted; /* The time up to its first timestamp does not go by cycles. */
    uint32_t attachments;
    TL_VECTOR(tl_thread_visit *) visits;
    uint8_t names[TL_NAME_BITS / 8]; /* Each function that ran sets the bit of its name. */
    struct tl_replay *replay;        /* This is there while it is in the cache. */
} tl_section;

typedef struct tl_indexed_source {
    tl_core_state *core;
    tl_ruler *ruler;
    tl_track_entry *core_track;
    tl_track_entry *handler_track;
    const tl_stack *last_stack;
    bool is_stream; /* It cannot be decoded again. */
    tl_section *first;
    tl_section *last;
    uint64_t last_offset;
    tl_overview overview;
} tl_indexed_source;

typedef struct tl_index {
    tl_analysis *analysis;
    tl_pool *pool;
    tl_observer observer; /* This is the analysis's own. */
    tl_tracks tracks;
    TL_VECTOR(tl_indexed_source *) sources; /* These go by the core's index, and some are NULL. */
    TL_VECTOR(tl_indexed_thread *) threads;
    TL_VECTOR(struct tl_gap_marker *) gaps;
    tl_text snapshot;
} tl_index;

/* The index must be zeroed, and must not move. Returns false without memory. */
bool tl_index_init(tl_index *index);
void tl_index_release(tl_index *index);

/* Returns a tl_status. */
int tl_index_finish(tl_index *index, tl_error *error);

/* Returns the number of a function's name, or 0 without memory. */
static inline uint32_t tl_index_name(const tl_index *index, tl_function_entry *function)
{
    if (!function->timeline_name)
        function->timeline_name =
            tl_timeline_name(&index->analysis->timeline, function->function.name);
    return function->timeline_name;
}

static inline bool tl_section_may_run(const tl_section *section, uint32_t name)
{
    return section->names[name % TL_NAME_BITS / 8] >> name % 8 & 1;
}

static inline double tl_section_from(const tl_section *section)
{
    return tl_ruler_place(section->source->ruler, section->least);
}

static inline double tl_section_to(const tl_section *section)
{
    return tl_ruler_place(section->source->ruler, section->most) + 1;
}

#endif
