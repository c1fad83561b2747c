#include "analysis/stored.h"

#include "analysis/analysis.h"
#include "formats/counts/binaries.h"
#include "formats/counts/counts.h"

typedef struct adder {
    tl_analysis *analysis;
    tl_catalog *catalog;
    tl_count_set set;
    tl_binary_entry **binaries; /* These three go by the numbers of the rows. */
    tl_function_entry **functions;
    tl_handler_entry **handlers;
} adder;

const char *tl_stored_lack(unsigned needs)
{
    if (needs & TL_NEEDS_TIMELINE)
        return "times";
    return needs & TL_NEEDS_STACKS && !(needs & TL_NEEDS_ONLY_SUMS) ? "call stacks" : NULL;
}

int tl_stored_take(void *flow, tl_capture *capture, tl_error *error)
{
    tl_analysis *analysis = ((tl_flow *)flow)->options.observer.user;
    const char *lack = analysis->options.flow ? "call stacks"
                       : analysis->exporter   ? tl_stored_lack(analysis->needs)
                                              : NULL;
    if (!lack && analysis->needs & TL_NEEDS_STACKS && capture->filter.binaries.count)
        lack = "inclusive costs or threads by binary to filter";
    int status =
        lack ? tl_counts_refuse(capture, lack, error) : tl_counts_check_filters(capture, error);
    if (status != TL_OK)
        return status;
    tl_catalog *catalog = &analysis->flow.catalog;
    tl_catalog_add_capture(catalog, capture);
    return tl_pool_add(&catalog->pool, &analysis->stored.captures, capture) ? TL_OK
                                                                            : tl_fail_memory(error);
}

static const char *text_of(adder *self, uint64_t number)
{
    return tl_pool_format(&self->catalog->pool, "%s", tl_count_set_text(&self->set, number));
}

/* A search may walk a whole folder, so it is not repeated for each of thousands of captures. */
static bool has_own_places(const tl_capture *capture, const tl_capture *first)
{
    const char *symfs = capture->search.symfs;
    return capture == first || capture->user_files.count ||
           (symfs && (!first->search.symfs || strcmp(symfs, first->search.symfs) != 0));
}

static tl_binary *find_binary(adder *self, uint64_t number)
{
    const tl_stored *stored = &self->analysis->stored;
    const tl_count_row *row = &self->set.tables[TL_COUNTS_BINARIES].items[number - 1];
    tl_capture *first = stored->captures.items[0];
    const char *problem = NULL;
    for (size_t i = 0; row->binary.is_elf && i < stored->captures.count; i++) {
        tl_capture *capture = stored->captures.items[i];
        const tl_binary *file = has_own_places(capture, first)
                                    ? tl_counted_file(capture, &self->set, number, &problem)
                                    : NULL;
        if (file)
            return tl_counted_binary_new(capture, &self->set, number, file);
    }
    if (problem && self->analysis->needs & TL_NEEDS_COVERAGE) {
        const char *id = tl_count_set_text(&self->set, row->binary.id);
        tl_capture_lose(first, "missing_binary", "%s%s%s: %s, so its lines are left out",
                        tl_count_set_text(&self->set, row->binary.name),
                        *id ? " with build ID " : "", id, problem);
        tl_capture_suggest(first, "give_code");
    }
    return tl_counted_binary_new(first, &self->set, number, NULL);
}

/* Returns NULL without memory. */
static tl_binary_entry *entry_of(adder *self, uint64_t number)
{
    if (self->binaries[number])
        return self->binaries[number];
    const tl_count_row *row = &self->set.tables[TL_COUNTS_BINARIES].items[number - 1];
    tl_build build = tl_counted_build(&self->set, number);
    build.id = text_of(self, row->binary.id);
    build.name = text_of(self, row->binary.stand_in);
    tl_binary_entry *entry = tl_catalog_build(self->catalog, build);
    if (!entry)
        return NULL;
    if (!entry->path) {
        bool is_known = *build.id || *build.name;
        entry->binary = is_known ? find_binary(self, number) : NULL;
        self->catalog->pool.failed |= is_known && !entry->binary;
        entry->path = entry->binary ? entry->binary->path : "";
    }
    /* Outside a perf.data a binary goes by its path, wherever a copy of it was found. */
    const char *name = text_of(self, row->binary.name);
    tl_binary_entry_name(entry, row->binary.path == row->binary.name ? name : NULL, name,
                         row->binary.base);
    return self->binaries[number] = entry;
}

