/* What led to a fault: its instruction, the registers, the last branches and the handler's loop. */
#ifndef TRACELOOM_CLI_CRASH_H
#define TRACELOOM_CLI_CRASH_H

#include "json.h"
#include "output/line.h"

/* These add nothing to a backtrace that is of no crash. */
void cli_add_crash(tl_text *out, const tl_backtrace *backtrace);
void cli_add_crash_json(tl_json *json, const tl_backtrace *backtrace);

/* Adds the line of a listing that stands for a loop's repeats. */
void cli_add_loop_line(cli_line line, unsigned id, uint64_t offset, const tl_loop *loop);

#endif
