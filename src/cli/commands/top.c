#include "commands/commands.h"
#include "live.h"
#include "output/monitor.h"
#include "output/screen.h"

#include <signal.h>
#include <time.h>

enum { POLL_MS = 50, PERIOD_MS = 1000, USUAL_QUIET_MS = 5000, MOST_HELD_BYTES = 16 << 10 };

static volatile sig_atomic_t interrupted;

typedef struct top {
    cli_run *run;
    tl_monitor *monitor;
    cli_top_view view;
    double start;
    bool has_screen;
    tl_text status; /* While the screen is up, this is the latest message, */
    tl_text held;   /* and these are the warnings, each with its zero, to be said afterwards. */
} top;

/* A second signal ends the program at once. */
static void interrupt(int number)
{
    if (interrupted)
        cli_screen_yield(number);
    interrupted = 1;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool check(top *self, int status)
{
    if (status != TL_OK && !self->run->failed)
        cli_say("%s", tl_status_text(status));
    self->run->failed |= status != TL_OK;
    return status == TL_OK;
}

static bool take(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    top *self = user;
    return check(self, tl_monitor_add(self->monitor, origin, elements, count));
}

/* A lack of memory shows again at the end of the period. */
static void visit(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    tl_monitor_add(((top *)user)->monitor, origin, elements, count);
}

static void remark(void *user, const char *text)
{
    top *self = user;
    self->status.size = 0;
    tl_text_add(&self->status, text);
    if (!self->has_screen)
        cli_say("%s", text);
}

static void warn(void *user, const tl_warning *warning)
{
    top *self = user;
    tl_text text = {0};
    tl_text_format(&text, "warning: %s", warning->message);
    tl_text_add_hint(&text, warning->remedy);
    remark(self, tl_text_string(&text));
    if (self->has_screen && self->held.size < MOST_HELD_BYTES && !text.failed)
        tl_text_add_bytes(&self->held, text.bytes, text.size + 1);
    self->run->lossy |= warning->lossy;
    tl_text_release(&text);
}

static bool print(top *self)
{
    cli_run *run = self->run;
    tl_json json = {&run->out, false};
    if (run->request->json) {
        tl_json_open(&json, NULL, "{");
        cli_top_json(&json, &self->view);
        tl_json_close(&json, "}\n");
    } else {
        cli_top_text(&run->out, &self->view);
    }
    return cli_write(&run->out);
}

static bool draw(top *self)
{
    tl_text lines = {0};
    cli_top_screen(&lines, &self->view, tl_text_string(&self->status), cli_screen_measure());
    bool is_drawn = cli_screen_draw(tl_text_string(&lines));
    tl_text_release(&lines);
    return is_drawn;
}

/* Returns false once there is no point in going on. A file gets a table only if there is news. */
static bool refresh(top *self)
{
    double seconds = now() - self->start;
    if (1000 * (seconds - self->view.seconds) < PERIOD_MS)
        return !self->has_screen || !cli_screen_is_stale() || draw(self);
    self->view.period = seconds - self->view.seconds;
    self->view.seconds = seconds;
    if (tl_monitor_end_period(self->monitor, false) != TL_OK)
        return false;
    const tl_monitor_table *table = tl_monitor_table_of(self->monitor);
    if (self->has_screen)
        return draw(self);
    return !(table->elements.recent || table->gaps.recent) || print(self);
}

/* Returns whether there was anything to print. */
static bool print_totals(top *self)
{
    self->view.is_last = true;
    self->view.period = 0;
    if (!check(self, tl_monitor_end_period(self->monitor, true)))
        return true;
    const tl_monitor_table *table = tl_monitor_table_of(self->monitor);
    if (!table->function_count && !table->handler_count && !table->value_count &&
        !table->line_count)
        return false;
    print(self);
    return true;
}

static int follow(top *self, tl_listener *listener, uint64_t quiet_ms, tl_error *error)
{
    const char *address = self->view.address;
    int state = TL_LISTENER_IDLE;
    self->start = now();
    self->has_screen = !self->run->request->json && cli_screen_is_there();
    if (self->has_screen)
        cli_screen_open(strcmp(address, "-") != 0);
    while (!interrupted && refresh(self) && cli_screen_key() != 'q') {
        state = tl_listener_poll(listener, POLL_MS, error);
        if (state < 0 || state == TL_LISTENER_ENDED ||
            (state == TL_LISTENER_IDLE && tl_listener_is_finished(address, quiet_ms)))
            break;
    }
    cli_screen_close();
    self->has_screen = false;
    for (size_t at = 0; at < self->held.size; at += strlen(self->held.bytes + at) + 1)
        cli_say("%s", self->held.bytes + at);
    state = state < 0 ? state : tl_listener_finish(listener, error);
    self->view.seconds = now() - self->start;
    return state;
}

static void show_stream(top *self)
{
    cli_run *run = self->run;
    tl_capture_options capture;
    int64_t shift;
    if ((run->misused = !cli_request_options(run->request, self->view.address, &capture, &shift)))
        return;
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_NODEFER};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    tl_listener_options options = {.size = sizeof options,
                                   .address = self->view.address,
                                   .capture = &capture,
                                   .user = self,
                                   .visit = visit,
                                   .remark = remark,
                                   .warn = warn,
                                   .reconnect_ms = cli_reconnect_ms(run->request)};
    tl_error error;
    tl_listener *listener = tl_listener_open(&options, &error);
    if (!listener || follow(self, listener, options.reconnect_ms, &error) != TL_OK)
        cli_fail(run, &error);
    if (listener && (run->empty = !print_totals(self)) && !run->failed)
        cli_say("%s: no sample, instruction, exception, value or text came", options.address);
    run->lossy |= tl_monitor_table_of(self->monitor)->gaps.total != 0;
    if (tl_monitor_table_of(self->monitor)->missing_code)
        cli_say_with_hint("warning: ", "instruction trace ran in code that no image covers",
                          "give_code");
    tl_listener_close(listener);
}

