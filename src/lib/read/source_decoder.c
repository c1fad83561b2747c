#include "read/source_decoder.h"

#include <traceloom/segments.h>

static size_t read_code(void *user, const tl_context *context, uint64_t address, void *bytes,
                        size_t size)
{
    const tl_source_decoder *self = user;
    tl_view view = self->view;
    /* The first code may be read before any context element has said which space it lies in. */
    if (!self->source->capture->tasks)
        view.spaces = tl_context_spaces(context);
    return tl_view_read(&view, address, bytes, size);
}

/* Gives the scope of what comes next, and the time that settles its thread's name. */
static tl_scope find_scope(const tl_source_decoder *self, uint64_t *time)
{
    const tl_source_entry *source = self->source;
    const tl_tasks *tasks = source->capture->tasks;
    const tl_extent *extent = self->extent;
    if (tasks && tl_source_has_trait(&source->source, TL_PROTOCOL_SAMPLES)) {
        uint32_t moments = self->context.vmid;
        *time = moments && moments <= tasks->moments.count ? tasks->moments.items[moments - 1] : 0;
        tl_scope scope = tl_tasks_scope(tasks, self->context.id, *time, *time);
        scope.kind = moments == TL_SAMPLE_GUEST ? TL_SCOPE_GUEST : scope.kind;
        return scope;
    }
    *time = extent ? extent->end_time : UINT64_MAX;
    if (!self->passages_begun)
        return tl_context_scope(source, &self->context, extent, extent ? extent->start_time : 0,
                                *time);
    tl_scope scope = source->outline.passages.items[self->passages_begun - 1].scope;
    if (self->alter_scope)
        self->alter_scope(self->user, self->passages_begun - 1, &scope);
    return scope;
}

static uint64_t next_passage_offset(const tl_source_decoder *self)
{
    const tl_outline *outline = &self->source->outline;
    return self->passages_begun < outline->passages.count
               ? outline->passages.items[self->passages_begun].offset
               : UINT64_MAX;
}

static void apply_turn(tl_source_decoder *self)
{
    const tl_scheduled_turn *turn = tl_turn_cursor_turn(&self->turns);
    if (turn)
        tl_origin_set_turn(&self->origin, turn);
    self->keeps_thread = self->origin.is_selected;
}

static void update_origin(tl_source_decoder *self)
{
    uint64_t time;
    tl_scope scope = find_scope(self, &time);
    self->origin = tl_origin_make(self->source, &scope, &self->context, self->extent, time);
    apply_turn(self);
    tl_origin_detail detail = tl_origin_detail_of(&self->origin);
    self->view = detail.view;
    self->version =
        (tl_code_version){detail.view_key, next_passage_offset(self), self->version.cache};
    tl_decoder_select(self->decoder, self->version);
}

tl_source_decoder *tl_source_decoder_new(const tl_source_entry *source, unsigned flags)
{
    tl_source_decoder *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    const tl_filter *filter = &source->capture->filter;
    self->source = source;
    bool is_filtered = !(flags & ~(unsigned)(TL_DECODE_SEGMENTS | TL_DECODE_TOTALS));
    self->divides = is_filtered && (filter->has_times || filter->binaries.count);
    if (is_filtered && source->capture->follows_schedule && source->schedule.turns.count) {
        self->turns = (tl_turn_cursor){
            &source->schedule.turns,
            .has_code = tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS)};
        /* Only on M profile does an element stand between the ranges of any two turns. */
        flags &= source->options.core.profile == TL_PROFILE_M ? TL_DECODE_SEGMENTS : 0U;
    }
    if (self->divides && filter->has_times) {
        self->has_time = tl_filter_counts(filter)
                             ? tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS)
                             : source->times.has_first;
        self->time = tl_filter_counts(filter) ? 0 : source->times.first.time;
    }

    tl_decoder_options options = source->options;
    tl_region everywhere = {.size = sizeof everywhere, .read = read_code, .user = self};
    options.flags |= self->divides ? flags & ~(unsigned)TL_DECODE_TOTALS : flags;
    if (self->divides && (filter->binaries.count || tl_filter_counts(filter)))
        options.flags &= ~(unsigned)TL_DECODE_SEGMENTS;
    options.image = self->image = tl_image_new();
    /* A protocol that cannot give an outline is spared the work of following the code. */
    if (self->image &&
        (flags & TL_DECODE_OUTLINE || tl_image_add(self->image, &everywhere) == TL_OK))
        self->decoder = tl_decoder_new(&options, NULL);
    if (!self->decoder) {
        tl_source_decoder_free(self);
        return NULL;
    }
    update_origin(self);
    return self;
}

void tl_source_decoder_free(tl_source_decoder *self)
{
    if (self) {
        tl_decoder_free(self->decoder);
        tl_image_free(self->image);
        tl_dating_release(&self->dating);
        tl_vector_release(&self->held);
        tl_vector_release(&self->turns.held);
    }
    free(self);
}

