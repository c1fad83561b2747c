/* The end of a listing that is merged by time, or of which only the last lines are wanted. */
#ifndef TRACELOOM_CLI_ORDER_H
#define TRACELOOM_CLI_ORDER_H

#include "line_order.h"
#include "run.h"

/* Writes the last `most` lines, or with 0 all, and frees the order. Warns if the sources' clocks
 * are not related. */
void cli_order_write(tl_line_order *order, cli_run *run, uint64_t most);

/* Drops all but the last lines of a text. */
void cli_keep_last_lines(tl_text *text, uint64_t count);

#endif
