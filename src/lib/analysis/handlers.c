#include "analysis/handlers.h"

#include "elements.h"
#include "names.h"

enum { ALL_UNITS = (1 << TL_TIME_UNITS) - 1, MOST_OPEN = 64 };

tl_handler_entry *tl_handler_entry_for(tl_handler_totals *self, const char *name,
                                       const char *function, unsigned number)
{
    tl_key key = TL_TEXT_KEY(name, 0);
    tl_handler_entry *entry = tl_table_get(&self->index, key);
    if (!entry) {
        if (!(entry = tl_pool_add_new(self->pool, &self->entries)))
            return NULL;
        entry->total.name = name;
        self->pool->failed |= !tl_table_put(&self->index, key, entry);
    }
    /* Captures may disagree, and their order must not matter. */
    entry->total.function = tl_later_name(entry->total.function, function);
    entry->total.number = TL_MAX(entry->total.number, number);
    return entry;
}

static void enter(tl_handler_timer *self, const tl_firmware_thread *thread, tl_measure now,
                  bool is_chained, bool is_selected)
{
    self->open.count = self->open.count == MOST_OPEN ? 0 : self->open.count;
    tl_handler_run *below = tl_vector_last(&self->open);
    tl_handler_entry *entry = is_selected ? tl_handler_entry_for(self->shared, thread->name,
                                                                 thread->function, thread->number)
                                          : NULL;
    if (entry) {
        entry->total.count++;
        entry->total.tail_chained += is_chained;
        entry->total.nested += below != NULL;
    }
    if (below && below->entry && !below->is_preempted)
        below->entry->total.preempted++;
    if (below)
        below->is_preempted = true;
    tl_pool_add(self->shared->pool, &self->open,
                (tl_handler_run){thread, entry, now, .nested.known = ALL_UNITS});
}

/* Forgets the runs above a depth, whose ends were not seen. */
static void drop_to(tl_handler_timer *self, size_t depth)
{
    if (depth && depth < self->open.count)
        self->open.items[depth - 1].nested.known = 0;
    self->open.count = depth;
}

/* Returns the depth of the open run of an exception, or 0. */
static size_t depth_of(const tl_handler_timer *self, unsigned number)
{
    size_t depth = self->open.count;
    while (depth && self->open.items[depth - 1].thread->number != number)
        depth--;
    return depth;
}

static void leave(tl_handler_timer *self, tl_measure now, bool is_selected)
{
    const tl_handler_run *run = &self->open.items[--self->open.count];
    tl_handler_run *below = tl_vector_last(&self->open);
    tl_handler_entry *entry = is_selected ? run->entry : NULL;
    for (unsigned unit = 0; unit < TL_TIME_UNITS; unit++) {
        uint64_t elapsed = now.values[unit] - run->start.values[unit];
        uint64_t nested = run->nested.values[unit];
        bool is_known = (now.known & run->start.known) >> unit & 1 && (int64_t)elapsed >= 0;
        if (below) {
            below->nested.values[unit] += elapsed;
            below->nested.known &= is_known ? ALL_UNITS : ~(1U << unit);
        }
        if (entry && is_known)
            self->shared->pool->failed |=
                !tl_distribution_add(&entry->elapsed[unit], elapsed) ||
                (run->nested.known >> unit & 1 && nested <= elapsed &&
                 !tl_distribution_add(&entry->own[unit], elapsed - nested));
    }
}

static void add_value(tl_measure *to, tl_time_unit unit, uint64_t value)
{
    to->values[unit] = value;
    to->known |= 1U << unit;
}

/* Beyond the first or the last reading, a value would only be a guess. */
static bool is_measured(const tl_meter *meter, uint64_t position)
{
    const tl_meter_place *place = &meter->place;
    return place->block && (place->has_before || place->after.position == position);
}

static tl_measure measure(const tl_core_state *core, bool is_start)
{
    tl_measure now = {0};
    add_value(&now, TL_TIME_INSTRUCTIONS, core->position);
    if (is_measured(&core->cycles, core->position))
        add_value(&now, TL_TIME_CYCLES, core->cycles.given);
    if (is_measured(&core->time, core->position))
        add_value(&now, tl_source_unit(core->source),
                  tl_meter_value(&core->time, core->position, is_start));
    return now;
}

void tl_handler_timer_turn(tl_handler_timer *self, const tl_core_state *core,
                           const tl_scheduled_turn *next, bool is_selected)
{
    const tl_schedule *schedule = &tl_source_entry_of(core->source)->schedule;
    const tl_scheduled_turn *ended = core->runner.turn;
    const tl_handler_run *top = tl_vector_last(&self->open);
    if (schedule->repeats_handlers || !tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS))
        return;
    if (top && ended && ended->flags & TL_TURN_ENDS &&
        top->thread == tl_turn_thread(schedule, ended))
        leave(self, measure(core, false), true);
    const tl_firmware_thread *thread = tl_turn_thread(schedule, next);
    if (!thread || !thread->is_handler)
        drop_to(self, 0);
    else if (next->flags & TL_TURN_BEGINS)
        enter(self, thread, measure(core, true), next->flags & TL_TURN_CHAINED, is_selected);
}

