/* The page: fixed files around one JSON object, whose parts are cut to what a browser can show. */
#include "analysis/coverage.h"
#include "export/formats.h"

#include <math.h>

enum {
    FINEST_SHARE = 20000,
    MOST_FRAMES = 12000,
    MOST_FUNCTIONS = 3000,
    MOST_LINES = 200,
    MOST_TRACKS = 64,
    COLUMNS = 1000,
    LONGEST_NAME = 160,
    MOST_WARNINGS = 200
};

extern const unsigned char tl_page_html[], tl_page_js[], tl_d3_flamegraph_min_js[],
    tl_d3_selection_min_js[];

static void add_name(const tl_export *to, const char *name)
{
    tl_text_add_json_bytes(to->text, name, strnlen(name, LONGEST_NAME));
}

static void next_item(const tl_export *to)
{
    tl_text_add(to->text,
                to->text->size && to->text->bytes[to->text->size - 1] == '[' ? "[" : ",[");
}

static void add_summary(const tl_export *to)
{
    const tl_summary *summary = &to->analysis->summary;
    tl_text_format(to->text,
                   "{\"instructions\":%" PRIu64 ",\"samples\":%" PRIu64
                   ",\"functionCount\":%zu,\"sourceCount\":%zu,\"time\":",
                   summary->total.instructions, summary->samples, to->analysis->functions.count,
                   to->analysis->sources.count);
    tl_text_add_json(to->text, to->analysis->time_remark);
    tl_text_add(to->text, ",\"warnings\":[");
    for (size_t i = 0; to->options->warnings && to->options->warnings[i] && i < MOST_WARNINGS;
         i++) {
        tl_text_add(to->text, i ? "," : "");
        tl_text_add_json(to->text, to->options->warnings[i]);
    }
}

static void add_tables(const tl_export *to)
{
    const tl_function *function;
    const tl_span_total *span;
    tl_text_add(to->text, "],\"functions\":[");
    for (size_t i = 0; i < MOST_FUNCTIONS && (function = tl_analysis_function(to->analysis, i));
         i++) {
        next_item(to);
        add_name(to, function->name);
        tl_text_format(to->text, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]",
                       function->own.instructions, function->inclusive.instructions,
                       function->calls, function->samples);
    }
    tl_text_add(to->text, "],\"spans\":[");
    for (size_t i = 0; i < MOST_FUNCTIONS && (span = tl_analysis_span(to->analysis, i)); i++) {
        next_item(to);
        add_name(to, span->name);
        tl_text_format(to->text, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",\"%s\"]",
                       span->count, span->least, span->total / span->count, span->most,
                       span->in_ticks ? "ticks" : "ns");
    }
}

static void add_frames(const tl_export *to)
{
    const tl_tree *tree = &to->analysis->tree;
    uint64_t least = tree->nodes->total.instructions / FINEST_SHARE + 1;
    for (size_t count = SIZE_MAX; count > MOST_FRAMES; least *= count > MOST_FRAMES ? 2 : 1) {
        count = 0;
        for (size_t i = 1; i < tree->count; i++)
            count += tree->nodes[i].total.instructions >= least;
    }
    tl_text_add(to->text, "],\"frames\":[");
    for (size_t i = 1; i < tree->count; i++) {
        const tl_node *node = &tree->nodes[i];
        if (node->total.instructions < least)
            continue;
        next_item(to);
        add_name(to, node->routine->function.name);
        tl_text_format(to->text, ",%zu,%" PRIu32 ",%" PRIu64 "]", i, node->parent,
                       node->total.instructions);
    }
}

static int by_heat(const void *one, const void *other)
{
    const tl_fact *a = one;
    const tl_fact *b = other;
    return a->kind != b->kind                   ? TL_COMPARE(b->kind, a->kind)
           : a->instructions != b->instructions ? TL_COMPARE(b->instructions, a->instructions)
                                                : TL_COMPARE(a->address, b->address);
}

static void add_lines(const tl_export *to)
{
    tl_text all = tl_coverage_facts(&to->analysis->totals);
    tl_fact *facts = (tl_fact *)all.bytes;
    tl_sort(facts, all.size / sizeof *facts, sizeof *facts, by_heat);
    tl_text_add(to->text, "],\"lines\":[");
    for (size_t i = 0; i < all.size / sizeof *facts && i < MOST_LINES &&
                       facts[i].kind == TL_FACT_LINE && facts[i].instructions;
         i++) {
        size_t length = strlen(facts[i].file);
        next_item(to);
        add_name(to, facts[i].file + (length > LONGEST_NAME ? length - LONGEST_NAME : 0));
        tl_text_format(to->text, ",%" PRIu32 ",", facts[i].line);
        add_name(to, facts[i].routine->function.name);
        tl_text_format(to->text, ",%" PRIu64 ",%" PRIu64 "]", facts[i].instructions,
                       facts[i].count);
    }
    tl_text_release(&all);
}

/* One track, as what was on top in each column. */
typedef struct strip {
    const tl_track *track;
    uint32_t stack[TL_MOST_FRAMES];
    size_t depth;
    size_t filled;
    uint32_t names[COLUMNS];
    double values[COLUMNS];
} strip;

