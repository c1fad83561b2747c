#include "output/crash.h"

#include "paths.h"

#include <inttypes.h>

enum { REGISTERS_A_LINE = 4, FROM_WIDTH = 48 };

static const char *const kinds[] = {[TL_BRANCH_JUMP] = "jump",
                                    [TL_BRANCH_CALL] = "call",
                                    [TL_BRANCH_RETURN] = "return",
                                    [TL_BRANCH_EXCEPTION] = "exception",
                                    [TL_BRANCH_EXCEPTION_RETURN] = "exception_return",
                                    [TL_BRANCH_GAP] = "gap"};

/* Gives the line of the function itself, since one that is inlined there goes unnamed. */
static tl_place locate(tl_code_point point)
{
    tl_place place;
    size_t levels = 0;
    do
        place = tl_code_file_locate_outer(point.file, point.address, levels++);
    while (place.inlined);
    return place;
}

/* Returns false if the fault's address has no code, or there is no disassembler. */
static bool disassemble(const tl_backtrace *backtrace, char text[TL_DISASSEMBLY_SIZE])
{
    const tl_crash *crash = tl_backtrace_crash(backtrace);
    tl_disassembler *disassembler =
        crash->instruction.file && !crash->wild ? tl_disassembler_new(NULL) : NULL;
    if (!disassembler)
        return false;
    tl_disassembler_read(disassembler, crash->instruction.file,
                         tl_backtrace_thread(backtrace, 0)->source->options->core, crash->isa,
                         crash->instruction.address, text);
    tl_disassembler_free(disassembler);
    return true;
}

static void add_point(tl_text *out, tl_code_point point)
{
    if (!point.is_known) {
        tl_text_add(out, "?");
        return;
    }
    tl_place place = locate(point);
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
                       crash->wild->kind == TL_BRANCH_EXCEPTION_RETURN ? "exception return"
                                                                       : kinds[crash->wild->kind]);
        add_point(out, crash->wild->from);
        tl_text_add(out, "\n");
    } else if (disassemble(backtrace, text)) {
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
                           : kinds[branch->kind]);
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

/* Leaves the object open. */
static void open_point(tl_json *json, const char *key, tl_code_point point)
{
    tl_place place = locate(point);
    tl_json_open(json, key, "{");
    tl_json_address(json, "address", point.address);
    if (place.function)
        tl_json_string(json, "function", place.function);
    if (place.source_file) {
        tl_json_string(json, "file", place.source_file);
        tl_json_number(json, "line", place.line);
    }
}

static void add_point_json(tl_json *json, const char *key, tl_code_point point)
{
    if (!point.is_known)
        return;
    open_point(json, key, point);
    tl_json_close(json, "}");
}

static void add_branch_json(tl_json *json, const char *key, const tl_taken_branch *branch)
{
    tl_json_open(json, key, "{");
    tl_json_string(json, "kind", kinds[branch->kind]);
    add_point_json(json, "from", branch->from);
    add_point_json(json, "to", branch->to);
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

static void add_status_json(tl_json *json, const tl_backtrace *backtrace)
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

void cli_add_crash_json(tl_json *json, const tl_backtrace *backtrace)
{
    const tl_crash *crash = tl_backtrace_crash(backtrace);
    const tl_taken_branch *branch;
    char text[TL_DISASSEMBLY_SIZE];
    if (!crash)
        return;
    if (crash->instruction.is_known) {
        open_point(json, "instruction", crash->instruction);
        if (disassemble(backtrace, text))
            tl_json_string(json, "text", text);
        tl_json_close(json, "}");
    }
    if (crash->wild)
        add_branch_json(json, "wild_branch", crash->wild);
    add_status_json(json, backtrace);
    tl_json_open(json, "branches", "[");
    for (size_t i = 0; (branch = tl_backtrace_branch(backtrace, i)); i++)
        add_branch_json(json, NULL, branch);
    tl_json_close(json, "]");
    if (crash->loop) {
        open_point(json, "loop", crash->loop->start);
        tl_json_number(json, "repeats", crash->loop->repeats);
        tl_json_flag(json, "endless", crash->loop->is_endless);
        tl_json_close(json, "}");
    }
}

void cli_add_loop_line(cli_line line, unsigned id, uint64_t offset, const tl_loop *loop)
{
    const char *function =
        tl_code_file_locate(loop->start.file, loop->start.address, false).function;
    cli_line_start(line, id, offset, false, "kind", "loop");
    cli_line_hex(line, "address", loop->start.address);
    cli_line_number(line, "repeats", loop->repeats);
    cli_line_number(line, "instructions", loop->instructions);
    cli_line_flag(line, "endless", loop->is_endless);
    if (function)
        cli_line_text(line, "function", function);
    cli_line_end(line);
}
