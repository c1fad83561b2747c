#include "commands/commands.h"
#include "output/call_graph.h"
#include "output/listing.h"
#include "output/loop.h"
#include "output/order.h"

enum { TEXT_LINE_SIZE = 80, JSON_LINE_SIZE = 160, SLACK = 1024 };

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    const cli_request *request = user;
    cli_listing listing = {{state, request->json}, .function = request->function};
    cli_time time = {0};
    cli_listing_enter(&listing, origin);
    for (const tl_element *at = elements, *end = at + count; at < end; at++)
        if (cli_listing_look(&listing, &time, at))
            cli_listing_add(&listing, time, at, end);
    cli_listing_release(&listing);
    return 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    (void)user;
    (void)source;
    return !cli_write(state);
}

static void release(void *user, void *state)
{
    (void)user;
    tl_text_release(state);
}

static bool list_in_parallel(cli_run *run)
{
    tl_visitor visitor = {.size = sizeof visitor,
                          .user = (void *)run->request,
                          .state_size = sizeof(tl_text),
                          .element_cost = run->request->json ? JSON_LINE_SIZE : TEXT_LINE_SIZE,
                          .visit = visit,
                          .merge = merge,
                          .release = release};
    return cli_run_decode(run, &visitor);
}

typedef struct held_element {
    tl_element element;
    size_t origin; /* This counts from the first origin that was ever held. */
} held_element;

typedef struct lister {
    cli_run *run;
    cli_listing listing;
    cli_times times;
    bool merged;
    cli_order order;
    /* For --last: the latest elements that have no text, which are not yet printed. */
    TL_VECTOR(held_element) held;
    TL_VECTOR(tl_origin) origins;
    size_t dropped_origins;
    bool holds_origin; /* The current batch's origin is the last of `origins`. */
    size_t trim_at;
    cli_loop loop;
} lister;

static void print_held(lister *self)
{
    const tl_origin *current = self->listing.origin;
    size_t count = self->held.count;
    for (size_t i = count - (size_t)TL_MIN(count, self->run->request->last); i < count; i++) {
        const held_element *held = &self->held.items[i];
        cli_listing_enter(&self->listing,
                          &self->origins.items[held->origin - self->dropped_origins]);
        cli_listing_add(&self->listing, (cli_time){0}, &held->element, &held->element + 1);
    }
    cli_listing_enter(&self->listing, current);
    self->held.count = self->origins.count = 0;
    self->holds_origin = false;
}

static void hold(lister *self, const tl_element *element)
{
    size_t last = (size_t)self->run->request->last;
    if (!self->holds_origin)
        self->holds_origin = tl_vector_add(&self->origins, *self->listing.origin);
    held_element held = {*element, self->dropped_origins + self->origins.count - 1};
    self->run->out.failed |= !self->holds_origin || !tl_vector_add(&self->held, held);
    if (self->held.count <= 2 * last + SLACK)
        return;
    size_t stale = self->held.count - last;
    tl_vector_remove(&self->held, 0, stale);
    stale = self->held.items->origin - self->dropped_origins;
    tl_vector_remove(&self->origins, 0, stale);
    self->dropped_origins += stale;
}

static void keep(lister *self, cli_time time, const tl_element *element, const tl_element *end)
{
    uint64_t last = self->run->request->last;
    tl_text *out = &self->run->out;
    cli_loop_add(&self->loop, self->listing.origin, element, self->run->request->instructions);
    if (cli_has_text(element)) {
        print_held(self);
        cli_listing_add(&self->listing, time, element, end);
    } else {
        hold(self, element);
    }
    if (out->size > self->trim_at) {
        cli_keep_last_lines(out, last);
        self->trim_at = 2 * out->size + TL_TEXT_MOST;
    }
}

static bool take(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    lister *self = user;
    const cli_request *request = self->run->request;
    tl_text *out = &self->run->out;
    cli_time *time = cli_time_of(&self->times, origin->source);
    if (!time) {
        out->failed = true;
        return false;
    }
    cli_listing_enter(&self->listing, origin);
    self->holds_origin = false;
    for (const tl_element *at = elements, *end = at + count; at < end; at++) {
        if (!cli_listing_look(&self->listing, time, at))
            continue;
        if (request->last && !self->merged)
            keep(self, *time, at, end);
        else
            cli_listing_add(&self->listing, *time, at, end);
        if (self->merged)
            cli_order_add(&self->order, origin->source, time->is_known, time->ticks, out);
    }
    return request->last ? !out->failed : cli_write_when_full(out);
}

static bool list_in_order(cli_run *run)
{
    const cli_request *request = run->request;
    lister self = {run,
                   {{&run->out, request->json}, .function = request->function},
                   .merged = cli_is_merged(run)};
    if (request->instructions && !cli_listing_show_instructions(&self.listing)) {
        run->failed = true;
        return false;
    }
    bool whole = cli_run_read(run, take, &self);
    print_held(&self);
    if (self.merged)
        cli_order_write(&self.order, run, request->last);
    else if (request->last)
        cli_keep_last_lines(&run->out, request->last);
    tl_vector_release(&self.held);
    tl_vector_release(&self.origins);
    cli_times_release(&self.times);
    cli_listing_release(&self.listing);
    whole &= cli_write(&run->out);
    if (whole && request->last && !request->function)
        cli_loop_warn(&self.loop, run, request->last);
    return whole;
}

/* A sample's line needs the elements before it, which a stretch may not have. */
static bool has_samples(const cli_input *input)
{
    const tl_source *source;
    for (size_t i = 0; (source = tl_capture_source(input->capture, i)); i++)
        if (source->options->protocol->traits & TL_PROTOCOL_SAMPLES)
            return true;
    return false;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    if (request->calls) {
        cli_list_calls(run);
        return;
    }
    bool in_order = request->instructions || request->last || request->order ||
                    cli_is_merged(run) || has_samples(run->inputs);
    if (in_order ? list_in_order(run) : list_in_parallel(run))
        cli_run_report(run);
}

const cli_command cli_decode = {
    "decode",
    "the elements: what ran, exceptions, contexts, time and gaps",
    "Each line starts with the trace ID. A range is instructions that ran one after the other;\n"
    "its end address is not part of it. A sample is followed by its callers, innermost first.\n"
    "Several captures are listed in order of time.\n\n"
    "  --instructions       each instruction, with its source line and disassembly\n"
    "  --calls              a tree of calls with their durations, in place of the elements\n"
    "  --last N             only the final N lines\n"
    "  --order time         merge the sources by their timestamps\n"
    "  --function NAME      only this function; with --calls, also what it calls\n",
    "  traceloom decode dump.bin --elf firmware.elf --instructions --last 50\n"
    "  traceloom decode snapshot/ --id 0x10 --json\n"
    "  traceloom decode perf.data --symfs root/ --thread worker --binary kernel\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
};
