#include "viewer/tracks.h"

#include "paths.h"

tl_ruler *tl_tracks_ruler(tl_tracks *self, const tl_source *source, size_t index)
{
    while (self->rulers.count <= index)
        if (!tl_pool_add(self->pool, &self->rulers, NULL))
            return NULL;
    tl_ruler **ruler = &self->rulers.items[index];
    if (!*ruler && (*ruler = tl_pool_new(self->pool, sizeof **ruler)))
        **ruler = (tl_ruler){
            source,
            tl_pool_format(self->pool, "%s (%s)", source->name, tl_base_name(source->buffer->path)),
            index,
            .unit = tl_source_has_trait(source, TL_PROTOCOL_INSTRUCTIONS) ? TL_RULER_INSTRUCTIONS
                                                                          : TL_RULER_RECORDS};
    return *ruler;
}

tl_track_entry *tl_tracks_add(tl_tracks *self, tl_ruler *ruler, tl_track_group group,
                              tl_track_kind kind, const char *name)
{
    tl_track_entry *entry = ruler ? tl_pool_add_new(self->pool, &self->entries) : NULL;
    if (entry)
        *entry = (tl_track_entry){{0, kind, group.label, name, .rows = 1, .type = ""},
                                  ruler,
                                  group.order,
                                  .age = self->entries.count};
    return entry;
}

static const char *unit_of(const tl_ruler *ruler)
{
    static const char *const names[] = {"ticks", "cycles", "instructions", "records"};
    return ruler->unit == TL_RULER_TIME && ruler->source->clock->hertz ? "ns" : names[ruler->unit];
}

static bool share_clock(const tl_ruler *one, const tl_ruler *other)
{
    return one->unit == TL_RULER_TIME && !strcmp(unit_of(one), unit_of(other)) &&
           !strcmp(one->source->clock->name, other->source->clock->name);
}

static int64_t minus(int64_t one, int64_t other)
{
    return (int64_t)((uint64_t)one - (uint64_t)other);
}

/* Returns whether all the rulers are on one timeline. If not, each clock starts at 0. */
static bool align(tl_tracks *self, tl_ruler **used, size_t count)
{
    const tl_clock **clocks = tl_pool_new(self->pool, (count + 1) * sizeof(tl_clock *));
    int64_t *shifts = tl_pool_new(self->pool, (count + 1) * sizeof *shifts);
    bool is_aligned = clocks && shifts;
    for (size_t i = 0; i < count && is_aligned; i++) {
        clocks[i] = used[i]->source->clock;
        is_aligned = used[i]->unit == TL_RULER_TIME;
    }
    is_aligned = is_aligned && tl_timeline_align(clocks, count, shifts);
    int64_t start = INT64_MAX;
    for (size_t i = 0; i < count && is_aligned; i++)
        start = TL_MIN(start, minus(used[i]->first, minus(0, shifts[i])));
    for (size_t i = 0; i < count; i++) {
        tl_ruler *ruler = used[i];
        ruler->origin = is_aligned ? minus(start, shifts[i]) : 0;
        if (is_aligned || ruler->unit != TL_RULER_TIME)
            continue;
        ruler->origin = ruler->first;
        for (size_t k = 0; k < count; k++)
            if (share_clock(ruler, used[k]))
                ruler->origin = TL_MIN(ruler->origin, used[k]->first);
    }
    self->axis.has_origin = is_aligned && count;
    for (size_t i = 0; i < count && is_aligned; i++)
        self->axis.has_origin &= shifts[i] == clocks[i]->shift;
    self->axis.origin = self->axis.has_origin ? start : 0;
    return is_aligned || count == 1;
}

/* Widens the axis's window to hold that of a ruler's capture. */
static void cover_window(tl_axis *axis, const tl_ruler *ruler)
{
    static const tl_ruler_unit units[] = {
        [TL_TIME_CYCLES] = TL_RULER_CYCLES, [TL_TIME_INSTRUCTIONS] = TL_RULER_INSTRUCTIONS};
    const tl_filter *filter = &tl_source_entry_of(ruler->source)->capture->filter;
    double from = ruler->goes_back ? tl_ruler_place(ruler, ruler->usual_first) : 0;
    double to = tl_ruler_place(ruler, ruler->goes_back ? ruler->usual_last : ruler->last) + 1;
    if (filter->has_times && units[filter->unit] == ruler->unit) {
        int64_t shift = ruler->unit == TL_RULER_TIME ? ruler->source->clock->shift : 0;
        double origin = (double)ruler->origin + (double)shift;
        from = TL_MAX(from, (double)filter->from - origin);
        to = TL_MIN(to, (double)filter->to - origin + 1);
    }
    if (from >= to)
        return;
    axis->from = axis->to > 0 ? TL_MIN(axis->from, from) : from;
    axis->to = TL_MAX(axis->to, to);
}

