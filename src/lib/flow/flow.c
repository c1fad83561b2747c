#include "flow/flow.h"

#include "flow/graft.h"
#include "flow/turns.h"

/* What a worker makes of a stretch. */
typedef struct reduced {
    tl_stretch stretch;
    tl_branches branches;
} reduced;

/* A stretch waits for the next timestamp, and for its threads' earlier slices on other cores. */
typedef struct waiting {
    reduced own;
    uint64_t end; /* This is the source's position after it. */
    size_t taken; /* So many of its changes are done. */
    size_t branches_taken;
    uint64_t cycles; /* This is as in a tl_join. */
    bool is_watched; /* The observer has been told of its join. */
    struct waiting *next;
} waiting;

typedef struct tl_flow_source {
    tl_core_state core;
    const tl_source_entry *entry;
    waiting *first;
    waiting *last;
    uint64_t received;        /* This counts instructions. */
    uint64_t cycles_received; /* This is as in a tl_join. */
    bool has_all;             /* No more stretches will come. */

    tl_run open;
    bool is_running; /* Code has run since the last exception, gap or change of thread. */
    size_t slices_begun;
    size_t slices_done;
} flow_source;

static flow_source *source_for(tl_flow *self, const tl_source *source)
{
    const tl_source_entry *entry = tl_source_entry_of(source);
    flow_source *found = tl_table_get(&self->by_source, TL_KEY((uintptr_t)entry));
    if (found)
        return found;
    /* All of a capture's sources are added at once, so that their order is always the same. */
    const tl_sources *all = &entry->capture->sources;
    for (size_t i = 0; i < all->count; i++) {
        /* A raw dump can gain a source while it is read. */
        if (tl_table_get(&self->by_source, TL_KEY((uintptr_t)all->items[i])))
            continue;
        flow_source *added = tl_pool_add_new(&self->catalog.pool, &self->sources);
        if (!added || !tl_table_put(&self->by_source, TL_KEY((uintptr_t)all->items[i]), added))
            return NULL;
        added->entry = all->items[i];
        added->core = (tl_core_state){&added->entry->source,  self->sources.count - 1,
                                      &self->catalog,         &self->tree,
                                      self->options.observer, .sought = self->options.sought};
        found = added->entry == entry ? added : found;
    }
    return found;
}

static bool follows_stacks(const tl_flow *self)
{
    return self->options.detail & TL_DETAIL_CHANGES;
}

static void count_run(tl_flow *self, tl_run *run, uint64_t count)
{
    if (!tl_catalog_give_total(&self->catalog, run))
        return;
    run->total->count += run->start.is_selected ? count : 0;
    run->total->arrivals += run->next.is_selected ? count : 0;
}

static void close_open(tl_flow *self, flow_source *source, tl_code_address next)
{
    tl_run *run = &source->open;
    run->next = next;
    if (run->instructions)
        count_run(self, run, 1);
    if (run->total && source->core.stack)
        tl_core_run(&source->core, run, run->instructions);
    *run = (tl_run){0};
}

static void add_to_open(tl_flow *self, flow_source *source, const tl_run *run)
{
    if (!run->instructions || tl_run_extend(&source->open, run))
        return;
    close_open(self, source, run->start);
    source->open = *run;
}

static bool is_done(const tl_flow *self, const flow_source *source, tl_slice_name name)
{
    size_t first = source->core.index - source->entry->source.index;
    return !name.number || self->is_finished ||
           self->sources.items[first + name.source]->slices_done >= name.number;
}

static void end_slice(flow_source *source)
{
    tl_core_detach(&source->core);
    source->slices_done = source->slices_begun;
}

/* Begins the slices that start before an offset. Returns false if one of them has to wait. */
static bool begin_slices(const tl_flow *self, flow_source *source, uint64_t before)
{
    const tl_outline *outline = &source->entry->outline;
    for (; follows_stacks(self) && source->slices_begun < outline->slices.count;
         source->slices_begun++) {
        const tl_slice *next = &outline->slices.items[source->slices_begun];
        if (next->offset >= before)
            break;
        end_slice(source);
        if (!is_done(self, source, next->previous))
            return false;
    }
    return true;
}

static const tl_slice *slice_of(const flow_source *source)
{
    return source->slices_begun > source->slices_done
               ? &source->entry->outline.slices.items[source->slices_begun - 1]
               : NULL;
}

static void take_runner(tl_flow *self, flow_source *source, const tl_runner *runner,
                        bool is_selected)
{
    tl_core_state *core = &source->core;
    bool is_turn_new = core->runner.is_turn_new;
    if (!tl_runner_goes_on(&core->runner, runner)) {
        close_open(self, source, (tl_code_address){0});
        if (follows_stacks(self))
            tl_core_end_turn(core, runner->turn, is_selected);
        tl_core_detach(core);
        source->is_running = false;
        is_turn_new = runner->turn;
    }
    core->runner = *runner;
    core->runner.is_turn_new = is_turn_new;
    if (core->stack)
        tl_core_follow_program(core);
}