typedef struct extent {
    uint64_t first;
    uint64_t last;
} extent;

typedef struct picture {
    extent *extents; /* by lane */
    strip *strips;
    size_t count;
    tl_table places;
    bool failed;
} picture;

static void measure(void *user, const tl_track *track, const tl_mark *mark)
{
    picture *self = user;
    extent *own = &self->extents[track->lane->index];
    own->first = mark->time < own->first ? mark->time : own->first;
    own->last = mark->time > own->last ? mark->time : own->last;
}

static void paint(void *user, const tl_track *track, const tl_mark *mark)
{
    picture *self = user;
    /* Each counter has a strip of its own. */
    tl_table_slot *place = tl_table_slot_for(
        &self->places,
        (uint64_t)(mark->kind == TL_MARK_COUNTER ? mark->name : 0) << 32 | track->index);
    self->failed |= !place;
    if (place && !place->number && self->count < MOST_TRACKS)
        self->strips[(place->number = ++self->count) - 1].track = track;
    if (!place || !place->number)
        return;
    strip *own = &self->strips[place->number - 1];
    const extent *whole = &self->extents[track->lane->index];
    size_t column = (size_t)((double)(mark->time - whole->first) /
                             ((double)(whole->last - whole->first) + 1) * (COLUMNS - 1));
    for (; own->filled < column; own->filled++)
        if (own->depth && own->depth <= TL_MOST_FRAMES)
            own->names[own->filled + 1] = own->stack[own->depth - 1];
    if (mark->kind == TL_MARK_BEGIN && own->depth++ < TL_MOST_FRAMES)
        own->stack[own->depth - 1] = mark->name;
    own->depth -= mark->kind == TL_MARK_END && own->depth;
    if (!own->names[column] && mark->kind != TL_MARK_END)
        own->names[column] = mark->name;
    if (mark->kind == TL_MARK_COUNTER && isfinite(mark->value))
        own->values[column] = mark->value;
}

static void add_strip(const tl_export *to, const strip *from, const extent *whole, tl_table *used)
{
    next_item(to);
    add_name(to, from->track->lane->label);
    tl_text_add(to->text, ",");
    add_name(to, from->track->name);
    tl_text_format(to->text, ",%" PRIu64 ",%" PRIu64 ",[", whole->first, whole->last);
    for (size_t i = 0; i < COLUMNS; i++) {
        if (!from->names[i])
            continue;
        next_item(to);
        tl_text_format(to->text, "%zu,%" PRIu32 ",%.9g]", i, from->names[i], from->values[i]);
        to->text->failed |= !tl_table_slot_for(used, from->names[i]);
    }
    tl_text_add(to->text, "]]");
}

static void add_timeline(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    picture self = {tl_pool_new(timeline->pool, timeline->lanes.count * sizeof(extent)),
                    .strips = tl_pool_new(timeline->pool, MOST_TRACKS * sizeof(strip))};
    if (!self.extents || !self.strips)
        return;
    extent all = {UINT64_MAX, 0};
    for (size_t i = 0; i < timeline->lanes.count; i++)
        self.extents[i] = all;
    tl_timeline_replay(timeline, measure, &self);
    for (size_t i = 0; i < timeline->lanes.count; i++)
        all = (extent){self.extents[i].first < all.first ? self.extents[i].first : all.first,
                       self.extents[i].last > all.last ? self.extents[i].last : all.last};
    for (size_t i = 0; timeline->aligned && i < timeline->lanes.count; i++)
        self.extents[i] = all;
    tl_timeline_replay(timeline, paint, &self);

    to->text->failed |= self.failed;
    tl_table used = {0};
    tl_text_format(to->text, "],\"columns\":%d,\"strips\":[", COLUMNS);
    for (size_t i = 0; i < self.count; i++)
        add_strip(to, &self.strips[i], &self.extents[self.strips[i].track->lane->index], &used);
    tl_text_add(to->text, "],\"names\":[");
    for (size_t i = 0, count = 0; i < used.capacity && count < MOST_FRAMES; i++) {
        if (!used.slots[i].used)
            continue;
        next_item(to);
        tl_text_format(to->text, "%" PRIu64 ",", used.slots[i].key);
        add_name(to, timeline->names.items[used.slots[i].key - 1]);
        tl_text_add(to->text, "]");
        count++;
    }
    tl_table_release(&used);
    tl_table_release(&self.places);
}

const char *tl_write_html(const tl_export *to)
{
    const unsigned char *const scripts[] = {tl_d3_selection_min_js, tl_d3_flamegraph_min_js,
                                            tl_page_js};
    tl_text_format(to->text, "%s<script type=\"application/json\" id=\"data\">", tl_page_html);
    add_summary(to);
    add_tables(to);
    add_frames(to);
    add_lines(to);
    add_timeline(to);
    tl_text_add(to->text, "]}</script>\n");
    for (size_t i = 0; i < 3; i++)
        tl_text_format(to->text, "<script>\n%s\n</script>\n", scripts[i]);
    return to->analysis->timeline.count
               ? NULL
               : "there is no instruction trace, span, counter, sample or text";
}
