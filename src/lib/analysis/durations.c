/* What each call of one function cost. */
#include "analysis/distribution.h"
#include "analysis/function_name.h"
#include "analysis/slowest.h"
#include "flow/call_reading.h"
#include "options.h"

/* An open call of the function. It is the note of every call within it. */
typedef struct watched {
    size_t depth;
    struct watched *outer; /* For one that is not in use, this is the next such. */
    uint32_t handlers;     /* It lies within so many. */
    tl_call_shares shares;
} watched;

struct tl_calls {
    tl_call_reading reading;
    tl_function_name name;
    TL_VECTOR(watched *) all_watched;
    watched *unused;
    bool has_met; /* The function ran, if perhaps only outside the filters. */

    tl_distribution own[TL_TIME_UNITS];
    tl_distribution elapsed[TL_TIME_UNITS];
    tl_slowest slowest[TL_TIME_UNITS];
    tl_calls_summary summary;
    tl_function_entries functions;
    tl_call_bins bins;
};

static tl_pool *pool_of(tl_calls *self)
{
    return &self->reading.flow.catalog.pool;
}

static void enter(void *user, tl_followed_thread *thread, tl_open_call *open)
{
    tl_calls *self = user;
    if (!tl_function_name_matches(&self->name, open->function))
        return;
    watched *added =
        self->unused ? self->unused : tl_pool_add_new(pool_of(self), &self->all_watched);
    self->has_met = true;
    if (!added)
        return;
    self->unused = added->outer;
    added->depth = thread->calls.count;
    added->outer = open->note;
    added->handlers = thread->handlers;
    added->shares.count = 0;
    open->note = added;
}

static void add_share(tl_calls *self, watched *to, tl_call_share more)
{
    tl_call_share *shares = to->shares.items;
    for (size_t i = 0; i < to->shares.count; i++) {
        if (shares[i].function != more.function || shares[i].kind != more.kind ||
            shares[i].exception != more.exception)
            continue;
        /* The frequent ones move to the front. */
        more.calls += shares[i].calls;
        tl_cost_add(&more.cost, shares[i].cost);
        shares[i] = shares[i / 2];
        shares[i / 2] = more;
        return;
    }
    pool_of(self)->failed |= !tl_vector_add(&to->shares, more);
}

static void add_cost(tl_calls *self, const tl_call *call, size_t order, const watched *own,
                     tl_time_unit unit, bool is_guess)
{
    pool_of(self)->failed |=
        !tl_slowest_add(&self->slowest[unit], call, order, &own->shares) ||
        !(is_guess || (tl_distribution_add(&self->own[unit], tl_cost_in(call->own, unit)) &&
                       tl_distribution_add(&self->elapsed[unit], tl_cost_in(call->elapsed, unit))));
}

static void count_call(tl_calls *self, const tl_followed_thread *thread, tl_open_call *open,
                       tl_call_exit exit)
{
    tl_calls_summary *summary = &self->summary;
    const watched *own = open->note;
    tl_call call = tl_open_call_describe(thread, open, exit);
    uint64_t *outcome = call.entry == TL_ENTRY_UNSEEN ? &summary->unseen_entries
                        : call.spans_loss             ? &summary->lost
                        : exit != TL_EXIT_RETURNED    ? &summary->unreturned
                                                      : &summary->count;
    ++*outcome;
    if (outcome != &summary->count)
        return;
    size_t order = ((const tl_read_thread *)thread)->first_core;
    open->function->function.calls++;
    summary->tail_calls += call.entry == TL_ENTRY_JUMP;
    summary->recursive += own->outer && own->outer->handlers == own->handlers;
    summary->extrapolated += call.is_extrapolated;
    summary->partial += call.is_partial;
    summary->moved += call.has_moved;
    summary->guessed += call.is_guessed;
    summary->time_resolution = TL_MAX(summary->time_resolution, call.time_resolution);
    summary->cycle_resolution = TL_MAX(summary->cycle_resolution, call.cycle_resolution);
    add_cost(self, &call, order, own, TL_TIME_INSTRUCTIONS, false);
    if (call.has_cycles)
        add_cost(self, &call, order, own, TL_TIME_CYCLES, false);
    if (call.unit != TL_TIME_INSTRUCTIONS)
        add_cost(self, &call, order, own, call.unit,
                 call.is_extrapolated && open->began.stamp == thread->now.stamp);
}

/* A handler that is a thread of its own holds up the threads that it has stopped. */
static void share_handler(tl_calls *self, const tl_followed_thread *handler,
                          const tl_open_call *open)
{
    for (const tl_read_thread *at = ((const tl_read_thread *)handler)->interrupted; at;
         at = at->interrupted) {
        const tl_open_call *top = tl_vector_last(&at->followed.calls);
        if (top && top->note)
            add_share(self, top->note,
                      (tl_call_share){&open->function->function, TL_CAUSE_INTERRUPT,
                                      open->exception, 1, tl_cost_since(handler->own, open->own)});
    }
}

/* A call that the function makes of itself is no callee, but hands on its shares. An interrupt
 * holds up every call around it. */
