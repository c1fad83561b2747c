/* The filters that commands share: their help, and what to say when they match nothing. */
#ifndef TRACELOOM_CLI_FILTERS_H
#define TRACELOOM_CLI_FILTERS_H

#include "text.h"

enum {
    CLI_FILTER_THREAD = 1 << 0,
    CLI_FILTER_PROCESS = 1 << 1,
    CLI_FILTER_BINARY = 1 << 2,
    CLI_FILTER_CPU = 1 << 3,
    CLI_FILTER_TIME = 1 << 4,
    CLI_ALL_FILTERS = (1 << 5) - 1,
};

/* The filters on a command line. It starts zeroed. */
typedef struct cli_filters {
    unsigned kinds; /* CLI_FILTER_ bits */
    tl_text words;  /* as they were given, each after a space */
} cli_filters;

/* The CLI_FILTER_ bit of an option, or 0 if it is not a filter. */
unsigned cli_filter_kind(const char *option);

/* Notes an option, if it is a filter. */
void cli_filters_add(cli_filters *filters, const char *option, const char *value);

void cli_print_filters(unsigned kinds, FILE *to);
void cli_say_no_match(const cli_filters *filters);

#endif
