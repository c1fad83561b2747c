#include "output/log.h"
#include "commands/commands.h"
#include "output/listing.h"
#include "output/order.h"

typedef struct logger {
    cli_run *run;
    cli_log log;
    cli_listing messages;
    cli_times times;
    bool merged;
    cli_order order;
} logger;

static bool take(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    logger *self = user;
    tl_text *out = &self->run->out;
    cli_time *time = cli_time_of(&self->times, origin->source);
    if (!time) {
        out->failed = true;
        return false;
    }
    cli_listing_enter(&self->messages, origin);
    for (const tl_element *at = elements, *end = at + count; at < end; at++) {
        time->is_known |= tl_element_time(at, &time->ticks);
        cli_log_add(&self->log, origin->source, at);
        if (at->kind == TL_ELEMENT_MESSAGE && self->log.port < 0) {
            cli_listing_add(&self->messages, *time, at, end);
            self->log.writes++;
        }
        if (self->merged && out->size)
            cli_order_add(&self->order, origin->source, time->is_known, time->ticks, out);
    }
    return cli_write_when_full(out);
}

static void execute(cli_run *run)
{
    cli_line line = {&run->out, run->request->json};
    logger self = {run,
                   {line, .port = run->request->port},
                   {.line = line},
                   .merged = cli_is_merged(run) && run->request->port < 0};
    bool whole = cli_run_read(run, take, &self);
    if (self.merged)
        cli_order_write(&self.order, run, 0);
    cli_log_flush(&self.log);
    cli_write(&run->out);
    if (whole)
        cli_run_warn(run);
    if (whole && !self.log.writes)
        cli_explain_empty(run, run->request->port < 0 ? "text that software wrote"
                                                      : "write to the port given with --port");
    cli_times_release(&self.times);
    cli_log_release(&self.log);
    cli_listing_release(&self.messages);
}

const cli_command cli_log_command = {
    "log",
    "text that software wrote",
    "Each line is from one ITM port or STM channel, or is one UIA record. A write that is not\n"
    "text shows as a value.\n\n"
    "  --port N             only this port, with its bytes as they are\n",
    "  traceloom log swo.bin\n"
    "  traceloom log swo.bin --port 0 > console.txt\n",
    .execute = execute,
    .filters = CLI_FILTER_CPU | CLI_FILTER_TIME,
    .ignores_code = true,
};
