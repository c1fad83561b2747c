/* What led to a fault: its instruction, the registers, the last branches and the handler's loop. */
#ifndef TRACELOOM_CLI_CRASH_H
#define TRACELOOM_CLI_CRASH_H

#include "line.h"

/* This adds nothing to a backtrace that is of no crash. */
void cli_add_crash(tl_text *out, const tl_backtrace *backtrace);

/* Adds the line of a listing that stands for a loop's repeats. */
void cli_add_loop_line(tl_line line, unsigned id, uint64_t offset, const tl_loop *loop);

#endif
