#include "code/symbols.h"

#include "code/debug_session.h"
#include "code/string_tables.h"
#include "paths.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

static void release(void *thing)
{
    tl_symbols *symbols = thing;
    tl_vector_release(&symbols->functions);
    tl_vector_release(&symbols->buckets);
    tl_vector_release(&symbols->markers);
    tl_vector_release(&symbols->rows);
    tl_vector_release(&symbols->inlined);
    tl_vector_release(&symbols->declarations);
    tl_vector_release(&symbols->inline_sources);
    tl_table_release(&symbols->paths);
    tl_pool_release(&symbols->pool);
    free(symbols);
}

/* The name that a programmer would have written comes first. */
static int by_preference(const tl_symbol *one, const tl_symbol *other)
{
    if (!one->name || !other->name)
        return TL_COMPARE(one->end, other->end);
    int order = TL_COMPARE(strspn(one->name, "_"), strspn(other->name, "_"));
    order = order ? order : TL_COMPARE(one->is_local, other->is_local);
    order = order ? order : TL_COMPARE(strlen(one->name), strlen(other->name));
    return order ? order : strcmp(one->name, other->name);
}

static int by_start(const void *one, const void *other)
{
    const tl_symbol *a = one;
    const tl_symbol *b = other;
    return a->start != b->start ? TL_COMPARE(a->start, b->start)
           : a->kind != b->kind ? TL_COMPARE(a->kind, b->kind)
                                : by_preference(a, b);
}

static int by_marker(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_marker *)one)->start, ((const tl_marker *)other)->start);
}

/* Returns whether a symbol that starts inside another ends that one. */
static bool divides(const tl_symbol *inner, const tl_symbol *outer)
{
    return inner->kind == TL_SYMBOL_SIZED ||
           (outer->kind >= TL_SYMBOL_UNSIZED && inner->kind <= outer->kind);
}

/* A kernel lists its many functions by address, and only those at one address need sorting. */
static void sort_functions(tl_symbol_vector *functions)
{
    tl_symbol *items = functions->items;
    for (size_t first = 0, end = 0; first < functions->count; first = end) {
        while (end < functions->count && items[end].start == items[first].start)
            end++;
        if (end < functions->count && items[end].start < items[first].start) {
            tl_vector_sort(functions, by_start);
            return;
        }
        tl_sort(items + first, end - first, sizeof *items, by_start);
    }
}

/* Sorts the functions, and leaves one for each address. Without a full symbol table, an unsized
 * symbol may be followed by functions that have none, so it names only an unwind entry. */
static void settle(tl_symbol_vector *functions, bool is_complete)
{
    size_t kept = 0;
    sort_functions(functions);
    for (size_t i = 0; i < functions->count; i++) {
        const tl_symbol *next = &functions->items[i];
        tl_symbol *last = kept ? &functions->items[kept - 1] : NULL;
        if (last && last->start == next->start) {
            last->name = last->name ? last->name : next->name;
            continue;
        }
        if ((!is_complete && next->kind >= TL_SYMBOL_UNSIZED) ||
            (last && last->end > next->start && !divides(next, last)))
            continue;
        if (last && last->end > next->start)
            last->end = next->start;
        memmove(&functions->items[kept++], next, sizeof *next);
    }
    functions->count = kept;
}

/* Returns the number of bytes from a symbol to the end of its section, if that holds code. */
static uint64_t code_left(Elf *elf, GElf_Word index, const GElf_Sym *symbol, bool is_relative)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(elf, index), &header) || !(header.sh_flags & SHF_EXECINSTR))
        return 0;
    uint64_t skip = (symbol->st_value & ~UINT64_C(1)) - (is_relative ? 0 : header.sh_addr);
    return skip < header.sh_size ? header.sh_size - skip : 0;
}

/* Returns whether the table is a full one, and not only that of the dynamic linker. */
static bool read_elf_symbols(tl_symbols *self, const tl_binary *binary, Dwfl_Module *module)
{
    Elf *elf = NULL;
    const char *names = NULL;
    size_t names_size = 0;
    int count = dwfl_module_getsymtab(module);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, &elf, NULL);
        if (name && name - symbol.st_name != names)
            names_size = tl_symbol_names_size(elf, names = name - symbol.st_name);
        if (!name || symbol.st_name >= names_size || !*name || symbol.st_shndx == SHN_UNDEF)
            continue;
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        address &= binary->machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX;
        if (*name == '$' && name[1] && (!name[2] || name[2] == '.')) {
            tl_vector_add(&self->markers, (tl_marker){address, name[1]});
            continue;
        }
        uint64_t size = is_function ? symbol.st_size : 0;
        if (!size && (is_function || (type == STT_NOTYPE && strncmp(name, ".L", 2) != 0))) {
            size = code_left(elf, section, &symbol, binary->type == ET_REL);
            size = symbol.st_size ? TL_MIN(size, symbol.st_size) : size;
        }
        tl_symbol_kind kind = symbol.st_size             ? TL_SYMBOL_SIZED
                              : is_function || !is_local ? TL_SYMBOL_UNSIZED
                                                         : TL_SYMBOL_LABEL;
        size_t there;
        if (address + size > address &&
            (binary->type != ET_REL || tl_binary_code(binary, address, &there)))
            tl_vector_add(&self->functions,
                          (tl_symbol){address, address + size,
                                      tl_pool_copy(&self->pool, name, strlen(name)), NULL,
                                      (uint8_t)kind, is_local});
    }
    GElf_Shdr header;
    return tl_elf_section_of_type(elf, SHT_SYMTAB, &header);
}

