/* The library's messages name no flags. This adds the flags that would help. */
#ifndef TRACELOOM_CLI_HINTS_H
#define TRACELOOM_CLI_HINTS_H

#include "text.h"

#include <traceloom.h>

/* Says a message of the library's on standard error, after `prefix` and with its hint. */
void cli_say_with_hint(const char *prefix, const char *message, const char *remedy);
void cli_say_error(const tl_error *error);

#endif
