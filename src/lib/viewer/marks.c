#include "viewer/marks.h"

#include "code/variables.h"

#include <math.h>

typedef struct open_mark {
    int64_t since;
    const char *name;
    bool continues;
} open_mark;

typedef struct reading {
    tl_marks *marks;
    tl_item_reader *reader;
    void *user;
    const tl_track *track;
    tl_track_entry *entry; /* This is that of the track's slices. */
    size_t depth;
    bool is_asleep;
    open_mark open[TL_MOST_ROWS];
} reading;

void tl_marks_release(tl_marks *self)
{
    tl_table_release(&self->entries);
}

/* Each counter has a track of its own, and so have the instants among a thread's calls. */
static tl_track_entry *entry_for(tl_marks *self, const tl_track *track, tl_track_kind kind,
                                 const char *name, uint32_t number)
{
    tl_key key = TL_KEY(track->index, kind, number);
    tl_track_entry *entry = tl_table_get(&self->entries, key);
    if (entry)
        return entry;
    tl_ruler *ruler = tl_tracks_ruler(self->tracks, track->lane->source, track->lane->index);
    if (!(entry = tl_tracks_add(self->tracks, ruler, track->group, kind, name)))
        return NULL;
    ruler->unit = track->lane->has_time ? TL_RULER_TIME : ruler->unit;
    entry->track.least = kind == TL_TRACK_COUNTER ? INFINITY : 0;
    entry->track.most = kind == TL_TRACK_COUNTER ? -INFINITY : 0;
    entry->is_handler = track->is_handler;
    entry->track.type = kind == TL_TRACK_COUNTER && track->type ? track->type->name : "";
    entry->track.is_address = track->type && track->type->kind == TL_TYPE_POINTER;
    self->tracks->pool->failed |= !tl_table_put(&self->entries, key, entry);
    return entry;
}

static void give(reading *self, tl_track_entry *entry, const tl_item *item)
{
    if (!entry)
        return;
    tl_ruler_cover(entry->ruler, item->from);
    tl_ruler_cover(entry->ruler, item->to);
    entry->track.rows = TL_MAX(entry->track.rows, item->row + 1);
    entry->track.least = TL_MIN(entry->track.least, item->value);
    entry->track.most = TL_MAX(entry->track.most, item->value);
    if (self->reader)
        self->reader(self->user, entry, item);
}

/* An end mark's value flags a loss for a gap, and a missing end for a span. */
static void end_row(reading *self, size_t row, int64_t time, bool is_flagged)
{
    open_mark *open = &self->open[row];
    unsigned how =
        (open->continues ? TL_PAINT_CONTINUES : 0U) | (is_flagged ? TL_PAINT_UNFINISHED : 0U);
    unsigned flags = (is_flagged && self->track->subject == TL_MARKS_GAPS ? TL_BOX_LOST : 0U) |
                     (self->is_asleep ? TL_BOX_ASLEEP : 0U) |
                     (row + 1 == TL_MOST_ROWS && self->depth > TL_MOST_ROWS ? TL_BOX_CUT : 0U);
    give(self, self->entry,
         &(tl_item){open->since, time, 0, open->name, (uint32_t)row, (uint16_t)flags,
                    (uint16_t)how});
    open->since = time;
    open->continues = true;
}

static tl_track_kind kind_of_slices(const tl_track *track)
{
    if (track->subject == TL_MARKS_OTHER)
        return track->is_in_ticks ? TL_TRACK_SPANS : TL_TRACK_CALLS;
    return track->subject == TL_MARKS_GAPS ? TL_TRACK_GAPS : TL_TRACK_CORE;
}

static void take_mark(void *user, const tl_track *track, const tl_mark *mark, const char *name)
{
    reading *self = user;
    int64_t time = (int64_t)mark->time;
    if (self->track != track) {
        self->track = track;
        self->entry = NULL;
        self->depth = 0;
        self->is_asleep = false;
    }
    tl_item item = {time, time, mark->value, name, .how = mark->name ? 0 : TL_PAINT_COPIES};
    switch (mark->kind) {
    case TL_MARK_BEGIN:
        if (!self->entry)
            self->entry = entry_for(self->marks, track, kind_of_slices(track), track->name, 0);
        if (self->depth < TL_MOST_ROWS)
            self->open[self->depth] = (open_mark){time, name, false};
        self->depth++;
        break;
    case TL_MARK_END:
        if (self->depth && self->depth <= TL_MOST_ROWS)
            end_row(self, self->depth - 1, time, mark->value != 0);
        else if (self->depth == TL_MOST_ROWS + 1)
            end_row(self, TL_MOST_ROWS - 1, time, false);
        self->depth -= self->depth > 0;
        break;
    case TL_MARK_COUNTER:
        if (isfinite(mark->value))
            give(self, entry_for(self->marks, track, TL_TRACK_COUNTER, name, mark->name), &item);
        break;
    case TL_MARK_INSTANT:
        /* A thread's exceptions show as the frames of their handlers. */
        if (track->is_in_ticks)
            give(self, entry_for(self->marks, track, TL_TRACK_INSTANTS, track->name, 0), &item);
        break;
    default:
        for (size_t i = 0; i < TL_MIN(self->depth, (size_t)TL_MOST_ROWS); i++)
            end_row(self, i, time, false);
        self->is_asleep = mark->kind == TL_MARK_SLEEP;
        break;
    }
}

void tl_marks_read(tl_marks *self, tl_item_reader *reader, void *user)
{
    /* The rulers align the sources. */
    for (size_t i = 0; i < self->timeline->lanes.count; i++)
        self->timeline->lanes.items[i]->shift = 0;
    reading state = {self, reader, .user = user};
    tl_timeline_replay(self->timeline, take_mark, &state);
}

void tl_item_paint(tl_painter *painter, const tl_track_entry *track, const tl_item *item)
{
    tl_paint(painter,
             &(tl_box){tl_ruler_place(track->ruler, item->from),
                       tl_ruler_place(track->ruler, item->to), item->name, track->track.number,
                       item->row, 1, item->flags, item->value, item->value, item->value},
             item->how);
}
