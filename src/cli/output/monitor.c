#include "output/monitor.h"

#include "call_json.h"

#include <inttypes.h>

enum { FUNCTIONS, HANDLERS, VALUES, LINES, PARTS };
enum { USUAL_ROWS = 20, USUAL_LINES = 10, NARROW = 72 };

typedef struct printer {
    tl_text *out;
    const cli_top_view *view;
    const tl_monitor_table *table;
    const char *heading; /* Each starts with this. */
    bool is_narrow; /* Handlers then have only their longest run, which leaves room for names. */
} printer;

static const char *weight_name(const tl_monitor_table *table)
{
    return table->is_sampled ? "samples" : "instructions";
}

static bool is_live(const printer *self)
{
    return self->view->period > 0;
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static void end_row(const printer *self, const char *name)
{
    tl_text_add(self->out, "  ");
    tl_text_add_shown(self->out, name);
    tl_text_add(self->out, "\n");
}

static void add_count(const printer *self, tl_monitor_count count)
{
    if (is_live(self))
        tl_text_format(self->out, "%6.0f", (double)count.recent / self->view->period);
    tl_text_format(self->out, " %9" PRIu64, count.total);
}

static void start_counts(const printer *self)
{
    tl_text_format(self->out, "%s%s     count", self->heading, is_live(self) ? " per_s" : "");
}

static void add_functions(const printer *self, size_t count)
{
    const tl_monitor_count *whole = &self->table->weight;
    tl_text_format(self->out, "%s%s   percent %14s  function\n", self->heading,
                   is_live(self) ? "   now" : "", weight_name(self->table));
    for (size_t i = 0; i < count; i++) {
        const tl_monitor_function *row = tl_monitor_function_at(self->view->monitor, i);
        if (is_live(self))
            tl_text_format(self->out, "%6.1f", percent(row->count.recent, whole->recent));
        tl_text_format(self->out, " %9.1f %14" PRIu64, percent(row->count.total, whole->total),
                       row->count.total);
        end_row(self, row->name);
    }
}

static void add_time(const printer *self, const tl_monitor_handler *row, double time)
{
    if (row->timed)
        tl_text_format(self->out, " %7.0f", time);
    else
        tl_text_format(self->out, " %7s", "-");
}

static void add_handlers(const printer *self, size_t count)
{
    start_counts(self);
    tl_text_add(self->out, self->is_narrow ? "" : " minimum    mean");
    tl_text_add(self->out, " maximum unit    handler\n");
    for (size_t i = 0; i < count; i++) {
        const tl_monitor_handler *row = tl_monitor_handler_at(self->view->monitor, i);
        add_count(self, row->count);
        if (!self->is_narrow) {
            add_time(self, row, (double)row->least);
            add_time(self, row, (double)row->sum / (double)TL_MAX(row->timed, 1U));
        }
        add_time(self, row, (double)row->most);
        tl_text_format(self->out, " %-6s%s", row->timed ? tl_unit_key(row->unit) : "",
                       *row->function ? "  " : "");
        tl_text_add_shown(self->out, row->function);
        end_row(self, row->name);
    }
}

static void add_values(const printer *self, size_t count)
{
    start_counts(self);
    tl_text_add(self->out, "  latest value\n");
    for (size_t i = 0; i < count; i++) {
        const tl_monitor_value *row = tl_monitor_value_at(self->view->monitor, i);
        add_count(self, row->count);
        tl_text_add(self->out, "  ");
        tl_text_add_shown(self->out, row->name);
        tl_text_add(self->out, " = ");
        tl_text_add_shown(self->out, row->text);
        tl_text_add(self->out, "\n");
    }
}

static void add_lines(const printer *self, size_t count)
{
    tl_text_format(self->out, "%s      line  text\n", self->heading);
    for (size_t i = self->table->line_count - count; i < self->table->line_count; i++) {
        const tl_monitor_line *row = tl_monitor_line_at(self->view->monitor, i);
        tl_text_format(self->out, "%10" PRIu64, row->number);
        end_row(self, row->text);
    }
}

static void (*const add_part[PARTS])(const printer *, size_t) = {add_functions, add_handlers,
                                                                 add_values, add_lines};

static void count_rows(const tl_monitor_table *table, size_t counts[PARTS])
{
    counts[FUNCTIONS] = table->function_count;
    counts[HANDLERS] = table->handler_count;
    counts[VALUES] = table->value_count;
    counts[LINES] = table->line_count;
}

static void add_title(const printer *self)
{
    const tl_monitor_table *table = self->table;
    unsigned long seconds = (unsigned long)self->view->seconds;
    if (is_live(self))
        tl_text_format(self->out, "%lu:%02lu:%02lu  ", seconds / 3600, seconds / 60 % 60,
                       seconds % 60);
    if (table->weight.total)
        tl_text_format(self->out, "%s: %" PRIu64 "  ", weight_name(table), table->weight.total);
    tl_text_format(self->out, "lines: %" PRIu64 "  gaps: %" PRIu64, table->lines.total,
                   table->gaps.total);
    if (table->missing_code)
        tl_text_format(self->out, "  missing code: %" PRIu64, table->missing_code);
    tl_text_add(self->out, table->lacks_values ? "  too many values" : "");
    end_row(self, self->view->address);
}

void cli_top_screen(tl_text *out, const cli_top_view *view, const char *status,
                    cli_screen_size size)
{
    printer self = {out, view, tl_monitor_table_of(view->monitor), CLI_HEADING,
                    size.columns < NARROW};
    size_t wanted[PARTS];
    size_t given[PARTS] = {0};
    add_title(&self);
    tl_text_add_shown(out, status);
    tl_text_add(out, "\n");
    count_rows(self.table, wanted);
    /* The parts take turns at the rows that are left, and a part's first brings its heading. */
    size_t left = size.rows - TL_MIN(size.rows, 2U);
    for (size_t turn = 0; turn < PARTS * size.rows; turn++) {
        size_t part = turn % PARTS;
        size_t needed = given[part] ? 1 : 2;
        if (given[part] < wanted[part] && needed <= left) {
            given[part]++;
            left -= needed;
        }
    }
    for (size_t part = 0; part < PARTS; part++)
        if (given[part])
            add_part[part](&self, given[part]);
}

/* It has every line that is new, as far as the monitor keeps them. */
static size_t lines_to_print(const tl_monitor_table *table)
{
    return (size_t)TL_MIN(TL_MAX(table->lines.recent, USUAL_LINES), table->line_count);
}

void cli_top_text(tl_text *out, const cli_top_view *view)
{
    printer self = {out, view, tl_monitor_table_of(view->monitor), .heading = ""};
    size_t counts[PARTS];
    add_title(&self);
    count_rows(self.table, counts);
    counts[LINES] = lines_to_print(self.table);
    for (size_t part = 0; part < PARTS; part++) {
        size_t shown = part == LINES ? counts[part] : TL_MIN(counts[part], USUAL_ROWS);
        if (shown)
            add_part[part](&self, shown);
        if (shown < counts[part])
            tl_text_format(out, "  and %zu more\n", counts[part] - shown);
    }
    tl_text_add(out, view->is_last ? "" : "\n");
}

static void open_row(tl_json *json, const char *name, const char *key, tl_monitor_count count)
{
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "name", name);
    tl_json_number(json, key, count.total);
    tl_json_number(json, "recent", count.recent);
}

