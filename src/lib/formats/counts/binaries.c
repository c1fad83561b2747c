#include "formats/counts/binaries.h"

#include "code/symbols.h"
#include "formats/perf/binaries.h"

/* Some rows of a table that lie together. */
typedef struct row_span {
    const tl_count_row *rows;
    size_t count;
} row_span;

static const tl_count_row *row_of(const tl_count_set *set, uint64_t number)
{
    return &set->tables[TL_COUNTS_BINARIES].items[number - 1];
}

/* The table must have the binary in its first column. */
static row_span rows_of(const tl_count_set *set, tl_count_table table, uint64_t number)
{
    const tl_count_rows *all = &set->tables[table];
    size_t first;
    size_t end;
    TL_COUNT_WHILE(first, all->count, i, all->items[i].cells[0] < number);
    TL_COUNT_WHILE(end, all->count, i, all->items[i].cells[0] <= number);
    return (row_span){first < end ? all->items + first : NULL, end - first};
}

tl_build tl_counted_build(const tl_count_set *set, uint64_t number)
{
    const tl_count_row *row = row_of(set, number);
    return (tl_build){.id = tl_count_set_text(set, row->binary.id),
                      .is_elf = row->binary.is_elf,
                      .symbols = row->binary.symbols,
                      .name = tl_count_set_text(set, row->binary.stand_in),
                      .size = row->binary.size,
                      .content = row->binary.content};
}

tl_binary *tl_counted_file(tl_capture *capture, const tl_count_set *set, uint64_t number,
                           const char **problem)
{
    const tl_count_row *row = row_of(set, number);
    tl_build build = tl_counted_build(set, number);
    return tl_binaries_find_build(capture, &build, tl_count_set_text(set, row->binary.name),
                                  tl_count_set_text(set, row->binary.path), problem);
}

/* A module's file does not say where its sections were, so the set's segments replace its own. */
static void take_segments(tl_pool *pool, tl_binary *binary, row_span segments)
{
    binary->segment_count = 0;
    binary->segments = tl_pool_new(pool, segments.count * sizeof *binary->segments);
    for (size_t i = 0; binary->segments && i < segments.count; i++) {
        const tl_count_row *row = &segments.rows[i];
        if (!binary->elf || (row->segment.offset <= binary->size &&
                             row->segment.length <= binary->size - row->segment.offset))
            binary->segments[binary->segment_count++] =
                (tl_elf_segment){row->segment.address, row->segment.offset, row->segment.length,
                                 row->segment.is_executable};
    }
}

static tl_binary *add_binary(tl_capture *capture, const tl_count_set *set, uint64_t number,
                             const tl_binary *file)
{
    tl_pool *pool = &capture->pool;
    const tl_count_row *row = row_of(set, number);
    const char *path =
        file ? file->path : tl_pool_format(pool, "%s", tl_count_set_text(set, row->binary.path));
    tl_binary *binary = tl_capture_add_binary(capture, path, NULL, 0);
    if (!binary)
        return NULL;
    if (file)
        tl_binary_take_part(binary, pool, file, 0, file->size);
    else
        binary->type = (unsigned)row->binary.type;
    if (!file || binary->type == ET_REL)
        take_segments(pool, binary, rows_of(set, TL_COUNTS_SEGMENTS, number));
    binary->name = tl_pool_format(pool, "%s", tl_count_set_text(set, row->binary.name));
    binary->shown_base = row->binary.base;
    snprintf(binary->build_id, sizeof binary->build_id, "%s",
             tl_count_set_text(set, row->binary.id));
    return binary;
}

/* Returns whether the symbols have each of the functions, under its name if it has one. */
static bool has_all(const tl_symbols *symbols, const tl_count_set *set, row_span functions)
{
    for (size_t i = 0; i < functions.count; i++) {
        const tl_count_row *row = &functions.rows[i];
        uint64_t span[2];
        const tl_symbol *symbol = tl_symbol_at(symbols, row->function.start, span);
        const char *name = tl_count_set_text(set, row->function.name);
        if (row->function.has_symbol &&
            (!symbol || symbol->start != row->function.start ||
             (*name && (!symbol->name || strcmp(symbol->name, name) != 0))))
            return false;
    }
    return true;
}

tl_binary *tl_counted_binary_new(tl_capture *capture, const tl_count_set *set, uint64_t number,
                                 const tl_binary *file)
{
    row_span functions = rows_of(set, TL_COUNTS_FUNCTIONS, number);
    tl_binary *plain = file ? add_binary(capture, set, number, file) : NULL;
    const tl_symbols *own = tl_symbols_of(plain);
    if (plain && has_all(own, set, functions))
        return plain;

    /* The names came from elsewhere, as from kallsyms. The file's only fill the gaps. */
    tl_binary *binary = add_binary(capture, set, number, file);
    if (!binary)
        return NULL;
    binary->ignores_elf_symbols = true;
    for (size_t i = 0; i < functions.count; i++) {
        const tl_count_row *row = &functions.rows[i];
        const char *name = tl_count_set_text(set, row->function.name);
        if (row->function.has_symbol)
            tl_vector_add(
                &binary->listed,
                (tl_symbol){row->function.start, row->function.end,
                            .name = *name ? tl_pool_format(&capture->pool, "%s", name) : NULL});
    }
    for (size_t i = 0; i < own->functions.count; i++) {
        const tl_symbol *symbol = &own->functions.items[i];
        tl_vector_add(&binary->listed, (tl_symbol){symbol->start, symbol->end, symbol->name,
                                                   .kind = TL_SYMBOL_UNWIND_ENTRY});
    }
    return binary->listed.failed ? NULL : binary;
}
