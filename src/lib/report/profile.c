/* The report of a profile. */
#include "report/profile.h"

#include "error.h"
#include "paths.h"
#include "report/report.h"
#include "resolution.h"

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

static void add_events(tl_cells to, const tl_analysis *analysis, const tl_function *function)
{
    const char *name;
    if (to.json)
        tl_json_open(to.json, "events", "{");
    for (size_t i = 0; (name = tl_analysis_event(analysis, i)); i++)
        tl_cells_count(to, name, function->events[i]);
    if (to.json)
        tl_json_close(to.json, "}");
    for (size_t i = 0; i < TL_COUNT(ratios); i++) {
        ptrdiff_t counted = event_named(analysis, ratios[i].counted);
        ptrdiff_t per = event_named(analysis, ratios[i].per);
        if (counted >= 0 && per >= 0)
            tl_cells_ratio(to, ratios[i].name, (double)function->events[counted],
                           function->events[per]);
    }
}

/* Text starts with the row's share of the instructions, or if there are none, of the samples. */
void tl_profile_start_row(tl_cells to, const tl_summary *summary, uint64_t instructions,
                          uint64_t samples)
{
    uint64_t total = summary->total.instructions;
    tl_cells_start(to);
    if (!to.json)
        tl_cells_ratio(to, "percent", 100 * (double)(total ? instructions : samples),
                       total ? total : summary->samples);
}

/* Each of these adds one row of a table, or returns false past the last. */
static bool add_function(tl_cells to, const tl_profile_report *self, size_t index)
{
    const tl_function *function = tl_analysis_function(self->analysis, index);
    const tl_summary *summary = self->summary;
    if (!function)
        return false;
    tl_profile_start_row(to, summary, function->own.instructions, function->samples);
    if (summary->total.instructions || to.json) {
        tl_cells_count(to, "instructions", function->own.instructions);
        tl_cells_count(to, "inclusive", function->inclusive.instructions);
        tl_cells_count(to, "calls", function->calls);
    }
    if (summary->total.cycles) {
        tl_cells_count(to, "cycles", function->own.cycles);
        tl_cells_count(to, "inclusive_cycles", function->inclusive.cycles);
    }
    if (summary->total.time) {
        tl_cells_count(to, summary->in_ticks ? "ticks" : "ns", function->own.time);
        tl_cells_count(to, summary->in_ticks ? "inclusive_ticks" : "inclusive_ns",
                       function->inclusive.time);
    }
    if (summary->samples) {
        tl_cells_count(to, "samples", function->samples);
        tl_cells_count(to, "inclusive_samples", function->inclusive_samples);
    }
    if (tl_analysis_event(self->analysis, 0))
        add_events(to, self->analysis, function);
    if (to.json) {
        tl_json_address(to.json, "address", function->address);
        tl_json_string(to.json, "path", function->path);
        tl_json_string(to.json, "binary", function->binary);
        if (*function->build_id)
            tl_json_string(to.json, "build_id", function->build_id);
    } else if (self->binary_width) {
        tl_cells_text(to, "binary", tl_base_name(function->binary), self->binary_width);
    }
    tl_cells_end(to, "function", function->name);
    return true;
}

static bool add_span(tl_cells to, const tl_profile_report *self, size_t index)
{
    const tl_span_total *span = tl_analysis_span(self->analysis, index);
    /* Text has a table of its own for handlers, so only another span calls for a heading. */
    while (to.is_heading && span && span->handler)
        span = tl_analysis_span(self->analysis, ++index);
    if (!span || (span->handler && !to.json))
        return span;
    tl_cells_start(to);
    tl_cells_count(to, "count", span->count);
    tl_cells_count(to, "minimum", span->least);
    tl_cells_ratio(to, "mean", (double)span->total, span->count);
    tl_cells_count(to, "maximum", span->most);
    tl_cells_count(to, "total", span->total);
    tl_cells_text(to, "unit",
                  span->in_cycles  ? "cycles"
                  : span->in_ticks ? "ticks"
                                   : "ns",
                  strlen("ticks"));
    if (span->handler && span->handler->function)
        tl_cells_text(to, "function", span->handler->function, 0);
    tl_cells_end(to, "span", span->name);
    return true;
}

