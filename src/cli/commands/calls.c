#include "output/calls.h"
#include "call_remarks.h"
#include "commands/commands.h"
#include "paths.h"

#include <inttypes.h>

enum { LABEL = 22, CELL = 12, BAR = 40, SHOWN_CALLS = 5, SHOWN_CAUSES = 6 };

static const char *unit_word(tl_time_unit unit)
{
    return unit == TL_TIME_NANOSECONDS ? "time" : tl_unit_key(unit);
}

static void print_heading(tl_text *out, const tl_calls *calls, const char *name)
{
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_function *function = tl_calls_function(calls, 0);
    bool are_several = tl_calls_function(calls, 1);
    tl_text_add_shown(out, function && !are_several ? function->name : name);
    tl_text_format(out, ": %" PRIu64 " %s returned\n", summary->count,
                   summary->count == 1 ? "call" : "calls");
    for (size_t i = 0; i < TL_COUNT(tl_call_remarks); i++)
        if (tl_call_remark_count(summary, &tl_call_remarks[i]))
            tl_text_format(out, "  %" PRIu64 " %s\n",
                           tl_call_remark_count(summary, &tl_call_remarks[i]),
                           tl_call_remarks[i].words);
    if (summary->is_also_inlined)
        tl_text_add(out, "  It is also inlined in places, where it has no calls.\n");
    if (are_several)
        tl_text_add(out, "  These have that name; give --binary, or an address as --function, "
                         "to choose one:\n");
    for (size_t i = 0; are_several && (function = tl_calls_function(calls, i)); i++) {
        tl_text_format(out, "    %" PRIu64 " of ", function->calls);
        tl_text_add_shown(out, function->name);
        tl_text_format(out, " at 0x%" PRIx64 " in ", function->address);
        tl_text_add_shown(out, tl_base_name(function->binary));
        tl_text_add(out, "\n");
    }
}

static void print_spread(tl_text *out, const char *prefix, tl_time_unit unit,
                         const tl_spread *spread)
{
    const uint64_t cells[] = {spread->minimum, spread->median, spread->p99, spread->maximum,
                              spread->total};
    tl_text_format(out, "%s%-*s", prefix, LABEL - (int)strlen(prefix), unit_word(unit));
    for (size_t i = 0; i < TL_COUNT(cells); i++) {
        tl_text_add(out, " ");
        cli_add_cost(out, CELL, cells[i], unit);
    }
    tl_text_add(out, "\n");
}

static void print_spreads(tl_text *out, const tl_calls_summary *summary)
{
    tl_text_format(out, "\n%*s %*s %*s %*s %*s %*s\n", LABEL, "", CELL, "minimum", CELL, "median",
                   CELL, "p99", CELL, "maximum", CELL, "total");
    for (const tl_time_unit *unit = tl_call_units; unit < tl_call_units + TL_COUNT(tl_call_units);
         unit++) {
        if (!summary->own[*unit].count)
            continue;
        print_spread(out, "", *unit, &summary->own[*unit]);
        print_spread(out, "elapsed ", *unit, &summary->elapsed[*unit]);
    }
    tl_text_add(out, "All include callees. Only the elapsed ones include interrupts and other "
                     "threads.\n");
    tl_time_unit unit = summary->own[TL_TIME_TICKS].count ? TL_TIME_TICKS : TL_TIME_NANOSECONDS;
    if (summary->own[TL_TIME_CYCLES].count && summary->cycle_resolution)
        tl_text_format(
            out,
            "Cycles are estimates where a call starts or ends between two counts, of up to %s.\n",
            tl_duration_format((tl_time){summary->cycle_resolution, TL_TIME_CYCLES}).text);
    if (summary->own[unit].count && summary->time_resolution)
        tl_text_format(out, "Times are estimates, between timestamps that are up to %s apart.\n",
                       tl_duration_format((tl_time){summary->time_resolution, unit}).text);
    if (summary->own[TL_TIME_TICKS].count)
        tl_text_add(out, "The clock's rate is not known; give it with --rate.\n");
}

static void print_histogram(tl_text *out, const tl_calls *calls, tl_time_unit unit)
{
    static const char bar[BAR + 1] = "########################################";
    const tl_call_bin *bin;
    uint64_t most = 1;
    for (size_t i = 0; (bin = tl_calls_bin(calls, i)); i++)
        most = TL_MAX(most, bin->count);
    tl_text_format(out, "\nCalls by elapsed %s:\n", unit_word(unit));
    for (size_t i = 0; (bin = tl_calls_bin(calls, i)); i++) {
        int length = (int)((bin->count * BAR + most - 1) / most);
        cli_add_cost(out, CELL, bin->least, unit);
        tl_text_add(out, " - ");
        cli_add_cost(out, CELL, bin->most, unit);
        tl_text_format(out, " %9" PRIu64 "%s%.*s\n", bin->count, length ? " " : "", length, bar);
    }
}

