#include "commands/commands.h"

#include <inttypes.h>

enum { OLD, NEW, RUNS, CELL = 12 };

/* What --fail-above is about. */
typedef struct check {
    const char *function; /* This is NULL for the whole run. */
    uint64_t totals[RUNS];
    double limit;
} check;

static double percent_of(const uint64_t counts[RUNS])
{
    return 100 * (double)(int64_t)(counts[NEW] - counts[OLD]) / (double)counts[OLD];
}

static void add_pair_json(tl_json *json, const char *old_key, const char *new_key,
                          const uint64_t counts[RUNS])
{
    tl_json_number(json, old_key, counts[OLD]);
    tl_json_number(json, new_key, counts[NEW]);
}

static void print_json(cli_run *run, const tl_difference *difference, const check *checked)
{
    const tl_function_change *change;
    tl_json json = {.text = &run->out};
    tl_json_open(&json, NULL, "{");
    if (checked->function)
        tl_json_string(&json, "function", checked->function);
    add_pair_json(&json, "old", "new", checked->totals);
    tl_json_real(&json, "percent", percent_of(checked->totals), 9);
    if (run->request->fail_above)
        tl_json_string(&json, "verdict",
                       run->has_regressed ? "fail"
                       : run->lossy       ? "unknown"
                                          : "pass");
    tl_json_open(&json, "functions", "[");
    for (size_t i = 0; (change = tl_difference_function(difference, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_string(&json, "name", change->name);
        add_pair_json(&json, "old", "new", change->instructions);
        add_pair_json(&json, "old_inclusive", "new_inclusive", change->inclusive);
        add_pair_json(&json, "old_calls", "new_calls", change->calls);
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    cli_run_end_json(run, &json);
}

static void print_counts(tl_text *out, const uint64_t counts[RUNS])
{
    tl_text_format(out, "%*" PRIu64 "  %*" PRIu64 "  %+*" PRId64 "  ", CELL, counts[OLD], CELL,
                   counts[NEW], CELL, (int64_t)(counts[NEW] - counts[OLD]));
    if (counts[OLD] && counts[NEW])
        tl_text_format(out, "%+9.2f%%  ", percent_of(counts));
    else
        tl_text_format(out, "%10s  ", counts[NEW] ? "new" : "gone");
}

static void print_text(cli_run *run, const tl_difference *difference, const check *checked)
{
    tl_text *out = &run->out;
    const tl_function_change *change;
    size_t same = 0;
    tl_text_format(out, "%*s  %*s  %*s  %10s  %*s  %*s  function\n", CELL, "old", CELL, "new", CELL,
                   "change", "percent", CELL, "old calls", CELL, "new calls");
    print_counts(out, checked->totals);
    tl_text_format(out, "%*s  %*s  [all instructions%s", CELL, "", CELL, "",
                   checked->function ? " under " : "");
    tl_text_add_shown(out, checked->function ? checked->function : "");
    tl_text_add(out, "]\n");
    for (size_t i = 0; (change = tl_difference_function(difference, i)); i++) {
        if (change->instructions[OLD] == change->instructions[NEW]) {
            same++;
            continue;
        }
        print_counts(out, change->instructions);
        tl_text_format(out, "%*" PRIu64 "  %*" PRIu64 "  ", CELL, change->calls[OLD], CELL,
                       change->calls[NEW]);
        tl_text_add_shown(out, change->name);
        tl_text_add(out, "\n");
    }
    if (same)
        tl_text_format(out, "%zu %s the same count in both.\n", same,
                       same == 1 ? "function has" : "functions have");
}

static void say_verdict(const cli_run *run, const check *checked)
{
    double percent = percent_of(checked->totals);
    if (run->has_regressed)
        cli_say("fail: instructions changed by %+.6g%%, which is above %g%%%s", percent,
                checked->limit, run->lossy ? "; but trace was lost" : "");
    else if (run->lossy)
        cli_say("no verdict: trace was lost, so the counts are incomplete");
    else
        cli_say("pass: instructions changed by %+.6g%%, which is not above %g%%", percent,
                checked->limit);
}

static void compare(cli_run *run, tl_analysis *const runs[RUNS], check *checked)
{
    const cli_request *request = run->request;
    tl_error error;
    tl_difference *difference = tl_difference_new(runs[OLD], runs[NEW], &error);
    if (!difference ||
        tl_difference_total(difference, checked->function, checked->totals, &error) != TL_OK) {
        cli_fail(run, &error);
    } else {
        run->has_regressed = request->fail_above && percent_of(checked->totals) > checked->limit;
        (request->json ? print_json : print_text)(run, difference, checked);
        cli_write(&run->out);
        if (request->fail_above)
            say_verdict(run, checked);
    }
    tl_difference_free(difference);
}

/* Returns NULL, having said why. */
static tl_analysis *analyse(cli_run *run, const cli_input *input)
{
    tl_error error;
    tl_analysis_options options = {.size = sizeof options, .gathers = TL_GATHER_NO_TREE};
    tl_analysis *analysis = tl_analysis_new(&options, &error);
    bool is_decoded = analysis && cli_input_decode(run, input, tl_analysis_visitor(analysis));
    if (is_decoded && tl_analysis_finish(analysis, &error) == TL_OK)
        return analysis;
    if (!analysis || is_decoded)
        cli_fail(run, &error);
    tl_analysis_free(analysis);
    return NULL;
}

static bool read_limit(const char *text, double *limit)
{
    char *end;
    size_t length = strspn(text, "0123456789.");
    *limit = strtod(text, &end);
    return length && end == text + length && (!*end || !strcmp(end, "%"));
}

/* Returns false, having said what is wrong. */
static bool read_request(const cli_run *run, check *checked)
{
    const char *limit = run->request->fail_above;
    if (run->input_count != RUNS)
        cli_say("diff takes two captures, the old and the new; see traceloom diff --help");
    else if (limit && !read_limit(limit, &checked->limit))
        cli_say("--fail-above takes a percentage, such as 2 or 0.5, not \"%s\"", limit);
    else
        return true;
    return false;
}

static void execute(cli_run *run)
{
    check checked = {.function = run->request->function};
    if ((run->misused = !read_request(run, &checked)))
        return;
    tl_analysis *runs[RUNS] = {analyse(run, &run->inputs[OLD])};
    if (runs[OLD] && (runs[NEW] = analyse(run, &run->inputs[NEW]))) {
        cli_run_report(run);
        if (!run->empty)
            compare(run, runs, &checked);
    }
    tl_analysis_free(runs[OLD]);
    tl_analysis_free(runs[NEW]);
}

const cli_command cli_diff = {
    "diff",
    "how the instructions of each function differ between an old and a new capture",
    "Functions are matched by name, so two builds compare; give each its code with\n"
    "--elf CAPTURE=FILE. The largest change comes first.\n\n"
    "  --fail-above PERCENT exit with 4 if the total has grown by more than this, and\n"
    "                       otherwise with 3 if any trace was lost\n"
    "  --function NAME      make the total that of this function and its callees\n",
    "  traceloom diff old.bin new.bin --elf old.bin=old.elf --elf new.bin=new.elf\n"
    "  traceloom diff main.data branch.data --symfs root/ --process app --fail-above 2\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
    .compares_runs = true,
};
