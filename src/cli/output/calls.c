#include "output/calls.h"

#include <inttypes.h>

tl_capture **cli_captures_of(cli_run *run)
{
    tl_capture **captures = (tl_capture **)calloc(run->input_count, sizeof(tl_capture *));
    for (size_t i = 0; captures && i < run->input_count; i++)
        captures[i] = run->inputs[i].capture;
    if (!captures)
        cli_say("out of memory");
    run->failed |= !captures;
    return captures;
}

bool cli_end_reading(cli_run *run, const tl_error *error)
{
    cli_hide_progress();
    if (!error || error->status == TL_ERROR_FORMAT)
        cli_run_report(run);
    if (error && !run->empty)
        cli_fail(run, error);
    return !error && !run->empty;
}

const char *cli_unit_key(tl_time_unit unit)
{
    static const char *const keys[] = {[TL_TIME_NANOSECONDS] = "ns",
                                       [TL_TIME_TICKS] = "ticks",
                                       [TL_TIME_CYCLES] = "cycles",
                                       [TL_TIME_INSTRUCTIONS] = "instructions"};
    return keys[unit];
}

void cli_add_cost(tl_text *text, int width, uint64_t cost, tl_time_unit unit)
{
    if (unit == TL_TIME_NANOSECONDS)
        tl_text_format(text, "%*s", width, tl_duration_format((tl_time){cost, unit}).text);
    else
        tl_text_format(text, "%*" PRIu64, width, cost);
}

void cli_add_thread(tl_text *text, const tl_call_thread *thread)
{
    tl_text_add_shown(text, thread->name);
    if (thread->id && thread->id != UINT32_MAX && !thread->needs_no_id)
        tl_text_format(text, " %" PRIu32, thread->id);
}

void cli_add_thread_json(tl_json *json, const char *key, const tl_call_thread *thread)
{
    tl_json_string(json, key, thread->name);
    tl_json_number(json, "thread_id", thread->id);
    if (thread->process)
        tl_json_number(json, "process", thread->process);
}

static void add_pair(tl_json *json, tl_time_unit unit, uint64_t own, uint64_t elapsed)
{
    char key[32];
    *tl_put(tl_put(key, "elapsed_"), cli_unit_key(unit)) = '\0';
    tl_json_number(json, cli_unit_key(unit), own);
    tl_json_number(json, key, elapsed);
}

void cli_add_call_json(tl_json *json, const tl_call *call)
{
    const struct {
        const char *key;
        bool is_set;
    } flags[] = {{"extrapolated", call->is_extrapolated},
                 {"spans_loss", call->spans_loss},
                 {"partial", call->is_partial},
                 {"moved", call->has_moved},
                 {"guessed", call->is_guessed}};
    add_pair(json, TL_TIME_INSTRUCTIONS, call->own.instructions, call->elapsed.instructions);
    if (call->has_cycles) {
        add_pair(json, TL_TIME_CYCLES, call->own.cycles, call->elapsed.cycles);
        tl_json_number(json, "cycle_resolution", call->cycle_resolution);
    }
    if (call->unit != TL_TIME_INSTRUCTIONS) {
        add_pair(json, call->unit, call->own.time, call->elapsed.time);
        tl_json_number(json, "resolution", call->time_resolution);
    }
    for (size_t i = 0; i < TL_COUNT(flags); i++)
        if (flags[i].is_set)
            tl_json_flag(json, flags[i].key, true);
}