static void take_report(tl_handler_timer *self, const tl_core_state *core,
                        const tl_side_element *side, const tl_firmware_thread *thread)
{
    const tl_exception *exception = &side->element.exception;
    size_t depth = depth_of(self, tl_exception_number(exception));
    tl_measure now = {0};
    uint64_t ticks;
    if (tl_element_time(&side->element, &ticks))
        add_value(&now, tl_source_unit(core->source),
                  (uint64_t)tl_source_time(core->source, ticks));
    if (exception->kind == TL_ELEMENT_EXCEPTION_RESUME) {
        drop_to(self, depth);
    } else if (exception->kind == TL_ELEMENT_EXCEPTION) {
        drop_to(self, depth ? depth - 1 : self->open.count);
        if (thread->is_handler)
            enter(self, thread, now, self->has_left, side->is_selected);
    } else if (depth) {
        drop_to(self, depth);
        leave(self, now, side->is_selected);
    }
    self->has_left = exception->kind == TL_ELEMENT_EXCEPTION_EXIT;
}

void tl_handler_timer_side(tl_handler_timer *self, const tl_core_state *core,
                           const tl_side_element *side)
{
    const tl_schedule *schedule = &tl_source_entry_of(core->source)->schedule;
    const tl_element *element = &side->element;
    if (!core->runner.turn || schedule->repeats_handlers)
        return;
    if (element->kind == TL_ELEMENT_GAP || element->kind == TL_ELEMENT_TRACE_ON) {
        /* Time is still known across code that is missing, but instructions and cycles are not. */
        bool is_unread =
            element->kind == TL_ELEMENT_GAP && element->gap.reason == TL_GAP_MISSING_CODE;
        for (size_t i = 0; i < self->open.count; i++)
            self->open.items[i].start.known &= 1U << tl_source_unit(core->source);
        drop_to(self, is_unread ? self->open.count : 0);
        self->has_left = false;
    } else if (tl_source_has_trait(core->source, TL_PROTOCOL_HANDLERS) &&
               (element->kind == TL_ELEMENT_EXCEPTION ||
                element->kind == TL_ELEMENT_EXCEPTION_EXIT ||
                element->kind == TL_ELEMENT_EXCEPTION_RESUME)) {
        take_report(self, core, side, tl_turn_thread(schedule, core->runner.turn));
    }
}

static int by_number(const void *one, const void *other)
{
    const tl_handler_total *a = &(*(tl_handler_entry *const *)one)->total;
    const tl_handler_total *b = &(*(tl_handler_entry *const *)other)->total;
    return a->number != b->number ? TL_COMPARE(a->number, b->number) : strcmp(a->name, b->name);
}

static void add_span(tl_span_totals *spans, const tl_handler_total *handler)
{
    const tl_spread *elapsed = &handler->elapsed[handler->unit];
    tl_span_total *span = elapsed->count && handler->unit != TL_TIME_INSTRUCTIONS
                              ? tl_pool_add_new(spans->pool, &spans->totals)
                              : NULL;
    if (span)
        *span = (tl_span_total){handler->name,
                                elapsed->count,
                                elapsed->total,
                                elapsed->minimum,
                                elapsed->maximum,
                                handler->unit != TL_TIME_NANOSECONDS,
                                .in_cycles = handler->unit == TL_TIME_CYCLES,
                                .handler = handler};
}

void tl_handler_totals_finish(tl_handler_totals *self, tl_span_totals *spans)
{
    static const tl_time_unit by_worth[] = {TL_TIME_INSTRUCTIONS, TL_TIME_TICKS,
                                            TL_TIME_NANOSECONDS, TL_TIME_CYCLES};
    tl_vector_sort(&self->entries, by_number);
    for (size_t i = 0; i < self->entries.count; i++) {
        tl_handler_entry *entry = self->entries.items[i];
        tl_handler_total *total = &entry->total;
        total->unit = TL_TIME_INSTRUCTIONS;
        for (size_t k = 0; k < TL_COUNT(by_worth); k++) {
            tl_time_unit unit = by_worth[k];
            total->own[unit] = tl_distribution_finish(&entry->own[unit]);
            total->elapsed[unit] = tl_distribution_finish(&entry->elapsed[unit]);
            total->unit = total->elapsed[unit].count ? unit : total->unit;
        }
        add_span(spans, total);
    }
}

void tl_handler_totals_release(tl_handler_totals *self)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        for (size_t unit = 0; unit < TL_TIME_UNITS; unit++) {
            tl_vector_release(&self->entries.items[i]->own[unit].rows);
            tl_vector_release(&self->entries.items[i]->elapsed[unit].rows);
        }
    }
    tl_table_release(&self->index);
}
