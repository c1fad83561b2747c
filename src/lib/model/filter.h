/* What the options' filters let through. */
#ifndef TRACELOOM_MODEL_FILTER_H
#define TRACELOOM_MODEL_FILTER_H

#include "model/tasks.h"

#include <traceloom/timing.h>

typedef TL_VECTOR(const char *) tl_words;

typedef struct tl_filter {
    tl_words threads;
    tl_words processes;
    tl_words binaries;
    bool has_times;
    uint64_t from;
    uint64_t to;
    tl_time_unit unit;
    unsigned window_flags;
    bool gives_all_unselected; /* The times are the options', which promise that. */
} tl_filter;

/* Whether its times are counts, which only a decoder that starts at the start can know. */
static inline bool tl_filter_counts(const tl_filter *filter)
{
    return filter->has_times && filter->unit >= TL_TIME_CYCLES;
}

/* Keeps a copy of what the options say. */
void tl_filter_init(tl_filter *filter, tl_pool *pool, const tl_capture_options *options);

/* These two set `is_selected`, so that a reading need compare no names. */
void tl_filter_mark_threads(const tl_filter *filter, tl_tasks *tasks);
void tl_filter_mark_binary(const tl_filter *filter, tl_binary *binary);

bool tl_filter_keeps_scope(const tl_filter *filter, const tl_scope *scope);

#endif
