/* Reading the functions that DWARF declares and inlines. */
#include "code/line_reader.h"

#include "code/search.h"

#include <dwarf.h>

enum { DEEPEST_ENTRY = 128, FIRST_PAGE = 4096 };

/* The first page of a library has its headers, which are in a segment too. */
bool tl_line_reader_has_code(const tl_line_reader *self, uint64_t address)
{
    size_t size;
    uint64_t span[2];
    return tl_binary_code(self->binary, address, &size) &&
           (address >= FIRST_PAGE || !self->symbols->functions.count ||
            tl_symbol_at(self->symbols, address, span));
}

const char *tl_line_reader_keep(tl_line_reader *self, const char *text)
{
    const tl_table_slot *slot =
        text ? tl_table_slot_for(&self->symbols->paths, TL_TEXT_KEY(text, 0)) : NULL;
    self->symbols->pool.failed |= text && !slot;
    return slot ? slot->key.text : NULL;
}

const char *tl_line_reader_keep_path(tl_line_reader *self, const char *name)
{
    const tl_search *search = self->binary->search;
    tl_text whole = {0};
    tl_text moved = {0};
    if (name && *name != '/' && self->folder && *self->folder == '/') {
        tl_text_format(&whole, "%s/%s", self->folder, name);
        name = tl_text_string(&whole);
    }
    if (name && search)
        name = tl_source_map_apply(&search->source_map, name, &moved);
    self->symbols->pool.failed |= whole.failed || moved.failed;
    const char *kept = tl_line_reader_keep(self, name);
    tl_text_release(&whole);
    tl_text_release(&moved);
    return kept;
}

/* Returns the place that two of an entry's attributes give. dwarf_decl_file() would take file 0 for
 * none, but from DWARF 5 on it is the unit's own. */
static tl_row place_of(tl_line_reader *self, Dwarf_Die *entry, unsigned file_name,
                       unsigned line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Word line;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, line_name, &attribute), &line) || !line ||
        line > INT32_MAX ||
        dwarf_formudata(dwarf_attr_integrate(entry, file_name, &attribute), &index) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
        return (tl_row){0};
    return (tl_row){.file = tl_line_reader_keep_path(self, dwarf_filesrc(files, index, NULL, NULL)),
                    .line = (uint32_t)line};
}

static tl_row declaration_of(tl_line_reader *self, Dwarf_Die *entry)
{
    return place_of(self, entry, DW_AT_decl_file, DW_AT_decl_line);
}

static const char *linked_name(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(entry);
}

/* A compiler's copy of a function has a name such as "parse.constprop.0". */
static bool is_at_zero(const tl_line_reader *self, Dwarf_Die *entry, uint64_t size)
{
    const tl_symbol *symbol = self->at_zero;
    const char *name = linked_name(entry);
    return symbol && symbol->name && name && !strncmp(symbol->name, name, strlen(name)) &&
           strchr(".", symbol->name[strlen(name)]) &&
           (symbol->kind != TL_SYMBOL_SIZED || symbol->end == size);
}

/* Returns false if the linker dropped the function. */
static bool add_function(tl_line_reader *self, Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool is_kept = false;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        bool is_zero = tl_line_reader_is_zero(self, start);
        if (is_zero ? !is_at_zero(self, entry, end - start) : !tl_line_reader_has_code(self, start))
            continue;
        is_kept = true;
        tl_row declaration = declaration_of(self, entry);
        declaration.start = self->binary->machine == EM_ARM ? start & ~UINT64_C(1) : start;
        declaration.order = (uint32_t)self->symbols->declarations.count;
        if (declaration.file)
            tl_vector_add(&self->symbols->declarations, declaration);
        if (is_zero) {
            self->zero_unit = self->unit;
            self->zero_line = declaration.line;
        }
    }
    return is_kept;
}

/* `names` has the name of each function that was inlined before, by its entry. */
static void add_inlined(tl_line_reader *self, Dwarf_Die *entry, unsigned depth, tl_table *names)
{
    tl_symbols *symbols = self->symbols;
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), &origin))
        return;
    tl_table_slot *slot = tl_table_slot_for(names, TL_KEY((uintptr_t)origin.addr));
    symbols->pool.failed |= !slot;
    if (slot && !slot->pointer) {
        slot->pointer = (void *)tl_line_reader_keep(self, dwarf_diename(&origin));
        tl_row declaration = declaration_of(self, &origin);
        const char *linked = tl_line_reader_keep(self, linked_name(&origin));
        if (slot->pointer && declaration.file && linked)
            tl_vector_add(&symbols->inline_sources,
                          (tl_inline_source){declaration.file, declaration.line, linked});
    }
    const char *name = slot ? slot->pointer : NULL;
    tl_row call = place_of(self, entry, DW_AT_call_file, DW_AT_call_line);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; name && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        tl_vector_add(&symbols->inlined,
                      (tl_inlined){start, end, 0, name, call.file, call.line, depth});
}

void tl_line_reader_add_functions(tl_line_reader *self, Dwarf_Die *unit)
{
    Dwarf_Die path[DEEPEST_ENTRY];
    bool is_kept[DEEPEST_ENTRY + 1] = {false}; /* This is of the innermost function at a depth. */
    tl_table names = {0};
    unsigned depth = dwarf_child(unit, path) == 0;
    while (depth) {
        Dwarf_Die *entry = &path[depth - 1];
        int tag = dwarf_tag(entry);
        is_kept[depth] = tag == DW_TAG_subprogram ? add_function(self, entry) : is_kept[depth - 1];
        if (tag == DW_TAG_inlined_subroutine && is_kept[depth])
            add_inlined(self, entry, depth, &names);
        if (depth < DEEPEST_ENTRY && dwarf_child(entry, entry + 1) == 0) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]))
            depth--;
    }
    tl_table_release(&names);
}
