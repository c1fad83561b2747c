/* A file of counts, which is a capture again. docs/counts.md describes it. */
#include "formats/counts/counts.h"

#include "export/exporter.h"
#include "formats/counts/file.h"

typedef struct gatherer {
    tl_analysis *analysis;
    tl_catalog *catalog;
    tl_count_set set;
    uint64_t *binaries; /* These are the numbers of their rows, by the index of the entry. */
    tl_count_row totals;
    const char *const *path_prefixes;
} gatherer;

static uint64_t add_text(gatherer *self, const char *text)
{
    return tl_count_set_add_text(&self->set, text, text ? strlen(text) : 0);
}

static uint64_t add_path(gatherer *self, const char *path)
{
    for (const char *const *prefix = self->path_prefixes; prefix && *prefix; prefix++)
        if (!strncmp(path, *prefix, strlen(*prefix)))
            return add_text(self, path + strlen(*prefix));
    return add_text(self, path);
}

static void add_segments(gatherer *self, uint64_t number, const tl_binary *binary)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        const tl_elf_segment *segment = &binary->segments[i];
        tl_count_set_add(&self->set, TL_COUNTS_SEGMENTS,
                         (tl_count_row){.segment = {number, i, segment->address, segment->offset,
                                                    segment->length, segment->executable}});
    }
}

/* Each capture's binary gets a row, and joining chooses among their names as the catalog does. */
static void add_binary(gatherer *self, tl_binary_entry *entry, const tl_binary *binary)
{
    tl_build *build = &entry->build;
    uint64_t number = tl_count_set_add(
        &self->set, TL_COUNTS_BINARIES,
        (tl_count_row){.binary = {add_text(self, build->id), add_text(self, build->name),
                                  build->size, tl_build_content(build), build->is_elf,
                                  build->symbols,
                                  add_path(self, binary ? binary->name : entry->name),
                                  add_path(self, binary ? binary->path : ""),
                                  binary ? binary->shown_base : 0, binary ? binary->type : 0}});
    self->binaries[entry->index] = number;
    if (binary)
        add_segments(self, number, binary);
}

static uint64_t number_of(gatherer *self, tl_binary_entry *entry)
{
    if (!self->binaries[entry->index])
        add_binary(self, entry, entry->binary);
    return self->binaries[entry->index];
}

static void add_binaries(gatherer *self, const tl_capture *capture)
{
    for (size_t i = 0; i < capture->binaries.count; i++) {
        const tl_binary *binary = capture->binaries.items[i];
        tl_binary_entry *entry = tl_catalog_known_binary(self->catalog, binary);
        if (entry)
            add_binary(self, entry, binary);
    }
}

/* Besides loss, these say that figures which are kept here are not what they seem. */
static bool is_kept(const tl_warning *warning)
{
    return warning->lossy || !strcmp(warning->code, "unknown_task") ||
           !strcmp(warning->code, "unknown_callers");
}

static void add_warnings(gatherer *self, const tl_capture *capture)
{
    tl_warning *const *warnings = capture->warnings.items;
    bool is_lossy = false;
    for (size_t i = 0; i < capture->warnings.count; i++) {
        bool is_new = is_kept(warnings[i]);
        for (size_t k = 0; is_new && k < i; k++)
            is_new = warnings[k]->lossy != warnings[i]->lossy ||
                     strcmp(warnings[k]->code, warnings[i]->code) != 0;
        if (is_new)
            tl_count_set_add(&self->set, TL_COUNTS_WARNINGS,
                             (tl_count_row){.warning = {add_text(self, warnings[i]->code),
                                                        warnings[i]->lossy, 1}});
        is_lossy |= warnings[i]->lossy;
    }
    self->totals.totals.lossy_recordings += is_lossy;
}

static void add_recording(gatherer *self, const tl_capture *capture)
{
    tl_resolution resolution = tl_capture_resolution(capture);
    self->totals.totals.recordings++;
    add_binaries(self, capture);
    add_warnings(self, capture);
    if (resolution.is_known)
        tl_count_set_add(
            &self->set, TL_COUNTS_RESOLUTIONS,
            (tl_count_row){.resolution = {resolution.readings.value, resolution.timestamps.value,
                                          resolution.readings.unit == TL_TIME_TICKS}});
}

