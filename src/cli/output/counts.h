/* What `info` says of a file of counts. For any other capture these add nothing. */
#ifndef TRACELOOM_CLI_OUTPUT_COUNTS_H
#define TRACELOOM_CLI_OUTPUT_COUNTS_H

#include "json.h"

#include <traceloom.h>

void cli_counts_add_text(tl_text *out, const tl_capture *capture);
void cli_counts_add_json(tl_json *json, const tl_capture *capture);

#endif