static tl_function_entry *function_at(adder *self, uint64_t binary, uint64_t address)
{
    uint64_t span[2];
    tl_binary_entry *entry = binary ? entry_of(self, binary) : NULL;
    return entry ? tl_catalog_linked_function(self->catalog, entry, address, span) : NULL;
}

static void add_range(adder *self, const tl_count_row *row)
{
    uint64_t ending = row->range.ending;
    tl_function_entry *function = function_at(self, row->range.binary, row->range.start);
    tl_run_total *run = tl_pool_new(&self->catalog->pool, sizeof *run + sizeof *run->parts);
    if (!function || !run)
        return;
    *run = (tl_run_total){
        .count = row->range.count,
        .arrivals = row->range.arrivals,
        .end = row->range.end,
        .next = row->range.next,
        .next_function = function_at(self, row->range.next_binary, row->range.next),
        .isa = (uint8_t)row->range.isa,
        .flags = (uint8_t)((ending & TL_ENDS_IN_CALL ? TL_INSTRUCTION_CALL : 0) |
                           (ending & TL_ENDS_IN_RETURN ? TL_INSTRUCTION_RETURN : 0) |
                           (ending & TL_ENDS_HANDLER ? TL_INSTRUCTION_EXCEPTION_RETURN : 0)),
        .branches = ending & TL_ENDS_IN_BRANCH,
        .part_count = 1};
    run->parts[0] =
        (tl_run_part){function, row->range.start, row->range.last, row->range.instructions};
    tl_pool_add(&self->catalog->pool, &function->binary->runs, run);
}

static tl_function_entry *find_function(adder *self, const tl_count_row *row)
{
    if (row->function.has_symbol)
        return function_at(self, row->function.binary, row->function.start);
    if (row->function.label)
        return tl_catalog_label(self->catalog, text_of(self, row->function.label));
    tl_binary_entry *binary = entry_of(self, row->function.binary);
    return binary ? tl_catalog_outside(self->catalog, binary) : NULL;
}

static void add_function(adder *self, const tl_count_row *row)
{
    tl_function_entry *entry = find_function(self, row);
    if (!entry)
        return;
    self->functions[row - self->set.tables[TL_COUNTS_FUNCTIONS].items + 1] = entry;
    /* A recording's copy of the binary may have fewer symbols. Functions that then share an entry
     * may have called each other, so their callees would count twice. */
    bool is_same = !row->function.has_symbol || tl_function_starts_at(entry, row->function.start);
    tl_function *function = &entry->function;
    tl_cost_add(&function->own, row->function.own);
    tl_cost_add(&function->inclusive, is_same ? row->function.inclusive : row->function.own);
    function->calls += row->function.calls;
    function->samples += row->function.samples;
    function->inclusive_samples +=
        is_same ? row->function.inclusive_samples : row->function.samples;
}

static void add_event(adder *self, const tl_count_row *row)
{
    tl_function_entry *function = self->functions[row->event.function];
    if (function)
        tl_samples_add_period(&self->analysis->reports.samples, function,
                              tl_count_set_text(&self->set, row->event.name), row->event.period);
}

static const char *optional_text_of(adder *self, uint64_t number)
{
    return number ? text_of(self, number) : NULL;
}

static void add_thread(adder *self, const tl_count_row *row)
{
    tl_group group = {.name = text_of(self, row->thread.name),
                      .id = (uint32_t)row->thread.id,
                      .process = (uint32_t)row->thread.process,
                      .own = row->thread.own,
                      .samples = row->thread.samples,
                      .is_task = row->thread.kind == TL_THREAD_IS_TASK,
                      .is_handler = row->thread.kind == TL_THREAD_IS_HANDLER,
                      .function = optional_text_of(self, row->thread.function),
                      .turns = row->thread.turns,
                      .guessed = row->thread.guessed,
                      .asleep = {0, row->thread.asleep_cycles, row->thread.asleep_time}};
    tl_thread_total *total =
        tl_pool_add_new(&self->catalog->pool, &self->analysis->flow.threads.totals);
    if (total)
        *total = (tl_thread_total){.group = group,
                                   .process_name = text_of(self, row->thread.process_name),
                                   .capture = self->analysis->stored.captures.items[0],
                                   .use = (uint32_t)row->thread.use,
                                   .process_use = (uint32_t)row->thread.process_use};
}

static void add_handler(adder *self, const tl_count_row *row)
{
    tl_handler_entry *entry = tl_handler_entry_for(
        &self->analysis->handlers, text_of(self, row->handler.name),
        optional_text_of(self, row->handler.function), (unsigned)row->handler.number);
    if (!entry)
        return;
    self->handlers[row - self->set.tables[TL_COUNTS_HANDLERS].items + 1] = entry;
    entry->total.count += row->handler.count;
    entry->total.tail_chained += row->handler.tail_chained;
    entry->total.nested += row->handler.nested;
    entry->total.preempted += row->handler.preempted;
}

