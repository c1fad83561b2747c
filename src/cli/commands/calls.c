#include "output/calls.h"
#include "commands/commands.h"
#include "paths.h"

#include <inttypes.h>

enum { LABEL = 22, CELL = 12, BAR = 40, SHOWN_CALLS = 5, SHOWN_CAUSES = 6 };

static const tl_time_unit units[] = {TL_TIME_INSTRUCTIONS, TL_TIME_CYCLES, TL_TIME_NANOSECONDS,
                                     TL_TIME_TICKS};

static const char *const cause_kinds[] = {[TL_CAUSE_SELF] = "self",
                                          [TL_CAUSE_CALLEE] = "callee",
                                          [TL_CAUSE_SYSTEM_CALL] = "system_call",
                                          [TL_CAUSE_INTERRUPT] = "interrupt",
                                          [TL_CAUSE_WAIT] = "wait"};

/* Some of the calls, and what there is to say of them. */
typedef struct remark {
    const char *key;
    size_t offset; /* of their count in the summary */
    const char *words;
} remark;

static const remark remarks[] = {
    {"unreturned", offsetof(tl_calls_summary, unreturned), "left out, as no return was seen"},
    {"unseen_entries", offsetof(tl_calls_summary, unseen_entries),
     "left out, as the first instruction was not seen"},
    {"lost", offsetof(tl_calls_summary, lost), "left out, as trace was lost meanwhile"},
    {"tail_calls", offsetof(tl_calls_summary, tail_calls),
     "entered by a jump, as from a stub or a tail call"},
    {"recursive", offsetof(tl_calls_summary, recursive),
     "made within another, and so counted again in the totals"},
    {"partial", offsetof(tl_calls_summary, partial),
     "ran code that is missing or not traced, which only the elapsed time includes"},
    {"moved", offsetof(tl_calls_summary, moved),
     "changed cores, and only the elapsed time includes the wait between them"},
    {"guessed", offsetof(tl_calls_summary, guessed),
     "in tasks that had stopped with the same stack, which are taken to go on in turn"},
    {"extrapolated", offsetof(tl_calls_summary, extrapolated),
     "beyond the first or last timestamp; a time that is only a guess is in no figure"},
};

static uint64_t count_of(const tl_calls_summary *summary, const remark *of)
{
    return *(const uint64_t *)((const char *)summary + of->offset);
}

static uint64_t middle_of(const tl_call *call)
{
    return call->start + (call->end - call->start) / 2;
}

static void add_spread_json(tl_json *json, const char *prefix, tl_time_unit unit,
                            const tl_spread *spread)
{
    char key[32];
    snprintf(key, sizeof key, "%s%s", prefix, cli_unit_key(unit));
    tl_json_open(json, key, "{");
    tl_json_number(json, "count", spread->count);
    tl_json_number(json, "minimum", spread->minimum);
    tl_json_number(json, "median", spread->median);
    tl_json_number(json, "p99", spread->p99);
    tl_json_number(json, "maximum", spread->maximum);
    tl_json_number(json, "total", spread->total);
    tl_json_close(json, "}");
}

