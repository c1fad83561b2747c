/* The stubs of a procedure linkage table. */
#include "functions.h"
#include "parser.h"

static void parse_stubs(tl_pool *pool, const uint8_t *data, size_t size)
{
    add_functions(pool, data, size, true);
}

FUZZ_PARSER(stubs, parse_stubs)
