/* A profile's tables of threads, handlers, processes and binaries. */
#include "call_json.h"
#include "report/profile.h"

/* Sleep and shares of time go by cycles, where those are traced. */
static uint64_t length_of(const tl_summary *summary, tl_cost cost)
{
    return summary->total.cycles ? cost.cycles : cost.time;
}

/* A table with many columns has narrower ones. A figure that is not known is a dash. */
static void add_narrow(tl_cells to, const char *heading, uint64_t value, bool is_known)
{
    enum { WIDTH = 7 };
    char digits[24] = "-";
    if (is_known)
        *tl_put_decimal(digits, value) = '\0';
    tl_text_format(to.out, "%*s  ", (int)TL_MAX(strlen(heading), WIDTH),
                   to.is_heading ? heading : digits);
}

static void add_handler_text(tl_cells to, const tl_summary *summary,
                             const tl_handler_total *handler)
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
    tl_cells_text(to, "unit", elapsed->count ? tl_unit_key(handler->unit) : "-",
                  strlen(length_of(summary, summary->thread_total) ? "cycles" : "instructions"));
}

/* `function` may be NULL. */
static void end_thread_row(tl_cells to, const char *heading, const char *name, const char *function)
{
    tl_text both = {0};
    if (function && to.json)
        tl_json_string(to.json, "function", function);
    else if (function && strcmp(function, name) != 0)
        tl_text_format(&both, "%s (%s)", name, function);
    tl_cells_end(to, heading, both.size ? tl_text_string(&both) : name);
    to.out->failed |= both.failed;
    tl_text_release(&both);
}

bool tl_profile_handler_row(tl_cells to, const tl_profile_report *self, size_t index)
{
    const tl_handler_total *handler = tl_analysis_handler(self->analysis, index);
    if (!handler)
        return false;
    tl_cells_start(to);
    if (to.json) {
        tl_json_number(to.json, "number", handler->number);
        tl_json_number(to.json, "count", handler->count);
        tl_json_number(to.json, "nested", handler->nested);
        tl_json_number(to.json, "tail_chained", handler->tail_chained);
        tl_json_number(to.json, "preempted", handler->preempted);
        tl_json_string(to.json, "unit", tl_unit_key(handler->unit));
        for (tl_time_unit unit = 0; unit <= TL_TIME_INSTRUCTIONS; unit++) {
            tl_json_spread(to.json, "own_", unit, &handler->own[unit]);
            tl_json_spread(to.json, "elapsed_", unit, &handler->elapsed[unit]);
        }
    } else {
        add_handler_text(to, self->summary, handler);
    }
    end_thread_row(to, "handler", handler->name, handler->function);
    return true;
}

static void add_firmware_figures(tl_cells to, const tl_profile_report *self, const tl_group *thread)
{
    const tl_summary *summary = self->summary;
    uint64_t total = length_of(summary, summary->thread_total);
    if (total)
        tl_cells_ratio(to, "percent_of_time", 100 * (double)length_of(summary, thread->own), total);
    if (length_of(summary, summary->asleep))
        tl_cells_count(to, "asleep", length_of(summary, thread->asleep));
    tl_cells_count(to, "turns", thread->turns);
    if (self->has_guesses)
        tl_cells_count(to, "guessed", thread->guessed);
    if (to.json && (thread->is_task || thread->is_handler))
        tl_json_string(to.json, "kind", thread->is_task ? "task" : "handler");
}

/* Text gives a binary's build ID only where its name does not tell it from the others. */
static void end_build_row(tl_cells to, const tl_analysis *analysis, const tl_group *binary)
{
    const tl_group *other;
    bool has_namesake = false;
    tl_text name = {0};
    for (size_t i = 0; !to.json && (other = tl_analysis_group(analysis, TL_BY_BINARY, i)); i++)
        has_namesake |= other != binary && !strcmp(other->name, binary->name);
    if (to.json)
        tl_json_string(to.json, "build_id", binary->build_id);
    tl_text_add(&name, binary->name);
    if (has_namesake)
        tl_text_format(&name, " (build ID %s)", binary->build_id);
    tl_cells_end(to, "binary", tl_text_string(&name));
    to.out->failed |= name.failed;
    tl_text_release(&name);
}

static bool add_group(tl_cells to, const tl_profile_report *self, tl_group_kind kind, size_t index)
{
    static const char *const headings[] = {
        [TL_BY_THREAD] = "thread", [TL_BY_PROCESS] = "process", [TL_BY_BINARY] = "binary"};
    const tl_group *group = tl_analysis_group(self->analysis, kind, index);
    const tl_summary *summary = self->summary;
    if (!group)
        return false;
    bool has_firmware = kind == TL_BY_THREAD && self->has_firmware;
    if (summary->total.instructions || summary->samples || to.json)
        tl_profile_start_row(to, summary, group->own.instructions, group->samples);
    if (summary->total.instructions || to.json)
        tl_cells_count(to, "instructions", group->own.instructions);
    if (summary->total.cycles)
        tl_cells_count(to, "cycles", group->own.cycles);
    if (summary->total.time || (has_firmware && summary->thread_total.time))
        tl_cells_count(to, summary->in_ticks ? "ticks" : "ns", group->own.time);
    if (summary->samples)
        tl_cells_count(to, "samples", group->samples);
    if (has_firmware)
        add_firmware_figures(to, self, group);
    if (kind == TL_BY_THREAD && (to.json || !has_firmware))
        tl_cells_count(to, "process", group->process);
    if (kind != TL_BY_BINARY)
        tl_cells_count(to, "id", group->id);
    if (group->build_id && *group->build_id)
        end_build_row(to, self->analysis, group);
    else
        end_thread_row(to, headings[kind], *group->name || to.json ? group->name : "-",
                       group->function);
    return true;
}

bool tl_profile_thread_row(tl_cells to, const tl_profile_report *self, size_t index)
{
    return add_group(to, self, TL_BY_THREAD, index);
}

bool tl_profile_process_row(tl_cells to, const tl_profile_report *self, size_t index)
{
    return add_group(to, self, TL_BY_PROCESS, index);
}

bool tl_profile_binary_row(tl_cells to, const tl_profile_report *self, size_t index)
{
    return add_group(to, self, TL_BY_BINARY, index);
}

void tl_profile_add_sleep(tl_text *out, const tl_summary *summary)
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
