/* What a consumer can ask of the segments that it is given. */
#include "digest.h"
#include "walk/expand.h"

size_t tl_segments_read(const tl_segments *segments, tl_element *elements, size_t capacity)
{
    return tl_expand(segments->cache, elements, capacity);
}

size_t tl_segments_ranges(const tl_segments *segments, size_t index,
                          const tl_range *ranges[TL_SEGMENT_RANGES])
{
    const tl_code_cache *cache = segments->cache;
    const tl_segment *segment = &segments->items[index];
    const uint32_t *steps = cache->segments.steps + segment->number;
    for (size_t i = 0; i < segment->ranges; i++)
        ranges[i] = tl_step_range(&cache->graph, steps[i]);
    return segment->ranges;
}

#define P2 TL_DIGEST_RANGE_FACTOR
#define P8 (P2 * P2 * P2 * P2)
#define P32 (P8 * P8 * P8 * P8)
// clang-format off
#define FOUR(first) (first), (first) * P2, (first) * P2 * P2, (first) * P2 * P2 * P2
#define SIXTEEN(first) \
    FOUR(first), FOUR((first) * P8), FOUR((first) * P8 * P8), FOUR((first) * P8 * P8 * P8)
/* What a number of ranges multiplies the digest before them by. */
static const uint64_t powers[TL_SEGMENT_RANGES + 1] = {
    SIXTEEN(UINT64_C(1)), SIXTEEN(P32), SIXTEEN(P32 * P32), P32 * P32 * P32};
// clang-format on

/* The sums of some segments in a row. */
typedef struct sums {
    uint64_t digest;
    uint64_t instructions;
} sums;

static inline void add(sums *to, const tl_segment *given)
{
    to->instructions += given->instructions;
    to->digest = to->digest * powers[given->ranges] + given->digest;
}

/* The two halves are summed side by side, so that no multiplication waits for the one before. */
uint64_t tl_segments_add_up(const tl_segments *segments, uint64_t *path_digest)
{
    size_t half = segments->count / 2;
    const tl_segment *later = segments->items + half;
    sums first = {*path_digest, 0};
    sums second = {0};
    size_t second_ranges = segments->ranges;
    for (size_t i = 0; i < half; i++) {
        second_ranges -= segments->items[i].ranges;
        add(&first, &segments->items[i]);
        add(&second, &later[i]);
    }
    if (segments->count % 2)
        add(&second, &later[half]);
    *path_digest = tl_digest_join(first.digest, second.digest, second_ranges);
    return first.instructions + second.instructions;
}
