#include "run.h"

#include "commands/commands.h"
#include "heap.h"
#include "window.h"

#include <sys/stat.h>
#include <unistd.h>

enum { BATCH = 512, PIPE_WAIT_MS = 20 };

void cli_warn(cli_run *run, const tl_warning *warning)
{
    tl_text message = {0};
    tl_text_add(&message, warning->message);
    tl_text_add_hint(&message, warning->remedy);
    cli_say("warning: %s", tl_text_string(&message));
    run->lossy |= warning->lossy;
    if (message.failed ||
        !tl_vector_add(&run->warnings, (cli_warning){warning->code, message.bytes})) {
        run->out.failed = true;
        tl_text_release(&message);
    }
}

void cli_fail(cli_run *run, const tl_error *error)
{
    cli_say_error(error);
    run->misused |= error->status == TL_ERROR_ARGUMENT;
    run->failed = true;
}

void cli_run_end_json(cli_run *run, tl_json *json)
{
    tl_json_end_report(json, run->captures, run->input_count);
}

void cli_print_report(cli_run *run, char *report, const tl_error *error)
{
    if (report)
        tl_text_add(&run->out, report);
    else
        cli_fail(run, error);
    tl_report_free(report);
}

static void give_warnings(cli_run *run, cli_input *input)
{
    const tl_warning *warning;
    for (; (warning = tl_capture_warning(input->capture, input->warnings_given));
         input->warnings_given++)
        cli_warn(run, warning);
}

/* Whether the command lists one pipe, whose lines a user may be waiting for. */
static bool follows_pipe(const cli_request *request)
{
    const cli_command *command = request->command;
    const char *path = *request->paths;
    struct stat status;
    return (command == &cli_log_command || command == &cli_decode) && !request->last &&
           !request->order && !cli_window_needs_span(request) && request->path_count == 1 &&
           !(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
           !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* The library would refuse counts too, but only once other captures were decoded. */
static bool takes_counts(const cli_request *request)
{
    const cli_command *command = request->command;
    return !request->from && !request->to &&
           (command == &cli_info || command == &cli_profile || command == &cli_diff ||
            command == &cli_export);
}

static int open_input(cli_run *run, cli_input *input)
{
    tl_error error;
    tl_capture_options options;
    int64_t shift;
    if (!cli_request_options(run->request, input->path, &options, &shift))
        return EXIT_USAGE;
    input->is_followed = follows_pipe(run->request);
    options.pipe_wait_ms = input->is_followed ? PIPE_WAIT_MS : 0;
    input->capture = tl_capture_open(input->path, &options, &error);
    if (!input->capture) {
        cli_say_error(&error);
        return error.status == TL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_NOTHING;
    }
    if (tl_capture_counts(input->capture) && !takes_counts(run->request) &&
        !cli_input_decode(run, input, NULL))
        return EXIT_NOTHING;
    give_warnings(run, input);
    while (tl_capture_source(input->capture, input->source_count))
        input->source_count++;
    return EXIT_DECODED;
}

int cli_run_open(cli_run *run)
{
    const cli_request *request = run->request;
    cli_heap_use_huge_pages();
    run->inputs = calloc(request->path_count, sizeof *run->inputs);
    run->captures = (tl_capture **)calloc(request->path_count, sizeof(tl_capture *));
    if (!run->inputs || !run->captures) {
        cli_say("out of memory");
        return EXIT_NOTHING;
    }
    int status = EXIT_DECODED;
    while (status == EXIT_DECODED && run->input_count < request->path_count) {
        cli_input *input = &run->inputs[run->input_count];
        input->path = request->paths[run->input_count++];
        status = open_input(run, input);
        run->captures[run->input_count - 1] = input->capture;
    }
    return status == EXIT_DECODED ? cli_window_set(run) : status;
}

void cli_run_close(cli_run *run)
{
    for (size_t i = 0; i < run->input_count; i++)
        tl_capture_close(run->inputs[i].capture);
    for (size_t i = 0; i < run->warnings.count; i++)
        free(run->warnings.items[i].message);
    tl_vector_release(&run->warnings);
    free(run->inputs);
    free((void *)run->captures);
    tl_text_release(&run->out);
}

bool cli_input_decode(cli_run *run, const cli_input *input, const tl_visitor *visitor)
{
    int status =
        visitor ? tl_capture_visit(input->capture, visitor) : tl_capture_count(input->capture);
    cli_hide_progress();
    if (status < 0)
        cli_say_error(tl_capture_error(input->capture));
    run->failed |= status < 0;
    return !status;
}

bool cli_run_decode(cli_run *run, const tl_visitor *visitor)
{
    for (size_t i = 0; i < run->input_count; i++)
        if (!cli_input_decode(run, &run->inputs[i], visitor))
            return false;
    return true;
}

bool cli_run_read(cli_run *run, cli_consumer *consumer, void *user)
{
    tl_element batch[BATCH];
    const tl_origin *origin;
    bool by_time = run->request->order;
    for (cli_input *input = run->inputs; input < run->inputs + run->input_count; input++) {
        ptrdiff_t count;
        while ((count = (by_time ? tl_capture_read_by_time : tl_capture_read)(input->capture, batch,
                                                                              BATCH, &origin)) > 0)
            if (!consumer(user, origin, batch, (size_t)count) ||
                (input->is_followed && !cli_write(&run->out)))
                return false;
        if (count < 0) {
            cli_say_error(tl_capture_error(input->capture));
            run->failed = true;
            return false;
        }
    }
    return true;
}

void cli_run_warn(cli_run *run)
{
    for (size_t i = 0; i < run->input_count; i++) {
        cli_input *input = &run->inputs[i];
        give_warnings(run, input);
        run->lossy |= tl_capture_health(input->capture)->is_lossy;
        const tl_warning *absence =
            input->has_told_empty ? NULL : tl_report_absence(run->captures, run->input_count, i);
        if (absence)
            cli_warn(run, absence);
        input->has_told_empty |= absence != NULL;
    }
}

void cli_run_report(cli_run *run)
{
    cli_run_warn(run);
    for (size_t i = 0; i < run->input_count; i++)
        if (!tl_capture_health(run->inputs[i].capture)->is_empty)
            return;
    cli_explain_empty(run, "trace that could be decoded");
}

static bool has_finding(const cli_run *run, const char *remedy)
{
    const tl_warning *finding;
    for (size_t i = 0; i < run->input_count; i++)
        for (size_t k = 0; (finding = tl_capture_finding(run->inputs[i].capture, k)); k++)
            if (!strcmp(finding->remedy, remedy))
                return true;
    return false;
}

void cli_explain_empty(cli_run *run, const char *things)
{
    run->empty = true;
    /* Where the trace is sound and only the filters are at fault, one line says it all. */
    bool lacks_cpu = has_finding(run, "list_sources") && !run->request->capture.id_count;
    if ((lacks_cpu || has_finding(run, "check_filters")) && !has_finding(run, "place_code")) {
        cli_say_no_match(&run->request->filters);
        return;
    }
    cli_say("found no %s", things);
    const tl_warning *finding;
    for (size_t i = 0; i < run->input_count; i++)
        for (size_t k = 0; (finding = tl_capture_finding(run->inputs[i].capture, k)); k++)
            cli_say_with_hint(strcmp(finding->code, "source") ? "" : "  ", finding->message,
                              finding->remedy);
}
