/* Saying how finely a capture is timed, so that nobody takes an estimate for a measurement. */
#ifndef TRACELOOM_CLI_RESOLUTION_H
#define TRACELOOM_CLI_RESOLUTION_H

#include "json.h"

#include <traceloom.h>

/* These go by the capture's latest reading, and add nothing if that has no estimated times. The
 * first adds a line that starts with `prefix`, and the second the key "resolution". */
void cli_add_resolution(tl_text *out, const char *prefix, const tl_capture *capture);
void cli_add_resolution_json(tl_json *json, const tl_capture *capture);

#endif
