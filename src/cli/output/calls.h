/* What the commands about single calls have in common. */
#ifndef TRACELOOM_CLI_OUTPUT_CALLS_H
#define TRACELOOM_CLI_OUTPUT_CALLS_H

#include "run.h"

/* Returns the run's captures, to free(); or NULL, having said why. */
tl_capture **cli_captures_of(cli_run *run);

/* Follows a call of the library's that has read the captures. It says their warnings, and why they
 * gave nothing or why the call failed. `error` is NULL if it did not. Returns whether to go on. */
bool cli_end_reading(cli_run *run, const tl_error *error);

/* Returns what JSON calls a unit, such as "ns". */
const char *cli_unit_key(tl_time_unit unit);

/* Writes a cost, with no unit if it is a count that the context explains. */
void cli_add_cost(tl_text *text, int width, uint64_t cost, tl_time_unit unit);

/* These write such as "worker 101". JSON has the name under `key`. */
void cli_add_thread(tl_text *text, const tl_call_thread *thread);
void cli_add_thread_json(tl_json *json, const char *key, const tl_call_thread *thread);

/* Adds the call's costs, and those of its flags that are set. */
void cli_add_call_json(tl_json *json, const tl_call *call);

#endif
