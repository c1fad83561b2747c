/* Joining the workers' stretches, in order. */
#include "analysis/analysis.h"

#include "error.h"

typedef struct source_state {
    tl_run open;
    uint64_t instructions;
    uint64_t cycles;
    bool has_thread;
    tl_reporter reporter;
    tl_stacks stacks;
} source_state;

static source_state *state_of(tl_analysis *self, const tl_source *source)
{
    source_state *state = tl_table_get(&self->by_source, (uintptr_t)source);
    if (state || !(state = tl_list_add_new(&self->sources, &self->totals.pool, sizeof *state)))
        return state;
    tl_timeline *timeline = self->reports.timeline;
    tl_lane_clock *lane = timeline ? tl_timeline_lane(timeline, source) : NULL;
    state->reporter = (tl_reporter){&self->reports, source, .lane = lane};
    state->stacks = (tl_stacks){&self->tree, &self->parking, timeline, .lane = lane};
    return (lane || !timeline) && tl_table_put(&self->by_source, (uintptr_t)source, state) ? state
                                                                                           : NULL;
}

static void close_open(tl_analysis *self, source_state *state, tl_spot next)
{
    tl_run *run = &state->open;
    run->next = next;
    if (run->instructions && (run->total = tl_totals_run(&self->totals, run))) {
        run->total->count++;
        if (self->needs & TL_NEEDS_STACKS)
            tl_stacks_run(&state->stacks, run, run->instructions);
    }
    *run = (tl_run){0};
}

static void add_to_open(tl_analysis *self, source_state *state, const tl_run *run)
{
    if (!run->instructions || tl_run_extend(&state->open, run))
        return;
    close_open(self, state, run->start);
    state->open = *run;
}

static void take_readings(tl_analysis *self, source_state *state, const tl_notice *notices,
                          size_t count)
{
    tl_stacks *stacks = &state->stacks;
    const tl_source *source = state->reporter.source;
    for (size_t i = 0; i < count; i++) {
        const tl_element *element = &notices[i].element;
        uint64_t position = state->instructions + notices[i].position;
        if (element->kind == TL_ELEMENT_GAP || element->kind == TL_ELEMENT_TRACE_ON)
            stacks->cycles.in_gap = stacks->time.in_gap = true;
        if (element->kind == TL_ELEMENT_CYCLES)
            tl_meter_read(&stacks->cycles, position, state->cycles += element->cycles.count);
        /* Logs and samples have timestamps too, but no instructions to share them over. */
        if (element->kind != TL_ELEMENT_TIMESTAMP || !source->options->protocol->fingerprint)
            continue;
        tl_reading reading = {position, (uint64_t)tl_source_time(source, element->timestamp.value),
                              false};
        tl_meter_read(&stacks->time, position, reading.value);
        self->summary.in_ticks |= !source->clock->hertz;
        if (stacks->lane) {
            tl_text_add_bytes(&stacks->lane->readings, &reading, sizeof reading);
            self->tree.failed |= stacks->lane->readings.failed;
        }
    }
}

static void take_notice(tl_analysis *self, source_state *state, const tl_notice *notice,
                        size_t count)
{
    unsigned kind = notice->element.kind;
    tl_stacks *stacks = &state->stacks;
    if (kind == TL_ELEMENT_CONTEXT &&
        (!state->has_thread || notice->thread != stacks->now.thread)) {
        close_open(self, state, (tl_spot){0});
        tl_stacks_switch(stacks, notice->thread, notice->thread_name);
        state->has_thread = true;
    } else if (kind == TL_ELEMENT_EXCEPTION && stacks->position) {
        tl_stacks_exception(stacks, &notice->element.exception);
    } else if (kind == TL_ELEMENT_GAP || kind == TL_ELEMENT_TRACE_ON ||
               kind == TL_ELEMENT_UNTRACED) {
        stacks->adrift = true; /* After a loss, the next code need not be what was called. */
        if (kind == TL_ELEMENT_GAP)
            stacks->now.call_returns_to = 0;
    }
    tl_reporter_add(&state->reporter, notice, count);
}

