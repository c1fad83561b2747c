#include "analysis/spans.h"

enum { SPARE_KEYS = 1024 };

/* A row of a track, and the span that is open on it. Spans that overlap get rows of their own. */
typedef struct row {
    struct tl_span_rows *group;
    tl_track *track;
    tl_span_total *total; /* This is NULL while the row is free. */
    uint32_t name;        /* This is its number on the timeline. */
    bool has_time;
    uint64_t key;
    uint64_t time;
    struct row *earlier; /* These two link the open spans that have one key. */
    struct row *later;
} row;

/* The rows for one sort of span on one track. */
typedef struct tl_span_rows {
    uint32_t track;
    unsigned sort; /* This is TL_NOTE_TASK, TL_NOTE_INTERRUPT or 0. */
    TL_VECTOR(row *) rows;
    TL_VECTOR(row *) freed;
    size_t used; /* The rows from here on are free as well. */
} group;

void tl_spans_release(tl_open_spans *self)
{
    tl_table_release(&self->by_track);
    tl_table_release(&self->by_key);
}

tl_span_total *tl_span_total_for(tl_span_totals *self, const char *name, bool in_ticks)
{
    tl_key key = TL_TEXT_KEY(name, in_ticks);
    tl_span_total *total = tl_table_get(&self->index, key);
    if (total || !(total = tl_pool_add_new(self->pool, &self->totals)))
        return total;
    *total = (tl_span_total){tl_pool_format(self->pool, "%s", name), .least = UINT64_MAX,
                             .in_ticks = in_ticks};
    self->pool->failed |= !tl_table_put(&self->index, key, total);
    return total;
}

static group *group_of(tl_open_spans *self, uint32_t track, unsigned sort)
{
    group *found = tl_table_get(&self->by_track, TL_KEY(track, sort));
    if (found || !(found = tl_pool_add_new(self->shared->pool, &self->groups)))
        return found;
    *found = (group){track, .sort = sort};
    self->shared->pool->failed |= !tl_table_put(&self->by_track, TL_KEY(track, sort), found);
    return found;
}

static row *take_row(const tl_open_spans *self, group *from)
{
    if (from->freed.count)
        return from->freed.items[--from->freed.count];
    if (from->used < from->rows.count)
        return from->rows.items[from->used++];
    row *added = tl_pool_add_new(self->shared->pool, &from->rows);
    if (!added)
        return NULL;
    char name[64];
    const char *sort = from->sort == TL_NOTE_TASK ? "tasks" : from->sort ? "interrupts" : "spans";
    if (tl_source_has_trait(self->source, TL_PROTOCOL_HANDLERS))
        snprintf(name, sizeof name, from->used ? "%s, nested %zu deep" : "%s", sort, from->used);
    else
        snprintf(name, sizeof name, from->used ? "%s %u.%zu" : "%s %u", sort, from->track,
                 from->used);
    from->used++;
    *added = (row){from, .track = tl_pen_track(self->pen, name)};
    return added;
}

static void mark(const tl_open_spans *self, const row *span, tl_mark_kind kind, bool is_unsummed)
{
    if (span->track)
        tl_timeline_add(self->pen->timeline, span->track,
                        (tl_mark){self->pen->time, is_unsummed, span->name, kind});
}

static void set_latest(tl_open_spans *self, uint64_t key, row *span)
{
    self->shared->pool->failed |= !tl_table_put(&self->by_key, TL_KEY(key), span);
}

/* Some logs never use a key twice, so the table would grow with the spans that have ended. */
static void forget_old_keys(tl_open_spans *self)
{
    tl_table old = self->by_key;
    if (old.count < 2 * self->count + SPARE_KEYS)
        return;
    self->by_key = (tl_table){0};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].pointer)
            set_latest(self, old.slots[i].key.words[0], old.slots[i].pointer);
    tl_table_release(&old);
}

void tl_spans_begin(tl_open_spans *self, tl_span_start start)
{
    tl_span_total *total = tl_span_total_for(self->shared, start.name, !self->source->clock->hertz);
    group *rows = group_of(self, start.track, start.flags & (TL_NOTE_TASK | TL_NOTE_INTERRUPT));
    row *span = total && rows ? take_row(self, rows) : NULL;
    if (!span)
        return;
    forget_old_keys(self);
    *span = (row){rows,
                  span->track,
                  total,
                  span->track ? tl_timeline_name(self->pen->timeline, start.shown_name) : 0,
                  start.has_time,
                  start.key,
                  self->pen->time,
                  .earlier = tl_table_get(&self->by_key, TL_KEY(start.key))};
    if (span->earlier)
        span->earlier->later = span;
    set_latest(self, start.key, span);
    self->count++;
    mark(self, span, TL_MARK_BEGIN, false);
}

static void close_row(tl_open_spans *self, row *span, bool is_summed)
{
    group *rows = span->group;
    mark(self, span, TL_MARK_END, !is_summed);
    if (span->earlier)
        span->earlier->later = span->later;
    if (span->later)
        span->later->earlier = span->earlier;
    else
        set_latest(self, span->key, span->earlier);
    span->total = NULL;
    self->count--;
    tl_pool_add(self->shared->pool, &rows->freed, span);
    if (rows->freed.count == rows->used)
        rows->freed.count = rows->used = 0;
}

void tl_spans_end(tl_open_spans *self, uint64_t key, bool has_time)
{
    row *span = tl_table_get(&self->by_key, TL_KEY(key));
    if (!span || !span->total)
        return;
    tl_span_total *total = span->total;
    int64_t start = tl_source_time(self->source, span->time);
    int64_t end = tl_source_time(self->source, self->pen->time);
    bool is_summed = has_time && span->has_time && end >= start;
    /* Where a schedule has the handlers, they are timed with that. */
    if (is_summed && !tl_source_entry_of(self->source)->schedule.turns.count) {
        uint64_t length = (uint64_t)end - (uint64_t)start;
        total->count++;
        total->total += length;
        total->least = TL_MIN(total->least, length);
        total->most = TL_MAX(total->most, length);
    }
    close_row(self, span, is_summed);
}

static void abandon_group(tl_open_spans *self, const group *rows)
{
    for (size_t i = rows ? rows->used : 0; i-- > 0;)
        if (rows->rows.items[i]->total)
            close_row(self, rows->rows.items[i], false);
}

/* A span whose end may have been lost would take the end of a later one. */
void tl_spans_abandon(tl_open_spans *self, const tl_gap *gap)
{
    static const unsigned sorts[] = {0, TL_NOTE_TASK, TL_NOTE_INTERRUPT,
                                     TL_NOTE_TASK | TL_NOTE_INTERRUPT};
    if (gap && gap->reason == TL_GAP_LOST_RECORDS) {
        for (size_t i = 0; i < TL_COUNT(sorts); i++)
            abandon_group(self, tl_table_get(&self->by_track, TL_KEY(gap->track, sorts[i])));
        return;
    }
    for (size_t i = 0; i < self->groups.count && self->count; i++)
        abandon_group(self, self->groups.items[i]);
}

static int by_length(const void *one, const void *other)
{
    const tl_span_total *a = *(tl_span_total *const *)one;
    const tl_span_total *b = *(tl_span_total *const *)other;
    if (!a->count != !b->count)
        return TL_COMPARE(b->count, a->count);
    return a->total != b->total ? TL_COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

void tl_span_totals_rank(tl_span_totals *self)
{
    tl_vector_sort(&self->totals, by_length);
    while (self->totals.count && !self->totals.items[self->totals.count - 1]->count)
        self->totals.count--;
}
