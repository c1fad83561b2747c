#include "commands/commands.h"
#include "output/calls.h"
#include "output/columns.h"
#include "output/resolution.h"
#include "paths.h"

#include <inttypes.h>

static const struct ratio {
    const char *name;
    const char *counted;
    const char *per;
} ratios[] = {
    {"instructions_per_cycle", "instructions", "cycles"},
    {"cache_miss_rate", "cache-misses", "cache-references"},
    {"branch_miss_rate", "branch-misses", "branches"},
    {"branch_miss_rate", "branch-misses", "branch-instructions"},
};

/* The event of this name, whatever modifiers follow it; or -1. */
static ptrdiff_t event_named(const tl_analysis *analysis, const char *wanted)
{
    const char *name;
    for (size_t i = 0; (name = tl_analysis_event(analysis, i)); i++) {
        /* perf may name the PMU too, as in "armv8_cortex_a53/cycles/". */
        const char *slash = strchr(name, '/');
        name = slash ? slash + 1 : name;
        name += strncmp(name, "cpu-cycles", 10) ? 0 : 4;
        if (strcspn(name, ":/,") == strlen(wanted) && !strncmp(name, wanted, strlen(wanted)))
            return (ptrdiff_t)i;
    }
    return -1;
}

/* What one source line cost, in all the functions that it is in. */
typedef struct line_cost {
    const tl_coverage *costliest; /* This is the line in the function where it cost most. */
    uint64_t instructions;
    uint64_t count;
    size_t functions;
} line_cost;

typedef struct profile {
    const tl_analysis *analysis;
    const tl_summary *summary;
    size_t binary_width; /* This is 0 if all the functions are in one binary. */
    bool has_firmware;   /* Some threads are its tasks or handlers. */
    bool has_guesses;
    TL_VECTOR(line_cost) lines;
} profile;

static void add_events(cli_row to, const tl_analysis *analysis, const tl_function *function)
{
    const char *name;
    if (to.json)
        tl_json_open(to.json, "events", "{");
    for (size_t i = 0; (name = tl_analysis_event(analysis, i)); i++)
        cli_row_count(to, name, function->events[i]);
    if (to.json)
        tl_json_close(to.json, "}");
    for (size_t i = 0; i < TL_COUNT(ratios); i++) {
        ptrdiff_t counted = event_named(analysis, ratios[i].counted);
        ptrdiff_t per = event_named(analysis, ratios[i].per);
        if (counted >= 0 && per >= 0)
            cli_row_ratio(to, ratios[i].name, (double)function->events[counted],
                          function->events[per]);
    }
}

/* Text starts with the row's share of the instructions, or if there are none, of the samples. */
static void start_row(cli_row to, const tl_summary *summary, uint64_t instructions,
                      uint64_t samples)
{
    uint64_t total = summary->total.instructions;
    cli_row_start(to);
    if (!to.json)
        cli_row_ratio(to, "percent", 100 * (double)(total ? instructions : samples),
                      total ? total : summary->samples);
}

/* Each of these adds one row of a table, or returns false past the last. */
static bool add_function(cli_row to, const profile *self, size_t index)
{
    const tl_function *function = tl_analysis_function(self->analysis, index);
    const tl_summary *summary = self->summary;
    if (!function)
        return false;
    start_row(to, summary, function->own.instructions, function->samples);
    if (summary->total.instructions || to.json) {
        cli_row_count(to, "instructions", function->own.instructions);
        cli_row_count(to, "inclusive", function->inclusive.instructions);
        cli_row_count(to, "calls", function->calls);
    }
    if (summary->total.cycles) {
        cli_row_count(to, "cycles", function->own.cycles);
        cli_row_count(to, "inclusive_cycles", function->inclusive.cycles);
    }
    if (summary->total.time) {
        cli_row_count(to, summary->in_ticks ? "ticks" : "ns", function->own.time);
        cli_row_count(to, summary->in_ticks ? "inclusive_ticks" : "inclusive_ns",
                      function->inclusive.time);
    }
    if (summary->samples) {
        cli_row_count(to, "samples", function->samples);
        cli_row_count(to, "inclusive_samples", function->inclusive_samples);
    }
    if (tl_analysis_event(self->analysis, 0))
        add_events(to, self->analysis, function);
    if (to.json) {
        tl_json_address(to.json, "address", function->address);
        tl_json_string(to.json, "path", function->path);
        tl_json_string(to.json, "binary", function->binary);
    } else if (self->binary_width) {
        cli_row_text(to, "binary", tl_base_name(function->binary), self->binary_width);
    }
    cli_row_end(to, "function", function->name);
    return true;
}

