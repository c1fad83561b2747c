/* What the text and the JSON of a backtrace both say. */
#ifndef TRACELOOM_COMMON_CRASH_WORDS_H
#define TRACELOOM_COMMON_CRASH_WORDS_H

#include <traceloom.h>

static const char *const tl_thread_state_names[] = {[TL_THREAD_FAULTED] = "faulted",
                                                    [TL_THREAD_RUNNING] = "running",
                                                    [TL_THREAD_WAITING] = "waiting",
                                                    [TL_THREAD_EXITED] = "exited"};

static const char *const tl_branch_kind_names[] = {[TL_BRANCH_JUMP] = "jump",
                                                   [TL_BRANCH_CALL] = "call",
                                                   [TL_BRANCH_RETURN] = "return",
                                                   [TL_BRANCH_EXCEPTION] = "exception",
                                                   [TL_BRANCH_EXCEPTION_RETURN] =
                                                       "exception_return",
                                                   [TL_BRANCH_GAP] = "gap"};

/* Gives the line of the function itself, since one that is inlined there goes unnamed. */
static inline tl_place tl_locate_point(tl_code_point point)
{
    tl_place place;
    size_t levels = 0;
    do
        place = tl_code_file_locate_outer(point.file, point.address, levels++);
    while (place.inlined);
    return place;
}

/* Returns false if the fault's address has no code, or there is no disassembler. */
static inline bool tl_disassemble_fault(const tl_backtrace *backtrace,
                                        char text[TL_DISASSEMBLY_SIZE])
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

#endif
