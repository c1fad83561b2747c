/* Every call as a line of a tree, in the manner of ftrace's function graph. */
#ifndef TRACELOOM_CLI_CALL_GRAPH_H
#define TRACELOOM_CLI_CALL_GRAPH_H

#include "run.h"

/* Reads the run's captures, writes their calls as they come, and reports. */
void cli_list_calls(cli_run *run);

#endif
