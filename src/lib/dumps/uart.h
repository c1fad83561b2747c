/* What the tables of logic analysers share: they do not say in which radix their bytes are, and may
 * have those of several channels. */
#ifndef TRACELOOM_DUMPS_UART_H
#define TRACELOOM_DUMPS_UART_H

#include "support/pool.h"

#include <stdint.h>

enum { TL_MOST_RADIXES = 5, TL_CHANNEL_NAME = 48 };

/* A list of these ends at a NULL name. */
typedef struct tl_radix {
    const char *name;
    int (*parse)(const char *text); /* This returns the byte, or -1. */
} tl_radix;

/* It starts zeroed. */
typedef struct tl_uart_survey {
    uint64_t fits[TL_MOST_RADIXES];
    uint64_t bytes;
    char channel[TL_CHANNEL_NAME];
    char other_channel[TL_CHANNEL_NAME];
    uint64_t other_bytes;
    const tl_radix *radix; /* This is set once it is settled. */
} tl_uart_survey;

/* Returns whether the text is a byte in any of the radixes. */
bool tl_uart_survey_add(tl_uart_survey *survey, const tl_radix *radixes, const char *channel,
                        const char *text);

/* Returns NULL, or why the table can be read in two ways. */
const char *tl_uart_survey_settle(tl_uart_survey *survey, const tl_radix *radixes, tl_pool *pool);

/* Reads all of a text as a byte of so many digits, or with 0 as one that has no zeros before it.
 * Returns -1 if it is none. */
int tl_uart_number(const char *text, unsigned base, size_t digits);

int tl_uart_decimal(const char *text);

#endif
