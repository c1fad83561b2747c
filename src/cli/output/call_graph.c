#include "output/call_graph.h"

#include "output/calls.h"

#include <inttypes.h>

/* Deeper calls give their depth as a number, so that a line's length has a bound. */
enum { DEEPEST_INDENT = 48, DURATION = 18, COUNT = 12 };

typedef struct graph {
    cli_run *run;
    tl_call held; /* It has begun, and is shown on one line if it ends with no call within it. */
    bool is_holding;
    bool has_lines;
    bool has_estimates;
    tl_call last; /* The latest line is of its thread. */
} graph;

static bool is_same_thread(const tl_call *one, const tl_call *other)
{
    return one->thread.id == other->thread.id && one->thread.process == other->thread.process &&
           (one->source == other->source || one->thread.process);
}

static bool is_whole(const tl_call *call)
{
    return call->exit != TL_EXIT_OPEN && call->exit != TL_EXIT_UNSEEN &&
           call->entry != TL_ENTRY_UNSEEN && !call->spans_loss;
}

static void add_padded(tl_text *out, const char *prefix, const char *text, size_t width)
{
    size_t length = strlen(prefix) + strlen(text);
    size_t padding = width - TL_MIN(width, length);
    char *to = tl_text_room(out, padding + length);
    if (to)
        tl_text_end(out, tl_put(tl_put((char *)memset(to, ' ', padding) + padding, prefix), text));
}

static void add_costs(graph *self, const tl_call *call)
{
    tl_text *out = &self->run->out;
    char digits[24];
    if (!is_whole(call)) {
        add_padded(out, "", "", DURATION + 1 + COUNT);
        return;
    }
    /* Cycle counts lie closer together than timestamps, so they say more than ticks do. */
    bool has_time = call->unit != TL_TIME_INSTRUCTIONS && !call->is_extrapolated;
    bool in_cycles = call->has_cycles && (!has_time || call->unit == TL_TIME_TICKS);
    bool is_estimate = in_cycles ? call->cycle_resolution : has_time && call->time_resolution;
    tl_time duration = in_cycles ? (tl_time){call->elapsed.cycles, TL_TIME_CYCLES}
                                 : (tl_time){call->elapsed.time, call->unit};
    self->has_estimates |= is_estimate;
    add_padded(out, is_estimate ? "~" : "",
               in_cycles || has_time ? tl_duration_format(duration).text : "-", DURATION);
    *tl_put_decimal(digits, call->own.instructions) = '\0';
    add_padded(out, " ", digits, 1 + COUNT);
}

static void start_line(graph *self, const tl_call *call)
{
    tl_text *out = &self->run->out;
    if (!self->has_lines)
        tl_text_format(out, "%*s %*s | calls\n", DURATION, "elapsed", COUNT, "instructions");
    if (!self->has_lines || !is_same_thread(call, &self->last)) {
        add_padded(out, "", " | => ", DURATION + 1 + COUNT + strlen(" | => "));
        cli_add_thread(out, &call->thread);
        tl_text_format(out, " at %s\n", tl_time_format((tl_time){call->end, call->unit}).text);
        self->last = *call;
    }
    self->has_lines = true;
    add_costs(self, call);
    tl_text_add(out, " | ");
    add_padded(out, "", "", 2 * (size_t)(TL_MIN(call->depth, DEEPEST_INDENT) - 1));
    if (call->depth > DEEPEST_INDENT)
        tl_text_format(out, "[%" PRIu32 "] ", call->depth);
}

static void add_remark(tl_text *out, bool *has_any, const char *words)
{
    if (!words)
        return;
    tl_text_add(out, *has_any ? ", " : " /* ");
    tl_text_add_shown(out, words);
    *has_any = true;
}

static const char *entry_remark(const tl_call *call)
{
    switch (call->entry) {
    case TL_ENTRY_JUMP:
        return "tail call";
    case TL_ENTRY_SYSTEM_CALL:
        return "system call";
    case TL_ENTRY_INTERRUPT:
        return call->exception ? tl_exception_type_name(call->exception)
                               : "signal or other exception";
    case TL_ENTRY_UNSEEN:
        return "start not seen";
    default:
        return NULL;
    }
}