/* A run gets its total at its first use, since one that only a dropped trial met must not show. */
static bool take_counts(tl_analysis *self, const tl_stretch *stretch)
{
    tl_dictionary *dictionary = stretch->dictionary;
    if (!tl_dictionary_collect(dictionary))
        return false;
    tl_run *runs = (tl_run *)dictionary->runs.bytes;
    size_t count = dictionary->runs.size / sizeof *runs;
    for (size_t i = dictionary->steps.size / sizeof(tl_step); i < count; i++)
        tl_text_add_bytes(&dictionary->steps, &(tl_step){0}, sizeof(tl_step));
    const uint32_t *counts = (const uint32_t *)stretch->counts.bytes;
    for (size_t i = 0; i < count && i < stretch->counts.size / sizeof *counts; i++) {
        if (counts[i] && !runs[i].total &&
            !(runs[i].total = tl_totals_run(&self->totals, &runs[i])))
            return false;
        if (counts[i])
            runs[i].total->count += counts[i];
    }
    return !dictionary->steps.failed;
}

static int merge(void *user, void *given, const tl_source *source)
{
    tl_analysis *self = user;
    tl_stretch *stretch = given;
    source_state *state = state_of(self, source);
    if (!state)
        return TL_ERROR_MEMORY;
    if (!take_counts(self, stretch))
        return TL_ERROR_MEMORY;
    tl_run *runs = (tl_run *)stretch->dictionary->runs.bytes;
    tl_step *steps = source->options->flags & TL_DECODE_PLAIN
                         ? NULL
                         : (tl_step *)stretch->dictionary->steps.bytes;
    const tl_notice *notices = (const tl_notice *)stretch->notices.bytes;
    size_t notice_count = stretch->notices.size / sizeof *notices;
    if (self->needs & TL_NEEDS_STACKS)
        take_readings(self, state, notices, notice_count);

    const tl_turn *turn = (const tl_turn *)stretch->turns.bytes;
    for (const tl_turn *end = turn + stretch->turns.size / sizeof *turn; turn < end; turn++) {
        if (steps && (turn = tl_stacks_steps(&state->stacks, steps, turn, end)) == end)
            break;
        if (turn->run < TL_TURN_NOTICE) {
            tl_run *run = &runs[turn->run];
            if (!run->total && !(run->total = tl_totals_run(&self->totals, run)))
                return TL_ERROR_MEMORY;
            if (steps && !steps[turn->run].routine)
                steps[turn->run] = tl_step_of(run);
            tl_stacks_run(&state->stacks, run, turn->instructions);
        } else if (turn->run == TL_TURN_FIRST) {
            add_to_open(self, state, &stretch->first);
            close_open(self, state, stretch->first.next);
        } else {
            take_notice(self, state, &notices[turn->instructions],
                        notice_count - turn->instructions);
        }
    }
    tl_stacks_stay(&state->stacks, stretch->unlisted);
    add_to_open(self, state, &stretch->open);
    state->instructions += stretch->instructions;
    tl_meter_share(&state->stacks.cycles, &self->tree, true);
    tl_meter_share(&state->stacks.time, &self->tree, false);
    return self->totals.pool.failed || self->tree.failed ? TL_ERROR_MEMORY : 0;
}

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    tl_analysis *self = user;
    tl_stretch *stretch = state;
    /* Counting every run is the plain twin of passing over those that stay in their function. */
    bool counts = self->needs & TL_NEEDS_COUNTS || origin->source->options->flags & TL_DECODE_PLAIN;
    tl_detail detail = !(self->needs & TL_NEEDS_STACKS) ? TL_DETAIL_COUNTS
                       : counts                         ? TL_DETAIL_BOTH
                                                        : TL_DETAIL_TURNS;
    if (!stretch->dictionary)
        stretch->dictionary = tl_shelf_borrow(&self->shelf, detail);
    bool added =
        stretch->dictionary && tl_stretch_add(stretch, (const tl_view *)origin, elements, count);
    return added ? 0 : TL_ERROR_MEMORY;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_stretch_release(state);
}

tl_analysis *tl_analysis_start(unsigned needs)
{
    tl_analysis *self = calloc(1, sizeof *self);
    if (!self || !tl_tree_init(&self->tree)) {
        tl_analysis_free(self);
        return NULL;
    }
    self->needs = needs;
    self->shelf = (tl_shelf){.lock = PTHREAD_MUTEX_INITIALIZER};
    self->visitor =
        (tl_visitor){sizeof self->visitor, self, sizeof(tl_stretch), 0, visit, merge, release};
    self->timeline.pool = &self->totals.pool;
    self->reports =
        (tl_reports){&self->totals, .timeline = needs & TL_NEEDS_TIMELINE ? &self->timeline : NULL};
    return self;
}

