#include "output/contents.h"

#include "output/counts.h"
#include "resolution.h"
#include "table.h"

#include <inttypes.h>

enum { MOST_PROCESSES = 10 };

static uint64_t time_of(const tl_source *source, uint64_t ticks)
{
    return (uint64_t)tl_source_time(source, ticks) + (uint64_t)source->clock->shift;
}

static void add_span(cli_contents *self, const tl_source *source)
{
    cli_time_span own = {source->clock, time_of(source, source->totals->first_ticks),
                         time_of(source, source->totals->last_ticks)};
    for (size_t i = 0; i < self->spans.count; i++) {
        cli_time_span *span = &self->spans.items[i];
        if (!strcmp(span->clock->name, own.clock->name) &&
            !span->clock->hertz == !own.clock->hertz) {
            span->from = TL_MIN(span->from, own.from);
            span->to = TL_MAX(span->to, own.to);
            return;
        }
    }
    tl_vector_add(&self->spans, own);
}

static void add_cpu(cli_contents *self, int32_t cpu)
{
    for (size_t i = 0; i < self->cpus.count; i++)
        if (self->cpus.items[i] == cpu)
            return;
    tl_vector_add(&self->cpus, cpu);
}

static int by_number(const void *one, const void *other)
{
    return TL_COMPARE(*(const int32_t *)one, *(const int32_t *)other);
}

static void analyse(cli_contents *self, cli_run *run)
{
    tl_error error;
    tl_analysis *analysis =
        tl_analysis_new(&(tl_analysis_options){.size = sizeof(tl_analysis_options)}, &error);
    bool decoded = analysis && cli_input_decode(run, self->input, tl_analysis_visitor(analysis));
    if (decoded && tl_analysis_finish(analysis, &error) == TL_OK) {
        self->analysis = analysis;
        self->instructions = tl_analysis_summary(analysis)->total.instructions;
        return;
    }
    if (!analysis || decoded)
        cli_fail(run, &error);
    tl_analysis_free(analysis);
}

void cli_contents_read(cli_contents *self, cli_run *run, const cli_input *input)
{
    self->input = input;
    const tl_counts_summary *counts = tl_capture_counts(input->capture);
    if (counts) {
        self->instructions = counts->instructions;
        self->samples = counts->samples;
    } else if (!strcmp(tl_capture_format(input->capture), "perf"))
        analyse(self, run);
    else
        cli_input_decode(run, input, NULL);
    const tl_source *source;
    for (size_t i = 0; (source = tl_capture_source(input->capture, i)); i++) {
        const tl_totals *totals = source->totals;
        self->instructions += totals->instructions;
        self->samples +=
            totals->elements[TL_ELEMENT_SAMPLE] + totals->elements[TL_ELEMENT_PC_SAMPLE];
        if (totals->has_time)
            add_span(self, source);
        if (source->cpu >= 0 && source->bytes)
            add_cpu(self, source->cpu);
    }
    tl_vector_sort(&self->cpus, by_number);
    run->out.failed |= self->spans.failed || self->cpus.failed;
}

void cli_contents_release(cli_contents *self)
{
    tl_analysis_free(self->analysis);
    tl_vector_release(&self->spans);
    tl_vector_release(&self->cpus);
}

static const tl_group *group_at(const cli_contents *self, tl_group_kind kind, size_t index)
{
    return self->analysis ? tl_analysis_group(self->analysis, kind, index) : NULL;
}

static size_t count_groups(const cli_contents *self, tl_group_kind kind)
{
    size_t count = 0;
    while (group_at(self, kind, count))
        count++;
    return count;
}

bool cli_contents_need(const cli_contents *self, const tl_code_file *file)
{
    const tl_health *health = tl_capture_health(self->input->capture);
    const tl_group *group;
    for (size_t i = 0; i < health->missing_count; i++)
        if (!strcmp(health->missing[i].file->path, file->path))
            return true;
    for (size_t i = 0; (group = group_at(self, TL_BY_BINARY, i)); i++)
        if (group->samples && !strcmp(group->name, file->binary))
            return true;
    return false;
}

static void add_span_text(tl_text *out, const cli_time_span *span, bool names_clock)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double length = (double)(span->to - span->from);
    size_t unit = 0;
    for (; length >= 1000 && unit + 1 < TL_COUNT(units); unit++)
        length /= 1000;
    if (span->clock->hertz)
        tl_text_format(out, "  time %.*f %s", unit ? 3 : 0, length, units[unit]);
    else
        tl_text_format(out, "  time %" PRIu64 " ticks of unknown rate", span->to - span->from);
    tl_text_format(out, ", from %" PRIu64 " to %" PRIu64 "%s", span->from, span->to,
                   span->clock->hertz ? " ns" : "");
    if (names_clock) {
        tl_text_add(out, ", on the clock ");
        tl_text_add_shown(out, span->clock->name);
    }
    tl_text_add(out, "\n");
}

static void add_cpus_text(tl_text *out, const cli_contents *self)
{
    const int32_t *cpus = self->cpus.items;
    for (size_t first = 0, last = 0; first < self->cpus.count; first = ++last) {
        while (last + 1 < self->cpus.count && cpus[last + 1] - 1 == cpus[last])
            last++;
        tl_text_format(out, "%s%" PRId32, first ? ", " : "  CPUs ", cpus[first]);
        if (last > first)
            tl_text_format(out, "-%" PRId32, cpus[last]);
    }
    tl_text_add(out, self->cpus.count ? "\n" : "");
}

