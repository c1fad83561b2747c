#include "output/crash.h"

#include "crash_words.h"
#include "paths.h"

#include <inttypes.h>

enum { REGISTERS_A_LINE = 4, FROM_WIDTH = 48 };

static void add_point(tl_text *out, tl_code_point point)
{
    if (!point.is_known) {
        tl_text_add(out, "?");
        return;
    }
    tl_place place = tl_locate_point(point);
    tl_text_format(out, "0x%08" PRIx64 "%s", point.address, place.function ? " " : "");
    tl_text_add_shown(out, place.function ? place.function : "");
    if (place.source_file) {
        tl_text_add(out, " ");
        tl_text_add_shown(out, tl_base_name(place.source_file));
        tl_text_format(out, ":%u", place.line);
    }
}

static void add_instruction(tl_text *out, const tl_backtrace *backtrace)
{
    const tl_crash *crash = tl_backtrace_crash(backtrace);
    char text[TL_DISASSEMBLY_SIZE];
    if (crash->wild) {
        tl_text_format(out, "\nThe program has no code at 0x%08" PRIx64 ". This %s led there:\n  ",
                       crash->wild->to.address,
                       crash->wild->kind == TL_BRANCH_EXCEPTION_RETURN
                           ? "exception return"
                           : tl_branch_kind_names[crash->wild->kind]);
        add_point(out, crash->wild->from);
        tl_text_add(out, "\n");
    } else if (tl_disassemble_fault(backtrace, text)) {
        tl_text_format(out, "\nThe instruction:\n  0x%08" PRIx64 " %s\n",
                       crash->instruction.address, text);
    }
    const char *cause;
    for (size_t i = 0; (cause = tl_backtrace_cause(backtrace, i)); i++)
        tl_text_format(out, "%s  %s\n", i ? "" : "\nThe cause:\n", cause);
    const tl_crash_register *each;
    for (size_t i = 0; (each = tl_backtrace_register(backtrace, i)); i++)
        tl_text_format(
            out, "%s  %5s 0x%08" PRIx64 "%s", i ? "" : "\nThe registers:\n", each->name,
            each->value,
            (i + 1) % REGISTERS_A_LINE && tl_backtrace_register(backtrace, i + 1) ? "" : "\n");
}

static void add_branch(tl_text *out, const tl_taken_branch *branch)
{
    if (branch->kind == TL_BRANCH_GAP) {
        tl_text_add(out, "  (code that the trace does not show)\n");
        return;
    }
    if (branch->kind == TL_BRANCH_EXCEPTION && branch->exception == TL_EXCEPTION_INTERRUPT)
        tl_text_format(out, "  Interrupt %-3u ", branch->interrupt);
    else
        tl_text_format(out, "  %-13s ",
                       branch->kind == TL_BRANCH_EXCEPTION_RETURN ? "handler's end"
                       : branch->kind == TL_BRANCH_EXCEPTION && branch->exception
                           ? tl_exception_type_name(branch->exception)
                           : tl_branch_kind_names[branch->kind]);
    size_t start = out->size;
    add_point(out, branch->from);
    tl_text_format(out, "%*s -> ", (int)(FROM_WIDTH - TL_MIN(out->size - start, FROM_WIDTH)), "");
    add_point(out, branch->to);
    if (branch->loop_length > 1)
        tl_text_format(out, "\n  (the last %u branches, %" PRIu64 " times)", branch->loop_length,
                       branch->turns);
    else if (branch->loop_length)
        tl_text_format(out, " (%" PRIu64 " times)", branch->turns);
    tl_text_add(out, "\n");
}

void cli_add_crash(tl_text *out, const tl_backtrace *backtrace)
{
    const tl_crash *crash = tl_backtrace_crash(backtrace);
    const tl_taken_branch *branch;
    if (!crash)
        return;
    add_instruction(out, backtrace);
    for (size_t i = 0; (branch = tl_backtrace_branch(backtrace, i)); i++) {
        tl_text_add(out, i ? "" : "\nThe last branches, oldest first:\n");
        add_branch(out, branch);
    }
    if (!crash->loop)
        return;
    tl_text_format(out, "\nThe trace ends in %s loop at ",
                   crash->loop->is_endless ? "an endless" : "the handler's");
    add_point(out, crash->loop->start);
    tl_text_format(out, ", repeated %" PRIu64 " times.\n", crash->loop->repeats);
}

void cli_add_loop_line(tl_line line, unsigned id, uint64_t offset, const tl_loop *loop)
{
    const char *function =
        tl_code_file_locate(loop->start.file, loop->start.address, false).function;
    tl_line_start(line, id, offset, false, "kind", "loop");
    tl_line_hex(line, "address", loop->start.address);
    tl_line_number(line, "repeats", loop->repeats);
    tl_line_number(line, "instructions", loop->instructions);
    tl_line_flag(line, "endless", loop->is_endless);
    if (function)
        tl_line_text(line, "function", function);
    tl_line_end(line);
}
