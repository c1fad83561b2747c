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

typedef TL_VECTOR(tl_element) writes;

static int gather(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                  size_t count)
{
    writes *found = state;
    (void)user;
    (void)origin;
    for (size_t i = 0; i < count; i++)
        if (elements[i].kind == TL_ELEMENT_WRITE && !tl_vector_add(found, elements[i]))
            return TL_ERROR_MEMORY;
    return 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    const writes *found = state;
    for (size_t i = 0; i < found->count; i++)
        cli_log_survey(user, source, &found->items[i]);
    return 0;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_vector_release((writes *)state);
}

/* A pipe can be read only once. */
static bool can_be_surveyed(const tl_capture *capture)
{
    const unsigned has_no_writes =
        TL_PROTOCOL_INSTRUCTIONS | TL_PROTOCOL_RECORDS | TL_PROTOCOL_SAMPLES;
    bool has_writes = false;
    const tl_source *source;
    for (size_t i = 0; (source = tl_capture_source(capture, i)); i++) {
        if (source->buffer->length == UINT64_MAX)
            return false;
        has_writes |= !(source->options->protocol->traits & has_no_writes);
    }
    return has_writes;
}

/* Reads the captures once ahead, to see how each port is used. */
static bool survey(cli_run *run, cli_log *log)
{
    tl_visitor visitor = {.size = sizeof visitor,
                          .user = log,
                          .state_size = sizeof(writes),
                          .element_cost = sizeof(tl_element),
                          .visit = gather,
                          .merge = merge,
                          .release = release,
                          .flags = TL_VISIT_UNSELECTED};
    for (const cli_input *input = run->inputs; input < run->inputs + run->input_count; input++)
        if (can_be_surveyed(input->capture) && !cli_input_decode(run, input, &visitor))
            return false;
    return true;
}

static void execute(cli_run *run)
{
    cli_line line = {&run->out, run->request->json};
    logger self = {run,
                   {line, .port = run->request->port},
                   {.line = line},
                   .merged = cli_is_merged(run) && run->request->port < 0};
    bool is_raw = run->request->port >= 0 && !run->request->json;
    bool whole = (is_raw || survey(run, &self.log)) && cli_run_read(run, take, &self);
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
