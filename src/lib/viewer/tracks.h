/* The tracks of a picture, and the axis that their sources share. */
#ifndef TRACELOOM_VIEWER_TRACKS_H
#define TRACELOOM_VIEWER_TRACKS_H

#include "analysis/timeline.h"

#include <traceloom/viewer.h>

typedef enum tl_ruler_unit {
    TL_RULER_TIME,
    TL_RULER_CYCLES,
    TL_RULER_INSTRUCTIONS,
    TL_RULER_RECORDS,
} tl_ruler_unit;

/* What one source's moments count, and where they lie on the axis. */
typedef struct tl_ruler {
    const tl_source *source;
    const char *label;
    size_t index; /* This is that of its tl_core_state. */
    tl_ruler_unit unit;
    bool is_used;
    bool goes_back; /* Then the next two leave out the moments that are far from most. */
    int64_t usual_first;
    int64_t usual_last;
    int64_t first;
    int64_t last;
    int64_t origin; /* This moment is the axis's 0. */
} tl_ruler;

typedef struct tl_track_entry {
    tl_viewer_track track;
    tl_ruler *ruler;
    uint64_t order; /* This is that of its group. */
    size_t age;
    bool is_hidden;
    bool is_handler; /* as in tl_track */
    void *content;   /* Whoever added it may keep something here. */
} tl_track_entry;

/* It starts zeroed, but for the pool. */
typedef struct tl_tracks {
    tl_pool *pool;
    TL_VECTOR(tl_ruler *) rulers; /* These go by their index, and some are NULL. */
    TL_VECTOR(tl_track_entry *) entries;
    tl_axis axis;
} tl_tracks;

/* These two return NULL without memory. A ruler is made if it is new. */
tl_ruler *tl_tracks_ruler(tl_tracks *tracks, const tl_source *source, size_t index);
tl_track_entry *tl_tracks_add(tl_tracks *tracks, tl_ruler *ruler, tl_track_group group,
                              tl_track_kind kind, const char *name);

/* Makes the axis, drops the hidden tracks, and orders and numbers the rest. */
void tl_tracks_settle(tl_tracks *tracks);

static inline tl_track_group tl_ruler_group(const tl_ruler *ruler)
{
    return (tl_track_group){ruler->label, (uint64_t)ruler->index << TL_LANE_ORDER_SHIFT};
}

static inline void tl_ruler_cover(tl_ruler *ruler, int64_t moment)
{
    ruler->first = ruler->is_used ? TL_MIN(ruler->first, moment) : moment;
    ruler->last = ruler->is_used ? TL_MAX(ruler->last, moment) : moment;
    ruler->is_used = true;
}

static inline double tl_ruler_place(const tl_ruler *ruler, int64_t moment)
{
    return (double)(int64_t)((uint64_t)moment - (uint64_t)ruler->origin);
}

#endif
