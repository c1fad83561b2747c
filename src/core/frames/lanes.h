/* Where a deformatter gathers each trace ID's bytes, and the pieces that it cuts them into. */
#ifndef TRACELOOM_FRAMES_LANES_H
#define TRACELOOM_FRAMES_LANES_H

#include <traceloom/frames.h>

enum { TL_FRAME_SIZE = 16 };

typedef struct tl_lane {
    uint8_t *bytes;
    uint32_t *places;
    size_t count;
    size_t capacity;
    size_t cut; /* the bytes before this are in pieces */
    bool open;  /* it has had bytes since the last break */
    bool listed;
} tl_lane;

typedef struct tl_cut {
    uint32_t start;
    uint32_t count;
    uint8_t id;
    bool last;
} tl_cut;

typedef struct tl_lanes {
    tl_lane lanes[TL_ID_COUNT];
    uint8_t listed[TL_ID_COUNT]; /* the IDs in use, in order of first use */
    size_t listed_count;
    tl_cut *cuts;
    size_t cut_count;
    size_t cut_capacity;
    size_t window; /* All lanes together get at most so many bytes. */
    bool failed;   /* out of memory */
} tl_lanes;

void tl_lanes_release(tl_lanes *lanes);

/* Empties every lane, which makes the pieces void. */
void tl_lanes_rewind(tl_lanes *lanes);

tl_lane *tl_lanes_prepare(tl_lanes *lanes, unsigned id, size_t room);

/* The lane of `id` with room for that many more bytes, or NULL without memory. */
static inline tl_lane *tl_lanes_get(tl_lanes *lanes, unsigned id, size_t room)
{
    tl_lane *lane = &lanes->lanes[id];
    return lane->listed && lane->capacity - lane->count >= room ? lane
                                                                : tl_lanes_prepare(lanes, id, room);
}

/* Makes pieces of the bytes that are in none yet. With `last`, nothing continues them. */
void tl_lanes_cut(tl_lanes *lanes, bool last);

#endif