/* Divides the functions' addresses into about as many buckets as there are functions. */
static void fill_buckets(tl_symbols *self)
{
    const tl_symbol *items = self->functions.items;
    size_t count = self->functions.count;
    if (!count)
        return;
    uint64_t span = items[count - 1].start - items->start;
    while (span >> self->bucket_shift > count)
        self->bucket_shift++;
    size_t before = 0;
    for (size_t bucket = 0; bucket <= span >> self->bucket_shift; bucket++) {
        while ((items[before].start - items->start) >> self->bucket_shift < bucket)
            before++;
        tl_vector_add(&self->buckets, (uint32_t)before);
    }
    tl_vector_add(&self->buckets, (uint32_t)count);
}

static tl_symbols *read_symbols(tl_binary *binary)
{
    tl_symbols *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->functions = binary->listed;
    binary->listed = (tl_symbol_vector){0};
    bool is_complete = true;
    if (!binary->ignores_elf_symbols && binary->segment_count) {
        tl_debug_session session;
        size_t listed = self->functions.count;
        if (tl_debug_open(&session, binary, &self->pool, TL_DEBUG_SYMBOLS))
            is_complete = read_elf_symbols(self, binary, session.module);
        if (!tl_debug_close(&session)) {
            self->functions.count = listed;
            self->markers.count = 0;
        }
        tl_unwind_entries_add(self, binary);
        tl_stubs_add(self, binary);
    }
    settle(&self->functions, is_complete);
    fill_buckets(self);
    tl_vector_sort(&self->markers, by_marker);
    self->pool.failed |= self->functions.failed || self->buckets.failed || self->markers.failed;
    return self;
}

const tl_symbols *tl_symbols_of(tl_binary *binary)
{
    static const tl_symbols none = {.has_read_lines = true};
    if (binary && !binary->symbols) {
        pthread_mutex_lock(&binary->lock);
        binary->release_symbols = release;
        if (!binary->symbols && !binary->lacked_memory) {
            tl_symbols *symbols = read_symbols(binary);
            binary->lacked_memory = !symbols || symbols->pool.failed;
            binary->symbols = symbols;
        }
        pthread_mutex_unlock(&binary->lock);
    }
    return binary && binary->symbols ? binary->symbols : &none;
}

static size_t count_functions_up_to(const tl_symbols *symbols, uint64_t address)
{
    const tl_symbol *items = symbols->functions.items;
    if (symbols->buckets.count < 2 || address < items->start)
        return 0;
    uint64_t bucket =
        TL_MIN((address - items->start) >> symbols->bucket_shift, symbols->buckets.count - 2);
    size_t first = symbols->buckets.items[bucket];
    size_t count;
    TL_COUNT_WHILE(count, symbols->buckets.items[bucket + 1] - first, i,
                   items[first + i].start <= address);
    return first + count;
}

const tl_symbol *tl_symbol_at(const tl_symbols *symbols, uint64_t address, uint64_t span[2])
{
    const tl_symbol_vector *functions = &symbols->functions;
    size_t count = count_functions_up_to(symbols, address);
    const tl_symbol *before = count ? &functions->items[count - 1] : NULL;
    bool inside = count && address < before->end;
    span[0] = inside ? before->start : count ? before->end : 0;
    span[1] = inside                     ? before->end
              : count < functions->count ? functions->items[count].start
                                         : UINT64_MAX;
    return inside ? before : NULL;
}

char tl_marker_at(const tl_symbols *symbols, uint64_t address)
{
    size_t count;
    const tl_marker *markers = symbols->markers.items;
    TL_COUNT_WHILE(count, symbols->markers.count, i, markers[i].start <= address);
    return (char)(count ? markers[count - 1].kind : 0);
}

static const char *make_name(tl_pool *pool, const tl_binary *binary, const tl_symbol *symbol)
{
    if (!symbol->name)
        return tl_pool_format(pool, "%s+0x%" PRIx64, tl_base_name(binary->name), symbol->start);
    /* A suffix such as "@plt" is no part of the mangled name. */
    size_t length = strcspn(symbol->name, "@");
    const char *mangled = tl_pool_format(pool, "%.*s", (int)length, symbol->name);
    char *plain = cplus_demangle_v3(mangled, DMGL_PARAMS | DMGL_ANSI);
    const char *name =
        plain ? tl_pool_format(pool, "%s%s", plain, symbol->name + length) : symbol->name;
    free(plain);
    return name;
}

const char *tl_symbol_name(tl_binary *binary, const tl_symbol *symbol)
{
    if (symbol->name && strncmp(symbol->name, "_Z", 2) != 0)
        return symbol->name;
    if (!symbol->shown) {
        tl_pool *pool = &((tl_symbols *)binary->symbols)->pool;
        pthread_mutex_lock(&binary->lock);
        if (!symbol->shown)
            ((tl_symbol *)symbol)->shown = make_name(pool, binary, symbol);
        binary->lacked_memory = pool->failed;
        pthread_mutex_unlock(&binary->lock);
    }
    return symbol->shown;
}
