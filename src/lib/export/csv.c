/* The timeline's counters as a table, by RFC 4180: the time, and then a column for each. A cell is
 * empty where its counter has no new value. */
#include "export/exporter.h"
#include "watch/typed_value.h"

/* With the time, these are as many as a spreadsheet has. */
enum { MOST_COLUMNS = 16383 };

typedef struct column {
    const tl_track *track;
    const char *name;
    uint32_t number; /* This is the name's on the timeline. */
    bool is_filled;
    double value;
} column;

/* A track with counters, and the next of their values. */
typedef struct feed {
    tl_mark_cursor cursor;
    tl_mark next;
    bool has_next;
} feed;

typedef struct table {
    const tl_export *to;
    TL_VECTOR(column) columns;
    TL_VECTOR(feed) feeds;
    tl_table places; /* This gives a column's index by its track and number, from 1. */
    tl_table namesakes;
    tl_text shown;
    bool failed;
} table;

static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < TL_COUNT(signs); i++)
        if (!strncmp(text, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* An apostrophe keeps a spreadsheet from taking text for a formula. In many locales it also starts
 * a cell at each semicolon. */
static void write_text(table *self, const char *words)
{
    tl_text *out = self->to->text;
    self->shown.size = 0;
    tl_text_add_shown(&self->shown, words);
    const char *shown = tl_text_string(&self->shown);
    const char *quote = strpbrk(shown, "\",; ") ? "\"" : "";
    tl_text_add(out, quote);
    for (const char *at = shown; *at; at++) {
        if ((at == shown || at[-1] == ';') && starts_formula(at))
            tl_text_add(out, "'");
        tl_text_add_bytes(out, at, 1);
        tl_text_add(out, *at == '"' ? "\"" : "");
    }
    tl_text_add(out, quote);
}

/* Returns the counter's name, or NULL at the end. */
static const char *advance(feed *self)
{
    const char *name;
    while ((name = tl_mark_cursor_next(&self->cursor, &self->next)) &&
           self->next.kind != TL_MARK_COUNTER)
        continue;
    self->has_next = name;
    return name;
}

static void add_track(table *self, tl_timeline *timeline, const tl_track *track)
{
    feed whole = {.cursor = {timeline, .track = track}};
    for (const char *name; self->columns.count <= MOST_COLUMNS && (name = advance(&whole));) {
        tl_table_slot *place =
            tl_table_slot_for(&self->places, TL_KEY(track->index, whole.next.name));
        if (place && !place->number &&
            tl_vector_add(&self->columns, (column){track, name, .number = whole.next.name}))
            place->number = self->columns.count;
        self->failed |= !place || !place->number;
    }
    tl_mark_cursor_release(&whole.cursor);
    self->failed |= !tl_vector_add(&self->feeds, (feed){.cursor = {timeline, .track = track}});
}

static int by_track(const void *one, const void *other)
{
    const column *a = one;
    const column *b = other;
    return a->track != b->track ? TL_COMPARE(a->track->index, b->track->index)
                                : strcmp(a->name, b->name);
}

static tl_table_slot *place_of(const table *self, const tl_track *track, uint32_t number)
{
    return tl_table_find(&self->places, TL_KEY(track->index, number));
}

static void order_columns(table *self)
{
    tl_vector_sort(&self->columns, by_track);
    for (size_t i = 0; i < self->columns.count; i++) {
        const column *each = &self->columns.items[i];
        place_of(self, each->track, each->number)->number = i + 1;
        tl_table_slot *namesakes = tl_table_slot_for(&self->namesakes, TL_KEY(each->number));
        self->failed |= !namesakes;
        if (namesakes)
            namesakes->number++;
    }
}

static void write_heading(table *self)
{
    tl_pool *pool = self->to->analysis->timeline.pool;
    tl_text_add(self->to->text, "time");
    for (size_t i = 0; i < self->columns.count; i++) {
        const column *each = &self->columns.items[i];
        bool is_shared = tl_table_number(&self->namesakes, TL_KEY(each->number)) > 1 ||
                         !strcmp(each->name, "time");
        tl_text_add(self->to->text, ",");
        write_text(
            self, is_shared ? tl_pool_format(pool, "%s of %s", each->name, each->track->group.label)
                            : each->name);
    }
    tl_text_add(self->to->text, "\r\n");
}

/* A counter's second value at one time waits for the next row. Returns false at the end. */
static bool fill_row(table *self, uint64_t *time)
{
    bool has_row = false;
    for (const feed *each = self->feeds.items; each < self->feeds.items + self->feeds.count;
         each++) {
        *time = each->has_next && (!has_row || each->next.time < *time) ? each->next.time : *time;
        has_row |= each->has_next;
    }
    for (feed *each = self->feeds.items; each < self->feeds.items + self->feeds.count; each++) {
        for (; each->has_next && each->next.time == *time; advance(each)) {
            const tl_table_slot *place = place_of(self, each->cursor.track, each->next.name);
            column *cell = place ? &self->columns.items[place->number - 1] : NULL;
            if (!cell || cell->is_filled)
                return has_row && cell;
            cell->is_filled = true;
            cell->value = each->next.value;
        }
    }
    return has_row;
}

static void write_cell(table *self, column *cell)
{
    char room[TL_VALUE_TEXT_SIZE];
    const char *text = tl_typed_text(cell->track->type, cell->value, room);
    if (text == room)
        tl_text_add(self->to->text, text);
    else
        write_text(self, text);
    cell->is_filled = false;
}

static void write_rows(table *self)
{
    tl_text *out = self->to->text;
    for (size_t i = 0; i < self->feeds.count; i++)
        advance(&self->feeds.items[i]);
    for (uint64_t time = 0; fill_row(self, &time);) {
        tl_text_add_decimal(out, time);
        for (size_t i = 0; i < self->columns.count; i++) {
            tl_text_add(out, ",");
            if (self->columns.items[i].is_filled)
                write_cell(self, &self->columns.items[i]);
        }
        tl_text_add(out, "\r\n");
        tl_output_drain(self->to->output);
    }
}

static void remark_on_time(const table *self)
{
    const char *unit = NULL;
    for (size_t i = 0; i < self->feeds.count; i++) {
        const tl_lane *lane = self->feeds.items[i].cursor.track->lane;
        const char *own = !lane->has_time              ? "records, since there are no timestamps"
                          : lane->source->clock->hertz ? "nanoseconds"
                                                       : "ticks";
        unit = !unit || !strcmp(unit, own) ? own : "in each source's own unit";
    }
    tl_export_remark(self->to,
                     tl_pool_format(self->to->analysis->timeline.pool, "the time counts %s", unit));
}

static const char *write_csv(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    table self = {.to = to};
    for (size_t i = 0; i < timeline->shown_count; i++)
        if (timeline->tracks.items[i]->has_counters)
            add_track(&self, timeline, timeline->tracks.items[i]);
    size_t count = self.columns.count;
    if (count && count <= MOST_COLUMNS && !self.failed) {
        order_columns(&self);
        remark_on_time(&self);
        write_heading(&self);
        write_rows(&self);
    }
    timeline->pool->failed |= self.failed || self.shown.failed;
    for (size_t i = 0; i < self.feeds.count; i++)
        tl_mark_cursor_release(&self.feeds.items[i].cursor);
    tl_vector_release(&self.feeds);
    tl_vector_release(&self.columns);
    tl_table_release(&self.places);
    tl_table_release(&self.namesakes);
    tl_text_release(&self.shown);
    if (count > MOST_COLUMNS)
        return "there are more counters than the 16,383 that a table may have";
    return count || self.failed ? NULL : "there is no watched value, written number or counter";
}

const tl_exporter tl_csv_exporter = {
    {"csv", "spreadsheets: watched variables and counters", .is_timeline = true},
    TL_NEEDS_TIMELINE,
    write_csv,
    .explains_time = true};