void tl_source_decoder_reset(tl_source_decoder *self)
{
    tl_decoder_reset(self->decoder);
    self->held.count = self->handed_out = self->passages_begun = 0;
    self->turns.held.count = self->turns.begun = 0;
    self->has_ended_batch = self->has_time = false;
    self->context = (tl_context){0};
    update_origin(self);
}

void tl_source_decoder_share(tl_source_decoder *self, tl_code_cache *cache)
{
    self->version.cache = cache;
    tl_decoder_select(self->decoder, self->version);
}

void tl_source_decoder_enter(tl_source_decoder *self, const tl_extent *extent)
{
    if (self->extent == extent)
        return;
    self->extent = extent;
    update_origin(self);
}

static bool is_same_context(const tl_context *one, const tl_context *other)
{
    return one->kind == other->kind && one->flags == other->flags && one->isa == other->isa &&
           one->security == other->security && one->level == other->level && one->id == other->id &&
           one->vmid == other->vmid;
}

static void apply_last_element(tl_source_decoder *self)
{
    const tl_outline *outline = &self->source->outline;
    /* Most contexts only repeat the one before. */
    bool is_context = self->last.kind == TL_ELEMENT_CONTEXT &&
                      !is_same_context(&self->last.context, &self->context);
    bool moves_on = self->last.offset >= next_passage_offset(self);
    self->has_ended_batch = false;
    if (is_context)
        self->context = self->last.context;
    if (moves_on) {
        self->passage_start = self->last.offset;
        TL_COUNT_WHILE(self->passages_begun, outline->passages.count, i,
                       outline->passages.items[i].offset <= self->last.offset);
    }
    if (is_context || moves_on)
        update_origin(self);
}

static const uint64_t *address_of(const tl_element *element)
{
    switch (element->kind) {
    case TL_ELEMENT_RANGE:
        return &element->range.start;
    case TL_ELEMENT_SAMPLE:
        return &element->sample.address;
    case TL_ELEMENT_PC_SAMPLE:
        return element->pc_sample.has_address ? &element->pc_sample.address : NULL;
    case TL_ELEMENT_GAP:
        return element->gap.reason == TL_GAP_MISSING_CODE ||
                       element->gap.reason == TL_GAP_WRONG_CODE
                   ? &element->gap.address
                   : NULL;
    default:
        return NULL;
    }
}

static bool is_in_window(const tl_source_decoder *self)
{
    const tl_filter *filter = &self->source->capture->filter;
    if (!filter->has_times)
        return true;
    /* A pipe that is followed cannot be read ahead for its first time. */
    if (!self->has_time)
        return !tl_filter_counts(filter) && !self->source->capture->has_first_times &&
               !filter->from;
    return self->time >= filter->from && self->time <= filter->to;
}

/* It takes note of a timestamp, and gives the same answer if it is asked again. */
static bool passes_filters(tl_source_decoder *self, const tl_element *element)
{
    const tl_source *source = &self->source->source;
    const tl_filter *filter = &self->source->capture->filter;
    uint64_t ticks;
    if (filter->has_times && element->kind != TL_ELEMENT_RANGE && !tl_filter_counts(filter) &&
        tl_element_time(element, &ticks)) {
        self->time = tl_source_moment(source, ticks);
        self->has_time = true;
    }
    if (!self->keeps_thread || !is_in_window(self))
        return false;
    if (!filter->binaries.count)
        return true;
    const uint64_t *address = address_of(element);
    const tl_placement *placement = address ? tl_view_find(&self->view, *address, NULL) : NULL;
    return placement && placement->binary && placement->binary->is_selected;
}

static bool continues_another(const tl_element *element)
{
    return element->kind == TL_ELEMENT_TEXT || element->kind == TL_ELEMENT_CALLER;
}

static void count_element(tl_source_decoder *self, const tl_element *element)
{
    const tl_filter *filter = &self->source->capture->filter;
    if (!tl_filter_counts(filter))
        return;
    if (filter->unit == TL_TIME_INSTRUCTIONS && element->kind == TL_ELEMENT_RANGE)
        self->time += element->range.instructions;
    if (filter->unit == TL_TIME_CYCLES && element->kind == TL_ELEMENT_CYCLES)
        self->time += element->cycles.count;
}

/* Returns how many of the elements share the first one's answer, and gives the origin that. */
static size_t count_alike(tl_source_decoder *self, const tl_element *elements, size_t count)
{
    if (!continues_another(elements))
        self->origin.is_selected = passes_filters(self, elements);
    count_element(self, elements);
    size_t alike = 1;
    while (alike < count && (continues_another(&elements[alike]) ||
                             passes_filters(self, &elements[alike]) == self->origin.is_selected))
        count_element(self, &elements[alike++]);
    return alike;
}

/* Whether all values from `least` to `most` lie on the same side of each end of a window. */
static bool is_undivided(uint64_t least, uint64_t most, uint64_t first, uint64_t last)
{
    return most < first || least > last || (least >= first && most <= last);
}

/* Returns whether all that some segments stand for has one answer, which is that of the elements
 * before them unless they are `first`. If so, it takes note of their time. */
