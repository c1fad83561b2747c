#include "flow/stretch.h"

#include "flow/transitions.h"

enum { ELEMENTS_AT_ONCE = 512 };

void tl_stretch_release(tl_stretch *self)
{
    tl_dictionary_return(self->dictionary);
    tl_stretch_counts_free(self->counts);
    tl_vector_release(&self->changes);
    tl_vector_release(&self->sides);
    tl_vector_release(&self->runners);
    for (size_t i = 0; i < TL_QUANTITIES; i++)
        tl_readings_release(&self->readings[i]);
}

/* An exception lies in no binary, so a filter of binaries has to be asked about its address. */
static tl_code_address locate_return(const tl_stretch_batch *self, uint64_t address)
{
    const tl_filter *filter = &tl_source_entry_of(self->origin->source)->capture->filter;
    tl_code_address next = tl_stretch_locate_next(self, address);
    next.is_put_off = true;
    if (filter->binaries.count && !filter->has_times && next.placement)
        next.is_selected = next.placement->binary->is_selected &&
                           (!self->detail.thread || self->detail.thread->is_selected);
    return next;
}

static void add_side(const tl_stretch_batch *self, tl_side_element side)
{
    tl_stretch *stretch = self->stretch;
    unsigned kind = side.element.kind;
    side.position = stretch->instructions;
    side.is_selected = self->origin->is_selected;
    /* The others are read with the element that they continue. */
    if (kind != TL_ELEMENT_TEXT && kind != TL_ELEMENT_CALLER)
        tl_vector_add(&stretch->changes,
                      (tl_stack_change){TL_CHANGE_SIDE, (uint32_t)stretch->sides.count});
    tl_vector_add(&stretch->sides, side);
}

/* Logs and samples have timestamps too, but no instructions to share them over. */
static bool takes_readings(const tl_stretch_batch *self)
{
    return self->stretch->dictionary->detail & TL_DETAIL_CHANGES &&
           tl_source_has_trait(self->origin->source, TL_PROTOCOL_INSTRUCTIONS);
}

static void add_other(const tl_stretch_batch *self, const tl_element *element)
{
    const tl_stretch *stretch = self->stretch;
    tl_side_element side = {.element = *element};
    if (takes_readings(self))
        tl_readings_take(self->stretch->readings, stretch->instructions, element);
    switch (element->kind) {
    case TL_ELEMENT_TIMESTAMP:
    case TL_ELEMENT_TIMESTAMP_MARKER:
        if (stretch->open.instructions && !stretch->lists_times)
            return;
        break;
    case TL_ELEMENT_CYCLES:
    case TL_ELEMENT_CONTEXT:
        return;
    case TL_ELEMENT_EXCEPTION:
        side.at = locate_return(self, element->exception.return_address);
        tl_stretch_close_open(self, side.at);
        break;
    case TL_ELEMENT_EXCEPTION_RETURN:
        /* On M profile an ordinary return ends a handler, but it is no branch to what goes on. */
        if (self->origin->source->options->core.profile == TL_PROFILE_M)
            tl_stretch_close_open(self, (tl_code_address){0});
        break;
    case TL_ELEMENT_GAP:
        tl_stretch_close_open(
            self, tl_stretch_locate_next(
                      self, element->gap.reason == TL_GAP_LOST_RECORDS ? 0 : element->gap.address));
        break;
    case TL_ELEMENT_TRACE_ON:
    case TL_ELEMENT_UNTRACED:
        tl_stretch_close_open(self, (tl_code_address){0});
        break;
    case TL_ELEMENT_SAMPLE:
        side.at = tl_stretch_locate(self, element->sample.address);
        break;
    case TL_ELEMENT_PC_SAMPLE:
        side.at = tl_stretch_locate(self, element->pc_sample.address);
        break;
    case TL_ELEMENT_CALLER:

        side.at = tl_stretch_locate(self, element->caller.address);
        break;
    default:
        break;
    }
    add_side(self, side);
}

