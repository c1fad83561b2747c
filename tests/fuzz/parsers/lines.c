/* A DWARF line program. */
#include "code/line_program.h"
#include "parser.h"

static void parse_line_program(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    size_t rows = 0;
    tl_line_program program = tl_line_program_start((tl_fields){data, size, size % 2, false});
    while (tl_line_program_next(&program))
        require(++rows <= size);
}

FUZZ_PARSER(lines, parse_line_program)
