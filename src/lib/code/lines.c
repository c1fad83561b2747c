/* Reading DWARF into flat tables, which any thread can then search without libdw. */
#include "code/symbols.h"

#include "array.h"
#include "table.h"

#include <dwarf.h>

enum { DEEPEST_ENTRY = 128 };

typedef struct reader {
    tl_symbols *symbols;
    const tl_module *module;
    Dwarf_Addr bias;
    size_t row_capacity;
    size_t inlined_capacity;
    tl_table paths; /* so that equal paths are the same pointer */
} reader;

static const char *whole_path(reader *self, const char *folder, const char *name)
{
    bool joins = *name != '/' && folder && *folder == '/';
    tl_table_slot *slot = tl_table_slot_for(
        &self->paths, tl_hash(joins ? tl_hash_text(folder) : 0, tl_hash_text(name)));
    if (slot && !slot->pointer)
        slot->pointer =
            (void *)(joins ? tl_pool_format(&self->symbols->pool, "%s/%s", folder, name) : name);
    self->symbols->pool.failed |= !slot;
    return slot ? slot->pointer : NULL;
}

/* A linker leaves the lines of code that it dropped at address 0. */
static bool is_code(const reader *self, uint64_t address)
{
    size_t size;
    uint64_t span[2];
    return tl_module_code(self->module, address, &size) &&
           (address >> 12 || !self->symbols->function_count ||
            tl_symbol_at(self->symbols, address, span));
}

static void read_rows(reader *self, Dwarf_Die *unit)
{
    tl_symbols *symbols = self->symbols;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count) || !count)
        return;
    tl_row *rows = tl_array_reserve(symbols->rows, &self->row_capacity, symbols->row_count + count,
                                    sizeof *rows);
    symbols->pool.failed |= !rows;
    if (!rows)
        return;
    symbols->rows = rows;
    const char *name = NULL;
    const char *path = NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        const char *own = dwarf_linesrc(line, NULL, NULL);
        Dwarf_Addr address;
        int number;
        bool ends;
        if (!own || dwarf_lineaddr(line, &address) || dwarf_lineno(line, &number) ||
            dwarf_lineendsequence(line, &ends) || (!ends && !is_code(self, address + self->bias)))
            continue;
        path = own == name ? path : whole_path(self, folder, own);
        name = own;
        /* At one address an end gives way to a start, and otherwise the last row counts. */
        uint32_t order = ends ? 0 : (uint32_t)symbols->row_count + 1;
        rows[symbols->row_count++] = (tl_row){
            address + self->bias, ends || number <= 0 ? NULL : path, (uint32_t)number, order};
    }
}

static void add_inlined(reader *self, Dwarf_Die *entry, unsigned depth)
{
    tl_symbols *symbols = self->symbols;
    const char *name = dwarf_diename(entry);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; name && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        tl_inlined *all = tl_array_reserve(symbols->inlined, &self->inlined_capacity,
                                           symbols->inlined_count + 1, sizeof *all);
        symbols->pool.failed |= !all;
        if (all)
            (symbols->inlined = all)[symbols->inlined_count++] =
                (tl_inlined){start + self->bias, end + self->bias, 0, name, depth};
    }
}

static void read_inlined(reader *self, Dwarf_Die *unit)
{
    Dwarf_Die path[DEEPEST_ENTRY];
    unsigned depth = dwarf_child(unit, path) == 0;
    while (depth) {
        Dwarf_Die *entry = &path[depth - 1];
        if (dwarf_tag(entry) == DW_TAG_inlined_subroutine)
            add_inlined(self, entry, depth);
        if (depth < DEEPEST_ENTRY && dwarf_child(entry, entry + 1) == 0) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]))
            depth--;
    }
}

static int by_row(const void *one, const void *other)
{
    const tl_row *a = one;
    const tl_row *b = other;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->order, b->order);
}

static int by_nesting(const void *one, const void *other)
{
    const tl_inlined *a = one;
    const tl_inlined *b = other;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->depth, b->depth);
}

static void read_lines(tl_symbols *symbols, const tl_module *module)
{
    reader self = {.symbols = symbols, .module = module};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(symbols->debug, unit, &self.bias));) {
        read_rows(&self, unit);
        read_inlined(&self, unit);
    }
    tl_table_release(&self.paths);
    tl_sort(symbols->rows, symbols->row_count, sizeof *symbols->rows, by_row);
    tl_sort(symbols->inlined, symbols->inlined_count, sizeof *symbols->inlined, by_nesting);
    uint64_t reach = 0;
    for (size_t i = 0; i < symbols->inlined_count; i++)
        symbols->inlined[i].reach = reach =
            symbols->inlined[i].end > reach ? symbols->inlined[i].end : reach;
}

const tl_symbols *tl_lines_of(tl_module *module)
{
    tl_symbols *symbols = (tl_symbols *)tl_symbols_of(module);
    if (!symbols->has_read_lines) {
        pthread_mutex_lock(&module->lock);
        if (!symbols->has_read_lines && symbols->debug)
            read_lines(symbols, module);
        module->lacked_memory = symbols->pool.failed;
        symbols->has_read_lines = true;
        pthread_mutex_unlock(&module->lock);
    }
    return symbols;
}

const tl_row *tl_row_at(const tl_symbols *symbols, uint64_t address)
{
    size_t count;
    TL_COUNT_WHILE(count, symbols->row_count, i, symbols->rows[i].start <= address);
    return count && symbols->rows[count - 1].file ? &symbols->rows[count - 1] : NULL;
}