static void leave(void *user, tl_followed_thread *thread, tl_open_call *open, tl_call_exit exit,
                  bool is_selected)
{
    tl_calls *self = user;
    size_t depth = thread->calls.count;
    watched *own = open->note;
    (void)is_selected;
    if (depth == 1 && exit == TL_EXIT_RETURNED)
        share_handler(self, thread, open);
    if (!own)
        return;
    watched *around = own->depth == depth ? own->outer : own;
    bool is_interrupt = open->entry == TL_ENTRY_INTERRUPT;
    bool is_callee = around && around->depth + 1 == depth && !is_interrupt;
    if (own != around) {
        if (open->is_selected)
            count_call(self, thread, open, exit);
        for (size_t i = 0; around && i < own->shares.count; i++)
            if (is_callee || own->shares.items[i].kind == TL_CAUSE_INTERRUPT)
                add_share(self, around, own->shares.items[i]);
        own->outer = self->unused;
        self->unused = own;
    }
    tl_cause_kind kind = is_interrupt                          ? TL_CAUSE_INTERRUPT
                         : open->entry == TL_ENTRY_SYSTEM_CALL ? TL_CAUSE_SYSTEM_CALL
                                                               : TL_CAUSE_CALLEE;
    if (around && (is_interrupt || (is_callee && own == around)))
        add_share(self, around,
                  (tl_call_share){&open->function->function, (uint8_t)kind, open->exception, 1,
                                  tl_cost_since(thread->own, open->own)});
}

static int explain_none(const tl_calls *self, tl_error *error)
{
    if (!self->has_met)
        return tl_function_name_explain(&self->name, &self->reading.flow.catalog, error);
    tl_fail(error, TL_ERROR_FORMAT, "no call of \"%s\" begins in what the filters select",
            self->name.text);
    return tl_suggest(error, "check_filters", TL_ERROR_FORMAT);
}

static int finish(tl_calls *self, tl_error *error)
{
    tl_calls_summary *summary = &self->summary;
    const tl_catalog *catalog = &self->reading.flow.catalog;
    if (!(summary->count + summary->unreturned + summary->unseen_entries + summary->lost))
        return explain_none(self, error);
    summary->unit = TL_TIME_INSTRUCTIONS;
    for (size_t unit = TL_TIME_UNITS; unit-- > 0;) {
        summary->own[unit] = tl_distribution_finish(&self->own[unit]);
        summary->elapsed[unit] = tl_distribution_finish(&self->elapsed[unit]);
        if (summary->elapsed[unit].count > summary->count / 2)
            summary->unit = (tl_time_unit)unit;
    }
    /* Cycles are counted more often than ticks, and say as much if they have no holes. */
    if (summary->unit == TL_TIME_TICKS &&
        summary->elapsed[TL_TIME_CYCLES].count == summary->count && !summary->moved &&
        !summary->partial && summary->cycle_resolution <= summary->time_resolution)
        summary->unit = TL_TIME_CYCLES;
    for (size_t i = 0; i < catalog->functions.count; i++) {
        tl_function_entry *entry = catalog->functions.items[i];
        if (!entry->function.calls)
            continue;
        tl_vector_add(&self->functions, entry);
        summary->is_also_inlined |=
            tl_function_name_host(&self->name, entry->binary->binary) != NULL;
    }
    tl_distribution_bin(&self->elapsed[summary->unit], &self->bins);
    bool is_whole =
        tl_slowest_finish(&self->slowest[summary->unit], summary->elapsed[summary->unit].median);
    return is_whole && !self->bins.failed && !self->functions.failed && !tl_catalog_failed(catalog)
               ? TL_OK
               : tl_fail_memory(error);
}

tl_calls *tl_calls_measure(tl_capture *const *captures, size_t count, const tl_calls_options *given,
                           tl_error *error)
{
    tl_calls_options options;
    if (tl_options_copy(&options, sizeof options, given, "tl_calls_options", error) != TL_OK)
        return NULL;
    if (!options.function || !*options.function) {
        tl_fail(error, TL_ERROR_ARGUMENT, "the function to measure has no name");
        return NULL;
    }
    tl_calls *self = calloc(1, sizeof *self);
    if (!self) {
        tl_fail_memory(error);
        return NULL;
    }
    self->name.text = options.function;
    for (size_t unit = 0; unit < TL_TIME_UNITS; unit++)
        self->slowest[unit].unit = (tl_time_unit)unit;
    if (tl_call_reading_run(&self->reading, captures, count,
                            (tl_call_reading_options){.consumer = {enter, leave, self}},
                            error) == TL_OK &&
        finish(self, error) == TL_OK)
        return self;
    tl_calls_free(self);
    return NULL;
}

void tl_calls_free(tl_calls *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->all_watched.count; i++)
        tl_vector_release(&self->all_watched.items[i]->shares);
    for (size_t unit = 0; unit < TL_TIME_UNITS; unit++) {
        tl_vector_release(&self->own[unit].rows);
        tl_vector_release(&self->elapsed[unit].rows);
        tl_slowest_release(&self->slowest[unit]);
    }
    tl_vector_release(&self->functions);
    tl_vector_release(&self->bins);
    tl_function_name_release(&self->name);
    tl_call_reading_release(&self->reading);
    free(self);
}

const tl_calls_summary *tl_calls_summarize(const tl_calls *self)
{
    return &self->summary;
}

const tl_function *tl_calls_function(const tl_calls *self, size_t index)
{
    return index < self->functions.count ? &self->functions.items[index]->function : NULL;
}

const tl_call_bin *tl_calls_bin(const tl_calls *self, size_t index)
{
    return index < self->bins.count ? &self->bins.items[index] : NULL;
}

const tl_call *tl_calls_slowest(const tl_calls *self, size_t index)
{
    const tl_slowest *slowest = &self->slowest[self->summary.unit];
    return index < slowest->count ? &slowest->calls[index].call : NULL;
}

const tl_cause *tl_calls_cause(const tl_calls *self, size_t slowest, size_t index)
{
    if (!tl_calls_slowest(self, slowest))
        return NULL;
    const tl_causes *causes = &self->slowest[self->summary.unit].calls[slowest].causes;
    return index < causes->count ? &causes->items[index] : NULL;
}
