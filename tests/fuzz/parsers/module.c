/* Laying out and linking a kernel module. */
#include "code/kernel_module.h"
#include "parser.h"

enum { MODULE_BASE = 0x10000000 };

/* By its first letter, an import is unknown, within reach of a branch, or needs a veneer. */
static uint64_t find_import(void *user, const char *name)
{
    (void)user;
    return *name == 'u' ? 0 : (*name == 'n' ? 1 : 4) * (uint64_t)MODULE_BASE + 4 * strlen(name);
}

static void take_export(void *user, const char *name, uint64_t address)
{
    (void)address;
    require(strlen(name) < ((const tl_binary *)user)->size);
}

static void parse_module(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_binary binary;
    tl_binary_init(&binary, pool, "input", data, size);
    if (binary.elf && binary.type == ET_REL) {
        tl_module_lay_out(&binary, pool);
        tl_module_exports(&binary, take_export, &binary);
        tl_module_code code = tl_module_link(&binary, pool, MODULE_BASE, find_import, NULL);
        for (size_t i = 0; i < code.holes.count; i++)
            require(lies_within(code.holes.items[i], 4, code.size));
    }
    tl_binary_release(&binary);
}

FUZZ_PARSER(module, parse_module)
