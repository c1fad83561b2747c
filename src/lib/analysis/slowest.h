/* The slowest calls in one unit, and what sets each apart from a usual call.
 *
 * The median is known only at the end. So every call's shares are added to those of its class of
 * nearly equal cost, and the median's class then says what is usual. */
#ifndef TRACELOOM_ANALYSIS_SLOWEST_H
#define TRACELOOM_ANALYSIS_SLOWEST_H

#include "table.h"
#include "vector.h"

#include <traceloom/calls.h>

enum { TL_SLOWEST_CALLS = 10 };

/* What a call spent on one callee or handler. */
typedef struct tl_call_share {
    const tl_function *function;
    uint8_t kind;      /* a tl_cause_kind */
    uint8_t exception; /* a tl_exception_type */
    uint64_t calls;
    tl_cost cost;
} tl_call_share;

typedef TL_VECTOR(tl_call_share) tl_call_shares;
typedef TL_VECTOR(tl_cause) tl_causes;

typedef struct tl_slow_call {
    tl_call call;
    size_t order; /* This breaks a tie between the calls of several captures. */
    tl_causes causes;
} tl_slow_call;

/* It starts zeroed, but for the unit. */
typedef struct tl_slowest {
    tl_time_unit unit;
    tl_slow_call calls[TL_SLOWEST_CALLS];
    size_t count;
    TL_VECTOR(struct tl_class_share) sums;
    tl_table by_class; /* This has 1 more than the index of each sum. */
    tl_causes latest;
} tl_slowest;

void tl_slowest_release(tl_slowest *slowest);

/* These two return false without memory. */
bool tl_slowest_add(tl_slowest *slowest, const tl_call *call, size_t order,
                    const tl_call_shares *shares);
bool tl_slowest_finish(tl_slowest *slowest, uint64_t median);

static inline uint64_t tl_cost_in(tl_cost cost, tl_time_unit unit)
{
    return unit == TL_TIME_INSTRUCTIONS ? cost.instructions
           : unit == TL_TIME_CYCLES     ? cost.cycles
                                        : cost.time;
}

#endif
