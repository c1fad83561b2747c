/* How often each value occurred. Its memory grows with the distinct values and not with their
 * number, and n distinct costs add up to at least n * (n - 1) / 2. */
#ifndef TRACELOOM_ANALYSIS_DISTRIBUTION_H
#define TRACELOOM_ANALYSIS_DISTRIBUTION_H

#include "vector.h"

#include <traceloom/calls.h>

typedef struct tl_frequency_row {
    uint64_t value;
    uint64_t count; /* This is 0 in an empty slot. */
} tl_frequency_row;

/* It starts zeroed. The rows are a hash table until it is finished, and then they are in order. */
typedef struct tl_distribution {
    TL_VECTOR(tl_frequency_row) rows;
    size_t distinct;
} tl_distribution;

typedef TL_VECTOR(tl_call_bin) tl_call_bins;

/* Returns false without memory. */
bool tl_distribution_add_row(tl_distribution *distribution, tl_frequency_row row);

static inline bool tl_distribution_add(tl_distribution *distribution, uint64_t value)
{
    return tl_distribution_add_row(distribution, (tl_frequency_row){value, 1});
}

tl_spread tl_distribution_finish(tl_distribution *distribution);

/* Divides a finished one into a screenful of bins. These are equally wide, unless the values span
 * so many powers of two that each power gets a bin. */
void tl_distribution_bin(const tl_distribution *distribution, tl_call_bins *bins);

#endif