/* Returns false if it has to wait, and may then be called again. */
static bool take_side(tl_flow *self, flow_source *source, const tl_stretch *stretch, size_t index)
{
    const tl_side_element *side = &stretch->sides.items[index];
    tl_core_state *core = &source->core;
    unsigned kind = side->element.kind;
    bool is_break =
        kind == TL_ELEMENT_GAP || kind == TL_ELEMENT_TRACE_ON || kind == TL_ELEMENT_UNTRACED;
    bool is_range = kind == TL_ELEMENT_RANGE;
    if (kind == TL_ELEMENT_CONTEXT) {
        take_runner(self, source, &stretch->runners.items[side->runner], side->is_selected);
        return true;
    }
    source->is_running &= !is_break && kind != TL_ELEMENT_EXCEPTION;
    if (!source->is_running && !begin_slices(self, source, side->element.offset + is_range))
        return false;
    bool has_code = tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS);
    if (!core->stack && follows_stacks(self) &&
        (is_range || (kind == TL_ELEMENT_EXCEPTION && has_code))) {
        tl_threads_attach(&self->threads, core, slice_of(source));
        if (core->stack && core->runner.turn)
            tl_core_begin_turn(core);
    }
    source->is_running |= is_range;
    if (core->stack && kind == TL_ELEMENT_EXCEPTION)
        tl_core_exception(core, side);
    else if (core->stack && is_break)
        tl_core_break(core, &side->element);
    if (!is_range && core->observer.side)
        core->observer.side(core->observer.user, core, side, stretch->sides.count - index);
    const tl_slice *slice = slice_of(source);
    if (!source->is_running && slice && slice->break_offset <= side->element.offset)
        end_slice(source);
    return true;
}

/* Returns whether a branch began at the next change, and has been taken. */
static bool graft_next(tl_core_state *core, waiting *next)
{
    tl_branches *branches = &next->own.branches;
    if (next->branches_taken == branches->list.count ||
        branches->list.items[next->branches_taken].changes.first != next->taken)
        return false;
    const tl_branch *branch = &branches->list.items[next->branches_taken++];
    if (!tl_core_graft(core, branches, branch, next->own.stretch.changes.items))
        return false;
    next->taken = branch->changes.end;
    return true;
}

static void tell_of_join(flow_source *source, waiting *next)
{
    tl_core_state *core = &source->core;
    tl_join join = {core->runner,         source->open,        core->position,     core->searched,
                    source->slices_begun, source->slices_done, source->is_running, next->cycles};
    next->is_watched = true;
    core->observer.join(core->observer.user, core, &join, &next->own.stretch);
}

/* Returns whether it got to the stretch's end. */
static bool take_changes(tl_flow *self, flow_source *source, waiting *next)
{
    const tl_stretch *stretch = &next->own.stretch;
    tl_core_state *core = &source->core;
    if (core->observer.join && !next->is_watched)
        tell_of_join(source, next);
    while (next->taken < stretch->changes.count) {
        const tl_stack_change *at = &stretch->changes.items[next->taken];
        if (graft_next(core, next))
            continue;
        if (at->run == TL_CHANGE_FIRST) {
            add_to_open(self, source, &stretch->first);
            close_open(self, source, stretch->first.next);
        } else if (at->run == TL_CHANGE_SIDE) {
            if (!take_side(self, source, stretch, at->instructions))
                return false;
        } else if (core->stack) {
            tl_run *run = tl_dictionary_run(stretch->dictionary, at->run);
            if (tl_catalog_give_total(&self->catalog, run))
                tl_core_run(core, run, at->instructions);
        }
        next->taken++;
    }
    if (follows_stacks(self))
        tl_core_spend(core, stretch->unlisted, stretch->open.start.is_selected);
    add_to_open(self, source, &stretch->open);
    return true;
}

static bool has_reading_past(const tl_meter *meter, uint64_t position, bool needs_one)
{
    return meter->has_readings ? meter->last.position >= position : !needs_one;
}

static bool has_readings_for(const flow_source *source, uint64_t end)
{
    const tl_core_state *core = &source->core;
    if (source->has_all || !end)
        return true;
    if (source->received - end <= TL_METER_REACH &&
        !has_reading_past(&core->time, end,
                          core->observer.event || core->observer.move || core->observer.join))
        return false;
    /* The time up to the next timestamp is shared out by the cycles up to there. */
    uint64_t stamp = tl_meter_next_position(&core->time, end);
    end = stamp == UINT64_MAX ? end : stamp;
    return source->received - end > TL_METER_REACH || has_reading_past(&core->cycles, end, false);
}

