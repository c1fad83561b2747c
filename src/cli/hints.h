/* The library's messages name no flags. This adds the flags that would help. */
#ifndef TRACELOOM_CLI_HINTS_H
#define TRACELOOM_CLI_HINTS_H

#include "text.h"

#include <traceloom.h>

/* Returns NULL if there is none for this remedy, which may itself be NULL. */
const char *cli_hint(const char *remedy);

/* Adds "; " and the hint for a remedy, if there is one. */
void cli_add_hint(tl_text *text, const char *remedy);

/* Says a message of the library's on standard error, after `prefix` and with its hint. */
void cli_say_with_hint(const char *prefix, const char *message, const char *remedy);
void cli_say_error(const tl_error *error);

#endif