static bool add_span(cli_row to, const profile *self, size_t index)
{
    const tl_span_total *span = tl_analysis_span(self->analysis, index);
    if (!span)
        return false;
    /* Text has a table of its own for handlers. */
    if (span->handler && !to.json)
        return !to.is_heading || add_span(to, self, index + 1);
    cli_row_start(to);
    cli_row_count(to, "count", span->count);
    cli_row_count(to, "minimum", span->least);
    cli_row_ratio(to, "mean", (double)span->total, span->count);
    cli_row_count(to, "maximum", span->most);
    cli_row_count(to, "total", span->total);
    cli_row_text(to, "unit",
                 span->in_cycles  ? "cycles"
                 : span->in_ticks ? "ticks"
                                  : "ns",
                 strlen("ticks"));
    if (span->handler && span->handler->function)
        cli_row_text(to, "function", span->handler->function, 0);
    cli_row_end(to, "span", span->name);
    return true;
}

/* Sleep and shares of time go by cycles, where those are traced. */
static uint64_t length_of(const tl_summary *summary, tl_cost cost)
{
    return summary->total.cycles ? cost.cycles : cost.time;
}

static void add_spread_json(tl_json *json, const char *prefix, tl_time_unit unit,
                            const tl_spread *spread)
{
    char key[32];
    *tl_put(tl_put(key, prefix), cli_unit_key(unit)) = '\0';
    if (!spread->count)
        return;
    tl_json_open(json, key, "{");
    tl_json_number(json, "count", spread->count);
    tl_json_number(json, "minimum", spread->minimum);
    tl_json_number(json, "median", spread->median);
    tl_json_number(json, "p99", spread->p99);
    tl_json_number(json, "maximum", spread->maximum);
    tl_json_number(json, "total", spread->total);
    tl_json_close(json, "}");
}

/* A table with many columns has narrower ones. A figure that is not known is a dash. */
static void add_narrow(cli_row to, const char *heading, uint64_t value, bool is_known)
{
    enum { WIDTH = 7 };
    char digits[24] = "-";
    if (is_known)
        *tl_put_decimal(digits, value) = '\0';
    tl_text_format(to.out, "%*s  ", (int)TL_MAX(strlen(heading), WIDTH),
                   to.is_heading ? heading : digits);
}

static void add_handler_text(cli_row to, const tl_summary *summary, const tl_handler_total *handler)
{
    const tl_spread *own = &handler->own[handler->unit];
    const tl_spread *elapsed = &handler->elapsed[handler->unit];
    add_narrow(to, "count", handler->count, true);
    add_narrow(to, "nested", handler->nested, true);
    add_narrow(to, "chained", handler->tail_chained, true);
    add_narrow(to, "preempted", handler->preempted, true);
    add_narrow(to, "own_min", own->minimum, own->count);
    add_narrow(to, "own_median", own->median, own->count);
    add_narrow(to, "own_max", own->maximum, own->count);
    add_narrow(to, "elapsed_min", elapsed->minimum, elapsed->count);
    add_narrow(to, "elapsed_median", elapsed->median, elapsed->count);
    add_narrow(to, "elapsed_max", elapsed->maximum, elapsed->count);
    cli_row_text(to, "unit", elapsed->count ? cli_unit_key(handler->unit) : "-",
                 strlen(length_of(summary, summary->thread_total) ? "cycles" : "instructions"));
}

/* `function` may be NULL. */
static void end_thread_row(cli_row to, const char *heading, const char *name, const char *function)
{
    tl_text both = {0};
    if (function && to.json)
        tl_json_string(to.json, "function", function);
    else if (function && strcmp(function, name) != 0)
        tl_text_format(&both, "%s (%s)", name, function);
    cli_row_end(to, heading, both.size ? tl_text_string(&both) : name);
    to.out->failed |= both.failed;
    tl_text_release(&both);
}

static bool add_handler(cli_row to, const profile *self, size_t index)
{
    const tl_handler_total *handler = tl_analysis_handler(self->analysis, index);
    if (!handler)
        return false;
    cli_row_start(to);
    if (to.json) {
        tl_json_number(to.json, "number", handler->number);
        tl_json_number(to.json, "count", handler->count);
        tl_json_number(to.json, "nested", handler->nested);
        tl_json_number(to.json, "tail_chained", handler->tail_chained);
        tl_json_number(to.json, "preempted", handler->preempted);
        tl_json_string(to.json, "unit", cli_unit_key(handler->unit));
        for (tl_time_unit unit = 0; unit <= TL_TIME_INSTRUCTIONS; unit++) {
            add_spread_json(to.json, "own_", unit, &handler->own[unit]);
            add_spread_json(to.json, "elapsed_", unit, &handler->elapsed[unit]);
        }
    } else {
        add_handler_text(to, self->summary, handler);
    }
    end_thread_row(to, "handler", handler->name, handler->function);
    return true;
}

