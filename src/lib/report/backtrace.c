/* The report of each thread's stack, and of what led to a fault. */
#include "call_json.h"
#include "crash_words.h"
#include "report/report.h"

/* Leaves the object open. */
static void open_point(tl_json *json, const char *key, tl_code_point point)
{
    tl_place place = tl_locate_point(point);
    tl_json_open(json, key, "{");
    tl_json_address(json, "address", point.address);
    if (place.function)
        tl_json_string(json, "function", place.function);
    if (place.source_file) {
        tl_json_string(json, "file", place.source_file);
        tl_json_number(json, "line", place.line);
    }
}

static void add_point(tl_json *json, const char *key, tl_code_point point)
{
    if (!point.is_known)
        return;
    open_point(json, key, point);
    tl_json_close(json, "}");
}

static void add_branch(tl_json *json, const char *key, const tl_taken_branch *branch)
{
    tl_json_open(json, key, "{");
    tl_json_string(json, "kind", tl_branch_kind_names[branch->kind]);
    add_point(json, "from", branch->from);
    add_point(json, "to", branch->to);
    if (branch->kind == TL_BRANCH_EXCEPTION)
        tl_json_string(json, "exception", tl_exception_type_name(branch->exception));
    if (branch->kind == TL_BRANCH_EXCEPTION && branch->exception == TL_EXCEPTION_INTERRUPT)
        tl_json_number(json, "interrupt", branch->interrupt);
    if (branch->loop_length) {
        tl_json_number(json, "loop_length", branch->loop_length);
        tl_json_number(json, "turns", branch->turns);
    }
    tl_json_close(json, "}");
}

static void add_status(tl_json *json, const tl_backtrace *backtrace)
{
    const tl_crash_register *each;
    const char *cause;
    if (!tl_backtrace_register(backtrace, 0))
        return;
    tl_json_open(json, "registers", "{");
    for (size_t i = 0; (each = tl_backtrace_register(backtrace, i)); i++)
        tl_json_address(json, each->name, each->value);
    tl_json_close(json, "}");
    tl_json_open(json, "causes", "[");
    for (size_t i = 0; (cause = tl_backtrace_cause(backtrace, i)); i++)
        tl_json_string(json, NULL, cause);
    tl_json_close(json, "]");
}

static void add_crash(tl_json *json, const tl_backtrace *backtrace)
{
    const tl_crash *crash = tl_backtrace_crash(backtrace);
    const tl_taken_branch *branch;
    char text[TL_DISASSEMBLY_SIZE];
    if (!crash)
        return;
    if (crash->instruction.is_known) {
        open_point(json, "instruction", crash->instruction);
        if (tl_disassemble_fault(backtrace, text))
            tl_json_string(json, "text", text);
        tl_json_close(json, "}");
    }
    if (crash->wild)
        add_branch(json, "wild_branch", crash->wild);
    add_status(json, backtrace);
    tl_json_open(json, "branches", "[");
    for (size_t i = 0; (branch = tl_backtrace_branch(backtrace, i)); i++)
        add_branch(json, NULL, branch);
    tl_json_close(json, "]");
    if (crash->loop) {
        open_point(json, "loop", crash->loop->start);
        tl_json_number(json, "repeats", crash->loop->repeats);
        tl_json_flag(json, "endless", crash->loop->is_endless);
        tl_json_close(json, "}");
    }
}

static void add_frame(tl_json *json, const tl_stack_frame *frame)
{
    static const char *const origins[] = {[TL_ORIGIN_TRACE] = "trace",
                                          [TL_ORIGIN_ASSUMED] = "assumed",
                                          [TL_ORIGIN_UNKNOWN] = "unknown",
                                          [TL_ORIGIN_MEMORY] = "memory"};
    bool is_unknown = frame->origin == TL_ORIGIN_UNKNOWN;
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "function", is_unknown ? "[unknown]" : frame->function);
    if (frame->address || frame->is_wild) {
        tl_json_address(json, "address", frame->address);
    } else {
        tl_json_key(json, "address");
        tl_text_add(json->text, "null");
    }
    tl_json_string(json, "origin", origins[frame->origin]);
    if (is_unknown)
        tl_json_flag(json, "unknown", true);
    else
        tl_json_string(json, "binary", frame->binary);
    if (frame->return_address)
        tl_json_address(json, "return_address", frame->return_address);
    if (frame->source_file) {
        tl_json_string(json, "file", frame->source_file);
        tl_json_number(json, "line", frame->line);
    }
    if (frame->is_inlined)
        tl_json_flag(json, "inlined", true);
    if (frame->is_confirmed)
        tl_json_flag(json, "confirmed", true);
    if (frame->is_disputed)
        tl_json_flag(json, "disputed", true);
    if (frame->is_handler)
        tl_json_string(json, "exception", tl_exception_type_name(frame->exception));
    tl_json_close(json, "}");
}

char *tl_report_backtrace(tl_capture *const *captures, size_t count, const tl_backtrace *backtrace,
                          tl_error *error)
{
    const tl_backtrace_summary *summary = tl_backtrace_summarize(backtrace);
    const tl_thread_stack *stack;
    const tl_stack_frame *frame;
    tl_json json = {.text = &(tl_text){0}};
    tl_json_open(&json, NULL, "{");
    tl_json_number(&json, "time", summary->time.value);
    tl_json_string(&json, "unit", tl_unit_key(summary->time.unit));
    tl_json_flag(&json, "unaligned", summary->is_unaligned);
    if (summary->is_fault)
        tl_json_string(&json, "exception", tl_exception_type_name(summary->exception));
    tl_json_open(&json, "threads", "[");
    for (size_t i = 0; (stack = tl_backtrace_thread(backtrace, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_thread(&json, "name", &stack->thread);
        tl_json_number(&json, "id", stack->thread.id);
        tl_json_string(&json, "state", tl_thread_state_names[stack->state]);
        tl_json_string(&json, "source", stack->source->name);
        if (stack->is_untraced)
            tl_json_flag(&json, "untraced", true);
        else
            tl_json_number(&json, "time", stack->time.value);
        tl_json_number(&json, "resolution", stack->resolution);
        tl_json_flag(&json, "extrapolated", stack->is_extrapolated);
        tl_json_open(&json, "frames", "[");
        for (size_t k = 0; (frame = tl_backtrace_frame(backtrace, i, k)); k++)
            add_frame(&json, frame);
        tl_json_close(&json, "]");
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    add_crash(&json, backtrace);
    return tl_report_end(&json, captures, count, error);
}