static bool add_counter(tl_cells to, const tl_profile_report *self, size_t index)
{
    const tl_counter_total *counter = tl_analysis_counter(self->analysis, index);
    if (!counter)
        return false;
    tl_cells_start(to);
    tl_cells_count(to, "wraps", counter->wraps);
    tl_cells_end(to, "counter", counter->name);
    return true;
}

typedef struct table {
    const char *key;
    bool (*add_row)(tl_cells to, const tl_profile_report *self, size_t index);
    const char *lack; /* It says why the table may have no rows. */
} table;

enum { FUNCTIONS, SPANS, COUNTERS, HANDLERS, THREADS, PROCESSES, BINARIES, LINES };

static const table tables[] = {
    [FUNCTIONS] = {"functions", add_function, NULL},
    [SPANS] = {"spans", add_span, NULL},
    [COUNTERS] = {"counters", add_counter, NULL},
    [HANDLERS] = {"handlers", tl_profile_handler_row, NULL},
    [THREADS] = {"threads", tl_profile_thread_row, "there is no instruction trace and no sample"},
    [PROCESSES] = {"processes", tl_profile_process_row, "only a perf.data names them"},
    [BINARIES] = {"binaries", tl_profile_binary_row, "there is no instruction trace and no sample"},
    [LINES] = {"lines", tl_profile_line_row,
               "they need instruction trace, and binaries that have debug information"},
};

static bool is_coarser(const tl_capture *one, const tl_capture *other)
{
    tl_resolution a = tl_capture_resolution(one);
    tl_resolution b = tl_capture_resolution(other);
    int order = TL_COMPARE(tl_capture_health(other)->is_empty, tl_capture_health(one)->is_empty);
    order = order ? order : TL_COMPARE(a.readings.value, b.readings.value);
    return order ? order > 0 : a.timestamps.value > b.timestamps.value;
}

/* One that gave nothing has no say. */
static const tl_capture *coarsest_capture(tl_capture *const *captures, size_t count)
{
    const tl_capture *found = *captures;
    for (size_t i = 1; i < count; i++)
        found = is_coarser(captures[i], found) ? captures[i] : found;
    return found;
}

static void add_json(tl_json *json, const tl_profile_report *self, const tl_capture *coarsest,
                     bool with_lines)
{
    tl_json_open(json, NULL, "{");
    tl_json_number(json, "instructions", self->summary->total.instructions);
    tl_json_number(json, "samples", self->summary->samples);
    tl_json_flag(json, "sampled", self->summary->samples);
    if (self->summary->asleep.cycles)
        tl_json_number(json, "asleep_cycles", self->summary->asleep.cycles);
    if (self->summary->asleep.time)
        tl_json_number(json, self->summary->in_ticks ? "asleep_ticks" : "asleep_ns",
                       self->summary->asleep.time);
    tl_json_resolution(json, coarsest);
    for (const table *at = tables; at < tables + TL_COUNT(tables); at++) {
        if (at == &tables[LINES] && !with_lines)
            continue;
        tl_json_open(json, at->key, "[");
        for (size_t i = 0; at->add_row((tl_cells){json->text, json, false}, self, i);)
            i++;
        tl_json_close(json, "]");
    }
}

/* Returns whether the table has any rows. */
static bool add_table(tl_text *out, const tl_profile_report *self, const table *chosen)
{
    size_t count = 0;
    chosen->add_row((tl_cells){out, NULL, true}, self, 0);
    while (chosen->add_row((tl_cells){out, NULL, false}, self, count))
        count++;
    return count;
}

