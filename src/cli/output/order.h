/* Putting the lines of several sources in order of time, through a temporary file. */
#ifndef TRACELOOM_CLI_ORDER_H
#define TRACELOOM_CLI_ORDER_H

#include "run.h"
#include "table.h"

/* It starts zeroed. */
typedef struct cli_order {
    FILE *file;
    tl_table places; /* a source's lane, from 1 */
    TL_VECTOR(struct cli_lane) lanes;
    bool failed;
} cli_order;

/* Whether a run's listing is merged by time: it has several captures, or several logs. */
bool cli_is_merged(const cli_run *run);

/* Takes lines that happened at a source's latest time, and empties the text. */
void cli_order_add(cli_order *order, const tl_source *source, bool has_time, uint64_t ticks,
                   tl_text *lines);

/* Writes the last `most` lines, or with 0 all, and frees the order. Warns if the sources' clocks
 * are not related. */
void cli_order_write(cli_order *order, cli_run *run, uint64_t most);

/* Drops all but the last lines of a text. */
void cli_keep_last_lines(tl_text *text, uint64_t count);

#endif
