#include "commands/commands.h"
#include "live.h"
#include "output/listing.h"
#include "written_lines.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* After this long a silence, a line that has no end yet is shown. */
enum { PAUSE_MS = 200 };

static volatile sig_atomic_t interrupted;

typedef struct viewer {
    cli_run *run;
    cli_listing listing;
    tl_written_lines log;
    uint64_t shown;
    uint64_t gaps;
    bool has_no_reader;
    bool has_told_failure; /* The listener's thread sets this before it ends. */
} viewer;

static void interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

/* The recording is worth more than its listing, so it outlives that. */
static void write_listing(viewer *self)
{
    if (cli_write(&self->run->out))
        return;
    if (!self->has_no_reader)
        cli_say("the listing has ended, but saving to %s goes on", self->run->request->output);
    self->has_no_reader = true;
    self->run->out.size = 0;
}

/* One port's text needs no code, so it loses nothing where that is missing. */
static bool is_loss(const viewer *self, const tl_gap *gap)
{
    bool is_about_code = gap->reason >= TL_GAP_MISSING_CODE && gap->reason < TL_GAP_MASTER_OVERFLOW;
    return gap->reason != TL_GAP_UNSYNCED && !(is_about_code && self->log.port >= 0);
}

static void show(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    viewer *self = user;
    cli_listing_enter(&self->listing, origin);
    tl_latest_time time = {0};
    for (const tl_element *at = elements, *end = at + count; at < end; at++) {
        tl_written_lines_add(&self->log, origin->source, at);
        if (at->kind != TL_ELEMENT_WRITE && self->log.port < 0 &&
            cli_listing_look(&self->listing, &time, at))
            cli_listing_add(&self->listing, time, at, end);
        self->shown += at->kind != TL_ELEMENT_GAP;
        self->gaps += at->kind == TL_ELEMENT_GAP && is_loss(self, &at->gap);
    }
    if (!cli_write_when_full(&self->run->out))
        write_listing(self);
}

static void warn(void *user, const tl_warning *warning)
{
    viewer *self = user;
    cli_say_with_hint("warning: ", warning->message, warning->remedy);
    self->run->lossy |= warning->lossy;
}

static void tell_failure(void *user, const tl_error *error)
{
    viewer *self = user;
    cli_say_error(error);
    self->has_told_failure = true;
}

static int serve(viewer *self, tl_listener *listener, tl_error *error)
{
    int state = TL_LISTENER_IDLE;
    while (!interrupted && state >= 0 && state != TL_LISTENER_ENDED) {
        if ((state = tl_listener_poll(listener, PAUSE_MS, error)) == TL_LISTENER_IDLE)
            tl_written_lines_flush(&self->log);
        write_listing(self);
    }
    state = state < 0 ? state : tl_listener_finish(listener, error);
    tl_written_lines_flush(&self->log);
    return state;
}

static bool is_standard_output(const char *path)
{
    struct stat saved;
    struct stat listed;
    return !strcmp(path, "-") ||
           (!stat(path, &saved) && !fstat(STDOUT_FILENO, &listed) && !S_ISCHR(saved.st_mode) &&
            saved.st_dev == listed.st_dev && saved.st_ino == listed.st_ino);
}

static bool is_well_formed(const cli_request *request)
{
    if (request->path_count > 1 || !request->output)
        cli_say("listen needs one address and -o; see traceloom listen --help");
    else if (is_standard_output(request->output))
        cli_say("the listing goes to standard output, so -o needs another file");
    else
        return true;
    return false;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    tl_capture_options capture;
    int64_t shift;
    run->misused = !is_well_formed(request) ||
                   !cli_request_options(request, *request->paths, &capture, &shift);
    if (run->misused)
        return;
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    tl_line line = {&run->out, request->json};
    viewer self = {run, {.line = line}, {line, .port = request->port}, .shown = 0};
    run->failed = request->instructions && !cli_listing_show_instructions(&self.listing);
    if (run->failed)
        return;
    tl_listener_options options = {sizeof options,  *request->paths,
                                   request->output, &capture,
                                   &self,           show,
                                   cli_remark,      warn,
                                   tell_failure,    cli_reconnect_ms(request)};
    tl_error error;
    self.listing.watches = tl_watches_new(&error);
    tl_listener *listener = self.listing.watches ? tl_listener_open(&options, &error) : NULL;
    run->failed = !listener || serve(&self, listener, &error) != TL_OK;
    tl_listener_close(listener);
    cli_write(&run->out);
    run->lossy |= self.gaps != 0;
    if (self.gaps)
        cli_say("warning: %s: the trace has %" PRIu64 " gap%s", options.address, self.gaps,
                self.gaps == 1 ? "" : "s");
    if (run->failed && !self.has_told_failure) {
        cli_fail(run, &error);
    } else if (!run->failed && !self.shown) {
        cli_say("%s: nothing came that could be decoded", options.address);
        run->empty = true;
    }
    tl_watches_free(self.listing.watches);
    cli_listing_release(&self.listing);
    tl_written_lines_release(&self.log);
}

const cli_command cli_listen = {
    "listen",
    "a live stream as it comes, and saves it",
    "Ctrl-C ends it, and loses nothing that has arrived.\n\n"
    "  udp:[HOST:]PORT      UIA packets; on the loopback address unless HOST is given\n"
    "  armnn                Arm NN programs on this machine\n" CLI_LIVE_HELP
    "  -o, --output FILE    where the bytes are saved\n"
    "  --instructions       each instruction of a trace, as in decode\n"
    "  --port N             only this ITM port, with its bytes as they are\n",
    "  traceloom listen udp:0.0.0.0:1235 --elf dsp.elf --meta app.uia.xml -o log.bin\n"
    "  traceloom listen tcp:localhost:3344 -o swo.bin\n"
    "  traceloom listen /dev/ttyUSB0@2000000 -o swo.bin\n",
    .execute = execute,
    .takes_address = true,
};
