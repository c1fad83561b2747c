/* The source lines around those that a call ran. A request never names a file: only the debug
 * information does. */
#ifndef TRACELOOM_CLI_SERVER_SOURCES_H
#define TRACELOOM_CLI_SERVER_SOURCES_H

#include "json.h"

#include <traceloom/viewer.h>

/* Adds the keys "sources" and "executed". */
void cli_add_executed(tl_json *json, const tl_answer *answer);

#endif