static double resolution_of(const tl_ruler *ruler)
{
    if (ruler->unit > TL_RULER_CYCLES ||
        !tl_source_has_trait(ruler->source, TL_PROTOCOL_INSTRUCTIONS))
        return 0;
    const uint64_t *elements = ruler->source->totals->elements;
    uint64_t readings =
        elements[ruler->unit == TL_RULER_TIME ? TL_ELEMENT_TIMESTAMP : TL_ELEMENT_CYCLES];
    return (double)((uint64_t)ruler->last - (uint64_t)ruler->first) / (double)TL_MAX(readings, 1U);
}

static void make_axis(tl_tracks *self)
{
    TL_VECTOR(tl_ruler *) used = {0};
    for (size_t i = 0; i < self->rulers.count; i++)
        if (self->rulers.items[i] && self->rulers.items[i]->is_used)
            tl_pool_add(self->pool, &used, self->rulers.items[i]);
    bool is_aligned = align(self, used.items, used.count);
    tl_axis *axis = &self->axis;
    tl_text remark = {0};
    const char *untimed = NULL;
    bool has_ticks = false;
    bool goes_back = false;
    axis->unit = used.count ? unit_of(used.items[0]) : "ns";
    axis->length = 1;
    for (size_t i = 0; i < used.count; i++) {
        const tl_ruler *ruler = used.items[i];
        const char *unit = unit_of(ruler);
        /* Instructions that share the last timestamp are spread over the unit that follows it. */
        axis->length = TL_MAX(axis->length, tl_ruler_place(ruler, ruler->last) + 1);
        axis->unit = strcmp(axis->unit, unit) ? "units" : unit;
        cover_window(axis, ruler);
        goes_back |= ruler->goes_back;
        axis->resolution = TL_MAX(axis->resolution, resolution_of(ruler));
        has_ticks |= !strcmp(unit, "ticks");
        if (ruler->unit != TL_RULER_TIME)
            untimed = untimed && strcmp(untimed, unit) != 0 ? "what it ran or wrote" : unit;
    }
    axis->to = axis->to > 0 ? axis->to : axis->length;
    if (untimed)
        tl_text_format(&remark, " Where a source has no timestamps, the axis counts %s.", untimed);
    if (has_ticks)
        tl_text_add(&remark, " Where a clock's rate is not known, the axis counts its ticks.");
    if (goes_back)
        tl_text_add(&remark, " Timestamps go back in places, where trace is squeezed or overlaps.");
    if (!is_aligned)
        tl_text_add(&remark, " Nothing relates the sources' clocks, so each starts at 0, and they "
                             "are not aligned.");
    axis->remark = tl_pool_format(self->pool, "%s", tl_text_string(&remark) + (remark.size > 0));
    self->pool->failed |= remark.failed;
    tl_text_release(&remark);
}

static int by_group(const void *one, const void *other)
{
    const tl_track_entry *a = *(tl_track_entry *const *)one;
    const tl_track_entry *b = *(tl_track_entry *const *)other;
    if (a->is_hidden != b->is_hidden)
        return a->is_hidden ? 1 : -1;
    int order = TL_COMPARE(a->order, b->order);
    order = order ? order : strcmp(a->track.group, b->track.group);
    order = order ? order : TL_COMPARE(a->track.kind, b->track.kind);
    order = order ? order : TL_COMPARE(a->is_handler, b->is_handler);
    order = order ? order : strcmp(a->track.name, b->track.name);
    order = order ? order : TL_COMPARE(a->ruler->index, b->ruler->index);
    return order ? order : TL_COMPARE(a->age, b->age);
}

void tl_tracks_settle(tl_tracks *self)
{
    make_axis(self);
    tl_vector_sort(&self->entries, by_group);
    while (self->entries.count && self->entries.items[self->entries.count - 1]->is_hidden)
        self->entries.count--;
    for (size_t i = 0; i < self->entries.count; i++)
        self->entries.items[i]->track.number = (uint32_t)i + 1;
}
