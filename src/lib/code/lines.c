/* Reading DWARF into flat tables, which any thread can then search without libdw. */
#include "code/debug_session.h"
#include "code/line_program.h"
#include "code/line_reader.h"
#include "code/search.h"
#include "code/string_tables.h"

#include <dwarf.h>

/* A sequence that starts at address 0. Its rows count only if it proves to be of the code there. */
typedef struct claim {
    size_t first_row;
    size_t row_count;
    size_t unit;
    bool is_assembly;
} claim;

typedef struct reader {
    tl_line_reader shared;
    tl_fields programs;
    TL_VECTOR(claim) claims;
    TL_VECTOR(tl_row) claimed_rows;
    uint64_t lowest; /* No other sequence starts below this. */
} reader;

/* Judges the sequence that the rows from `first` on make up. */
static void end_sequence(reader *self, Dwarf_Die *unit, size_t first)
{
    tl_symbols *symbols = self->shared.symbols;
    if (first >= symbols->rows.count)
        return;
    uint64_t start = symbols->rows.items[first].start;
    bool is_zero = tl_line_reader_is_zero(&self->shared, start);
    if (!is_zero && tl_line_reader_has_code(&self->shared, start)) {
        self->lowest = TL_MIN(self->lowest, start);
        return;
    }
    if (is_zero && self->shared.at_zero) {
        tl_vector_add(&self->claims,
                      (claim){self->claimed_rows.count, symbols->rows.count - first,
                              self->shared.unit, dwarf_srclang(unit) == DW_LANG_Mips_Assembler});
        for (size_t i = first; i < symbols->rows.count; i++)
            tl_vector_add(&self->claimed_rows, symbols->rows.items[i]);
    }
    symbols->rows.count = first;
}

static void read_rows(reader *self, Dwarf_Die *unit)
{
    tl_symbols *symbols = self->shared.symbols;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) ||
        dwarf_getsrcfiles(unit, &files, NULL))
        return;
    tl_line_program program = tl_line_program_start(tl_fields_from(self->programs, offset));
    const tl_line_state *state = &program.row;
    size_t first = symbols->rows.count;
    uint64_t file = UINT64_MAX;
    const char *path = NULL;
    while (tl_line_program_next(&program)) {
        if (state->file != file)
            path = tl_line_reader_keep_path(&self->shared,
                                            dwarf_filesrc(files, file = state->file, NULL, NULL));
        /* Of a sequence's rows at one address, only the last has any code. */
        if (symbols->rows.count > first &&
            symbols->rows.items[symbols->rows.count - 1].start == state->address)
            symbols->rows.count--;
        /* Where two sequences meet, an end gives way to a start. */
        uint32_t order = state->ends ? 0 : (uint32_t)symbols->rows.count + 1;
        bool has_line = !state->ends && state->line && state->line <= INT32_MAX;
        if (!state->ends || symbols->rows.count > first)
            tl_vector_add(&symbols->rows, (tl_row){state->address, has_line ? path : NULL,
                                                   (uint32_t)state->line, order});
        if (state->ends) {
            end_sequence(self, unit, first);
            first = symbols->rows.count;
        }
    }
    symbols->rows.count = first;
}

/* Returns how far a claim is from what is known of the function at 0, or UINT64_MAX if it cannot
 * be that function's. */
static uint64_t misfit(const reader *self, const claim *one)
{
    const tl_line_reader *shared = &self->shared;
    const tl_row *rows = self->claimed_rows.items + one->first_row;
    uint64_t end = rows[one->row_count - 1].start;
    bool is_sized = shared->at_zero->kind == TL_SYMBOL_SIZED;
    if (end > self->lowest || (is_sized && !one->is_assembly && end < shared->at_zero->end))
        return UINT64_MAX;
    if (!shared->zero_unit)
        return one->is_assembly || (is_sized && end == shared->at_zero->end) ? 0 : UINT64_MAX;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; one->unit == shared->zero_unit && i < one->row_count; i++)
        if (rows[i].file && rows[i].line >= shared->zero_line)
            least = TL_MIN(least, rows[i].line - shared->zero_line);
    return least;
}

/* Takes the claim that fits best. If two fit as well, the lines at address 0 stay unknown. */
static void settle_claims(reader *self)
{
    const claim *best = NULL;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < self->claims.count && !self->claimed_rows.failed; i++) {
        uint64_t own = misfit(self, &self->claims.items[i]);
        best = own < least ? &self->claims.items[i] : own == least ? NULL : best;
        least = TL_MIN(least, own);
    }
    for (size_t i = 0; best && i < best->row_count; i++)
        tl_vector_add(&self->shared.symbols->rows, self->claimed_rows.items[best->first_row + i]);
    self->shared.symbols->pool.failed |= self->claims.failed || self->claimed_rows.failed;
    tl_vector_release(&self->claims);
    tl_vector_release(&self->claimed_rows);
}

/* Returns the line programs, once libdw has expanded and relocated them. */
static tl_fields programs_of(tl_symbols *symbols, const tl_debug_session *session)
{
    enum { ZSTD = 2 };
    Elf *elf = session->own.elf;
    GElf_Shdr header;
    GElf_Chdr compression;
    Elf_Scn *section = tl_elf_section_named(elf, ".debug_info", &header);
    if (!section || !(header.sh_flags & SHF_COMPRESSED))
        section = tl_elf_section_named(elf, ".debug_line", &header);
    if (section && header.sh_flags & SHF_COMPRESSED) {
        symbols->lines_problem =
            tl_pool_format(&symbols->pool, "%s: its debug sections %s", session->path,
                           gelf_getchdr(section, &compression) && compression.ch_type == ZSTD
                               ? "are compressed with zstd, which this libelf cannot expand; run "
                                 "your toolchain's objcopy --decompress-debug-sections on it"
                               : "are damaged, and cannot be expanded");
        return (tl_fields){0};
    }
    const Elf_Data *data =
        elf_getdata(section ? section : tl_elf_section_named(elf, ".zdebug_line", &header), NULL);
    const char *identity = elf_getident(elf, NULL);
    return data && data->d_buf && identity
               ? (tl_fields){data->d_buf, data->d_size, identity[EI_DATA] == ELFDATA2MSB, false}
               : (tl_fields){0};
}

