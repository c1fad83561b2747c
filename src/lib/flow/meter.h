/* Sharing out cycles or time, which a trace gives now and then, over what ran in between.
 * Positions count a source's instructions. */
#ifndef TRACELOOM_FLOW_METER_H
#define TRACELOOM_FLOW_METER_H

#include "flow/readings.h"

/* A place between two readings. */
typedef struct tl_meter_place {
    struct tl_meter_block *block; /* This holds `after`. It is NULL if there is none yet. */
    size_t index;
    size_t hint; /* The next search starts near this index, if that lies ahead. */
    bool has_before;
    tl_reading before;
    tl_reading after;
    double rate;
} tl_meter_place;

/* It starts zeroed. Readings are added ahead of the positions that are asked about. They stay in
 * the lists that the workers made, so that the meter's work does not grow with their number. */
typedef struct tl_meter {
    struct tl_meter_block *first_block;
    struct tl_meter_block *last_block;
    bool has_readings;
    tl_reading last;
    bool has_gap; /* Trace is missing since the last reading. */
    uint64_t gap_position;

    tl_meter_place place; /* This is at the latest position. */
    uint64_t given;
    /* Where cycles were counted between the two readings of that place, time is shared out by them.
     * These are then the same readings, with cycles for their positions. */
    bool is_weighed; /* It has been asked whether that is so. */
    bool is_weighted;
    tl_reading weighted[2];
    double weighted_rate;
} tl_meter;

void tl_meter_release(tl_meter *meter);

/* Takes over the finished readings of a stretch that starts at a position. Returns false without
 * memory. */
bool tl_meter_add(tl_meter *meter, tl_quantity quantity, tl_readings *readings, uint64_t start);

/* Frees the readings that are no longer needed at a source's latest position. */
void tl_meters_forget(tl_meter *cycles, tl_meter *time, uint64_t position);

/* Returns where the first reading at or after a position lies, or UINT64_MAX. The position must not
 * be before the latest. */
uint64_t tl_meter_next_position(const tl_meter *meter, uint64_t position);

/* Returns whether a reading lies before the latest position, or within reach after it. */
static inline bool tl_meter_has_value(const tl_meter *meter, uint64_t position)
{
    const tl_meter_place *place = &meter->place;
    return place->has_before ||
           (place->block && place->after.position <= position + TL_METER_REACH);
}

/* Returns the value at the latest position. Where several readings lie there, `is_after` asks for
 * the last. Where trace is missing, each instruction counts 1 from the nearest reading. There must
 * be a reading. */
uint64_t tl_meter_value(const tl_meter *meter, uint64_t position, bool is_after);

/* Returns all that is shared out up to the last of the readings at the latest position. */
uint64_t tl_meter_given_after(const tl_meter *meter, uint64_t position);

/* These are the parts of tl_meter_advance() that it needs once for each reading. */
void tl_meter_pass(tl_meter *meter, uint64_t position);
void tl_meter_weigh(tl_meter *time, const tl_meter *cycles);

/* Moves on to a position, and returns the share of the instructions since the last one. For time,
 * `cycles` is the meter that has just moved there, and otherwise it is NULL. */
static inline uint64_t tl_meter_advance(tl_meter *meter, const tl_meter *cycles, uint64_t position)
{
    const tl_meter_place *place = &meter->place;
    if (!place->block)
        return 0;
    if (place->after.position < position)
        tl_meter_pass(meter, position);
    if (cycles && !meter->is_weighed)
        tl_meter_weigh(meter, cycles);
    uint64_t shared =
        cycles && meter->is_weighted
            ? tl_reading_shared_at(meter->weighted, meter->weighted + 1, meter->weighted_rate,
                                   cycles->given)
            : tl_reading_shared_at(&place->before, &place->after, place->rate, position);
    uint64_t share = shared - meter->given;
    meter->given = shared;
    return share;
}

#endif
