/* Sharing out cycles or time, which a trace gives now and then, over what ran in between. */
#ifndef TRACELOOM_ANALYSIS_METER_H
#define TRACELOOM_ANALYSIS_METER_H

#include "analysis/tree.h"

/* Positions count a source's instructions. */
typedef struct tl_reading {
    uint64_t position;
    uint64_t value;
    bool after_gap; /* what it adds was not all spent in traced code */
} tl_reading;

/* It starts zeroed. Readings and visits each come in order, but either may be ahead. */
typedef struct tl_meter {
    tl_text readings;
    tl_text visits;
    uint64_t done; /* the position up to which it has shared out */
    bool in_gap;
} tl_meter;

void tl_meter_release(tl_meter *meter);
void tl_meter_read(tl_meter *meter, uint64_t position, uint64_t value);

/* Execution was in a node up to `end`. */
void tl_meter_visit(tl_meter *meter, uint32_t node, uint64_t end);

/* Adds what can be told so far to the nodes' own cycles or time. */
void tl_meter_share(tl_meter *meter, tl_tree *tree, bool cycles);

/* The value at a position between two readings. */
uint64_t tl_reading_between(const tl_reading *before, const tl_reading *after, uint64_t position);

#endif
