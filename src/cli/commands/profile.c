#include "commands/commands.h"

static const char *const tables[] = {[TL_PROFILE_BY_FUNCTION] = "function",
                                     [TL_PROFILE_BY_THREAD] = "thread",
                                     [TL_PROFILE_BY_PROCESS] = "process",
                                     [TL_PROFILE_BY_BINARY] = "binary",
                                     [TL_PROFILE_BY_LINE] = "line"};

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
    tl_profile_table table = TL_PROFILE_BY_FUNCTION;
    while (request->by && table < TL_COUNT(tables) && strcmp(tables[table], request->by) != 0)
        table++;
    if (table == TL_COUNT(tables)) {
        cli_say("--by takes function, thread, process, binary or line, not \"%s\"", request->by);
        run->misused = true;
        return;
    }
    bool with_lines = table == TL_PROFILE_BY_LINE;
    tl_analysis *analysis =
        cli_analyse(run, NULL, TL_GATHER_NO_TREE | (with_lines ? TL_GATHER_COUNTS : 0));
    if (!analysis)
        return;
    if (!tl_analysis_function(analysis, 0) && !tl_analysis_span(analysis, 0) &&
        !tl_analysis_counter(analysis, 0) && !tl_analysis_group(analysis, TL_BY_THREAD, 0))
        explain_empty(run);
    tl_error error;
    char *report =
        request->json
            ? tl_report_profile(run->captures, run->input_count, analysis, with_lines, &error)
            : tl_report_profile_text(run->captures, run->input_count, analysis, table, &error);
    if (report || !run->empty)
        cli_print_report(run, report, &error);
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
