#include "flow/meter.h"

/* The readings of one stretch, of which there is at least one. */
typedef struct tl_meter_block {
    tl_readings readings;
    uint64_t start; /* This and the next are added to those of each reading. */
    uint64_t shared;
    uint64_t first_gap; /* This is where trace is missing before the first, or UINT64_MAX. */
    bool has_previous;
    tl_reading previous;
    struct tl_meter_block *next;
} block;

static tl_reading reading_of(const block *from, size_t index)
{
    const tl_reading *own = &from->readings.list.items[index];
    return (tl_reading){from->start + own->position, own->value, from->shared + own->shared};
}

static tl_reading last_of(const block *from)
{
    return reading_of(from, from->readings.list.count - 1);
}

static void enter(tl_meter_place *place, block *to, size_t index)
{
    place->block = to;
    place->index = index;
    place->after = to ? reading_of(to, index) : place->before;
    place->rate = place->has_before && place->after.position != place->before.position
                      ? tl_reading_rate(&place->before, &place->after)
                      : 0;
}

static void drop_blocks(tl_meter *meter, const block *kept)
{
    while (meter->first_block != kept) {
        block *dropped = meter->first_block;
        meter->first_block = dropped->next;
        tl_readings_release(&dropped->readings);
        free(dropped);
    }
}

void tl_meter_release(tl_meter *meter)
{
    drop_blocks(meter, NULL);
}

void tl_meters_forget(tl_meter *cycles, tl_meter *time, uint64_t position)
{
    drop_blocks(time, time->place.block);
    /* The cycles since the last timestamp weigh the time up to the next. */
    uint64_t since = time->place.has_before ? time->place.before.position : position;
    since = position - since > TL_METER_REACH ? position : since;
    const block *kept = cycles->first_block;
    while (kept != cycles->place.block && last_of(kept).position < since)
        kept = kept->next;
    drop_blocks(cycles, kept);
}

static void take_gap(tl_meter *meter, const tl_readings *readings, size_t index, uint64_t start)
{
    uint64_t position = tl_readings_gap_before(readings, index);
    if (position != UINT64_MAX) {
        meter->has_gap = true;
        meter->gap_position = start + position;
    }
}

bool tl_meter_add(tl_meter *meter, tl_quantity quantity, tl_readings *readings, uint64_t start)
{
    take_gap(meter, readings, 0, start);
    if (!readings->list.count)
        return true;
    block *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (block){*readings,
                     start,
                     meter->last.shared,
                     meter->has_gap ? meter->gap_position : UINT64_MAX,
                     meter->has_readings,
                     meter->last,
                     NULL};
    *readings = (tl_readings){0};
    tl_reading first = reading_of(added, 0);
    if (meter->has_readings && !meter->has_gap)
        added->shared += tl_reading_step(quantity, &meter->last, &first);
    *(meter->first_block ? &meter->last_block->next : &meter->first_block) = added;
    meter->last_block = added;
    meter->last = last_of(added);
    meter->has_readings = true;
    meter->has_gap = false;
    take_gap(meter, &added->readings, added->readings.list.count, start);
    if (!meter->place.block) {
        enter(&meter->place, added, 0);
        meter->is_weighed = false;
    }
    return true;
}

/* Passes the readings that lie before a position. */
static void seek(tl_meter_place *place, uint64_t position)
{
    if (!place->block || place->after.position >= position)
        return;
    block *at = place->block;
    size_t index = place->index;
    place->has_before = true;
    for (; at && last_of(at).position < position; at = at->next, index = 0)
        place->before = last_of(at);
    if (at) {
        /* The steps double, since the reading may be the next or lie beyond a whole branch. */
        size_t near = place->hint < at->readings.list.count ? place->hint : 0;
        for (size_t back = 1; near > index && reading_of(at, near).position >= position; back *= 2)
            near -= TL_MIN(back, near);
        index = TL_MAX(index, near);
        size_t left = at->readings.list.count - index;
        size_t reach = 1;
        size_t passed;
        while (reach < left && reading_of(at, index + reach).position < position)
            reach *= 2;
        TL_COUNT_WHILE(passed, TL_MIN(reach, left), i,
                       reading_of(at, index + i).position < position);
        index += passed;
        place->before = index ? reading_of(at, index - 1) : place->before;
    }
    place->hint = 0;
    enter(place, at, index);
}

void tl_meter_pass(tl_meter *meter, uint64_t position)
{
    seek(&meter->place, position);
    meter->is_weighed = meter->is_weighted = false;
}

uint64_t tl_meter_next_position(const tl_meter *meter, uint64_t position)
{
    tl_meter_place place = meter->place;
    seek(&place, position);
    return place.block ? place.after.position : UINT64_MAX;
}

uint64_t tl_meter_given_after(const tl_meter *meter, uint64_t position)
{
    tl_meter_place place = meter->place;
    if (!place.block || place.after.position != position)
        return meter->given;
    seek(&place, position + 1);
    return place.before.shared;
}

static uint64_t seek_shared(tl_meter_place *place, uint64_t position)
{
    seek(place, position);
    return tl_reading_shared_at(&place->before, &place->after, place->rate, position);
}

void tl_meter_weigh(tl_meter *time, const tl_meter *cycles)
{
    tl_reading before = time->place.before;
    tl_reading after = time->place.after;
    block *first = cycles->first_block;
    time->is_weighed = true;
    if (!first || before.shared == after.shared)
        return;
    tl_meter_place place = cycles->place;
    if (place.has_before && place.before.position >= before.position) {
        place = (tl_meter_place){
            .hint = place.index, .has_before = first->has_previous, .before = first->previous};
        enter(&place, first, 0);
    }
    uint64_t start = seek_shared(&place, before.position);
    bool is_covered = place.has_before;
    seek(&place, before.position + 1);
    if (!is_covered || !place.block || place.after.position >= after.position)
        return;
    after.position = seek_shared(&place, after.position);
    before.position = start;
    time->is_weighted = after.position != before.position;
    time->weighted[0] = before;
    time->weighted[1] = after;
    time->weighted_rate = time->is_weighted ? tl_reading_rate(&before, &after) : 0;
}

static uint64_t gap_before(const tl_meter_place *place)
{
    const block *at = place->block;
    if (!place->index)
        return at->first_gap;
    uint64_t position = tl_readings_gap_before(&at->readings, place->index);
    return position == UINT64_MAX ? position : at->start + position;
}

uint64_t tl_meter_value(const tl_meter *meter, uint64_t position, bool is_after)
{
    const tl_meter_place *place = &meter->place;
    tl_meter_place later;
    if (is_after && place->block && place->after.position <= position) {
        later = *place;
        seek(&later, position + 1);
        place = &later;
    }
    const tl_reading *before = &place->before;
    const tl_reading *after = &place->after;
    if (!place->has_before)
        return after->value - (after->position - position);
    uint64_t since = position - before->position;
    if (!place->block || after->position - before->position > TL_METER_REACH)
        return before->value + since;
    uint64_t step = after->value > before->value ? after->value - before->value : 0;
    uint64_t ahead = after->position - position;
    uint64_t gap = gap_before(place);
    if (place == &meter->place && meter->is_weighted)
        return before->value + (meter->given - before->shared);
    if (gap == UINT64_MAX && !since)
        return before->value;
    if (gap == UINT64_MAX)
        return before->value + step - TL_MIN((uint64_t)(place->rate * (double)ahead), step);
    if (position < gap || (position == gap && !is_after))
        return before->value + TL_MIN(since, step / 2);
    return before->value + step - TL_MIN(ahead, step / 2);
}