static bool add_counter(cli_row to, const profile *self, size_t index)
{
    const tl_counter_total *counter = tl_analysis_counter(self->analysis, index);
    if (!counter)
        return false;
    cli_row_start(to);
    cli_row_count(to, "wraps", counter->wraps);
    cli_row_end(to, "counter", counter->name);
    return true;
}

static void add_firmware_figures(cli_row to, const profile *self, const tl_group *thread)
{
    const tl_summary *summary = self->summary;
    uint64_t total = length_of(summary, summary->thread_total);
    if (total)
        cli_row_ratio(to, "percent_of_time", 100 * (double)length_of(summary, thread->own), total);
    if (length_of(summary, summary->asleep))
        cli_row_count(to, "asleep", length_of(summary, thread->asleep));
    cli_row_count(to, "turns", thread->turns);
    if (self->has_guesses)
        cli_row_count(to, "guessed", thread->guessed);
    if (to.json && (thread->is_task || thread->is_handler))
        tl_json_string(to.json, "kind", thread->is_task ? "task" : "handler");
}

static bool add_group(cli_row to, const profile *self, tl_group_kind kind, size_t index)
{
    static const char *const headings[] = {
        [TL_BY_THREAD] = "thread", [TL_BY_PROCESS] = "process", [TL_BY_BINARY] = "binary"};
    const tl_group *group = tl_analysis_group(self->analysis, kind, index);
    const tl_summary *summary = self->summary;
    if (!group)
        return false;
    bool has_firmware = kind == TL_BY_THREAD && self->has_firmware;
    if (summary->total.instructions || summary->samples || to.json)
        start_row(to, summary, group->own.instructions, group->samples);
    if (summary->total.instructions || to.json)
        cli_row_count(to, "instructions", group->own.instructions);
    if (summary->total.cycles)
        cli_row_count(to, "cycles", group->own.cycles);
    if (summary->total.time || (has_firmware && summary->thread_total.time))
        cli_row_count(to, summary->in_ticks ? "ticks" : "ns", group->own.time);
    if (summary->samples)
        cli_row_count(to, "samples", group->samples);
    if (has_firmware)
        add_firmware_figures(to, self, group);
    if (kind == TL_BY_THREAD && (to.json || !has_firmware))
        cli_row_count(to, "process", group->process);
    if (kind != TL_BY_BINARY)
        cli_row_count(to, "id", group->id);
    end_thread_row(to, headings[kind], *group->name || to.json ? group->name : "-",
                   group->function);
    return true;
}

static bool add_thread(cli_row to, const profile *self, size_t index)
{
    return add_group(to, self, TL_BY_THREAD, index);
}

static bool add_process(cli_row to, const profile *self, size_t index)
{
    return add_group(to, self, TL_BY_PROCESS, index);
}

static bool add_binary(cli_row to, const profile *self, size_t index)
{
    return add_group(to, self, TL_BY_BINARY, index);
}

static bool add_line(cli_row to, const profile *self, size_t index)
{
    if (index >= self->lines.count)
        return false;
    const line_cost *cost = &self->lines.items[index];
    const tl_coverage *line = cost->costliest;
    start_row(to, self->summary, cost->instructions, 0);
    cli_row_count(to, "instructions", cost->instructions);
    cli_row_count(to, "runs", cost->count);
    tl_text name = {0};
    tl_text_format(&name, "%s:%" PRIu32, line->file, line->line);
    if (to.json) {
        tl_json_string(to.json, "file", line->file);
        tl_json_number(to.json, "line", line->line);
        tl_json_string(to.json, "function", line->function->name);
    } else {
        tl_text_format(&name, "  in %s", line->function->name);
        if (cost->functions > 1)
            tl_text_format(&name, " and %zu more", cost->functions - 1);
    }
    cli_row_end(to, "line", tl_text_string(&name));
    to.out->failed |= name.failed;
    tl_text_release(&name);
    return true;
}

typedef struct table {
    const char *by;
    const char *key;
    bool (*add_row)(cli_row to, const profile *self, size_t index);
    const char *lack; /* It says why the table may have no rows. */
} table;

