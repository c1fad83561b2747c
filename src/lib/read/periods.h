/* A close look at a part of a buffer, which may run past its end and on from its start. The busiest
 * source of instruction trace is divided at its sync points, and each period is decoded by itself.
 */
#ifndef TRACELOOM_READ_PERIODS_H
#define TRACELOOM_READ_PERIODS_H

#include "read/inspection.h"
#include "read/split.h"

/* It starts zeroed but for the first two, and can serve again. */
typedef struct tl_periods {
    tl_capture *capture;
    tl_buffer_entry *buffer;
    const tl_source_entry *source; /* The first part with any instruction trace chooses this. */
    TL_VECTOR(tl_sync_period) list;
    bool laps_at_sync;   /* All instruction trace starts the second lap with a sync point. */
    uint64_t first_slip; /* The frames are out of step from here on, or TL_NOWHERE. */

    tl_known_ids known;
    tl_split split;
    TL_VECTOR(uint8_t) saved;
    TL_VECTOR(uint8_t) bytes; /* These two are the source's, with their offsets from `start`. */
    TL_VECTOR(uint32_t) places;
    uint64_t start;
} tl_periods;

/* Returns how many bytes of a buffer have room for two sync periods of each source. */
uint64_t tl_periods_window(const tl_buffer_entry *buffer);

/* Returns a window on either side of an offset. */
tl_part tl_periods_around(const tl_buffer_entry *buffer, uint64_t offset);

typedef enum tl_look {
    TL_LOOK_AT_TIMES, /* Only the period across the buffer's end is decoded whole. */
    TL_LOOK_AT_PACKETS,
    TL_LOOK_AT_CODE,
} tl_look;

/* Replaces the list. Lack of memory is noted in the capture's pool. */
void tl_periods_read(tl_periods *periods, tl_part part, tl_look look);
void tl_periods_release(tl_periods *periods);

/* Returns the period that has the byte before an offset, or NULL. */
const tl_sync_period *tl_period_before(const tl_periods *periods, uint64_t offset);

/* Returns the first period after this one that has a time, or NULL. NULL gives the first of all. */
const tl_sync_period *tl_period_next_timed(const tl_periods *periods, const tl_sync_period *period);

/* The times of a buffer's first and last periods. */
typedef struct tl_end_times {
    bool is_known;
    uint64_t first;
    uint64_t last;
    uint64_t longest; /* No period just before the last has taken longer. */
} tl_end_times;

/* The part that was read lies around the buffer's end. */
tl_end_times tl_periods_end_times(const tl_periods *periods);

typedef enum tl_spacing { TL_SPACING_UNKNOWN, TL_SPACING_USUAL, TL_SPACING_ODD } tl_spacing;

/* Most trace units send a sync packet every so many bytes. This says whether a period is as long as
 * the others. */
tl_spacing tl_period_spacing(const tl_periods *periods, const tl_sync_period *period);

#endif
