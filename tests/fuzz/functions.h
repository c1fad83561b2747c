/* What the targets that find functions share. */
#ifndef TRACELOOM_TESTS_FUZZ_FUNCTIONS_H
#define TRACELOOM_TESTS_FUZZ_FUNCTIONS_H

#include "code/symbols.h"
#include "parser.h"

static inline void check_functions(const tl_symbol_vector *functions, bool are_named)
{
    for (size_t i = 0; i < functions->count; i++) {
        const tl_symbol *symbol = &functions->items[i];
        require(symbol->start < symbol->end);
        require(are_named ? symbol->name && strlen(symbol->name) : !symbol->name);
    }
}

static inline void add_functions(tl_pool *pool, const uint8_t *data, size_t size, bool are_stubs)
{
    tl_binary binary;
    tl_symbols symbols = {0};
    tl_binary_init(&binary, pool, "input", data, size);
    (are_stubs ? tl_stubs_add : tl_unwind_entries_add)(&symbols, &binary);
    check_functions(&symbols.functions, are_stubs);
    tl_vector_release(&symbols.functions);
    tl_pool_release(&symbols.pool);
    tl_binary_release(&binary);
}

#endif
