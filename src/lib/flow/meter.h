/* Sharing out cycles or time, which a trace gives now and then, over what ran in between.
 * Positions count a source's instructions. */
#ifndef TRACELOOM_FLOW_METER_H
#define TRACELOOM_FLOW_METER_H

#include "vector.h"

#include <stdint.h>

/* Nothing is shared out between readings that are more instructions apart than this, which bounds
 * what has to wait for the next one. */
enum { TL_METER_REACH = 1 << 24 };

typedef struct tl_reading {
    uint64_t position;
    uint64_t value;
    uint64_t shared; /* This is the sum of all that is shared out up to here. */
    /* If trace is missing since the last reading, this is where; otherwise it is UINT64_MAX. */
    uint64_t gap_position;
    double rate; /* This much is shared out to each instruction since the last reading. */
} tl_reading;

/* It starts zeroed. Readings are added ahead of the positions that are asked about. */
typedef struct tl_meter {
    TL_VECTOR(tl_reading) readings;
    size_t passed; /* So many readings lie before the latest position. */
    uint64_t given;
    bool has_gap;
    uint64_t gap_position;
} tl_meter;

/* `counts_waits` says whether what passes between two instructions goes to the second. */
void tl_meter_read(tl_meter *meter, uint64_t position, uint64_t value, bool counts_waits);
void tl_meter_gap(tl_meter *meter, uint64_t position);

/* Frees the readings that are no longer needed. */
void tl_meter_forget(tl_meter *meter);

/* Returns the value at the latest position. Where several readings lie there, `is_after` asks for
 * the last. Where trace is missing, each instruction counts 1 from the nearest reading. There must
 * be a reading. */
uint64_t tl_meter_value(const tl_meter *meter, uint64_t position, bool is_after);

/* Moves on to a position, and returns the share of the instructions since the last one. */
static inline uint64_t tl_meter_advance(tl_meter *meter, uint64_t position)
{
    const tl_reading *readings = meter->readings.items;
    size_t passed = meter->passed;
    while (passed < meter->readings.count && readings[passed].position < position)
        passed++;
    if (!(meter->passed = passed))
        return 0;
    uint64_t shared = readings[passed - 1].shared;
    if (passed < meter->readings.count) {
        const tl_reading *next = &readings[passed];
        double ahead = next->rate * (double)(int64_t)(next->position - position);
        shared = next->shared - TL_MIN((uint64_t)(int64_t)ahead, next->shared - shared);
    }
    uint64_t share = shared - meter->given;
    meter->given = shared;
    return share;
}

#endif
