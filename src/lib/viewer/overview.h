/* One source's overview: a bounded number of samples of its stack. Each holds until the next. */
#ifndef TRACELOOM_VIEWER_OVERVIEW_H
#define TRACELOOM_VIEWER_OVERVIEW_H

#include "viewer/tracks.h"

typedef struct tl_sample {
    uint64_t position;
    int64_t start;
    const tl_track_entry *track; /* This is NULL where nothing is shown. */
    uint32_t node;
    uint32_t handler; /* This is the node of the innermost handler, or 0. */
} tl_sample;

typedef struct tl_overview {
    TL_VECTOR(tl_sample) samples;
    size_t most;
    uint64_t stride; /* This counts the instructions from one sample to the next. */
    uint64_t next;   /* This is the position of the next. */
    double rate;     /* This is how long an instruction has lately taken. */
} tl_overview;

void tl_overview_init(tl_overview *overview, uint64_t buffer_length, size_t source_count);

/* Adds the sample that is due. */
void tl_overview_add(tl_overview *overview, tl_sample sample);

/* Gives the extent of the samples, but for those that a damaged timestamp has put far from most.
 * Returns false without memory. */
bool tl_overview_find_usual(const tl_overview *overview, int64_t *first, int64_t *last);

/* Samples by instructions would give a wait to whatever ran before it. So where much more time has
 * passed than the instructions explain, the wait gets a sample, and so does what follows it. */
bool tl_overview_has_waited(const tl_overview *overview, uint64_t position, int64_t now);
void tl_overview_add_wait(tl_overview *overview, tl_sample sample);

#endif
