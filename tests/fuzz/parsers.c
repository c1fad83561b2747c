/* The list of the targets in parsers/. Each also checks what its callers rely on. */
#include "fuzz.h"
#include "parser.h"

static const fuzzed_parser *parsers;

void fuzz_add_parser(fuzzed_parser *parser)
{
    parser->next = parsers;
    parsers = parser;
}

bool fuzz_parser(const char *name, const uint8_t *data, size_t size)
{
    const fuzzed_parser *parser = parsers;
    while (parser && strcmp(name, parser->name) != 0)
        parser = parser->next;
    tl_pool pool = {0};
    if (parser)
        parser->parse(&pool, data, size);
    tl_pool_release(&pool);
    return parser;
}