void tl_analysis_free(tl_analysis *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->sources.count; i++) {
        source_state *state = self->sources.items[i];
        tl_reporter_release(&state->reporter);
        tl_meter_release(&state->stacks.cycles);
        tl_meter_release(&state->stacks.time);
    }
    tl_shelf_release(&self->shelf);
    tl_table_release(&self->by_source);
    tl_table_release(&self->reports.index);
    tl_timeline_release(&self->timeline);
    tl_parking_release(&self->parking);
    tl_tree_release(&self->tree);
    tl_totals_release(&self->totals);
    free(self);
}

static int by_cost(const void *one, const void *other)
{
    const tl_function *a = *(tl_function *const *)one;
    const tl_function *b = *(tl_function *const *)other;
    if (a->own.instructions != b->own.instructions)
        return TL_COMPARE(b->own.instructions, a->own.instructions);
    if (a->samples != b->samples)
        return TL_COMPARE(b->samples, a->samples);
    int order = strcmp(a->name, b->name);
    return order                      ? order
           : a->address != b->address ? TL_COMPARE(a->address, b->address)
                                      : strcmp(a->path, b->path);
}

static int by_length(const void *one, const void *other)
{
    const tl_span_total *a = *(tl_span_total *const *)one;
    const tl_span_total *b = *(tl_span_total *const *)other;
    return !a->count != !b->count ? TL_COMPARE(b->count, a->count)
           : a->total != b->total ? TL_COMPARE(b->total, a->total)
                                  : strcmp(a->name, b->name);
}

static void rank(tl_analysis *self)
{
    static const uint64_t no_events[TL_MOST_EVENTS];
    for (size_t i = 0; i < self->totals.routines.count; i++) {
        tl_routine *routine = self->totals.routines.items[i];
        tl_function *function = &routine->function;
        function->events = routine->events ? routine->events : no_events;
        self->summary.total.instructions += function->own.instructions;
        self->summary.total.cycles += function->own.cycles;
        self->summary.total.time += function->own.time;
        if (function->own.instructions || function->samples || function->calls)
            tl_list_add(&self->functions, &self->totals.pool, routine);
    }
    tl_list *spans = &self->reports.spans;
    tl_sort(self->functions.items, self->functions.count, sizeof(void *), by_cost);
    tl_sort(spans->items, spans->count, sizeof(void *), by_length);
    while (spans->count && !((tl_span_total *)spans->items[spans->count - 1])->count)
        spans->count--;
    self->summary.samples = self->reports.samples;
}

int tl_analysis_finish(tl_analysis *self, tl_error *error)
{
    if (self->finished)
        return tl_totals_failed(&self->totals) || self->tree.failed ? tl_fail_memory(error) : TL_OK;
    self->finished = true;
    for (size_t i = 0; i < self->sources.count; i++) {
        source_state *state = self->sources.items[i];
        close_open(self, state, (tl_spot){0});
        tl_stacks_end(&state->stacks);
        tl_reporter_end(&state->reporter);
        tl_meter_share(&state->stacks.cycles, &self->tree, true);
        tl_meter_share(&state->stacks.time, &self->tree, false);
    }
    if (self->totals.pool.failed || self->tree.failed)
        return tl_fail_memory(error);
    tl_totals_settle(&self->totals);
    if (!(self->needs & TL_NEEDS_STACKS))
        tl_totals_attribute(&self->totals);
    tl_tree_sum(&self->tree);
    rank(self);
    self->time_remark = tl_timeline_settle(&self->timeline);
    return tl_totals_failed(&self->totals) ? tl_fail_memory(error) : TL_OK;
}

const tl_visitor *tl_analysis_visitor(tl_analysis *self)
{
    return &self->visitor;
}

const tl_function *tl_analysis_function(const tl_analysis *self, size_t index)
{
    return tl_list_at(&self->functions, index);
}

const tl_span_total *tl_analysis_span(const tl_analysis *self, size_t index)
{
    return tl_list_at(&self->reports.spans, index);
}

const char *tl_analysis_event(const tl_analysis *self, size_t index)
{
    return tl_list_at(&self->reports.events, index);
}

const tl_summary *tl_analysis_summary(const tl_analysis *self)
{
    return &self->summary;
}
