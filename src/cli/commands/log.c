#include "commands/commands.h"

static int write_bytes(void *user, const char *bytes, size_t size)
{
    (void)user;
    return !cli_write(&(tl_text){(char *)bytes, size, size, false});
}

static void warn(void *user, const tl_warning *warning)
{
    cli_warn(user, warning);
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    uint16_t port = (uint16_t)request->port;
    tl_written_options options = {.size = sizeof options,
                                  .port = request->port < 0 ? NULL : &port,
                                  .is_by_time = request->order,
                                  .as_text = !request->json,
                                  .write = write_bytes,
                                  .warn = warn,
                                  .user = run};
    tl_error error;
    ptrdiff_t writes = tl_report_written(run->captures, run->input_count, &options, &error);
    cli_hide_progress();
    if (writes >= 0)
        cli_run_warn(run);
    else if (writes != TL_ERROR_INTERRUPTED)
        cli_fail(run, &error);
    if (!writes)
        cli_explain_empty(run, request->port < 0 ? "text that software wrote"
                                                 : "write to the port given with --port");
}

const cli_command cli_log_command = {
    "log",
    "text that software wrote",
    "Each line is from one ITM port or STM channel, or is one UIA record. A port that does\n"
    "not carry text shows its writes as values.\n\n"
    "  --port N             only this port, with its bytes as they are\n"
    "  --order time         merge the sources by their timestamps\n",
    "  traceloom log swo.bin\n"
    "  traceloom log swo.bin --port 0 > console.txt\n",
    .execute = execute,
    .filters = CLI_FILTER_CPU | CLI_FILTER_TIME,
    .ignores_code = true,
};