static uint64_t ending_of(const tl_run_total *run)
{
    return TL_ENDS_IN_BRANCH | (run->flags & TL_INSTRUCTION_CALL ? TL_ENDS_IN_CALL : 0U) |
           (run->flags & TL_INSTRUCTION_RETURN ? TL_ENDS_IN_RETURN : 0U) |
           (run->flags & TL_INSTRUCTION_EXCEPTION_RETURN ? TL_ENDS_HANDLER : 0U);
}

/* Each part is a range of its own, so that a reader needs no code to divide the run again. */
static void add_run(gatherer *self, const tl_run_total *run)
{
    for (size_t i = 0; i < run->part_count; i++) {
        const tl_run_part *part = &run->parts[i];
        bool is_last = i + 1 == run->part_count;
        bool branches = is_last && run->branches;
        tl_function_entry *next = branches ? run->next_function : NULL;
        if (!run->count && !(next && run->arrivals))
            continue;
        tl_count_set_add(
            &self->set, TL_COUNTS_RANGES,
            (tl_count_row){.range = {number_of(self, part->function->binary), part->start,
                                     part->last, is_last ? run->end : part[1].start,
                                     part->instructions, run->isa, branches ? ending_of(run) : 0,
                                     next ? number_of(self, next->binary) : 0, next ? run->next : 0,
                                     run->count, next ? run->arrivals : 0}});
    }
}

static void add_function(gatherer *self, const tl_function_entry *entry)
{
    const tl_function *function = &entry->function;
    const tl_symbol *symbol = entry->symbol;
    const tl_words *events = &self->analysis->reports.samples.events;
    /* One that only had callees is no row of this profile, but may be one of a merged profile. */
    if (entry->role == TL_ROLE_PROCESS ||
        !(function->inclusive.instructions | function->inclusive_samples | function->calls))
        return;
    bool is_label = !symbol && entry != entry->binary->outside;
    uint64_t number = tl_count_set_add(
        &self->set, TL_COUNTS_FUNCTIONS,
        (tl_count_row){
            .function = {
                number_of(self, entry->binary), add_text(self, is_label ? function->name : NULL),
                symbol ? symbol->start : 0, symbol != NULL, symbol ? symbol->end : 0,
                add_text(self, symbol ? symbol->name : NULL), function->own, function->inclusive,
                function->calls, function->samples, function->inclusive_samples}});
    for (size_t i = 0; i < entry->events.count; i++)
        if (entry->events.items[i])
            tl_count_set_add(&self->set, TL_COUNTS_EVENTS,
                             (tl_count_row){.event = {number, add_text(self, events->items[i]),
                                                      entry->events.items[i]}});
}

static void add_thread(gatherer *self, const tl_thread_total *thread)
{
    const tl_group *group = &thread->group;
    uint64_t kind = group->is_task      ? TL_THREAD_IS_TASK
                    : group->is_handler ? TL_THREAD_IS_HANDLER
                                        : 0;
    if (tl_group_has_figures(group))
        tl_count_set_add(
            &self->set, TL_COUNTS_THREADS,
            (tl_count_row){.thread = {add_text(self, thread->process_name),
                                      add_text(self, group->name), group->process,
                                      thread->process_use, group->id, thread->use, kind,
                                      add_text(self, group->function), group->own, group->samples,
                                      group->turns, group->guessed, group->asleep.cycles,
                                      group->asleep.time}});
}

