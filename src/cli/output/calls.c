#include "output/calls.h"

#include <inttypes.h>

bool cli_end_reading(cli_run *run, const tl_error *error)
{
    cli_hide_progress();
    if (!error || error->status == TL_ERROR_FORMAT)
        cli_run_report(run);
    if (error && !run->empty)
        cli_fail(run, error);
    return !error && !run->empty;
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