static void tell_of_missing_part(const tl_debug_session *session, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute));
    name = name ? name : dwarf_formstring(dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
    tl_search_notify(session->binary->search, "missing_dwo", "",
                     "%s: inlined functions are not known without this build's %s; put it beside "
                     "that file",
                     session->path, name ? name : ".dwo file");
}

static void read_units(tl_symbols *symbols, tl_debug_session *session)
{
    uint64_t span[2];
    Dwarf *entries = tl_debug_entries(session);
    if (!tl_debug_strings_end(entries) || !tl_debug_strings_end(session->shared_entries)) {
        symbols->lines_problem = tl_pool_format(
            &symbols->pool, "%s: the strings of its debug information are cut off", session->path);
        return;
    }
    reader self = {
        {symbols, .binary = session->binary}, programs_of(symbols, session), .lowest = UINT64_MAX};
    if (tl_marker_at(symbols, 0) != 'd')
        self.shared.at_zero = tl_symbol_at(symbols, 0, span);
    uint8_t type;
    Dwarf_Die unit;
    Dwarf_Die split;
    bool lacks_part = false;
    for (Dwarf_CU *at = NULL;
         entries && !dwarf_get_units(entries, at, &at, NULL, &type, &unit, &split);) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        Dwarf_Attribute attribute;
        self.shared.unit++;
        self.shared.folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
        read_rows(&self, &unit);
        bool is_split = type == DW_UT_skeleton && split.addr &&
                        tl_debug_strings_end(dwarf_cu_getdwarf(split.cu));
        bool is_missing = type == DW_UT_skeleton && !is_split;
        tl_line_reader_add_functions(&self.shared, is_split ? &split : &unit);
        if (is_missing && !lacks_part)
            tell_of_missing_part(session, &unit);
        lacks_part |= is_missing;
    }
    settle_claims(&self);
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

static int by_source(const void *one, const void *other)
{
    const tl_inline_source *a = one;
    const tl_inline_source *b = other;
    return a->file != b->file   ? TL_COMPARE((uintptr_t)a->file, (uintptr_t)b->file)
           : a->line != b->line ? TL_COMPARE(a->line, b->line)
                                : strcmp(a->name, b->name);
}

static void read_lines(tl_symbols *symbols, tl_binary *binary)
{
    tl_debug_session session;
    if (tl_debug_open(&session, binary, &symbols->pool, TL_DEBUG_LINES))
        read_units(symbols, &session);
    if (!tl_debug_close(&session))
        symbols->rows.count = symbols->inlined.count = symbols->declarations.count = 0;
    if (symbols->lines_problem)
        tl_search_notify(binary->search, "unreadable_lines", "", "%s", symbols->lines_problem);
    symbols->pool.failed |= symbols->rows.failed || symbols->inlined.failed ||
                            symbols->declarations.failed || symbols->inline_sources.failed;
    tl_vector_sort(&symbols->rows, by_row);
    tl_vector_sort(&symbols->declarations, by_row);
    tl_vector_sort(&symbols->inline_sources, by_source);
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
        if (!symbols->has_read_lines)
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

bool tl_has_lines(const tl_symbols *symbols, uint64_t start, uint64_t end)
{
    size_t count;
    const tl_row *rows = symbols->rows.items;
    TL_COUNT_WHILE(count, symbols->rows.count, i, rows[i].start < end);
    while (count && !rows[count - 1].file && rows[count - 1].start > start)
        count--;
    return count && rows[count - 1].file;
}

const tl_inlined *tl_inlined_at(const tl_symbols *symbols, uint64_t address,
                                const tl_inlined *inner)
{
    size_t count;
    const tl_inlined *inlined = symbols->inlined.items;
    TL_COUNT_WHILE(count, symbols->inlined.count, i, inlined[i].start <= address);
    const tl_inlined *found = NULL;
    for (; count && inlined[count - 1].reach > address; count--) {
        const tl_inlined *each = &inlined[count - 1];
        if (address < each->end && (!inner || each->depth < inner->depth) &&
            (!found || each->depth > found->depth))
            found = each;
    }
    return found;
}

const tl_row *tl_declaration_at(const tl_symbols *symbols, uint64_t start)
{
    size_t count;
    const tl_row *rows = symbols->declarations.items;
    TL_COUNT_WHILE(count, symbols->declarations.count, i, rows[i].start <= start);
    return count && rows[count - 1].start == start ? &rows[count - 1] : tl_row_at(symbols, start);
}

const tl_inline_source *tl_inline_source_before(const tl_symbols *symbols, const char *file,
                                                uint32_t line)
{
    size_t count;
    const tl_inline_source *sources = symbols->inline_sources.items;
    TL_COUNT_WHILE(count, symbols->inline_sources.count, i,
                   sources[i].file != file ? (uintptr_t)sources[i].file < (uintptr_t)file
                                           : sources[i].line <= line);
    return count && sources[count - 1].file == file ? &sources[count - 1] : NULL;
}