static void add_handler_run(adder *self, const tl_count_row *row)
{
    tl_handler_entry *entry = self->handlers[row->handler_run.handler];
    tl_distribution *costs = row->handler_run.is_elapsed ? entry->elapsed : entry->own;
    self->catalog->pool.failed |=
        !tl_distribution_add_row(&costs[row->handler_run.unit],
                                 (tl_frequency_row){row->handler_run.cost, row->handler_run.count});
}

static void add_span(adder *self, const tl_count_row *row)
{
    tl_span_total *total =
        tl_span_total_for(&self->analysis->reports.spans,
                          tl_count_set_text(&self->set, row->span.name), row->span.in_ticks);
    if (!total)
        return;
    total->count += row->span.count;
    total->total += row->span.total;
    total->least = TL_MIN(total->least, row->span.least);
    total->most = TL_MAX(total->most, row->span.most);
}

static void add_counter(adder *self, const tl_count_row *row)
{
    tl_counter_total *total = tl_counter_total_for(
        &self->analysis->reports.counters, tl_count_set_text(&self->set, row->counter.name));
    if (total)
        total->wraps += row->counter.wraps;
}

static void add_totals(adder *self, const tl_count_row *row)
{
    self->analysis->reports.samples.count += row->totals.samples;
    self->analysis->flow.has_ticks |= row->totals.has_ticks != 0;
    if (row->totals.lacks_thread_ids && self->analysis->needs & TL_NEEDS_STACKS)
        tl_capture_warn(self->analysis->stored.captures.items[0], "no_thread_ids",
                        "the counts are of more than %d threads, so threads and processes are "
                        "summed by name, and have the ID 0",
                        TL_MOST_COUNTED_THREADS);
}

static void add_table(adder *self, tl_count_table table,
                      void (*add)(adder *self, const tl_count_row *row))
{
    const tl_count_rows *rows = &self->set.tables[table];
    for (size_t i = 0; i < rows->count && !self->catalog->pool.failed; i++)
        add(self, &rows->items[i]);
}

static void add_set(adder *self)
{
    tl_pool *pool = &self->catalog->pool;
    const tl_count_rows *tables = self->set.tables;
    self->binaries =
        tl_pool_new(pool, (tables[TL_COUNTS_BINARIES].count + 1) * sizeof *self->binaries);
    self->functions =
        tl_pool_new(pool, (tables[TL_COUNTS_FUNCTIONS].count + 1) * sizeof *self->functions);
    self->handlers =
        tl_pool_new(pool, (tables[TL_COUNTS_HANDLERS].count + 1) * sizeof *self->handlers);
    add_table(self, TL_COUNTS_TOTALS, add_totals);
    if (self->analysis->flow.options.detail & TL_DETAIL_COUNTS)
        add_table(self, TL_COUNTS_RANGES, add_range);
    if (!(self->analysis->needs & TL_NEEDS_STACKS))
        return;
    add_table(self, TL_COUNTS_FUNCTIONS, add_function);
    add_table(self, TL_COUNTS_EVENTS, add_event);
    add_table(self, TL_COUNTS_THREADS, add_thread);
    add_table(self, TL_COUNTS_HANDLERS, add_handler);
    add_table(self, TL_COUNTS_HANDLER_RUNS, add_handler_run);
    add_table(self, TL_COUNTS_SPANS, add_span);
    add_table(self, TL_COUNTS_COUNTERS, add_counter);
}

void tl_stored_add(tl_analysis *analysis)
{
    tl_stored *stored = &analysis->stored;
    /* The export of counts merges the files itself, which needs no binaries. */
    if (!stored->captures.count || analysis->needs & TL_NEEDS_ONLY_SUMS)
        return;
    /* A tree of the recordings alone would disagree with the functions. */
    analysis->flow.options.omits_tree = true;
    adder self = {analysis, .catalog = &analysis->flow.catalog};
    for (size_t i = 0; i < stored->captures.count; i++)
        tl_counts_add_capture(&self.set, stored->captures.items[i]);
    if (tl_count_set_join(&self.set, &stored->error) == TL_OK)
        add_set(&self);
    for (size_t i = 0; i < stored->captures.count; i++)
        self.catalog->pool.failed |= stored->captures.items[i]->pool.failed;
    tl_count_set_release(&self.set);
}
