/* What the commands about single calls have in common. */
#ifndef TRACELOOM_CLI_OUTPUT_CALLS_H
#define TRACELOOM_CLI_OUTPUT_CALLS_H

#include "call_json.h"
#include "run.h"

/* Follows a call of the library's that has read the captures. It says their warnings, and why they
 * gave nothing or why the call failed. `error` is NULL if it did not. Returns whether to go on. */
bool cli_end_reading(cli_run *run, const tl_error *error);

/* Writes a cost, with no unit if it is a count that the context explains. */
void cli_add_cost(tl_text *text, int width, uint64_t cost, tl_time_unit unit);

/* Writes such as "worker 101". */
void cli_add_thread(tl_text *text, const tl_call_thread *thread);

#endif
