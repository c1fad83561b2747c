/* The items of logs, spans, counters and gaps. They lie in the timeline's file, in bundles that
 * each have a summary in memory, so that a wide picture need not read them. */
#ifndef TRACELOOM_VIEWER_ITEM_STORE_H
#define TRACELOOM_VIEWER_ITEM_STORE_H

#include "viewer/marks.h"

/* Moves a settled timeline's marks into the store, and adds their tracks. */
void tl_item_store_fill(tl_timeline *timeline, tl_tracks *tracks);

static inline bool tl_item_store_has(const tl_track_entry *track)
{
    return track->track.kind == TL_TRACK_GAPS || track->track.kind > TL_TRACK_CALLS;
}

/* Gives a track's items that start from `from` up to `to`. Returns false without memory. */
bool tl_item_store_read(tl_timeline *timeline, tl_track_entry *track, double from, double to,
                        tl_item_reader *reader, void *user);

void tl_item_store_paint(tl_timeline *timeline, tl_track_entry *track, tl_painter *painter);

#endif
