#include "model/clock.h"

#include "array.h"

uint64_t tl_scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    uint64_t rest = value % denominator;
    uint64_t product;
    uint64_t part = __builtin_mul_overflow(rest, numerator, &product)
                        ? (uint64_t)((double)rest / (double)denominator * (double)(numerator >> 1))
                              << 1
                        : product / denominator;
    return value / denominator * numerator + part;
}

int64_t tl_clock_time(const tl_clock_entry *clock, uint64_t ticks)
{
    if (!clock->anchor_count)
        return (int64_t)(clock->clock.hertz ? tl_scale(ticks, TL_SECOND, clock->clock.hertz)
                                            : ticks);
    size_t passed;
    TL_COUNT_WHILE(passed, clock->anchor_count, i, clock->anchors[i].ticks <= ticks);
    const tl_anchor *at = &clock->anchors[passed ? passed - 1 : 0];
    uint64_t apart =
        tl_scale(passed ? ticks - at->ticks : at->ticks - ticks, at->period, at->count);
    return (int64_t)(passed ? at->nanoseconds + apart : at->nanoseconds - apart);
}
