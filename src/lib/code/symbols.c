#include "code/symbols.h"

#include "array.h"

#include <libiberty/demangle.h>
#include <string.h>
#include <traceloom/symbols.h>

static void release(void *thing)
{
    tl_symbols *symbols = thing;
    dwfl_end(symbols->session);
    free(symbols->rows);
    free(symbols->inlined);
    tl_pool_release(&symbols->pool);
    free(symbols);
}

static int by_start_and_rank(const void *one, const void *other)
{
    const tl_symbol *a = one;
    const tl_symbol *b = other;
    return a->start != b->start ? TL_COMPARE(a->start, b->start)
           : a->rank != b->rank ? TL_COMPARE(a->rank, b->rank)
                                : strcmp(a->name, b->name);
}

static int by_marker(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_marker *)one)->start, ((const tl_marker *)other)->start);
}

/* The name that a programmer would have written comes first. */
static unsigned rank_of(const char *name, const GElf_Sym *symbol)
{
    return (unsigned)strspn(name, "_") << 20 |
           (unsigned)(GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 19 | (strlen(name) & 0x7ffff);
}

static void drop_overlaps(tl_symbols *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->function_count; i++) {
        tl_symbol *next = &self->functions[i];
        tl_symbol *last = kept ? &self->functions[kept - 1] : NULL;
        if (last && last->start == next->start)
            continue;
        if (last && last->end > next->start)
            last->end = next->start;
        memmove(&self->functions[kept++], next, sizeof *next);
    }
    self->function_count = kept;
}

static void read_table(tl_symbols *self, const tl_module *module)
{
    int count = dwfl_module_getsymtab(self->debug);
    size_t room = count > 0 ? (size_t)count : 0;
    self->functions = tl_pool_new(&self->pool, room * sizeof *self->functions);
    self->markers = tl_pool_new(&self->pool, room * sizeof *self->markers);
    for (int i = 0; i < count && !self->pool.failed; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(self->debug, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
            continue;
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        address &= module->machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX;
        if (*name == '$' && name[1] && (!name[2] || name[2] == '.'))
            self->markers[self->marker_count++] = (tl_marker){address, name[1]};
        else if ((type == STT_FUNC || type == STT_GNU_IFUNC) && address + symbol.st_size > address)
            self->functions[self->function_count++] =
                (tl_symbol){address, address + symbol.st_size, name, NULL, rank_of(name, &symbol)};
    }
    tl_sort(self->functions, self->function_count, sizeof *self->functions, by_start_and_rank);
    tl_sort(self->markers, self->marker_count, sizeof *self->markers, by_marker);
    drop_overlaps(self);
}

static tl_symbols *read_symbols(const tl_module *module)
{
    tl_symbols *self = calloc(1, sizeof *self);
    /* An object file has no addresses yet, so its symbols would name the wrong code. */
    if (!self || !module->segment_count)
        return self;
    self->debug_path = (char *)tl_pool_format(
        &self->pool, ":.debug:%s/usr/lib/debug:/usr/lib/debug", module->symfs ? module->symfs : "");
    self->callbacks = (Dwfl_Callbacks){.find_debuginfo = dwfl_standard_find_debuginfo,
                                       .section_address = dwfl_offline_section_address,
                                       .debuginfo_path = &self->debug_path};
    self->session = dwfl_begin(&self->callbacks);
    if (self->session) {
        self->debug = dwfl_report_elf(self->session, "code", module->path, -1, 0, true);
        dwfl_report_end(self->session, NULL, NULL);
    }
    if (self->debug)
        read_table(self, module);
    return self;
}

const tl_symbols *tl_symbols_of(tl_module *module)
{
    static const tl_symbols none = {.has_read_lines = true};
    if (!module->symbols) {
        pthread_mutex_lock(&module->lock);
        module->release_symbols = release;
        if (!module->symbols && !module->lacked_memory) {
            tl_symbols *symbols = read_symbols(module);
            module->lacked_memory = !symbols || symbols->pool.failed;
            module->symbols = symbols;
        }
        pthread_mutex_unlock(&module->lock);
    }
    return module->symbols ? module->symbols : &none;
}

const tl_symbol *tl_symbol_at(const tl_symbols *symbols, uint64_t address, uint64_t span[2])
{
    size_t count;
    TL_COUNT_WHILE(count, symbols->function_count, i, symbols->functions[i].start <= address);
    const tl_symbol *before = count ? &symbols->functions[count - 1] : NULL;
    bool inside = before && address < before->end;
    span[0] = inside ? before->start : before ? before->end : 0;
    span[1] = inside                            ? before->end
              : count < symbols->function_count ? symbols->functions[count].start
                                                : UINT64_MAX;
    return inside ? before : NULL;
}

const char *tl_symbol_name(tl_module *module, const tl_symbol *symbol)
{
    if (strncmp(symbol->name, "_Z", 2) != 0)
        return symbol->name;
    if (!symbol->shown) {
        pthread_mutex_lock(&module->lock);
        char *plain = cplus_demangle_v3(symbol->name, DMGL_PARAMS | DMGL_ANSI);
        ((tl_symbol *)symbol)->shown =
            plain ? tl_pool_format(&((tl_symbols *)module->symbols)->pool, "%s", plain)
                  : symbol->name;
        module->lacked_memory = ((tl_symbols *)module->symbols)->pool.failed;
        free(plain);
        pthread_mutex_unlock(&module->lock);
    }
    return symbol->shown;
}

size_t tl_instruction_size(const tl_module *module, unsigned isa, uint64_t address)
{
    enum { FIRST_WIDE = 0xe8 };
    size_t size;
    const uint8_t *bytes = isa == TL_ISA_T32 ? tl_module_code(module, address, &size) : NULL;
    return isa == TL_ISA_T32 && (!bytes || size < 2 || bytes[1] < FIRST_WIDE) ? 2 : 4;
}

static const char *inlined_at(const tl_symbols *symbols, uint64_t address)
{
    size_t count;
    TL_COUNT_WHILE(count, symbols->inlined_count, i, symbols->inlined[i].start <= address);
    for (; count && symbols->inlined[count - 1].reach > address; count--)
        if (address < symbols->inlined[count - 1].end)
            return symbols->inlined[count - 1].name;
    return NULL;
}

tl_place tl_code_file_locate(const tl_code_file *file, uint64_t address, bool with_line)
{
    const tl_mapping *mapping = (const tl_mapping *)file;
    if (!mapping || !tl_mapping_covers(mapping, address))
        return (tl_place){.start = address, .end = address + 1};
    tl_module *module = mapping->module;
    const tl_symbols *symbols = with_line ? tl_lines_of(module) : tl_symbols_of(module);
    uint64_t linked = tl_module_address(module, tl_mapping_offset(mapping, address));
    uint64_t span[2];
    const tl_symbol *symbol = tl_symbol_at(symbols, linked, span);
    uint64_t before = address - file->address;
    uint64_t after = file->length - before;
    tl_place place = {.function = symbol ? tl_symbol_name(module, symbol) : NULL,
                      .start = address - (linked - span[0] < before ? linked - span[0] : before),
                      .end = address + (span[1] - linked < after ? span[1] - linked : after)};
    const tl_row *row = with_line ? tl_row_at(symbols, linked) : NULL;
    if (row) {
        place.source_file = row->file;
        place.line = row->line;
        place.inlined = inlined_at(symbols, linked);
    }
    return place;
}