static void add_firmware(tl_text *out, const tl_profile_report *self, const table *chosen)
{
    bool has_threads = self->has_firmware && tl_analysis_group(self->analysis, TL_BY_THREAD, 1);
    if (has_threads && chosen == &tables[FUNCTIONS]) {
        tl_text_add(out, tl_analysis_function(self->analysis, 0) ? "\n" : "");
        add_table(out, self, &tables[THREADS]);
    }
    tl_profile_add_sleep(out, self->summary);
    tl_text_add(out, has_threads && tl_analysis_handler(self->analysis, 0) ? "\n" : "");
    add_table(out, self, &tables[HANDLERS]);
}

/* Returns whether the chosen table has any rows. */
static bool add_text(tl_text *out, const tl_profile_report *self, const tl_capture *coarsest,
                     const table *chosen)
{
    if (self->summary->samples && chosen != &tables[LINES])
        tl_text_format(out, "Samples and events are sampled, not exact: %" PRIu64 " samples.\n",
                       self->summary->samples);
    bool has_rows = add_table(out, self, chosen);
    if (has_rows && self->summary->total.time && chosen != &tables[LINES])
        tl_text_add_resolution(out, "Time has a ", coarsest);
    if (chosen == &tables[FUNCTIONS] || (has_rows && chosen == &tables[THREADS]))
        add_firmware(out, self, chosen);
    if (chosen == &tables[FUNCTIONS]) {
        add_table(out, self, &tables[SPANS]);
        add_table(out, self, &tables[COUNTERS]);
    }
    return has_rows;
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

/* Release its lines afterwards. */
static tl_profile_report prepare(const tl_analysis *analysis, bool with_lines, tl_text *out)
{
    tl_profile_report self = {analysis, tl_analysis_summary(analysis),
                              .binary_width = binary_width(analysis)};
    const tl_group *thread;
    for (size_t i = 0; (thread = tl_analysis_group(analysis, TL_BY_THREAD, i)); i++) {
        self.has_firmware |= thread->is_task || thread->is_handler;
        self.has_guesses |= thread->guessed > 0;
    }
    if (with_lines)
        tl_profile_sum_lines(&self);
    out->failed |= self.lines.failed;
    return self;
}

char *tl_report_profile(tl_capture *const *captures, size_t count, const tl_analysis *analysis,
                        bool with_lines, tl_error *error)
{
    tl_json json = {.text = &(tl_text){0}};
    tl_profile_report self = prepare(analysis, with_lines, json.text);
    add_json(&json, &self, coarsest_capture(captures, count), with_lines);
    tl_vector_release(&self.lines);
    return tl_report_end(&json, captures, count, error);
}

char *tl_report_profile_text(tl_capture *const *captures, size_t count, const tl_analysis *analysis,
                             tl_profile_table which, tl_error *error)
{
    static const size_t places[] = {[TL_PROFILE_BY_FUNCTION] = FUNCTIONS,
                                    [TL_PROFILE_BY_THREAD] = THREADS,
                                    [TL_PROFILE_BY_PROCESS] = PROCESSES,
                                    [TL_PROFILE_BY_BINARY] = BINARIES,
                                    [TL_PROFILE_BY_LINE] = LINES};
    if ((size_t)which >= TL_COUNT(places)) {
        tl_fail(error, TL_ERROR_ARGUMENT, "a profile has no such table");
        return NULL;
    }
    const table *chosen = &tables[places[which]];
    tl_text out = {0};
    tl_profile_report self = prepare(analysis, which == TL_PROFILE_BY_LINE, &out);
    bool has_rows = add_text(&out, &self, coarsest_capture(captures, count), chosen);
    tl_vector_release(&self.lines);
    if (has_rows || !chosen->lack || out.failed)
        return tl_report_take(&out, error);
    tl_text_release(&out);
    tl_fail(error, TL_ERROR_FORMAT, "found no %s: %s", chosen->key, chosen->lack);
    return NULL;
}
