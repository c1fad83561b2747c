/* How often each of many numbered things happened: in a stretch, and in all. */
#ifndef TRACELOOM_FLOW_COUNTS_H
#define TRACELOOM_FLOW_COUNTS_H

#include "vector.h"

typedef struct tl_numbered_count {
    uint32_t number;
    uint32_t count;
} tl_numbered_count;

/* These two go by the number. */
typedef TL_VECTOR(uint32_t) tl_counts;
typedef TL_VECTOR(uint64_t) tl_count_totals;

/* A short stretch has few counts that are not 0, and the merge waits for it. */
typedef TL_VECTOR(tl_numbered_count) tl_packed_counts;

/* Moves the counts that are not 0 to `packed`. These two return false without memory. */
bool tl_counts_pack(tl_packed_counts *packed, tl_counts *counts);

/* It also releases the packed counts. */
bool tl_counts_add(tl_count_totals *totals, tl_packed_counts *packed);

#endif
