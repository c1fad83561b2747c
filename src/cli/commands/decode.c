#include "commands/commands.h"
#include "elements.h"
#include "output/call_graph.h"
#include "output/crash.h"
#include "output/listing.h"
#include "output/order.h"

enum { TEXT_LINE_SIZE = 80, JSON_LINE_SIZE = 160, SLACK = 1024 };

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    const cli_request *request = user;
    cli_listing listing = {{state, request->json}, .function = request->function};
    tl_latest_time time = {0};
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
    size_t origin;  /* This counts from the first origin that was ever held. */
    bool is_repeat; /* It only repeats a loop. */
} held_element;

typedef struct lister {
    cli_run *run;
    cli_listing listing;
    tl_source_times times;
    bool merged;
    tl_line_order order;
    /* For --last: the latest elements that have no text, which are not yet printed. */
    TL_VECTOR(held_element) held;
    TL_VECTOR(tl_origin) origins;
    size_t dropped_origins;
    bool holds_origin; /* The current batch's origin is the last of `origins`. */
    size_t trim_at;
    tl_loop_finder *loops;
    size_t loop_start; /* The held elements from here on came while the present loop went on. */
    unsigned loop_id;  /* These two are of its first repeat. */
    uint64_t loop_offset;
    bool is_looping;
} lister;

static void print_range(lister *self, size_t first, size_t end)
{
    const tl_origin *current = self->listing.origin;
    for (size_t i = end - (size_t)TL_MIN(end - first, self->run->request->last); i < end; i++) {
        const held_element *held = &self->held.items[i];
        cli_listing_enter(&self->listing,
                          &self->origins.items[held->origin - self->dropped_origins]);
        cli_listing_add(&self->listing, (tl_latest_time){0}, &held->element, &held->element + 1);
    }
    cli_listing_enter(&self->listing, current);
}

static void print_held(lister *self)
{
    print_range(self, 0, self->held.count);
    self->held.count = self->origins.count = 0;
    self->holds_origin = self->is_looping = false;
}

/* Drops what only repeats the present loop, up to a place. */
static void drop_repeats(lister *self, size_t end)
{
    size_t kept = self->loop_start;
    for (size_t i = kept; i < self->held.count; i++)
        if (i >= end || !self->held.items[i].is_repeat)
            self->held.items[kept++] = self->held.items[i];
    self->held.count = kept;
}

/* A loop that the trace ends in takes one line, so that the others show what led there. */
static void print_ending(lister *self)
{
    const tl_loop *loop = self->is_looping ? tl_loop_finder_loop(self->loops) : NULL;
    if (!loop) {
        print_held(self);
        return;
    }
    drop_repeats(self, self->held.count);
    print_range(self, 0, self->loop_start);
    cli_add_loop_line(self->listing.line, self->loop_id, self->loop_offset, loop);
    print_range(self, self->loop_start, self->held.count);
}

/* What came before a loop is kept while that goes on, since the trace may end in it. */
static void trim_held(lister *self)
{
    size_t last = (size_t)self->run->request->last;
    if (self->is_looping)
        drop_repeats(self, TL_MAX(self->held.count - last, self->loop_start));
    self->is_looping &= self->held.count - self->loop_start <= 2 * last;
    size_t end = self->is_looping ? self->loop_start : self->held.count;
    size_t stale = end - TL_MIN(end, last);
    tl_vector_remove(&self->held, 0, stale);
    self->loop_start -= self->is_looping ? stale : 0;
    stale = self->held.items->origin - self->dropped_origins;
    tl_vector_remove(&self->origins, 0, stale);
    self->dropped_origins += stale;
}

