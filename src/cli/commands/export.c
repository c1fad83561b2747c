#include "commands/commands.h"

tl_analysis *cli_analyse(cli_run *run, const char *format, unsigned gathers)
{
    tl_error error;
    tl_analysis_options options = {.size = sizeof options, .format = format, .gathers = gathers};
    tl_analysis *analysis = tl_analysis_new(&options, &error);
    bool decoded = analysis && cli_run_decode(run, tl_analysis_visitor(analysis));
    if (decoded)
        cli_run_report(run);
    if (!analysis || (decoded && !run->empty && tl_analysis_finish(analysis, &error) != TL_OK))
        cli_fail(run, &error);
    else if (decoded)
        cli_run_warn(run);
    if (decoded && !run->empty && !run->failed)
        return analysis;
    tl_analysis_free(analysis);
    return NULL;
}

static bool is_timeline(const char *name)
{
    const tl_export_format *format;
    for (size_t i = 0; (format = tl_export_format_at(i)); i++)
        if (!strcmp(format->name, name))
            return format->is_timeline;
    return false;
}

static void hint_at_clocks(const cli_run *run, const tl_summary *summary)
{
    if (summary->in_ticks)
        cli_say("give a clock's rate with --rate");
    if (summary->is_unaligned && run->input_count > 1)
        cli_say("put a capture on the timeline of the others with --offset");
}

static void write_export(cli_run *run, tl_analysis *analysis)
{
    const char **warnings = calloc(run->warnings.count + 1, sizeof *warnings);
    if (!warnings) {
        run->out.failed = true;
        return;
    }
    for (size_t i = 0; i < run->warnings.count; i++)
        warnings[i] = run->warnings.items[i].message;
    tl_error error;
    tl_export_options options = {sizeof options, run->request->output, warnings,
                                 .remark = cli_remark};
    run->failed = tl_analysis_export(analysis, &options, &error) != TL_OK;
    if (run->failed)
        cli_say_error(&error);
    else if (is_timeline(run->request->format))
        hint_at_clocks(run, tl_analysis_summary(analysis));
    free((void *)warnings);
}

/* A file of counts is not read, so its health does not say this. */
static bool has_filtered_all_counts(const cli_run *run, const tl_summary *summary)
{
    bool has_counts = false;
    for (size_t i = 0; i < run->input_count; i++)
        has_counts |= tl_capture_counts(run->inputs[i].capture) != NULL;
    return has_counts && run->request->filters.kinds && !summary->total.instructions;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    if (!request->format || !request->output) {
        cli_say("export needs --format and -o; see traceloom export --help");
        run->misused = true;
        return;
    }
    for (size_t i = 0; i < run->input_count; i++) {
        tl_error error;
        if (tl_capture_check_output(run->inputs[i].capture, request->output, &error) != TL_OK) {
            cli_fail(run, &error);
            return;
        }
    }
    tl_analysis *analysis = cli_analyse(run, request->format, 0);
    if (analysis && has_filtered_all_counts(run, tl_analysis_summary(analysis))) {
        cli_say_no_match(&request->filters);
        run->empty = true;
    } else if (analysis) {
        write_export(run, analysis);
    }
    tl_analysis_free(analysis);
}

static void print_formats(FILE *to)
{
    const tl_export_format *format;
    fputs("Formats:\n", to);
    for (size_t i = 0; (format = tl_export_format_at(i)); i++)
        fprintf(to, "  %-20s %s%s\n", format->name, format->purpose,
                format->is_for_each_binary ? "; one file for each binary" : "");
    fputs("\n", to);
}

const cli_command cli_export = {
    "export",
    "profiles, coverage and timelines, in the formats of other tools",
    "  --format F           one of the formats below\n"
    "  -o, --output FILE    written whole or not at all; - is standard output. Where each of\n"
    "                       several binaries gets a file, it is FILE.NAME\n",
    "  traceloom export perf.data --format html -o report.html\n"
    "  traceloom export perf.data --process nginx --format folded -o nginx.folded\n"
    "  traceloom export runs/*.data --format llvm -o program.raw\n"
    "  traceloom export monday.counts tuesday/*.data --format counts -o week.counts\n",
    .print_choices = print_formats,
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
};
