/* The functions that .eh_frame lists. */
#include "functions.h"
#include "parser.h"

static void parse_unwind_entries(tl_pool *pool, const uint8_t *data, size_t size)
{
    add_functions(pool, data, size, false);
}

FUZZ_PARSER(unwind, parse_unwind_entries)