static bool pass_segments(tl_source_decoder *self, const tl_element *link, bool is_first)
{
    const tl_source *source = &self->source->source;
    const tl_filter *filter = &self->source->capture->filter;
    const tl_segments *segments = link->segments.list;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    uint64_t latest = 0;
    for (const tl_element *at = segments->times; at < segments->times + segments->time_count;
         at++) {
        bool is_stamp = at->kind == TL_ELEMENT_TIMESTAMP;
        latest = is_stamp ? at->timestamp.value : latest;
        least = TL_MIN(least, is_stamp ? latest : UINT64_MAX);
        most = TL_MAX(most, latest);
    }
    bool is_selected = self->keeps_thread && is_in_window(self);
    if (!is_first && is_selected != self->origin.is_selected)
        return false;
    if (least <= most) {
        least = tl_source_moment(source, least);
        most = tl_source_moment(source, most);
        if (!self->has_time || least > most ||
            !is_undivided(TL_MIN(least, self->time), TL_MAX(most, self->time), filter->from,
                          filter->to))
            return false;
        self->time = tl_source_moment(source, latest);
    }
    self->origin.is_selected = is_selected;
    return true;
}

/* Segments are written out, since they would not last. Returns false without memory. */
static bool hold(tl_source_decoder *self, const tl_element *elements, size_t count)
{
    enum { STEP = 1024 };
    self->held.count = self->handed_out = 0;
    if (!tl_vector_reserve(&self->held, count + 1))
        return false;
    memcpy(self->held.items, elements, count * sizeof *elements);
    self->held.count = count;
    if (!count || elements[count - 1].kind != TL_ELEMENT_SEGMENTS)
        return true;
    self->held.count--;
    for (size_t added = 1; added; self->held.count += added) {
        if (!tl_vector_reserve(&self->held, STEP))
            return false;
        added = tl_segments_read(elements[count - 1].segments.list,
                                 self->held.items + self->held.count, STEP);
    }
    return true;
}

static ptrdiff_t hand_out_held(tl_source_decoder *self, tl_element *elements, size_t capacity)
{
    const tl_element *next = self->held.items + self->handed_out;
    size_t left = self->held.count - self->handed_out;
    size_t count = TL_MIN(left, capacity);
    while (capacity >= TL_PROTOCOL_ROOM && count < left && next[count].kind == TL_ELEMENT_TEXT)
        count--;
    count = count_alike(self, next, count);
    memcpy(elements, next, count * sizeof *elements);
    self->handed_out += count;
    return (ptrdiff_t)count;
}

/* Gives a batch that is all of one turn. */
static ptrdiff_t read_turn(tl_source_decoder *self, tl_input *input, tl_element *elements,
                           size_t capacity)
{
    tl_turn_cursor *turns = &self->turns;
    size_t begun = turns->begun;
    ptrdiff_t count;
    if (tl_turn_cursor_holds(turns))
        count = tl_turn_cursor_read(turns, elements, capacity);
    else if ((count = tl_dating_read(&self->dating, self->source, self->extent, self->decoder,
                                     input, elements, capacity)) > 0 &&
             turns->turns)
        count = tl_turn_cursor_divide(turns, elements, (size_t)count);
    if (turns->begun != begun)
        apply_turn(self);
    return count;
}

ptrdiff_t tl_source_decoder_read(tl_source_decoder *self, tl_input *input, tl_element *elements,
                                 size_t capacity)
{
    if (self->handed_out < self->held.count)
        return hand_out_held(self, elements, capacity);
    if (self->has_ended_batch)
        apply_last_element(self);
    ptrdiff_t count = read_turn(self, input, elements, capacity);
    if (count <= 0)
        return count;
    self->has_ended_batch = true;
    self->last = elements[count - 1];
    if (!self->divides)
        return count;

    bool has_segments = self->last.kind == TL_ELEMENT_SEGMENTS;
    size_t single = (size_t)count - has_segments;
    size_t alike = single ? count_alike(self, elements, single) : 0;
    if (has_segments && alike == single && pass_segments(self, &self->last, !single))
        return count;
    if (!hold(self, elements + alike, (size_t)count - alike))
        return TL_ERROR_MEMORY;
    return alike ? (ptrdiff_t)alike : hand_out_held(self, elements, capacity);
}

size_t tl_source_decoder_fingerprint(const tl_source_decoder *self, uint8_t *bytes, size_t capacity)
{
    const uint64_t own[] = {self->passages_begun, self->turns.begun, self->has_time,
                            self->has_time ? self->time : 0};
    size_t size = tl_decoder_fingerprint(self->decoder, bytes + sizeof own, capacity - sizeof own);
    memcpy(bytes, own, sizeof own);
    return size ? size + sizeof own : 0;
}

void tl_source_decoder_report(tl_source_decoder *self, tl_source_entry *source)
{
    for (unsigned reason = 0; reason < TL_SKIP_REASONS; reason++) {
        uint64_t total = tl_decoder_skipped(self->decoder, reason);
        if (source)
            source->skipped[reason] += total - self->reported[reason];
        self->reported[reason] = total;
    }
}
