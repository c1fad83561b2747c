/* The loads, stores and IT blocks of T32 code. The input is one function. */
#include "code/accesses.h"
#include "code/it_block.h"
#include "parser.h"

static void parse_accesses(tl_pool *pool, const uint8_t *data, size_t size)
{
    enum { BASE = 0x8000, LONGEST = 4096 };
    size = TL_MIN(size, LONGEST);
    uint8_t *bytes = tl_pool_new(pool, size + 1);
    require(bytes);
    tl_binary binary;
    tl_binary_init(&binary, pool, "input", memcpy(bytes, data, size), size);
    tl_placement whole = {{.address = BASE, .length = size}, bytes, size, .binary = &binary};
    const tl_placement *placement = tl_placement_new(pool, whole);
    tl_placements code = {0};
    tl_placements_add(&code, pool, placement);
    tl_vector_add(&binary.listed, (tl_symbol){0, size, .name = "function"});
    tl_accesses accesses = {&code, .pool = pool};
    const tl_function_accesses *function = tl_accesses_of(&accesses, BASE);
    require(function || !size || binary.elf);
    for (size_t i = 0; function && i < function->accesses.count; i++) {
        const tl_access *access = &function->accesses.items[i];
        require(access->pc - BASE < size && tl_access_at(function, access->pc) == access);
        require(access->address.certainty == TL_CONSTANT || !access->address.number);
        require(tl_it_condition_at(placement, access->pc) <= TL_NO_CONDITION);
    }
    tl_accesses_release(&accesses);
    tl_binary_release(&binary);
}

FUZZ_PARSER(accesses, parse_accesses)
