#include "commands/commands.h"
#include "notices.h"

#include <signal.h>

static int execute(const cli_request *request)
{
    cli_run run = {.request = request};
    int status = request->command->takes_address ? EXIT_DECODED : cli_run_open(&run);
    if (status == EXIT_DECODED) {
        request->command->execute(&run);
        cli_write(&run.out);
        if (run.misused)
            status = EXIT_USAGE;
        else if (run.failed || run.empty || cli_write_failed())
            status = EXIT_NOTHING;
        else if (run.has_regressed)
            status = EXIT_REGRESSED;
        else if (run.lossy && (request->strict || request->fail_above))
            status = EXIT_LOSSY;
    }
    cli_run_close(&run);
    return status;
}

int main(int count, char **words)
{
    /* A closed pipe or a full quota then fails a write, which ends the run in good order. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    cli_limit_downloads();

    cli_request request;
    int status = cli_request_parse(&request, count, words);
    if (status < 0)
        status = execute(&request);
    cli_request_release(&request);
    return status;
}