static void release(void *user, void *state)
{
    reduced *own = state;
    (void)user;
    tl_stretch_release(&own->stretch);
    tl_branches_release(&own->branches);
}

static void drop_first(flow_source *source)
{
    waiting *done = source->first;
    source->first = done->next;
    release(NULL, &done->own);
    free(done);
}

/* Takes what the source no longer waits for, and returns whether a slice has ended. */
static bool advance(tl_flow *self, flow_source *source)
{
    size_t slices_done = source->slices_done;
    while (source->first && !tl_flow_failed(self) && has_readings_for(source, source->first->end) &&
           take_changes(self, source, source->first)) {
        drop_first(source);
        tl_meters_forget(&source->core.cycles, &source->core.time, source->core.position);
    }
    if (source->has_all && !source->first) {
        close_open(self, source, (tl_code_address){0});
        if (follows_stacks(self))
            tl_core_end_turn(&source->core, NULL, false);
        source->core.runner.turn = NULL;
        if (begin_slices(self, source, UINT64_MAX))
            end_slice(source);
    }
    return source->slices_done != slices_done;
}

static void advance_all(tl_flow *self)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < self->sources.count; i++)
            has_moved |= advance(self, self->sources.items[i]);
    }
}

static void take_readings(tl_flow *self, flow_source *source, tl_readings *readings)
{
    tl_core_state *core = &source->core;
    if (core->observer.join && tl_filter_counts(&source->entry->capture->filter))
        for (size_t i = 0; i < readings[TL_CYCLES].list.count; i++)
            source->cycles_received += readings[TL_CYCLES].list.items[i].value;
    self->has_ticks |= readings[TL_TIME].list.count && !core->source->clock->hertz;
    self->catalog.pool.failed |=
        !tl_meter_add(&core->cycles, TL_CYCLES, &readings[TL_CYCLES], source->received) ||
        !tl_meter_add(&core->time, TL_TIME, &readings[TL_TIME], source->received);
}

/* No worker may be using the dictionary. */
static void give_counts(tl_flow *self, tl_dictionary *dictionary)
{
    tl_count_totals sums = {0};
    size_t run_count = dictionary->run_count;
    bool has_memory = tl_vector_extend(&sums, run_count);
    for (tl_run_index *index = dictionary->indexes; has_memory && index; index = index->next) {
        has_memory = tl_run_index_sum_counts(index);
        for (size_t i = 0; i < TL_MIN(index->totals.count, sums.count); i++)
            sums.items[i] += index->totals.items[i];
        for (size_t i = 0; i < TL_COUNT(index->transitions); i++)
            tl_transition_table_count_runs(&index->transitions[i], sums.items);
    }
    for (uint32_t i = 0; has_memory && i < sums.count; i++)
        if (sums.items[i])
            count_run(self, tl_dictionary_run(dictionary, i), sums.items[i]);
    self->catalog.pool.failed |= !has_memory;
    tl_vector_release(&sums);
}

/* With `is_end` it takes all the dictionaries, and otherwise those that nothing else uses. */
static void close_dictionaries(tl_flow *self, bool is_end)
{
    for (size_t i = self->counted.count; i-- > 0;) {
        tl_dictionary *dictionary = self->counted.items[i];
        if (!is_end && dictionary->users > 1)
            continue;
        give_counts(self, dictionary);
        tl_dictionary_return(dictionary);
        tl_vector_remove(&self->counted, i, 1);
    }
}

/* The counts are summed by their numbers, which is far quicker than finding each total. Returns
 * false without memory. */
static bool take_counts(tl_flow *self, tl_stretch *stretch)
{
    tl_dictionary *dictionary = stretch->dictionary;
    if (!stretch->counts)
        return true;
    close_dictionaries(self, false);
    if (!dictionary->is_counted && !tl_vector_add(&self->counted, dictionary))
        return false;
    dictionary->users += !dictionary->is_counted;
    dictionary->is_counted = true;
    tl_run_index_take_counts(stretch->index, stretch->counts);
    stretch->counts = NULL;
    return true;
}

static int merge(void *user, void *state, const tl_source *from)
{
    tl_flow *self = user;
    reduced *own = state;
    tl_stretch *stretch = &own->stretch;
    flow_source *source = source_for(self, from);
    waiting *added = source ? calloc(1, sizeof *added) : NULL;
    if (!added || !take_counts(self, stretch)) {
        free(added);
        self->catalog.pool.failed = true;
        return TL_ERROR_MEMORY;
    }
    uint64_t cycles = source->cycles_received;
    take_readings(self, source, stretch->readings);

    *added = (waiting){*own, .end = source->received += stretch->instructions, .cycles = cycles};
    *own = (reduced){0};
    *(source->first ? &source->last->next : &source->first) = added;
    source->last = added;
    if (advance(self, source))
        advance_all(self);
    return tl_flow_failed(self) ? TL_ERROR_MEMORY : 0;
}

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    tl_flow *self = user;
    tl_stretch *stretch = &((reduced *)state)->stretch;
    /* Counting every run is the plain twin of passing over those that stay in their function. */
    bool is_plain = origin->source->options->flags & TL_DECODE_PLAIN;
    stretch->lists_times = self->options.observer.event;
    if (!stretch->dictionary)
        stretch->dictionary = tl_dictionary_borrow(
            &self->dictionaries,
            is_plain ? self->options.detail | TL_DETAIL_COUNTS : self->options.detail);
    return stretch->dictionary && tl_stretch_add(stretch, origin, elements, count)
               ? 0
               : TL_ERROR_MEMORY;
}

