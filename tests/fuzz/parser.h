/* A parser's fuzz target is parsers/NAME.c, and its seeds come from seeds() in parsers/NAME.py. */
#ifndef TRACELOOM_TESTS_FUZZ_PARSER_H
#define TRACELOOM_TESTS_FUZZ_PARSER_H

#include "support/pool.h"

#include <stdint.h>
#include <stdlib.h>

typedef struct fuzzed_parser {
    const char *name;
    void (*parse)(tl_pool *pool, const uint8_t *data, size_t size);
    const struct fuzzed_parser *next;
} fuzzed_parser;

void fuzz_add_parser(fuzzed_parser *parser);

/* Makes a function the target of that name. Its pool is released after each input. */
#define FUZZ_PARSER(name, function)                            \
    __attribute__((constructor)) static void add_##name(void)  \
    {                                                          \
        static fuzzed_parser parser = {#name, function, NULL}; \
        fuzz_add_parser(&parser);                              \
    }

static inline void require(bool holds)
{
    if (!holds)
        abort();
}

static inline bool lies_within(uint64_t offset, uint64_t length, uint64_t size)
{
    return offset <= size && length <= size - offset;
}

#endif