enum { FUNCTIONS, SPANS, COUNTERS, HANDLERS, THREADS, PROCESSES, BINARIES, LINES };

static const table tables[] = {
    [FUNCTIONS] = {"function", "functions", add_function, NULL},
    [SPANS] = {NULL, "spans", add_span, NULL},
    [COUNTERS] = {NULL, "counters", add_counter, NULL},
    [HANDLERS] = {NULL, "handlers", add_handler, NULL},
    [THREADS] = {"thread", "threads", add_thread, "there is no instruction trace and no sample"},
    [PROCESSES] = {"process", "processes", add_process, "only a perf.data names them"},
    [BINARIES] = {"binary", "binaries", add_binary, "there is no instruction trace and no sample"},
    [LINES] = {"line", "lines", add_line,
               "they need instruction trace, and binaries that have debug information"},
};

static const table *find_table(const char *by)
{
    for (size_t i = 0; i < TL_COUNT(tables); i++)
        if (tables[i].by && !strcmp(tables[i].by, by))
            return &tables[i];
    return NULL;
}

static const tl_capture *coarsest_capture(const cli_run *run)
{
    const tl_capture *found = run->inputs->capture;
    for (size_t i = 1; i < run->input_count; i++)
        if (tl_capture_resolution(run->inputs[i].capture).readings.value >
            tl_capture_resolution(found).readings.value)
            found = run->inputs[i].capture;
    return found;
}

static void print_json(cli_run *run, const profile *self, const table *chosen)
{
    tl_json json = {.text = &run->out};
    tl_json_open(&json, NULL, "{");
    tl_json_number(&json, "instructions", self->summary->total.instructions);
    tl_json_number(&json, "samples", self->summary->samples);
    tl_json_flag(&json, "sampled", self->summary->samples);
    if (self->summary->asleep.cycles)
        tl_json_number(&json, "asleep_cycles", self->summary->asleep.cycles);
    if (self->summary->asleep.time)
        tl_json_number(&json, self->summary->in_ticks ? "asleep_ticks" : "asleep_ns",
                       self->summary->asleep.time);
    cli_add_resolution_json(&json, coarsest_capture(run));
    for (const table *at = tables; at < tables + TL_COUNT(tables); at++) {
        if (at == &tables[LINES] && at != chosen)
            continue;
        tl_json_open(&json, at->key, "[");
        for (size_t i = 0; at->add_row((cli_row){&run->out, &json, false}, self, i);)
            i++;
        tl_json_close(&json, "]");
    }
    cli_run_end_json(run, &json);
}

/* Returns whether the table has any rows. */
static bool print_table(tl_text *out, const profile *self, const table *chosen)
{
    size_t count = 0;
    chosen->add_row((cli_row){out, NULL, true}, self, 0);
    while (chosen->add_row((cli_row){out, NULL, false}, self, count))
        count++;
    return count;
}

static void print_sleep(tl_text *out, const tl_summary *summary)
{
    uint64_t asleep = length_of(summary, summary->asleep);
    tl_time_unit unit = summary->total.cycles ? TL_TIME_CYCLES
                        : summary->in_ticks   ? TL_TIME_TICKS
                                              : TL_TIME_NANOSECONDS;
    if (asleep)
        tl_text_format(out, "Asleep for about %s, which is %.1f%% of the time.\n",
                       tl_duration_format((tl_time){asleep, unit}).text,
                       100 * (double)asleep / (double)length_of(summary, summary->thread_total));
}

static void print_firmware(tl_text *out, const profile *self, const table *chosen)
{
    bool has_threads = self->has_firmware && tl_analysis_group(self->analysis, TL_BY_THREAD, 1);
    if (has_threads && chosen == &tables[FUNCTIONS]) {
        tl_text_add(out, tl_analysis_function(self->analysis, 0) ? "\n" : "");
        print_table(out, self, &tables[THREADS]);
    }
    print_sleep(out, self->summary);
    tl_text_add(out, has_threads && tl_analysis_handler(self->analysis, 0) ? "\n" : "");
    print_table(out, self, &tables[HANDLERS]);
}