static void add_runner(const tl_stretch_batch *self, uint64_t offset)
{
    tl_stretch *stretch = self->stretch;
    const tl_origin *origin = self->origin;
    const tl_runner *last = tl_vector_last(&stretch->runners);
    tl_runner runner = {self->detail.thread,
                        self->detail.program,
                        origin->thread_name,
                        origin->process_name,
                        origin->thread,
                        origin->process,
                        tl_context_is_kernel(&origin->context),
                        tl_context_is_user(&origin->context),
                        .turn = self->detail.turn};
    if (last && !tl_runner_goes_on(last, &runner))
        tl_stretch_close_open(self, (tl_code_address){0});
    else if (last && last->program == runner.program && last->is_kernel == runner.is_kernel &&
             last->is_user == runner.is_user && last->process_name == runner.process_name)
        return;
    add_side(self, (tl_side_element){{.kind = TL_ELEMENT_CONTEXT, .offset = offset},
                                     .runner = stretch->runners.count});
    tl_vector_add(&stretch->runners, runner);
}

/* Notes that code starts again after a stop, if it does. */
static void start_running(const tl_stretch_batch *self, const tl_element *range)
{
    if (!self->stretch->open.instructions)
        add_side(self, (tl_side_element){.element = *range});
}

/* `positions` has that of each segment's start, and of the end. */
static void add_readings(const tl_stretch_batch *self, const tl_segments *segments,
                         const uint64_t *positions)
{
    tl_readings *readings = self->stretch->readings;
    if (!tl_vector_reserve(&readings[TL_CYCLES].list, segments->time_count + 1) ||
        !tl_vector_reserve(&readings[TL_TIME].list, segments->time_count + 1))
        return;
    tl_reading *cycles = readings[TL_CYCLES].list.items + readings[TL_CYCLES].list.count;
    tl_reading *stamps = readings[TL_TIME].list.items + readings[TL_TIME].list.count;
    /* Which kind comes next cannot be predicted, so each is written as both. */
    for (size_t i = 0; i < segments->time_count; i++) {
        const tl_element *time = &segments->times[i];
        *cycles = (tl_reading){positions[segments->time_places[i]], time->cycles.count, 0};
        *stamps = (tl_reading){positions[segments->time_places[i]], time->timestamp.value, 0};
        cycles += time->kind == TL_ELEMENT_CYCLES;
        stamps += time->kind == TL_ELEMENT_TIMESTAMP;
    }
    readings[TL_CYCLES].list.count = (size_t)(cycles - readings[TL_CYCLES].list.items);
    readings[TL_TIME].list.count = (size_t)(stamps - readings[TL_TIME].list.items);
}

/* Cycle counts would leave each range in a row of its own, which is far slower to take. So the two
 * are first parted. Returns the first element that it leaves. */
static const tl_element *add_timed_ranges(const tl_stretch_batch *self, const tl_element *at,
                                          const tl_element *end)
{
    tl_stretch *stretch = self->stretch;
    tl_readings *cycles = &stretch->readings[TL_CYCLES];
    tl_element ranges[ELEMENTS_AT_ONCE];
    end = at + TL_MIN(end - at, ELEMENTS_AT_ONCE);
    if (!tl_vector_reserve(&cycles->list, ELEMENTS_AT_ONCE))
        return end;
    tl_reading *reading = cycles->list.items + cycles->list.count;
    tl_element *range = ranges;
    for (uint64_t position = stretch->instructions; at < end; at++) {
        size_t is_range = at->kind == TL_ELEMENT_RANGE;
        if ((is_range - 1) & (at->kind ^ (size_t)TL_ELEMENT_CYCLES))
            break;
        *range = *at;
        *reading = (tl_reading){position, at->cycles.count, 0};
        range += is_range;
        reading += 1 - is_range;
        position += at->range.instructions & -is_range;
    }
    if (takes_readings(self))
        cycles->list.count = (size_t)(reading - cycles->list.items);
    for (const tl_element *next = ranges; next < range;)
        next = tl_stretch_add_ranges(self, next, range);
    return at;
}

