/* Reading a timeline's marks as items, which each have both their ends. */
#ifndef TRACELOOM_VIEWER_MARKS_H
#define TRACELOOM_VIEWER_MARKS_H

#include "viewer/painter.h"
#include "viewer/tracks.h"

/* Its moments are on its track's ruler. */
typedef struct tl_item {
    int64_t from;
    int64_t to;
    double value;
    const char *name;
    uint32_t row;
    uint16_t flags; /* TL_BOX_ bits */
    uint16_t how;   /* TL_PAINT_ bits */
} tl_item;

typedef void tl_item_reader(void *user, tl_track_entry *track, const tl_item *item);

/* It starts zeroed, but for the first two. */
typedef struct tl_marks {
    tl_timeline *timeline;
    tl_tracks *tracks;
    tl_table entries;
} tl_marks;

/* The first reading adds the tracks, and widens their rulers. `reader` may be NULL. */
void tl_marks_read(tl_marks *marks, tl_item_reader *reader, void *user);
void tl_marks_release(tl_marks *marks);

void tl_item_paint(tl_painter *painter, const tl_track_entry *track, const tl_item *item);

#endif
