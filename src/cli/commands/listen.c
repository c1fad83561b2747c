#include "commands/commands.h"
#include "output/listing.h"
#include "output/log.h"

#include <signal.h>

/* After this long a silence, a line that has no end yet is shown. */
enum { PAUSE_MS = 200 };

static volatile sig_atomic_t interrupted;

typedef struct viewer {
    cli_run *run;
    cli_listing listing;
    cli_log log;
    uint64_t shown;
} viewer;

static void interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

static void show(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    viewer *self = user;
    cli_listing_enter(&self->listing, origin);
    cli_time time = {0};
    for (const tl_element *at = elements, *end = at + count; at < end; at++) {
        cli_log_add(&self->log, origin->source, at);
        if (at->kind != TL_ELEMENT_WRITE && self->log.port < 0 &&
            cli_listing_look(&self->listing, &time, at))
            cli_listing_add(&self->listing, time, at, end);
        self->shown += at->kind != TL_ELEMENT_GAP;
        self->run->lossy |= at->kind == TL_ELEMENT_GAP && at->gap.reason != TL_GAP_UNSYNCED;
    }
}

static void warn(void *user, const tl_warning *warning)
{
    (void)user;
    cli_say_with_hint("warning: ", warning->message, warning->remedy);
}

static int serve(viewer *self, tl_listener *listener, tl_error *error)
{
    int state = TL_LISTENER_IDLE;
    while (!interrupted && state >= 0 && state != TL_LISTENER_ENDED && cli_write(&self->run->out))
        if ((state = tl_listener_poll(listener, PAUSE_MS, error)) == TL_LISTENER_IDLE)
            cli_log_flush(&self->log);
    state = state < 0 ? state : tl_listener_finish(listener, error);
    cli_log_flush(&self->log);
    return state;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    tl_capture_options capture;
    int64_t shift;
    if (request->path_count > 1 || !request->output)
        cli_say("listen needs one address and -o; see traceloom listen --help");
    run->misused = request->path_count > 1 || !request->output ||
                   !cli_request_options(request, *request->paths, &capture, &shift);
    if (run->misused)
        return;
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    cli_line line = {&run->out, request->json};
    viewer self = {run, {.line = line}, {line, .port = request->port}, 0};
    run->failed = request->instructions && !cli_listing_show_instructions(&self.listing);
    if (run->failed)
        return;
    tl_listener_options options = {
        sizeof options, *request->paths, request->output, &capture, &self, show, cli_remark, warn};
    tl_error error;
    tl_listener *listener = tl_listener_open(&options, &error);
    if (!listener || serve(&self, listener, &error) != TL_OK) {
        cli_fail(run, &error);
    } else if (!self.shown) {
        cli_say("%s: nothing came that could be decoded", options.address);
        run->empty = true;
    }
    tl_listener_close(listener);
    cli_listing_release(&self.listing);
    cli_log_release(&self.log);
}

const cli_command cli_listen = {
    "listen",
    "a live stream as it comes, and saves it",
    "Ctrl-C ends it, and loses nothing that has arrived.\n\n"
    "  udp:[HOST:]PORT      UIA packets; on the loopback address unless HOST is given\n"
    "  tcp:HOST:PORT        SWO from a probe's server, such as OpenOCD\n"
    "  armnn                Arm NN programs on this machine\n"
    "  -o, --output FILE    where the bytes are saved\n"
    "  --instructions       each instruction of a trace, as in decode\n"
    "  --port N             only this ITM port, with its bytes as they are\n",
    "  traceloom listen udp:0.0.0.0:1235 --elf dsp.elf --meta app.uia.xml -o log.bin\n"
    "  traceloom listen tcp:localhost:3344 -o swo.bin\n",
    .execute = execute,
    .takes_address = true,
};