static void print_text(cli_run *run, const profile *self, const table *chosen)
{
    if (self->summary->samples && chosen != &tables[LINES])
        tl_text_format(&run->out,
                       "Samples and events are sampled, not exact: %" PRIu64 " samples.\n",
                       self->summary->samples);
    bool has_rows = print_table(&run->out, self, chosen);
    if (has_rows && self->summary->total.time && chosen != &tables[LINES])
        cli_add_resolution(&run->out, "Time has a ", coarsest_capture(run));
    if (chosen == &tables[FUNCTIONS] || (has_rows && chosen == &tables[THREADS]))
        print_firmware(&run->out, self, chosen);
    if (chosen == &tables[FUNCTIONS]) {
        print_table(&run->out, self, &tables[SPANS]);
        print_table(&run->out, self, &tables[COUNTERS]);
    } else if (!has_rows && !run->empty) {
        cli_say("found no %s: %s", chosen->key, chosen->lack);
        run->empty = true;
    }
}

static size_t binary_width(const tl_analysis *analysis)
{
    enum { WIDEST = 32 };
    const tl_group *binary;
    size_t width = 0;
    for (size_t i = 0; (binary = tl_analysis_group(analysis, TL_BY_BINARY, i)); i++)
        width = TL_MAX(width, strlen(tl_base_name(binary->name)));
    return tl_analysis_group(analysis, TL_BY_BINARY, 1) ? TL_MIN(width, WIDEST) : 0;
}

static int by_place(const tl_coverage *one, const tl_coverage *other)
{
    int order = strcmp(one->file, other->file);
    return order ? order : TL_COMPARE(one->line, other->line);
}

static int by_cost(const void *one, const void *other)
{
    const line_cost *a = one;
    const line_cost *b = other;
    int order = TL_COMPARE(b->instructions, a->instructions);
    return order ? order : by_place(a->costliest, b->costliest);
}

/* A line that was inlined is in several functions, whose entries come one after the other. */
static void sum_lines(profile *self)
{
    const tl_coverage *line;
    line_cost *sum = NULL;
    for (size_t i = 0; (line = tl_analysis_coverage(self->analysis, i)); i++) {
        if (line->kind != TL_COVERAGE_LINE || !line->instructions)
            continue;
        if (!sum || by_place(sum->costliest, line)) {
            if (!tl_vector_add(&self->lines, (line_cost){.costliest = line}))
                return;
            sum = tl_vector_last(&self->lines);
        }
        if (line->instructions > sum->costliest->instructions)
            sum->costliest = line;
        sum->instructions += line->instructions;
        sum->count += line->count;
        sum->functions++;
    }
    tl_vector_sort(&self->lines, by_cost);
}

static void explain_empty(cli_run *run)
{
    if (run->request->filters.kinds)
        cli_say_no_match(&run->request->filters);
    else
        cli_say("there is nothing to profile: no instruction trace, no sample, and no span with "
                "both ends and a time");
    run->empty = true;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    const table *chosen = request->by ? find_table(request->by) : &tables[FUNCTIONS];
    if (!chosen) {
        cli_say("--by takes function, thread, process, binary or line, not \"%s\"", request->by);
        run->misused = true;
        return;
    }
    tl_analysis *analysis = cli_analyse(
        run, NULL, TL_GATHER_NO_TREE | (chosen == &tables[LINES] ? TL_GATHER_COUNTS : 0));
    if (!analysis)
        return;
    if (!tl_analysis_function(analysis, 0) && !tl_analysis_span(analysis, 0) &&
        !tl_analysis_counter(analysis, 0) && !tl_analysis_group(analysis, TL_BY_THREAD, 0))
        explain_empty(run);
    profile self = {analysis, tl_analysis_summary(analysis),
                    .binary_width = binary_width(analysis)};
    const tl_group *thread;
    for (size_t i = 0; (thread = tl_analysis_group(analysis, TL_BY_THREAD, i)); i++) {
        self.has_firmware |= thread->is_task || thread->is_handler;
        self.has_guesses |= thread->guessed > 0;
    }
    if (chosen == &tables[LINES])
        sum_lines(&self);
    run->out.failed |= self.lines.failed;
    (request->json ? print_json : print_text)(run, &self, chosen);
    tl_vector_release(&self.lines);
    tl_analysis_free(analysis);
}

const cli_command cli_profile = {
    "profile",
    "exact counts per function, thread, process, binary or line, and totals per span",
    "Several captures are summed. Cycles and time are shared out over the instructions between\n"
    "two counts in the trace. Firmware also gets a table of its tasks, and one of its handlers.\n\n"
    "  --by WHAT            function (the default), thread, process, binary or line.\n"
    "                       JSON always has the first four.\n",
    "  traceloom profile perf.data --symfs root/ | head\n"
    "  traceloom profile perf.data --symfs root/ --process nginx --by thread\n"
    "  traceloom profile swo.bin --elf firmware.elf --json\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
};
