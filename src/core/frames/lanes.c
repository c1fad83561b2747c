#include "frames/lanes.h"

#include "array.h"

/* Windows of one buffer differ a little in size. */
enum { GROWTH = 2, SLACK = 1024 };

void tl_lanes_release(tl_lanes *lanes)
{
    for (size_t id = 0; id < TL_ID_COUNT; id++) {
        free(lanes->lanes[id].bytes);
        free(lanes->lanes[id].places);
    }
    free(lanes->cuts);
}

void tl_lanes_rewind(tl_lanes *lanes)
{
    size_t kept = 0;
    for (size_t i = 0; i < lanes->listed_count; i++) {
        tl_lane *lane = &lanes->lanes[lanes->listed[i]];
        lane->count = lane->cut = 0;
        lane->listed = lane->open;
        if (lane->listed)
            lanes->listed[kept++] = lanes->listed[i];
    }
    lanes->listed_count = kept;
    lanes->cut_count = 0;
}

/* Larger steps would save moves, but a huge page holds the room that stays unused too. */
static bool grow(tl_lane *lane, size_t needed, size_t most)
{
    if (needed <= lane->capacity)
        return true;
    size_t capacity = TL_MAX(TL_MIN(GROWTH * lane->capacity, most), needed);
    uint8_t *bytes = realloc(lane->bytes, capacity);
    if (!bytes)
        return false;
    lane->bytes = bytes;
    uint32_t *places = realloc(lane->places, capacity * sizeof *places);
    if (!places)
        return false;
    lane->places = places;
    lane->capacity = capacity;
    return true;
}

tl_lane *tl_lanes_prepare(tl_lanes *lanes, unsigned id, size_t room)
{
    tl_lane *lane = &lanes->lanes[id];
    if (!grow(lane, lane->count + room, lanes->window + room + SLACK)) {
        lanes->failed = true;
        return NULL;
    }
    if (!lane->listed)
        lanes->listed[lanes->listed_count++] = (uint8_t)id;
    lane->listed = true;
    return lane;
}

static void cut_lane(tl_lanes *lanes, unsigned id, bool last)
{
    tl_cut *cuts =
        tl_array_reserve(lanes->cuts, &lanes->cut_capacity, lanes->cut_count + 1, sizeof *cuts);
    if (!cuts) {
        lanes->failed = true;
        return;
    }
    tl_lane *lane = &lanes->lanes[id];
    lanes->cuts = cuts;
    cuts[lanes->cut_count++] =
        (tl_cut){(uint32_t)lane->cut, (uint32_t)(lane->count - lane->cut), (uint8_t)id, last};
    lane->cut = lane->count;
    lane->open = !last;
}

void tl_lanes_cut(tl_lanes *lanes, bool last)
{
    /* Bytes of no known ID are older than any others since the last break. */
    const tl_lane *unknown = &lanes->lanes[TL_ID_UNKNOWN];
    if (unknown->count > unknown->cut)
        cut_lane(lanes, TL_ID_UNKNOWN, false);
    for (size_t i = 0; i < lanes->listed_count; i++) {
        unsigned id = lanes->listed[i];
        const tl_lane *lane = &lanes->lanes[id];
        if (id != TL_ID_UNKNOWN && (lane->count > lane->cut || (last && lane->open)))
            cut_lane(lanes, id, last);
    }
    if (last)
        cut_lane(lanes, TL_ID_UNKNOWN, true);
}
