/* What `top` prints of a monitor. */
#ifndef TRACELOOM_CLI_MONITOR_H
#define TRACELOOM_CLI_MONITOR_H

#include "json.h"
#include "output/screen.h"

#include <traceloom.h>

typedef struct cli_top_view {
    const tl_monitor *monitor;
    const char *address;
    double seconds; /* since the start */
    double period;  /* This is in seconds too. With 0, the table has only totals. */
    bool is_last;
} cli_top_view;

/* As text for a screen of a size, below a line of `status`. */
void cli_top_screen(tl_text *out, const cli_top_view *view, const char *status,
                    cli_screen_size size);

/* As text for a file. */
void cli_top_text(tl_text *out, const cli_top_view *view);

/* As the members of an object. */
void cli_top_json(tl_json *json, const cli_top_view *view);

#endif
