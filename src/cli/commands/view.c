#include "commands/commands.h"
#include "error.h"
#include "server/site.h"

#include <signal.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* The viewer's visitor, with a merge that also reports progress and heeds a signal. */
typedef struct indexer {
    cli_site *site;
    const tl_visitor *own;
} indexer;

static bool is_stop_pending(void)
{
    sigset_t pending;
    bool is_pending = false;
    sigpending(&pending);
    for (size_t i = 0; i < TL_COUNT(stop_signals); i++)
        is_pending |= sigismember(&pending, stop_signals[i]) == 1;
    return is_pending;
}

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    const tl_visitor *own = ((const indexer *)user)->own;
    return own->visit(own->user, state, origin, elements, count);
}

static int finish(void *user, void *state, const tl_source *source)
{
    const tl_visitor *own = ((const indexer *)user)->own;
    return own->finish(own->user, state, source);
}

static void release(void *user, void *state)
{
    const tl_visitor *own = ((const indexer *)user)->own;
    own->release(own->user, state);
}

static double share_read(const cli_run *run)
{
    double done = 0;
    double total = 1;
    const tl_buffer *buffer;
    for (size_t i = 0; i < run->input_count; i++) {
        for (size_t k = 0; (buffer = tl_capture_buffer(run->inputs[i].capture, k)); k++) {
            done += (double)buffer->bytes_read;
            total += (double)buffer->length;
        }
    }
    return done / total;
}

static int merge(void *user, void *state, const tl_source *source)
{
    const indexer *self = user;
    self->site->progress = share_read(self->site->run);
    return is_stop_pending() ? 1 : self->own->merge(self->own->user, state, source);
}

/* Returns false if a signal has stopped it. */
static bool index_captures(cli_run *run, cli_site *site)
{
    indexer self = {site, tl_viewer_visitor(site->viewer)};
    tl_visitor visitor = *self.own;
    visitor.user = &self;
    visitor.visit = visit;
    visitor.finish = finish;
    visitor.merge = merge;
    visitor.release = release;
    tl_fail(&site->error, TL_ERROR_FORMAT, "nothing could be decoded; the terminal says why");
    if (!cli_run_decode(run, &visitor))
        return run->failed;
    cli_run_report(run);
    if (!run->empty && tl_viewer_finish(site->viewer, &site->error) != TL_OK)
        cli_fail(run, &site->error);
    else
        cli_run_warn(run);
    return true;
}

static void serve(cli_run *run, cli_site *site, const sigset_t *signals)
{
    cli_http *http = cli_http_start(run->request->http_port, cli_site_serve, site);
    run->failed = !http;
    if (!http)
        return;
    tl_text_format(&run->out, "%s\n", cli_http_url(http));
    if (cli_write(&run->out) && index_captures(run, site)) {
        bool has_failed = run->failed || run->empty;
        site->state = has_failed ? CLI_SITE_FAILED : CLI_SITE_READY;
        /* A page that is open already has to be told of a failure. */
        if (!has_failed || site->has_visitor) {
            int number;
            cli_say("serving until Ctrl-C");
            sigwait(signals, &number);
        }
    }
    site->is_closing = true;
    cli_http_stop(http);
}

static void execute(cli_run *run)
{
    cli_site site = {run, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (!(site.viewer = tl_viewer_new(&site.error))) {
        cli_fail(run, &site.error);
        return;
    }
    /* Every thread that starts from here on has these blocked, so that they wait to be taken. */
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < TL_COUNT(stop_signals); i++)
        sigaddset(&signals, stop_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    serve(run, &site, &signals);
    tl_viewer_free(site.viewer);
}

const cli_command cli_view = {
    "view",
    "a timeline in the browser, which zooms from the whole capture to one instruction",
    "  --http PORT          the port on 127.0.0.1; by default, or with 0, any that is free\n",
    "  traceloom view perf.data --symfs root/\n"
    "  traceloom view trace.bin --elf firmware.elf --source-map /build=$HOME/firmware\n"
    "  traceloom view perf.data --process nginx --http 8080\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
    .shows_whole_calls = true,
};
