#include "viewer/item_store.h"

#include "text.h"

enum { BUNDLE_BYTES = 16 << 10, LONGEST_SUMMARY_NAME = 200 };

typedef struct bundle {
    uint64_t position;
    size_t size;
    tl_item all; /* This spans the items, and has the first's name and the last's value. */
    uint32_t count;
    double least;
    double most;
} bundle;

/* An item whose name does not last is followed by that. */
typedef struct stored_track {
    TL_VECTOR(bundle) bundles;
    bundle next;
    tl_text bytes;
} stored_track;

static void flush(tl_timeline *timeline, stored_track *self)
{
    timeline->pool->failed |= self->bytes.failed;
    if (!self->bytes.size)
        return;
    self->next.size = self->bytes.size;
    self->next.position = tl_timeline_store(timeline, self->bytes.bytes, self->bytes.size);
    tl_pool_add(timeline->pool, &self->bundles, self->next);
    self->bytes.size = 0;
}

static void store(void *user, tl_track_entry *track, const tl_item *item)
{
    tl_timeline *timeline = user;
    if (!track->content && !(track->content = tl_pool_new(timeline->pool, sizeof(stored_track))))
        return;
    stored_track *self = track->content;
    bundle *next = &self->next;
    if (!self->bytes.size) {
        *next = (bundle){.all = *item, .least = item->value, .most = item->value};
        if (item->how & TL_PAINT_COPIES)
            next->all.name =
                tl_pool_format(timeline->pool, "%.*s", LONGEST_SUMMARY_NAME, item->name);
    }
    next->count++;
    next->all.to = TL_MAX(next->all.to, item->to);
    next->all.value = item->value;
    next->all.flags |= item->flags;
    next->least = TL_MIN(next->least, item->value);
    next->most = TL_MAX(next->most, item->value);
    tl_text_add_bytes(&self->bytes, item, sizeof *item);
    if (item->how & TL_PAINT_COPIES)
        tl_text_add_bytes(&self->bytes, item->name, strlen(item->name) + 1);
    if (self->bytes.size >= BUNDLE_BYTES)
        flush(timeline, self);
}

void tl_item_store_fill(tl_timeline *timeline, tl_tracks *tracks)
{
    size_t first = tracks->entries.count;
    tl_marks marks = {timeline, .tracks = tracks};
    tl_marks_read(&marks, store, timeline);
    tl_marks_release(&marks);
    for (size_t i = first; i < tracks->entries.count; i++) {
        stored_track *self = tracks->entries.items[i]->content;
        tracks->entries.items[i]->is_hidden = !self;
        if (self) {
            flush(timeline, self);
            tl_text_release(&self->bytes);
        }
    }
}

typedef struct bundle_reader {
    tl_timeline *timeline;
    tl_track_entry *track;
    tl_item_reader *reader;
    void *user;
    double from; /* It gives the items that start from here up to there. */
    double to;
    tl_text bytes;
} bundle_reader;

static void read_bundle(bundle_reader *self, const bundle *from)
{
    char *at = tl_text_room(&self->bytes, from->size);
    if (!at || !tl_timeline_load(self->timeline, from->position, at, from->size))
        return;
    for (const char *end = at + from->size; at < end;) {
        tl_item item;
        memcpy(&item, at, sizeof item);
        at += sizeof item;
        if (item.how & TL_PAINT_COPIES) {
            item.name = at;
            at += strlen(at) + 1;
        }
        double start = tl_ruler_place(self->track->ruler, item.from);
        if (start >= self->from && start < self->to)
            self->reader(self->user, self->track, &item);
    }
}

/* Returns how many of a track's bundles end before a place. */
static size_t count_before(const tl_track_entry *track, double place)
{
    const stored_track *self = track->content;
    size_t count;
    TL_COUNT_WHILE(count, self->bundles.count, i,
                   tl_ruler_place(track->ruler, self->bundles.items[i].all.to) < place);
    return count;
}

bool tl_item_store_read(tl_timeline *timeline, tl_track_entry *track, double from, double to,
                        tl_item_reader *reader, void *user)
{
    const stored_track *self = track->content;
    bundle_reader state = {timeline, track, reader, user, from, .to = to};
    for (size_t i = count_before(track, from); i < self->bundles.count; i++) {
        if (tl_ruler_place(track->ruler, self->bundles.items[i].all.from) >= to)
            break;
        read_bundle(&state, &self->bundles.items[i]);
    }
    bool has_failed = state.bytes.failed;
    tl_text_release(&state.bytes);
    return !has_failed;
}

typedef struct brush {
    tl_painter *painter;
    bool has_earlier;
    tl_item earlier; /* A counter keeps this value from before the window. */
} brush;

static void paint_earlier(brush *self, const tl_track_entry *track)
{
    double from = self->painter->from;
    double value = self->earlier.value;
    if (self->has_earlier)
        tl_paint(self->painter,
                 &(tl_box){from, from, self->earlier.name, track->track.number, .value = value,
                           .least = value, .most = value},
                 0);
    self->has_earlier = false;
}

static void paint_item(void *user, tl_track_entry *track, const tl_item *item)
{
    brush *self = user;
    if (tl_ruler_place(track->ruler, item->to) < self->painter->from) {
        self->has_earlier = track->track.kind == TL_TRACK_COUNTER;
        self->earlier = *item;
        return;
    }
    paint_earlier(self, track);
    tl_item_paint(self->painter, track, item);
}

void tl_item_store_paint(tl_timeline *timeline, tl_track_entry *track, tl_painter *painter)
{
    const stored_track *self = track->content;
    size_t first = count_before(track, painter->from);
    brush own = {.painter = painter};
    bundle_reader state = {timeline, track, paint_item, &own, -1, .to = painter->to};
    if (first)
        paint_item(&own, track, &self->bundles.items[first - 1].all);
    for (size_t i = first; i < self->bundles.count; i++) {
        const bundle *each = &self->bundles.items[i];
        double from = tl_ruler_place(track->ruler, each->all.from);
        double to = tl_ruler_place(track->ruler, each->all.to);
        if (from > painter->to)
            break;
        if (to - from >= painter->pixel) {
            read_bundle(&state, each);
            continue;
        }
        paint_earlier(&own, track);
        tl_paint(painter,
                 &(tl_box){from, to, each->all.name, track->track.number, 0, each->count,
                           each->all.flags, each->all.value, each->least, each->most},
                 0);
    }
    paint_earlier(&own, track);
    painter->draft->pool.failed |= state.bytes.failed;
    tl_text_release(&state.bytes);
}