static int finish(void *user, void *state, const tl_source *source)
{
    tl_flow *self = user;
    reduced *own = state;
    pthread_mutex_lock(&self->capture_lock);
    tl_catalog_add_capture(&self->catalog, tl_source_entry_of(source)->capture);
    pthread_mutex_unlock(&self->capture_lock);
    if (!tl_stretch_finish(&own->stretch))
        return TL_ERROR_MEMORY;
    for (tl_quantity i = 0; i < TL_QUANTITIES; i++)
        if (!tl_readings_finish(&own->stretch.readings[i], i, source))
            return TL_ERROR_MEMORY;
    const tl_observer *observer = &self->options.observer;
    if (!follows_stacks(self) || observer->move || (observer->event && observer->part) ||
        source->options->flags & TL_DECODE_PLAIN)
        return 0;
    return tl_summarize(&self->summarizers, &own->stretch, &own->branches) ? 0 : TL_ERROR_MEMORY;
}

bool tl_flow_init(tl_flow *self, tl_flow_options options)
{
    self->options = options;
    self->dictionaries = (tl_dictionary_cache){
        .lock = PTHREAD_MUTEX_INITIALIZER, .lists_all = options.sought || options.observer.part};
    self->summarizers = (tl_summarizers){&self->catalog, options.omits_tree, options.observer.runs,
                                         options.observer.event, .lock = PTHREAD_MUTEX_INITIALIZER};
    self->capture_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    /* Segments become transitions, which hold nothing but counts and changes. */
    unsigned segments = options.detail ? TL_VISIT_SEGMENTS : 0;
    self->visitor =
        (tl_visitor){sizeof self->visitor,
                     self,
                     sizeof(reduced),
                     0,
                     visit,
                     merge,
                     release,
                     TL_VISIT_UNSELECTED | segments |
                         (follows_stacks(self) ? TL_VISIT_THREAD_ORDER : TL_VISIT_TOTALS),
                     finish,
                     NULL};
    return tl_tree_init(&self->tree);
}

void tl_flow_finish(tl_flow *self)
{
    for (size_t i = 0; i < self->sources.count; i++)
        self->sources.items[i]->has_all = true;
    advance_all(self);
    self->is_finished = true;
    close_dictionaries(self, true);
    tl_grafts_end(&self->tree);
    if (!tl_flow_failed(self))
        tl_threads_end(&self->threads);
}

void tl_flow_replay(tl_flow *self, tl_core_state *core, const tl_join *from,
                    const tl_stretch *stretch, const tl_join *to)
{
    flow_source *source = self->sources.items[core->index];
    tl_meter_release(&core->cycles);
    tl_meter_release(&core->time);
    core->cycles = core->time = (tl_meter){0};
    core->runner = from->runner;
    core->position = from->position;
    core->searched = from->searched;
    core->is_arriving = core->has_ended = false;
    source->open = from->open;
    source->is_running = from->is_running;
    source->slices_begun = from->slices_begun;
    source->slices_done = from->slices_done;
    take_changes(self, source, &(waiting){.own.stretch = *stretch, .is_watched = true});
    bool goes_on = to && tl_runner_goes_on(&core->runner, &to->runner);
    close_open(self, source, goes_on ? to->open.start : (tl_code_address){0});
    if (!to)
        tl_core_end_turn(core, NULL, false);
    tl_core_detach(core);
}

void tl_flow_release(tl_flow *self)
{
    for (size_t i = 0; i < self->sources.count; i++) {
        flow_source *source = self->sources.items[i];
        while (source->first)
            drop_first(source);
        tl_meter_release(&source->core.cycles);
        tl_meter_release(&source->core.time);
    }
    for (size_t i = 0; i < self->counted.count; i++)
        tl_dictionary_return(self->counted.items[i]);
    tl_vector_release(&self->counted);
    tl_summarizers_release(&self->summarizers);
    tl_dictionary_cache_release(&self->dictionaries);
    tl_table_release(&self->by_source);
    tl_threads_release(&self->threads);
    tl_tree_release(&self->tree);
    tl_catalog_release(&self->catalog);
}
