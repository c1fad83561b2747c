/* How often each of many numbered things happened: in a stretch, and in all. */
#ifndef TRACELOOM_FLOW_COUNTS_H
#define TRACELOOM_FLOW_COUNTS_H

#include "vector.h"

typedef struct tl_numbered_count {
    uint32_t number;
    uint32_t count;
} tl_numbered_count;

/* The first few are only listed, since packing looks at every count. It starts zeroed. */
typedef struct tl_counts {
    TL_VECTOR(uint32_t) listed;
    TL_VECTOR(uint32_t) by_number;
    bool has_many; /* Some are in `by_number`. */
} tl_counts;

typedef TL_VECTOR(uint64_t) tl_count_totals; /* These go by the number. */

typedef TL_VECTOR(tl_numbered_count) tl_packed_counts;

/* How often each run and each transition ran in one stretch. */
typedef struct tl_stretch_counts {
    tl_packed_counts runs;
    tl_packed_counts transitions[2];
    struct tl_stretch_counts *next;
} tl_stretch_counts;

void tl_stretch_counts_free(tl_stretch_counts *counts);

void tl_counts_release(tl_counts *counts);

/* Adds 1 for each number, all of which are below `limit`. Returns false without memory. */
bool tl_counts_add(tl_counts *counts, const uint32_t *numbers, size_t count, size_t limit);

/* Moves the counts that are not 0 to `packed`. These two return false without memory. */
bool tl_counts_pack(tl_packed_counts *packed, tl_counts *counts);
bool tl_counts_add_up(tl_count_totals *totals, const tl_packed_counts *packed);

#endif
