/* Reading DWARF into flat tables, which any thread can then search without libdw. */
#include "code/symbols.h"

#include "text.h"

#include <dwarf.h>

enum { DEEPEST_ENTRY = 128 };

typedef struct reader {
    tl_symbols *symbols;
    const tl_binary *binary;
    Dwarf_Addr bias;
    tl_text path;
} reader;

static const char *whole_path(reader *self, const char *folder, const char *name)
{
    bool joins = *name != '/' && folder && *folder == '/';
    self->path.size = 0;
    tl_text_format(&self->path, "%s%s%s", joins ? folder : "", joins ? "/" : "", name);
    const tl_table_slot *slot =
        tl_table_slot_for(&self->symbols->paths, TL_TEXT_KEY(tl_text_string(&self->path), 0));
    self->symbols->pool.failed |= !slot || self->path.failed;
    return slot ? slot->key.text : NULL;
}

/* A linker leaves the lines of code that it dropped at address 0. */
static bool is_code(const reader *self, uint64_t address)
{
    size_t size;
    uint64_t span[2];
    return tl_binary_code(self->binary, address, &size) &&
           (address >> 12 || !self->symbols->functions.count ||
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
        uint32_t order = ends ? 0 : (uint32_t)symbols->rows.count + 1;
        tl_vector_add(&symbols->rows,
                      (tl_row){address + self->bias, ends || number <= 0 ? NULL : path,
                               (uint32_t)number, order});
    }
}

static void add_inlined(reader *self, Dwarf_Die *entry, unsigned depth)
{
    tl_symbols *symbols = self->symbols;
    const char *name = dwarf_diename(entry);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; name && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        tl_vector_add(&symbols->inlined,
                      (tl_inlined){start + self->bias, end + self->bias, 0, name, depth});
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

static void read_lines(tl_symbols *symbols, const tl_binary *binary)
{
    reader self = {.symbols = symbols, .binary = binary};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(symbols->debug, unit, &self.bias));) {
        read_rows(&self, unit);
        read_inlined(&self, unit);
    }
    tl_text_release(&self.path);
    symbols->pool.failed |= symbols->rows.failed || symbols->inlined.failed;
    tl_vector_sort(&symbols->rows, by_row);
    tl_vector_sort(&symbols->inlined, by_nesting);
    uint64_t reach = 0;
    for (size_t i = 0; i < symbols->inlined.count; i++)
        symbols->inlined.items[i].reach = reach = TL_MAX(reach, symbols->inlined.items[i].end);
}

const tl_symbols *tl_lines_of(tl_binary *binary)
{
    tl_symbols *symbols = (tl_symbols *)tl_symbols_of(binary);
    if (!symbols->has_read_lines) {
        pthread_mutex_lock(&binary->lock);
        if (!symbols->has_read_lines && tl_debug_open(symbols, binary))
            read_lines(symbols, binary);
        binary->lacked_memory = symbols->pool.failed;
        symbols->has_read_lines = true;
        pthread_mutex_unlock(&binary->lock);
    }
    return symbols;
}

const tl_row *tl_row_at(const tl_symbols *symbols, uint64_t address)
{
    size_t count;
    const tl_row *rows = symbols->rows.items;
    TL_COUNT_WHILE(count, symbols->rows.count, i, rows[i].start <= address);
    return count && rows[count - 1].file ? &rows[count - 1] : NULL;
}

const char *tl_inlined_at(const tl_symbols *symbols, uint64_t address)
{
    size_t count;
    const tl_inlined *inlined = symbols->inlined.items;
    TL_COUNT_WHILE(count, symbols->inlined.count, i, inlined[i].start <= address);
    for (; count && inlined[count - 1].reach > address; count--)
        if (address < inlined[count - 1].end)
            return inlined[count - 1].name;
    return NULL;
}
