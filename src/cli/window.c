#include "window.h"

#include "commands/commands.h"
#include "numbers.h"

bool cli_window_needs_span(const cli_request *request)
{
    uint64_t number;
    return (request->from && !tl_parse_number(request->from, &number)) ||
           (request->to && !tl_parse_number(request->to, &number));
}

static int parse(tl_capture *const *captures, size_t count, const char *prefix, const char *text,
                 tl_time *moment)
{
    tl_error error;
    if (!text || tl_time_parse(captures, count, text, moment, &error) == TL_OK)
        return EXIT_DECODED;
    cli_say_with_hint(prefix, error.text, tl_error_remedy(&error));
    return error.status == TL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_NOTHING;
}

static int set_window(const cli_request *request, tl_capture *const *captures, size_t count)
{
    tl_time from = {0};
    tl_time to = {.value = UINT64_MAX};
    int status = parse(captures, count, "--from: ", request->from, &from);
    status = status ? status : parse(captures, count, "--to: ", request->to, &to);
    if (status != EXIT_DECODED)
        return status;
    if (request->from && request->to && from.unit != to.unit) {
        cli_say("--from is %s and --to is %s, which do not count the same thing",
                tl_time_format(from).text, tl_time_format(to).text);
        return EXIT_USAGE;
    }
    if (from.value > to.value) {
        cli_say("--from is later than --to: %s and %s", tl_time_format(from).text,
                tl_time_format(to).text);
        return EXIT_USAGE;
    }
    bool reads_all = request->calls || request->command->shows_whole_calls;
    tl_time_window window = {sizeof window, from.value, to.value,
                             request->from ? from.unit : to.unit,
                             .flags = reads_all ? TL_WINDOW_READS_ALL : 0};
    for (size_t i = 0; i < count; i++) {
        if (tl_capture_set_window(captures[i], &window) != TL_OK) {
            cli_say_error(tl_capture_error(captures[i]));
            return EXIT_NOTHING;
        }
    }
    return EXIT_DECODED;
}

int cli_window_set(cli_run *run)
{
    if (!run->request->from && !run->request->to)
        return EXIT_DECODED;
    size_t together = run->request->command->compares_runs ? 1 : run->input_count;
    int status = EXIT_DECODED;
    for (size_t i = 0; i < run->input_count && status == EXIT_DECODED; i += together)
        status = set_window(run->request, run->captures + i, together);
    cli_hide_progress();
    return status;
}