/* None of the elements stands for segments. */
static void add_elements(const tl_stretch_batch *self, const tl_element *at, const tl_element *end)
{
    bool is_plain = self->origin->source->options->flags & TL_DECODE_PLAIN;
    while (at < end) {
        if (at->kind == TL_ELEMENT_RANGE) {
            start_running(self, at);
            bool is_timed = !is_plain && at + 1 < end && at[1].kind == TL_ELEMENT_CYCLES;
            at = (is_timed ? add_timed_ranges : tl_stretch_add_ranges)(self, at, end);
        } else {
            add_other(self, at++);
        }
    }
}

static void add_written_out(const tl_stretch_batch *self, const tl_segments *segments)
{
    tl_element elements[ELEMENTS_AT_ONCE];
    for (size_t count; (count = tl_segments_read(segments, elements, ELEMENTS_AT_ONCE));)
        add_elements(self, elements, elements + count);
}

static void add_segments(const tl_stretch_batch *self, const tl_segments *segments)
{
    uint64_t positions[TL_SEGMENTS_MOST + 1];
    /* A transition has no place for a time. */
    if (segments->time_count && self->stretch->lists_times) {
        add_written_out(self, segments);
        return;
    }
    start_running(self, &segments->first);
    tl_transitions_add(self, segments, positions);
    if (segments->time_count && self->stretch->dictionary->detail & TL_DETAIL_CHANGES &&
        !self->stretch->lacked_memory)
        add_readings(self, segments, positions);
}

static uint64_t first_offset(const tl_element *element)
{
    return element->kind == TL_ELEMENT_SEGMENTS ? element->segments.list->first.offset
                                                : element->offset;
}

/* Returns false without memory. */
static bool start(tl_stretch *stretch)
{
    tl_run_index *index = stretch->index = tl_dictionary_index(stretch->dictionary);
    if (!index)
        return false;
    /* A stretch that has failed has left its counts. */
    if (index->is_counting) {
        tl_counts_release(&index->counts);
        for (size_t i = 0; i < TL_COUNT(index->transitions); i++)
            tl_counts_release(&index->transitions[i].counts);
    }
    index->is_counting = stretch->dictionary->detail & TL_DETAIL_COUNTS;
    /* A stretch is likely to be as long as the last, and growing step by step costs copies. */
    return tl_vector_reserve(&stretch->changes, index->most_changes);
}

bool tl_stretch_finish(tl_stretch *stretch)
{
    tl_run_index *index = stretch->index;
    if (!index)
        return true;
    index->most_changes = TL_MAX(index->most_changes, stretch->changes.count + TL_SEGMENTS_MOST);
    if (!(stretch->dictionary->detail & TL_DETAIL_COUNTS))
        return true;
    tl_stretch_counts *counts = stretch->counts = calloc(1, sizeof *counts);
    bool is_packed = counts && tl_counts_pack(&counts->runs, &index->counts);
    for (size_t i = 0; is_packed && i < TL_COUNT(index->transitions); i++)
        is_packed = tl_counts_pack(&counts->transitions[i], &index->transitions[i].counts);
    index->is_counting = !is_packed;
    return is_packed && tl_run_index_sum_counts(index);
}

bool tl_stretch_add(tl_stretch *stretch, const tl_origin *origin, const tl_element *elements,
                    size_t count)
{
    if (!stretch->index && !start(stretch))
        return false;
    tl_run_index *index = stretch->index;
    tl_stretch_batch self = {stretch, origin, tl_origin_detail_of(origin), index, 0};
    self.tag =
        tl_run_index_tag(index, TL_KEY(self.detail.view_key, origin->is_selected,
                                       (uintptr_t)tl_source_entry_of(origin->source)->capture));
    if (!self.tag)
        return false;
    if (count) {
        if (!stretch->runners.count)
            stretch->first_offset = first_offset(elements);
        stretch->last_offset = elements[count - 1].offset;
        add_runner(&self, first_offset(elements));
    }

    bool has_segments = count && elements[count - 1].kind == TL_ELEMENT_SEGMENTS;
    add_elements(&self, elements, elements + count - has_segments);
    if (has_segments)
        add_segments(&self, elements[count - 1].segments.list);
    return !stretch->lacked_memory && !stretch->changes.failed && !stretch->sides.failed &&
           !stretch->runners.failed;
}