static void add_json_handlers(tl_json *json, const tl_monitor *monitor)
{
    const tl_monitor_handler *row;
    tl_json_open(json, "handlers", "[");
    for (size_t i = 0; (row = tl_monitor_handler_at(monitor, i)); i++) {
        open_row(json, row->name, "count", row->count);
        if (*row->function)
            tl_json_string(json, "function", row->function);
        if (row->timed) {
            tl_json_number(json, "timed", row->timed);
            tl_json_number(json, "minimum", row->least);
            tl_json_number(json, "maximum", row->most);
            tl_json_number(json, "total", row->sum);
            tl_json_string(json, "unit", tl_unit_key(row->unit));
        }
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
}

void cli_top_json(tl_json *json, const cli_top_view *view)
{
    const tl_monitor_table *table = tl_monitor_table_of(view->monitor);
    tl_json_thousandths(json, "seconds", (uint64_t)(1000 * view->seconds));
    tl_json_flag(json, "last", view->is_last);
    tl_json_flag(json, "sampled", table->is_sampled);
    tl_json_number(json, weight_name(table), table->weight.total);
    tl_json_number(json, "gaps", table->gaps.total);
    tl_json_open(json, "functions", "[");
    for (size_t i = 0; i < table->function_count; i++) {
        const tl_monitor_function *row = tl_monitor_function_at(view->monitor, i);
        open_row(json, row->name, weight_name(table), row->count);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
    add_json_handlers(json, view->monitor);
    tl_json_open(json, "values", "[");
    for (size_t i = 0; i < table->value_count; i++) {
        const tl_monitor_value *row = tl_monitor_value_at(view->monitor, i);
        open_row(json, row->name, "count", row->count);
        tl_json_string(json, "shown", row->text);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
    tl_json_open(json, "lines", "[");
    for (size_t i = table->line_count - lines_to_print(table); i < table->line_count; i++) {
        const tl_monitor_line *row = tl_monitor_line_at(view->monitor, i);
        tl_json_open(json, NULL, "{");
        tl_json_number(json, "number", row->number);
        tl_json_number(json, "id", row->source->id);
        tl_json_string(json, "text", row->text);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
}
