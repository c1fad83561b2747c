/* kallsyms, and a perf map. */
#include "code/symbol_lists.h"
#include "functions.h"
#include "parser.h"

static void parse_symbol_lists(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_kallsyms kernel = {0};
    tl_kallsyms_parse(&kernel, pool, data, size);
    for (size_t i = 0; i < kernel.count; i++) {
        const tl_kernel_symbol *symbol = &kernel.items[i];
        require(symbol->address && strlen(symbol->name) < size);
        require(symbol->module ? strlen(symbol->module) < size
                               : tl_kallsyms_find(&kernel, symbol->name) != 0);
    }
    tl_vector_release(&kernel);

    tl_symbol_vector compiled = {0};
    tl_perf_map_parse(&compiled, pool, data, size);
    check_functions(&compiled, true);
    tl_vector_release(&compiled);
}

FUZZ_PARSER(symbols, parse_symbol_lists)
