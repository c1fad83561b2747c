#include "commands/commands.h"
#include "crash_words.h"
#include "output/calls.h"
#include "output/crash.h"
#include "paths.h"

#include <inttypes.h>

/* Without memory all frames come from the trace, so that goes unsaid. */
static const char *origin_mark(const tl_stack_frame *frame, bool has_memory)
{
    return frame->origin == TL_ORIGIN_ASSUMED  ? " [assumed]"
           : frame->origin == TL_ORIGIN_MEMORY ? " [memory]"
           : frame->is_confirmed               ? " [trace and memory]"
           : frame->is_disputed                ? " [trace; memory disagrees]"
           : has_memory                        ? " [trace]"
                                               : "";
}

static void print_place(tl_text *out, const tl_stack_frame *frame)
{
    tl_text_add_shown(out, frame->function);
    tl_text_add(out, frame->is_inlined ? " [inlined]" : "");
    tl_text_add(out, frame->source_file ? " at " : " in ");
    tl_text_add_shown(out, frame->source_file ? frame->source_file : tl_base_name(frame->binary));
    if (frame->source_file)
        tl_text_format(out, ":%u", frame->line);
}

static void print_frame(tl_text *out, const tl_stack_frame *frame, size_t number, int digits,
                        bool has_memory)
{
    tl_text_format(out, "  #%-3zu ", number);
    if (frame->origin == TL_ORIGIN_UNKNOWN) {
        tl_text_add(out, has_memory
                             ? "[unknown: neither the trace nor the memory shows the callers]\n"
                             : "[unknown: the trace does not show the callers]\n");
        return;
    }
    if (frame->address || frame->is_wild)
        tl_text_format(out, "0x%0*" PRIx64 " ", digits, frame->address);
    else
        tl_text_format(out, "%-*s ", digits + 2, "?");
    if (frame->is_wild)
        tl_text_add(out, "[no code]");
    else
        print_place(out, frame);
    tl_text_format(out, "%s\n", origin_mark(frame, has_memory));
    if (frame->is_handler)
        tl_text_format(out, "       <%s>\n",
                       frame->exception == TL_EXCEPTION_CALL ? "system call"
                       : frame->exception ? tl_exception_type_name(frame->exception)
                                          : "signal or other exception");
}

static void print_heading(tl_text *out, const tl_thread_stack *stack)
{
    tl_text_add(out, "\n");
    cli_add_thread(out, &stack->thread);
    if (stack->is_untraced) {
        tl_text_format(out, ", %s\n", tl_thread_state_names[stack->state]);
        return;
    }
    tl_text_format(out, ", %s%s on ", tl_thread_state_names[stack->state],
                   stack->state > TL_THREAD_RUNNING ? "; last ran" : "");
    tl_text_add_shown(out, stack->source->name);
    if (stack->state > TL_THREAD_RUNNING)
        tl_text_format(out, " at %s", tl_time_format(stack->time).text);
    if (stack->is_extrapolated)
        tl_text_add(out, "; the time is a guess, beyond the first or last timestamp");
    else if (stack->resolution)
        tl_text_format(out, "; the time is an estimate, between timestamps %s apart",
                       tl_duration_format((tl_time){stack->resolution, stack->time.unit}).text);
    tl_text_add(out, "\n");
}

static void print_stack(tl_text *out, const tl_backtrace *backtrace, size_t index, bool has_memory)
{
    const tl_stack_frame *frame;
    int digits = 8;
    print_heading(out, tl_backtrace_thread(backtrace, index));
    for (size_t i = 0; (frame = tl_backtrace_frame(backtrace, index, i)); i++)
        digits = frame->address > UINT32_MAX ? 16 : digits;
    for (size_t i = 0; (frame = tl_backtrace_frame(backtrace, index, i)); i++)
        print_frame(out, frame, i, digits, has_memory);
}

static void print_text(cli_run *run, const tl_backtrace *backtrace)
{
    const tl_backtrace_summary *summary = tl_backtrace_summarize(backtrace);
    tl_text *out = &run->out;
    if (summary->is_fault)
        tl_text_format(out, "%s at ",
                       summary->exception ? tl_exception_type_name(summary->exception)
                                          : "A fault or other exception with a shared handler,");
    else
        tl_text_add(out, run->request->at ? "At " : "No fault; at the end, ");
    tl_text_format(out, "%s\n", tl_time_format(summary->time).text);
    if (summary->is_unaligned)
        tl_text_add(out,
                    "No clock relates the sources, so their stacks are not of one moment; choose "
                    "one with --cpu or --id.\n");
    for (size_t i = 0; tl_backtrace_thread(backtrace, i); i++) {
        print_stack(out, backtrace, i, *run->request->capture.memory_files);
        if (!i)
            cli_add_crash(out, backtrace);
    }
}

static void execute(cli_run *run)
{
    const cli_request *request = run->request;
    tl_error error;
    tl_time at;
    if (request->at &&
        tl_time_parse(run->captures, run->input_count, request->at, &at, &error) != TL_OK) {
        cli_hide_progress();
        cli_say_with_hint("--at: ", error.text, tl_error_remedy(&error));
        run->misused = error.status == TL_ERROR_ARGUMENT;
        run->failed = true;
    } else {
        tl_backtrace *backtrace =
            tl_backtrace_new(run->captures, run->input_count, request->at ? &at : NULL, &error);
        bool is_sound = cli_end_reading(run, backtrace ? NULL : &error) && backtrace;
        if (is_sound && request->json)
            cli_print_report(
                run, tl_report_backtrace(run->captures, run->input_count, backtrace, &error),
                &error);
        else if (is_sound)
            print_text(run, backtrace);
        tl_backtrace_free(backtrace);
    }
}

const cli_command cli_backtrace = {
    "backtrace",
    "each thread's call stack at the last fault, or at any moment",
    "Without --at, the moment is that of the last fault, or else the end. The thread that faulted\n"
    "or ran comes first, and its innermost frame first. A fault also has its instruction and the\n"
    "branches that led there. A frame from before a gap is marked as assumed.\n\n"
    "  --at T               the moment, such as 1.5ms, end-20us or a number that calls printed\n"
    "  --memory FILE[@ADDR] a RAM dump or a core file, for the outer frames and the other tasks\n",
    "  traceloom backtrace dump.bin --elf firmware.elf --memory ram.bin@0x20000000\n"
    "  traceloom backtrace perf.data --symfs root/ --at +12.5ms --process nginx\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
    .shows_whole_calls = true,
};