static void hold(lister *self, const tl_element *element)
{
    const tl_origin *origin = self->listing.origin;
    tl_loop_role role =
        self->loops ? tl_loop_finder_add(self->loops, origin, element) : TL_LOOP_OUTSIDE;
    if (role == TL_LOOP_FIRST) {
        self->loop_start = self->held.count;
        self->loop_id = origin->source->id;
        self->loop_offset = element->offset;
    }
    self->is_looping = role == TL_LOOP_FIRST || (self->is_looping && role != TL_LOOP_OUTSIDE);
    if (!self->holds_origin)
        self->holds_origin = tl_vector_add(&self->origins, *origin);
    held_element held = {*element, self->dropped_origins + self->origins.count - 1,
                         role == TL_LOOP_FIRST || role == TL_LOOP_REPEAT};
    self->run->out.failed |= !self->holds_origin || !tl_vector_add(&self->held, held);
    if (self->held.count > SLACK && (self->held.count - SLACK) / 4 > self->run->request->last)
        trim_held(self);
}

static void keep(lister *self, tl_latest_time time, const tl_element *element,
                 const tl_element *end)
{
    uint64_t last = self->run->request->last;
    tl_text *out = &self->run->out;
    if (tl_element_has_text(element)) {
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
    tl_latest_time *time = tl_source_times_of(&self->times, origin->source);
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
            tl_line_order_add(&self->order, origin->source, *time, out);
    }
    return request->last ? !out->failed : cli_write_when_full(out);
}

static bool list_in_order(cli_run *run, tl_watches *watches)
{
    const cli_request *request = run->request;
    lister self = {run,
                   {{&run->out, request->json}, .function = request->function, .watches = watches},
                   .merged = tl_line_order_is_needed(*run->captures, run->input_count)};
    if (request->instructions && !cli_listing_show_instructions(&self.listing)) {
        run->failed = true;
        return false;
    }
    if (request->last && !request->function)
        run->out.failed |= !(self.loops = tl_loop_finder_new());
    bool whole = cli_run_read(run, take, &self);
    print_ending(&self);
    tl_loop_finder_free(self.loops);
    if (self.merged)
        cli_order_write(&self.order, run, request->last);
    else if (request->last)
        cli_keep_last_lines(&run->out, request->last);
    tl_vector_release(&self.held);
    tl_vector_release(&self.origins);
    tl_source_times_release(&self.times);
    cli_listing_release(&self.listing);
    return cli_write(&run->out) && whole;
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

/* Returns NULL if there is no watched variable to name, or after a failure. */
static tl_watches *survey_watches(cli_run *run)
{
    tl_error error;
    tl_watches *watches = tl_watches_new(&error);
    bool has_values = false;
    if (!watches)
        cli_fail(run, &error);
    for (size_t i = 0; !run->failed && i < run->input_count; i++) {
        int status = tl_watches_survey(watches, run->inputs[i].capture);
        if (status < 0)
            cli_fail(run, tl_capture_error(run->inputs[i].capture));
        has_values |= status > 0;
    }
    if (has_values && !run->failed)
        return watches;
    tl_watches_free(watches);
    return NULL;
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    if (request->calls) {
        cli_list_calls(run);
        return;
    }
    tl_watches *watches = survey_watches(run);
    bool in_order = watches || request->instructions || request->last || request->order ||
                    tl_line_order_is_needed(*run->captures, run->input_count) ||
                    has_samples(run->inputs);
    if (!run->failed && (in_order ? list_in_order(run, watches) : list_in_parallel(run)))
        cli_run_report(run);
    tl_watches_free(watches);
}

const cli_command cli_decode = {
    "decode",
    "the elements: what ran, exceptions, contexts, time and gaps",
    "Each line starts with the trace ID. A range is instructions that ran one after the other;\n"
    "its end address is not part of it. A sample is followed by its callers, innermost first.\n"
    "Several captures are listed in order of time.\n\n"
    "  --instructions       each instruction, with its source line and disassembly\n"
    "  --calls              a tree of calls with their durations, in place of the elements\n"
    "  --last N             only the final N lines; a loop that they end in takes one\n"
    "  --order time         merge the sources by their timestamps\n"
    "  --function NAME      only this function; with --calls, also what it calls\n",
    "  traceloom decode dump.bin --elf firmware.elf --instructions --last 50\n"
    "  traceloom decode snapshot/ --id 0x10 --json\n"
    "  traceloom decode perf.data --symfs root/ --thread worker --binary kernel\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
};