static void add_slowest_json(tl_json *json, const tl_calls *calls, size_t index)
{
    const tl_call *call = tl_calls_slowest(calls, index);
    const tl_cause *cause;
    tl_json_open(json, NULL, "{");
    cli_add_thread_json(json, "thread", &call->thread);
    tl_json_number(json, "from", call->from);
    tl_json_number(json, "to", call->to);
    tl_json_number(json, "at", middle_of(call));
    tl_json_number(json, "start", call->start);
    tl_json_number(json, "end", call->end);
    tl_json_string(json, "source", call->source->name);
    tl_json_string(json, "path", call->source->buffer->path);
    cli_add_call_json(json, call);
    tl_json_open(json, "causes", "[");
    for (size_t i = 0; (cause = tl_calls_cause(calls, index, i)); i++) {
        tl_json_open(json, NULL, "{");
        tl_json_string(json, "kind", cause_kinds[cause->kind]);
        if (cause->function)
            tl_json_string(json, "name", cause->function->name);
        if (cause->exception)
            tl_json_string(json, "exception", tl_exception_type_name(cause->exception));
        tl_json_number(json, "cost", cause->cost);
        tl_json_number(json, "usual_cost", cause->usual_cost);
        tl_json_number(json, "calls", cause->calls);
        tl_json_real(json, "usual_calls", cause->usual_calls, 6);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
    tl_json_close(json, "}");
}

static void print_json(cli_run *run, const tl_calls *calls)
{
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_function *function;
    const tl_call_bin *bin;
    tl_json json = {.text = &run->out};
    tl_json_open(&json, NULL, "{");
    tl_json_string(&json, "function", run->request->function);
    tl_json_number(&json, "count", summary->count);
    for (const tl_time_unit *unit = units; unit < units + TL_COUNT(units); unit++) {
        if (!summary->own[*unit].count)
            continue;
        add_spread_json(&json, "", *unit, &summary->own[*unit]);
        add_spread_json(&json, "elapsed_", *unit, &summary->elapsed[*unit]);
    }
    tl_json_number(&json, "resolution", summary->time_resolution);
    tl_json_number(&json, "cycle_resolution", summary->cycle_resolution);
    for (size_t i = 0; i < TL_COUNT(remarks); i++)
        tl_json_number(&json, remarks[i].key, count_of(summary, &remarks[i]));
    tl_json_flag(&json, "also_inlined", summary->is_also_inlined);
    tl_json_open(&json, "functions", "[");
    for (size_t i = 0; (function = tl_calls_function(calls, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_string(&json, "name", function->name);
        tl_json_string(&json, "binary", function->binary);
        tl_json_address(&json, "address", function->address);
        tl_json_number(&json, "count", function->calls);
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    tl_json_string(&json, "unit", cli_unit_key(summary->unit));
    tl_json_open(&json, "histogram", "[");
    for (size_t i = 0; (bin = tl_calls_bin(calls, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_number(&json, "minimum", bin->least);
        tl_json_number(&json, "maximum", bin->most);
        tl_json_number(&json, "count", bin->count);
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    tl_json_open(&json, "slowest", "[");
    for (size_t i = 0; tl_calls_slowest(calls, i); i++)
        add_slowest_json(&json, calls, i);
    tl_json_close(&json, "]");
    cli_run_end_json(run, &json);
}

static const char *unit_word(tl_time_unit unit)
{
    return unit == TL_TIME_NANOSECONDS ? "time" : cli_unit_key(unit);
}

static void print_heading(tl_text *out, const tl_calls *calls, const char *name)
{
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_function *function = tl_calls_function(calls, 0);
    bool are_several = tl_calls_function(calls, 1);
    tl_text_add_shown(out, function && !are_several ? function->name : name);
    tl_text_format(out, ": %" PRIu64 " %s returned\n", summary->count,
                   summary->count == 1 ? "call" : "calls");
    for (size_t i = 0; i < TL_COUNT(remarks); i++)
        if (count_of(summary, &remarks[i]))
            tl_text_format(out, "  %" PRIu64 " %s\n", count_of(summary, &remarks[i]),
                           remarks[i].words);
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
    for (const tl_time_unit *unit = units; unit < units + TL_COUNT(units); unit++) {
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
                       CELL, call->own.instructions, call->from, call->to, middle_of(call));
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
    tl_capture **captures = cli_captures_of(run);
    if (!captures)
        return;
    tl_error error;
    tl_calls_options options = {sizeof options, .function = request->function};
    tl_calls *calls = tl_calls_measure(captures, run->input_count, &options, &error);
    if (cli_end_reading(run, calls ? NULL : &error) && calls)
        (request->json ? print_json : print_text)(run, calls);
    tl_calls_free(calls);
    free((void *)captures);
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