static void print_line(graph *self, const tl_call *call, bool begins)
{
    tl_text *out = &self->run->out;
    const char *name = call->function->name;
    bool has_remarks = false;
    start_line(self, call);
    if (begins) {
        tl_text_add_shown(out, name);
        if (*name == '[')
            tl_text_format(out, "@0x%" PRIx64, call->address);
        tl_text_add(out, strchr(name, '(') ? "" : "()");
        tl_text_add(out, call->exit == TL_EXIT_OPEN ? " {" : ";");
    } else {
        tl_text_add(out, "}");
    }
    add_remark(out, &has_remarks, begins ? entry_remark(call) : name);
    add_remark(out, &has_remarks, call->exit == TL_EXIT_UNWOUND ? "unwound" : NULL);
    add_remark(out, &has_remarks, call->exit == TL_EXIT_UNSEEN ? "end not seen" : NULL);
    add_remark(out, &has_remarks, call->spans_loss ? "trace lost" : NULL);
    add_remark(out, &has_remarks, call->is_partial ? "partly untraced" : NULL);
    add_remark(out, &has_remarks, call->is_guessed ? "task guessed" : NULL);
    tl_text_add(out, has_remarks ? " */\n" : "\n");
}

static int take_text(void *user, const tl_call *call)
{
    graph *self = user;
    bool is_leaf = self->is_holding && call->exit != TL_EXIT_OPEN &&
                   call->depth == self->held.depth && call->source == self->held.source &&
                   is_same_thread(call, &self->held);
    if (self->is_holding && !is_leaf)
        print_line(self, &self->held, true);
    self->is_holding = call->exit == TL_EXIT_OPEN;
    if (self->is_holding)
        self->held = *call;
    else
        print_line(self, call, is_leaf);
    return !cli_write_when_full(&self->run->out);
}

static int take_json(void *user, const tl_call *call)
{
    static const char *const entries[] = {[TL_ENTRY_CALL] = "call",
                                          [TL_ENTRY_JUMP] = "jump",
                                          [TL_ENTRY_SYSTEM_CALL] = "system_call",
                                          [TL_ENTRY_INTERRUPT] = "interrupt",
                                          [TL_ENTRY_UNSEEN] = "unseen"};
    static const char *const exits[] = {[TL_EXIT_RETURNED] = "returned",
                                        [TL_EXIT_UNWOUND] = "unwound",
                                        [TL_EXIT_UNSEEN] = "unseen"};
    graph *self = user;
    tl_json json = {.text = &self->run->out};
    self->has_lines = true;
    tl_json_open(&json, NULL, "{");
    tl_json_number(&json, "id", call->source->id);
    tl_json_string(&json, "kind", call->exit == TL_EXIT_OPEN ? "enter" : "leave");
    tl_json_string(&json, "function", call->function->name);
    tl_json_address(&json, "address", call->address);
    tl_json_number(&json, "depth", call->depth);
    tl_json_thread(&json, "thread", &call->thread);
    tl_json_number(&json, "time", call->end);
    tl_json_string(&json, "unit", tl_unit_key(call->unit));
    tl_json_string(&json, "entry", entries[call->entry]);
    if (call->exception)
        tl_json_string(&json, "exception", tl_exception_type_name(call->exception));
    if (call->exit != TL_EXIT_OPEN) {
        tl_json_string(&json, "exit", exits[call->exit]);
        tl_json_number(&json, "from", call->from);
        tl_json_number(&json, "to", call->to);
        tl_json_call(&json, call);
    }
    tl_json_close(&json, "}\n");
    return !cli_write_when_full(&self->run->out);
}

void cli_list_calls(cli_run *run)
{
    const cli_request *request = run->request;
    if (request->instructions || request->last || request->order) {
        cli_say("--calls cannot be combined with --instructions, --last or --order");
        run->misused = true;
        return;
    }
    graph self = {.run = run};
    tl_error error;
    tl_calls_options options = {sizeof options, request->function,
                                request->json ? take_json : take_text, &self};
    int status = tl_calls_follow(run->captures, run->input_count, &options, &error);
    if (status > 0 || !cli_write(&run->out) || !cli_end_reading(run, status ? &error : NULL))
        return;
    if (self.has_estimates)
        cli_say("a duration with ~ is an estimate, since the call began or ended between two "
                "timestamps or cycle counts");
    if (!self.has_lines)
        cli_say_no_match(&request->filters);
    run->empty = !self.has_lines;
}
