/* The parsers that find code and names. Each target also checks what its callers rely on. */
#include "code/archive.h"
#include "code/hex_text.h"
#include "code/jitdump.h"
#include "code/kernel_module.h"
#include "code/line_program.h"
#include "code/symbol_lists.h"
#include "code/symbols.h"
#include "fuzz.h"
#include "model/time_text.h"
#include "parser.h"
#include "support/compression.h"

#include <fcntl.h>
#include <stdio.h>

static bool lies_within(uint64_t offset, uint64_t length, uint64_t size)
{
    return offset <= size && length <= size - offset;
}

static void parse_jitdump(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    tl_jitdump dump = tl_jitdump_parse(data, size);
    require(dump.end <= size);
    for (size_t i = 0; i < dump.loads.count; i++) {
        const tl_jit_load *load = &dump.loads.items[i];
        require(load->size && lies_within(load->offset, load->size, size));
        require(load->name + strlen(load->name) + 1 == (const char *)data + load->offset);
    }
    tl_vector_release(&dump.loads);
}

static void check_functions(const tl_symbol_vector *functions, bool are_named)
{
    for (size_t i = 0; i < functions->count; i++) {
        const tl_symbol *symbol = &functions->items[i];
        require(symbol->start < symbol->end);
        require(are_named ? symbol->name && strlen(symbol->name) : !symbol->name);
    }
}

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

static void parse_archive(tl_pool *pool, const uint8_t *data, size_t size)
{
    FILE *file = fopen("input", "wb");
    require(file && fwrite(data, 1, size, file) == size && !fclose(file));
    if (!tl_archive_recognise(data, size))
        return;
    tl_archive_entries entries = tl_archive_list(pool, "input", size);
    for (size_t i = 0; i < entries.count; i++)
        require(lies_within(entries.items[i].offset, entries.items[i].size, size));
}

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

static void add_functions(tl_pool *pool, const uint8_t *data, size_t size, bool are_stubs)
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

static void parse_unwind_entries(tl_pool *pool, const uint8_t *data, size_t size)
{
    add_functions(pool, data, size, false);
}

static void parse_stubs(tl_pool *pool, const uint8_t *data, size_t size)
{
    add_functions(pool, data, size, true);
}

static void parse_line_program(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    size_t rows = 0;
    tl_line_program program = tl_line_program_start((tl_fields){data, size, size % 2, false});
    while (tl_line_program_next(&program))
        require(++rows <= size);
}

static void parse_hex_text(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_binary binary;
    tl_binary_init(&binary, pool, "input", data, size);
    tl_hex_text text = tl_hex_text_recognise(&binary);
    require(!text.name == !text.format && !(text.name && binary.elf));
    tl_binary_release(&binary);
}

static void expand(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    const tl_compression *compression = tl_compression_find(data, size);
    if (!compression)
        return;
    tl_file from = tl_file_borrow("input", data, size);
    tl_file to = {.descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    tl_expansion result = tl_compression_expand(compression, &from, &to);
    require(result.offset <= size && (result.problem || result.damage || result.offset == size));
    tl_file_close(&to);
}

/* What is read is written in a form that reads the same. */
static void parse_time(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_typed_time typed;
    tl_typed_time again;
    if (tl_typed_time_read(tl_pool_format(pool, "%.*s", (int)size, size ? (const char *)data : ""),
                           &typed, NULL) != TL_OK)
        return;
    require(tl_typed_time_read(tl_time_format(typed.amount).text, &again, NULL) == TL_OK);
    require(again.amount.value == typed.amount.value && again.amount.unit == typed.amount.unit);
}

FUZZ_PARSER(jitdump, parse_jitdump)
FUZZ_PARSER(symbols, parse_symbol_lists)
FUZZ_PARSER(archive, parse_archive)
FUZZ_PARSER(module, parse_module)
FUZZ_PARSER(unwind, parse_unwind_entries)
FUZZ_PARSER(stubs, parse_stubs)
FUZZ_PARSER(lines, parse_line_program)
FUZZ_PARSER(hex, parse_hex_text)
FUZZ_PARSER(compressed, expand)
FUZZ_PARSER(time, parse_time)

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
