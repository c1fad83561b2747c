/* The latest time of each source in a listing. */
#ifndef TRACELOOM_COMMON_SOURCE_TIMES_H
#define TRACELOOM_COMMON_SOURCE_TIMES_H

#include "table.h"
#include "vector.h"

#include <traceloom/capture.h>

typedef struct tl_latest_time {
    uint64_t ticks;
    bool is_known;
} tl_latest_time;

/* It starts zeroed. */
typedef struct tl_source_times {
    tl_table places; /* a source's index in `times`, from 1 */
    TL_VECTOR(tl_latest_time) times;
} tl_source_times;

/* The result lasts until the next call. It is NULL without memory. */
static inline tl_latest_time *tl_source_times_of(tl_source_times *self, const tl_source *source)
{
    tl_table_slot *place = tl_table_slot_for(&self->places, TL_KEY((uintptr_t)source));
    if (place && !place->number && tl_vector_add(&self->times, (tl_latest_time){0}))
        place->number = self->times.count;
    return place && place->number ? &self->times.items[place->number - 1] : NULL;
}

static inline void tl_source_times_release(tl_source_times *self)
{
    tl_table_release(&self->places);
    tl_vector_release(&self->times);
}

#endif
