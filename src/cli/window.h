/* Giving the open captures the window that --from and --to say. */
#ifndef TRACELOOM_CLI_WINDOW_H
#define TRACELOOM_CLI_WINDOW_H

#include "run.h"

/* Whether the times are more than plain numbers, so that the trace has to be read ahead for them.
 */
bool cli_window_needs_span(const cli_request *request);

/* Returns an exit status, having said what is wrong. */
int cli_window_set(cli_run *run);

#endif
