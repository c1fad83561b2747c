/* What software wrote, as lines. Channels take turns character by character, so each has its own.
 */
#ifndef TRACELOOM_CLI_LOG_H
#define TRACELOOM_CLI_LOG_H

#include "output/line.h"
#include "table.h"
#include "vector.h"

/* It starts zeroed, but for `line` and `port`. */
typedef struct cli_log {
    cli_line line;
    int port; /* if not -1, this channel's bytes go out as they are, or with JSON only its lines */
    uint64_t writes;
    tl_table places; /* a channel's index, from 1 */
    TL_VECTOR(struct cli_channel) channels;
} cli_log;

/* Takes any element, and passes over those that are not writes. */
void cli_log_add(cli_log *log, const tl_source *source, const tl_element *element);

/* Gives the lines that have no end yet. */
void cli_log_flush(cli_log *log);
void cli_log_release(cli_log *log);

#endif