static void add_processes_text(tl_text *out, const cli_contents *self)
{
    size_t count = count_groups(self, TL_BY_PROCESS);
    size_t threads = count_groups(self, TL_BY_THREAD);
    if (count)
        tl_text_format(out, "  processes %zu, with %zu thread%s\n", count, threads,
                       threads == 1 ? "" : "s");
    for (size_t i = 0; i < TL_MIN(count, MOST_PROCESSES); i++) {
        const tl_group *process = group_at(self, TL_BY_PROCESS, i);
        double share = self->instructions
                           ? (double)process->own.instructions / (double)self->instructions
                           : (double)process->samples / (double)TL_MAX(self->samples, 1);
        tl_text_format(out, "    %5.1f%%  %7" PRIu32 "  ", 100 * share, process->id);
        tl_text_add_shown(out, *process->name ? process->name : "-");
        tl_text_add(out, "\n");
    }
    if (count > MOST_PROCESSES)
        tl_text_format(out, "    and %zu more, which traceloom profile --by process lists\n",
                       count - MOST_PROCESSES);
}

/* Gives each hint for the missing binaries once. */
static void add_hints_text(tl_text *out, const tl_capture *capture)
{
    tl_table given = {0};
    const tl_warning *warning;
    for (size_t i = 0; (warning = tl_capture_warning(capture, i)); i++) {
        const char *hint = tl_report_hint(warning->remedy);
        if (!hint || strcmp(warning->code, "missing_binary") != 0)
            continue;
        tl_table_slot *slot = tl_table_slot_for(&given, TL_KEY((uintptr_t)hint));
        if (slot && !slot->number++)
            tl_text_format(out, "    hint: %s\n", hint);
    }
    tl_table_release(&given);
}

static void add_health_text(tl_text *out, const tl_capture *capture)
{
    const tl_health *health = tl_capture_health(capture);
    if (health->missing_count)
        tl_text_add(out, "  ran but not found, with the share of the trace that each costs\n");
    for (size_t i = 0; i < health->missing_count; i++) {
        const tl_code_file *file = health->missing[i].file;
        tl_text_format(out, "    %5.1f%%  ", 100 * health->missing[i].share);
        tl_text_add_shown(out, file->binary);
        if (strcmp(file->problem, "not found") != 0) {
            tl_text_add(out, ": ");
            tl_text_add_shown(out, file->problem);
        }
        tl_text_add(out, "\n");
    }
    add_hints_text(out, capture);
    if (health->is_empty)
        tl_text_add(out, "  nothing could be decoded; traceloom stats says why\n");
    else if (health->is_lossy && !tl_capture_counts(capture))
        tl_text_add(out, "  not all of the trace could be decoded; traceloom stats says why\n");
}

void cli_contents_add_text(tl_text *out, const cli_contents *self)
{
    for (size_t i = 0; i < self->spans.count; i++)
        add_span_text(out, &self->spans.items[i], self->spans.count > 1);
    tl_text_add_resolution(out, "  ", self->input->capture);
    if (!self->spans.count && self->instructions && !tl_capture_counts(self->input->capture))
        tl_text_add(out, "  no timestamps, so --from and --to count each source's instructions\n");
    add_cpus_text(out, self);
    if (self->instructions)
        tl_text_format(out, "  instructions %" PRIu64 "\n", self->instructions);
    if (self->samples)
        tl_text_format(out, "  samples %" PRIu64 "\n", self->samples);
    add_processes_text(out, self);
    add_health_text(out, self->input->capture);
}

static void add_spans_json(tl_json *json, const cli_contents *self)
{
    tl_json_open(json, "times", "[");
    for (size_t i = 0; i < self->spans.count; i++) {
        const cli_time_span *span = &self->spans.items[i];
        tl_json_open(json, NULL, "{");
        tl_json_string(json, "clock", span->clock->name);
        tl_json_number(json, "from", span->from);
        tl_json_number(json, "to", span->to);
        tl_json_string(json, "unit", span->clock->hertz ? "ns" : "ticks");
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
}

static void add_processes_json(tl_json *json, const cli_contents *self)
{
    const tl_group *process;
    tl_json_open(json, "processes", "[");
    for (size_t i = 0; (process = group_at(self, TL_BY_PROCESS, i)); i++) {
        tl_json_open(json, NULL, "{");
        tl_json_number(json, "id", process->id);
        tl_json_string(json, "name", process->name);
        tl_json_number(json, "instructions", process->own.instructions);
        tl_json_number(json, "samples", process->samples);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
}

void cli_contents_add_json(tl_json *json, const cli_contents *self)
{
    const tl_health *health = tl_capture_health(self->input->capture);
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "path", self->input->path);
    tl_json_string(json, "format", tl_capture_format(self->input->capture));
    tl_json_number(json, "instructions", self->instructions);
    tl_json_number(json, "samples", self->samples);
    tl_json_flag(json, "lossy", health->is_lossy);
    add_spans_json(json, self);
    tl_json_resolution(json, self->input->capture);
    tl_json_open(json, "cpus", "[");
    for (size_t i = 0; i < self->cpus.count; i++)
        tl_json_signed(json, NULL, self->cpus.items[i]);
    tl_json_close(json, "]");
    add_processes_json(json, self);
    tl_json_missing_code(json, &self->input->capture, 1);
    cli_counts_add_json(json, self->input->capture);
    tl_json_close(json, "}");
}