/* Each cost that occurred is kept, since a median cannot be merged. */
static void add_handler(gatherer *self, const tl_handler_entry *entry)
{
    const tl_handler_total *total = &entry->total;
    uint64_t number = tl_count_set_add(
        &self->set, TL_COUNTS_HANDLERS,
        (tl_count_row){.handler = {add_text(self, total->name), add_text(self, total->function),
                                   total->number, total->count, total->tail_chained, total->nested,
                                   total->preempted}});
    for (uint64_t is_elapsed = 0; is_elapsed < 2; is_elapsed++) {
        for (size_t unit = 0; unit < TL_TIME_UNITS; unit++) {
            const tl_distribution *costs = &(is_elapsed ? entry->elapsed : entry->own)[unit];
            for (size_t i = 0; i < costs->rows.count; i++)
                tl_count_set_add(&self->set, TL_COUNTS_HANDLER_RUNS,
                                 (tl_count_row){.handler_run = {number, is_elapsed, unit,
                                                                costs->rows.items[i].value,
                                                                costs->rows.items[i].count}});
        }
    }
}

static void add_reports(gatherer *self)
{
    const tl_span_total *span;
    const tl_counter_total *counter;
    for (size_t i = 0; i < self->analysis->handlers.entries.count; i++)
        add_handler(self, self->analysis->handlers.entries.items[i]);
    for (size_t i = 0; (span = tl_analysis_span(self->analysis, i)); i++)
        if (!span->handler)
            tl_count_set_add(
                &self->set, TL_COUNTS_SPANS,
                (tl_count_row){.span = {add_text(self, span->name), span->in_ticks, span->count,
                                        span->total, span->least, span->most}});
    for (size_t i = 0; (counter = tl_analysis_counter(self->analysis, i)); i++)
        tl_count_set_add(
            &self->set, TL_COUNTS_COUNTERS,
            (tl_count_row){.counter = {add_text(self, counter->name), counter->wraps}});
}

static void add_decoded(gatherer *self)
{
    const tl_catalog *catalog = self->catalog;
    const tl_flow *flow = &self->analysis->flow;
    /* One that gave nothing leaves no mark, so a fleet may as well pass over it. */
    for (size_t i = 0; i < catalog->captures.count; i++)
        if (!catalog->captures.items[i]->counts &&
            !tl_capture_health(catalog->captures.items[i])->is_empty)
            add_recording(self, catalog->captures.items[i]);
    for (size_t i = 0; i < catalog->binaries.count; i++)
        for (size_t k = 0; k < catalog->binaries.items[i]->runs.count; k++)
            add_run(self, catalog->binaries.items[i]->runs.items[k]);
    for (size_t i = 0; i < catalog->functions.count; i++)
        add_function(self, catalog->functions.items[i]);
    for (size_t i = 0; i < flow->threads.totals.count; i++)
        add_thread(self, flow->threads.totals.items[i]);
    add_reports(self);
    self->totals.totals.instructions = self->analysis->summary.total.instructions;
    self->totals.totals.samples = self->analysis->summary.samples;
    self->totals.totals.has_ticks = flow->has_ticks;
    tl_count_set_add(&self->set, TL_COUNTS_TOTALS, self->totals);
}

static const char *write_counts(const tl_export *to)
{
    tl_catalog *catalog = &to->analysis->flow.catalog;
    const tl_stored *stored = &to->analysis->stored;
    gatherer self = {to->analysis, catalog, .path_prefixes = to->options->path_prefixes,
                     .binaries = tl_pool_new(&catalog->pool, (catalog->binaries.count + 1) *
                                                                 sizeof *self.binaries)};
    if (!self.binaries)
        return NULL;
    add_decoded(&self);
    for (size_t i = 0; i < stored->captures.count; i++)
        tl_counts_add_capture(&self.set, stored->captures.items[i]);
    bool fits =
        tl_count_set_join(&self.set, NULL) == TL_OK && tl_counts_file_write(&self.set, to->text);
    bool is_empty = fits && !self.set.tables[TL_COUNTS_TOTALS].items->totals.recordings;
    to->text->failed |= self.set.failed;
    tl_count_set_release(&self.set);
    if (!fits && !to->text->failed)
        return "the counts are past the limits of the format, so merge fewer of them";
    return is_empty ? "nothing could be decoded, or nothing passes the filters" : NULL;
}

const tl_exporter tl_counts_exporter = {{"counts", .purpose = "traceloom, to merge and use later"},
                                        TL_NEEDS_STACKS | TL_NEEDS_ONLY_SUMS | TL_NEEDS_EDGES,
                                        .write = write_counts};