static void show_capture(top *self)
{
    cli_run *run = self->run;
    int status = cli_run_open(run);
    run->misused = status == EXIT_USAGE;
    run->failed = status != EXIT_DECODED;
    if (!run->failed && tl_monitor_survey(self->monitor, run->inputs->capture) != TL_OK)
        cli_fail(run, tl_capture_error(run->inputs->capture));
    if (run->failed || !cli_run_read(run, take, self))
        return;
    cli_run_warn(run);
    if (!print_totals(self))
        cli_explain_empty(run, "sample, instruction, exception, value or text");
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    const char *address = *request->paths;
    if ((run->misused = request->path_count > 1)) {
        cli_say("top takes one address or capture; see traceloom top --help");
        return;
    }
    tl_error error;
    top self = {run, .monitor = tl_monitor_new(&error)};
    self.view = (cli_top_view){self.monitor, address, .period = 1};
    uint64_t quiet_ms = request->reconnect ? cli_reconnect_ms(request) : USUAL_QUIET_MS;
    if (!self.monitor)
        cli_fail(run, &error);
    else if (tl_listener_can_follow(address) && !tl_listener_is_finished(address, quiet_ms))
        show_stream(&self);
    else
        show_capture(&self);
    tl_monitor_free(self.monitor);
    tl_text_release(&self.status);
    tl_text_release(&self.held);
}

const cli_command cli_top = {
    "top",
    "a live table of functions, handlers, values and the latest lines",
    "At a terminal it is drawn again every second, until q or Ctrl-C. Otherwise a table, or with\n"
    "--json a line, is printed for every second that has news. A finished capture gives one "
    "table.\n\n"
    "  udp:[HOST:]PORT      UIA packets; on the loopback address unless HOST is "
    "given\n" CLI_LIVE_HELP,
    "  traceloom top tcp:localhost:3344 --elf firmware.elf\n"
    "  traceloom top /dev/ttyUSB0@2000000 --elf firmware.elf --rate 64000000\n"
    "  traceloom top swo.bin --elf firmware.elf --json\n",
    .execute = execute,
    .takes_address = true,
};
