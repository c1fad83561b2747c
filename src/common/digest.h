/* The path digest takes in a range's start and then its end, each after a multiplication. */
#ifndef TRACELOOM_COMMON_DIGEST_H
#define TRACELOOM_COMMON_DIGEST_H

#include <stdint.h>

#define TL_DIGEST_PRIME UINT64_C(1099511628211)
#define TL_DIGEST_RANGE_FACTOR (TL_DIGEST_PRIME * TL_DIGEST_PRIME)

static inline uint64_t tl_digest_add(uint64_t digest, uint64_t start, uint64_t end)
{
    return digest * TL_DIGEST_RANGE_FACTOR + (start * TL_DIGEST_PRIME + end);
}

/* Returns the digest of two paths in a row. The later one's started from 0. */
static inline uint64_t tl_digest_join(uint64_t digest, uint64_t later, uint64_t later_ranges)
{
    /* The bits of the count cannot be predicted, so there is no branch on them. */
    for (uint64_t power = TL_DIGEST_RANGE_FACTOR; later_ranges; later_ranges /= 2, power *= power)
        digest *= (power - 1) * (later_ranges % 2) + 1;
    return digest + later;
}

#endif
