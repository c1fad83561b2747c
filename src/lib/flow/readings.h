/* The cycle counts or the timestamps of one stretch. Positions count the stretch's instructions. */
#ifndef TRACELOOM_FLOW_READINGS_H
#define TRACELOOM_FLOW_READINGS_H

#include "vector.h"

#include <traceloom/capture.h>

/* Nothing is shared out between readings that are more instructions apart than this, which bounds
 * what has to wait for the next one. */
enum { TL_METER_REACH = 1 << 24 };

typedef enum tl_quantity { TL_CYCLES, TL_TIME, TL_QUANTITIES } tl_quantity;

typedef struct tl_reading {
    uint64_t position;
    uint64_t value;  /* This is a count of cycles, or a timestamp. */
    uint64_t shared; /* This is the sum of all that is shared out up to here. */
} tl_reading;

/* Trace is missing at a position, just before the reading with this index. */
typedef struct tl_reading_gap {
    size_t index;
    uint64_t position;
} tl_reading_gap;

/* It starts zeroed. */
typedef struct tl_readings {
    TL_VECTOR(tl_reading) list;
    TL_VECTOR(tl_reading_gap) gaps;
} tl_readings;

void tl_readings_release(tl_readings *readings);

static inline void tl_readings_add(tl_readings *readings, uint64_t position, uint64_t value)
{
    tl_vector_add(&readings->list, (tl_reading){position, value, 0});
}

void tl_readings_add_gap(tl_readings *readings, uint64_t position);

/* Adds what an element says of cycles, of time or of missing trace, to the readings of each
 * quantity. */
static inline void tl_readings_take(tl_readings *readings, uint64_t position,
                                    const tl_element *element)
{
    if (element->kind == TL_ELEMENT_CYCLES) {
        tl_readings_add(&readings[TL_CYCLES], position, element->cycles.count);
    } else if (element->kind == TL_ELEMENT_TIMESTAMP) {
        tl_readings_add(&readings[TL_TIME], position, element->timestamp.value);
    } else if (element->kind == TL_ELEMENT_GAP || element->kind == TL_ELEMENT_TRACE_ON) {
        tl_readings_add_gap(&readings[TL_CYCLES], position);
        tl_readings_add_gap(&readings[TL_TIME], position);
    }
}

/* Returns where trace was last missing between a reading and the one before, or UINT64_MAX. */
uint64_t tl_readings_gap_before(const tl_readings *readings, size_t index);

/* Turns ticks into the source's time, and fills in what is shared out from the first reading on.
 * Returns false if memory ran out while the readings were added. */
bool tl_readings_finish(tl_readings *readings, tl_quantity quantity, const tl_source *source);

/* Returns what is shared out between two readings with no gap between them. Cycles that pass
 * between two instructions go to the second, and such time goes to none. */
static inline uint64_t tl_reading_step(tl_quantity quantity, const tl_reading *before,
                                       const tl_reading *after)
{
    /* A larger step is damage, and would not survive the sums. */
    const uint64_t largest_step = UINT64_C(1) << 56;
    uint64_t distance = after->position - before->position;
    uint64_t step = quantity == TL_CYCLES ? after->value : after->value - before->value;
    bool counts = (distance <= TL_METER_REACH) & (step < largest_step) &
                  ((distance != 0) | (quantity == TL_CYCLES));
    return step & -(uint64_t)counts;
}

/* Returns how much each instruction gets between two readings at different positions. */
static inline double tl_reading_rate(const tl_reading *before, const tl_reading *after)
{
    return (double)(int64_t)(after->shared - before->shared) /
           (double)(int64_t)(after->position - before->position);
}

/* Returns the sum of all that is shared out up to a position between two readings. */
static inline uint64_t tl_reading_shared_at(const tl_reading *before, const tl_reading *after,
                                            double rate, uint64_t position)
{
    double ahead = rate * (double)(int64_t)(after->position - position);
    return after->shared - TL_MIN((uint64_t)(int64_t)ahead, after->shared - before->shared);
}

#endif