static void print_slowest(cli_run *run, const tl_calls *calls, tl_time_unit unit)
{
    tl_text *out = &run->out;
    const tl_call *call;
    tl_text_format(out, "\nThe slowest, by elapsed %s:\n%*s %*s  %s\n", unit_word(unit), CELL,
                   "elapsed", CELL, "instructions", "window, a moment within it, and thread");
    for (size_t i = 0; i < SHOWN_CALLS && (call = tl_calls_slowest(calls, i)); i++) {
        cli_add_cost(out, CELL,
                     unit == TL_TIME_INSTRUCTIONS ? call->elapsed.instructions
                     : unit == TL_TIME_CYCLES     ? call->elapsed.cycles
                                                  : call->elapsed.time,
                     unit);
        tl_text_format(out,
                       " %*" PRIu64 "  --from %" PRIu64 " --to %" PRIu64 "  --at %" PRIu64 "  ",
                       CELL, call->own.instructions, call->from, call->to, tl_call_middle(call));
        cli_add_thread(out, &call->thread);
        if (run->input_count > 1) {
            tl_text_add(out, " in ");
            tl_text_add_shown(out, call->source->buffer->path);
        }
        tl_text_add(out, call->is_guessed ? ", task guessed" : "");
        tl_text_add(out, call->is_extrapolated ? ", time guessed\n" : "\n");
    }
}

static void print_cause(tl_text *out, const tl_cause *cause, tl_time_unit unit)
{
    bool is_more = cause->cost >= cause->usual_cost;
    tl_text change = {0};
    tl_text_add(&change, is_more ? "+" : "-");
    cli_add_cost(&change, 0,
                 is_more ? cause->cost - cause->usual_cost : cause->usual_cost - cause->cost, unit);
    tl_text_format(out, "%*s ", CELL, tl_text_string(&change));
    out->failed |= change.failed;
    tl_text_release(&change);
    cli_add_cost(out, CELL, cause->cost, unit);
    tl_text_add(out, " ");
    cli_add_cost(out, CELL, cause->usual_cost, unit);
    if (!cause->function) {
        tl_text_add(out, cause->kind == TL_CAUSE_SELF
                             ? "  its own code\n"
                             : "  other threads, or code that is not traced\n");
        return;
    }
    tl_text_add(out, "  ");
    if (cause->kind == TL_CAUSE_SYSTEM_CALL) {
        tl_text_add(out, "system calls");
    } else {
        tl_text_add(out, cause->kind == TL_CAUSE_INTERRUPT ? "interrupted by " : "");
        if (cause->exception)
            tl_text_format(out, "%s, in ", tl_exception_type_name(cause->exception));
        tl_text_add_shown(out, cause->function->name);
    }
    tl_text_format(out, " (%" PRIu64 "x, usually %.*fx)\n", cause->calls,
                   cause->usual_calls == (double)(uint64_t)cause->usual_calls ? 0 : 1,
                   cause->usual_calls);
}

static void print_causes(tl_text *out, const tl_calls *calls, tl_time_unit unit)
{
    const tl_cause *cause;
    size_t shown = 0;
    tl_text_format(out, "\nThe slowest call against those near the median:\n%*s %*s %*s  where\n",
                   CELL, "difference", CELL, "slowest", CELL, "usual");
    for (size_t i = 0; (cause = tl_calls_cause(calls, 0, i)); i++)
        if (cause->cost != cause->usual_cost && shown++ < SHOWN_CAUSES)
            print_cause(out, cause, unit);
    if (shown > SHOWN_CAUSES)
        tl_text_format(out, "%*s and %zu more, which --json lists\n", CELL, "",
                       shown - SHOWN_CAUSES);
}

static void print_text(cli_run *run, const tl_calls *calls)
{
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_spread *ranked = &summary->elapsed[summary->unit];
    print_heading(&run->out, calls, run->request->function);
    if (!summary->count)
        return;
    print_spreads(&run->out, summary);
    print_histogram(&run->out, calls, summary->unit);
    print_slowest(run, calls, summary->unit);
    if (ranked->maximum > ranked->median)
        print_causes(&run->out, calls, summary->unit);
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    if (!request->function) {
        cli_say("calls needs --function NAME; traceloom profile lists the functions");
        run->misused = true;
        return;
    }
    tl_error error;
    tl_calls_options options = {sizeof options, .function = request->function};
    tl_calls *calls = tl_calls_measure(run->captures, run->input_count, &options, &error);
    bool is_sound = cli_end_reading(run, calls ? NULL : &error) && calls;
    if (is_sound && request->json)
        cli_print_report(
            run, tl_report_calls(run->captures, run->input_count, calls, request->function, &error),
            &error);
    else if (is_sound)
        print_text(run, calls);
    tl_calls_free(calls);
}

const cli_command cli_calls = {
    "calls",
    "what each call of a function cost, and why the slowest were slow",
    "It counts the calls that begin in what the filters select, and that return. Give a slow "
    "call's\n"
    "--from and --to to another command to see only that, or its --at to backtrace.\n\n"
    "  --function NAME      the function, or its address; a C++ name needs no parameters\n",
    "  traceloom calls perf.data --symfs root/ --function parse_request\n"
    "  traceloom calls dump.bin --elf firmware.elf --function SysTick_Handler --json\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
    .shows_whole_calls = true,
};
