#include "formats/perf/kernel_files.h"

#include "formats/perf/records.h"
#include "paths.h"

#include <glob.h>

enum { PAGE = 4096 };

/* The kernel's mapping says where one symbol was, which tells how far KASLR has moved it. */
typedef struct anchor {
    const char *symbol;
    uint64_t address; /* This is 0 if it is not known. */
} anchor;

static anchor anchor_of(const tl_perf_change *mapping)
{
    const char *symbol = mapping ? mapping->name + strlen(TL_KERNEL_PATH) : "";
    /* perf repeats the address in the offset, and simpleperf leaves that 0. */
    return (anchor){*symbol ? symbol : "_text", !mapping          ? 0
                                                : mapping->offset ? mapping->offset
                                                : *symbol         ? mapping->address
                                                                  : 0};
}

void tl_kernel_files_release(tl_kernel_files *self)
{
    tl_vector_release(&self->kallsyms);
    tl_table_release(&self->imports);
    tl_vector_release(&self->names);
}

static const tl_binary *open_in(tl_kernel_files *self, const char *folder, const char *name)
{
    return tl_binaries_open_local(self->binaries,
                                  tl_pool_format(&self->capture->pool, "%s%s", folder, name));
}

/* A line of /proc/modules is a name, a size, three more words and an address. */
static void read_modules(tl_kernel_files *self, const tl_binary *file)
{
    enum { NAME, SIZE, ADDRESS = 5 };
    tl_pool *pool = &self->capture->pool;
    char *rest = file ? tl_copy_lines(pool, file->bytes, (size_t)file->size) : NULL;
    for (char *line; (line = tl_next_line(&rest));) {
        const char *words[ADDRESS + 1];
        for (size_t i = 0; i < TL_COUNT(words); i++)
            words[i] = strtok_r(i ? NULL : line, " \t", &line);
        uint64_t address = words[ADDRESS] ? strtoull(words[ADDRESS], NULL, 16) : 0;
        uint64_t size = address ? strtoull(words[SIZE], NULL, 10) : 0;
        tl_perf_change *module =
            address + size > address ? tl_pool_new(pool, sizeof *module) : NULL;
        if (!module)
            continue;
        *module = (tl_perf_change){.type = TL_PERF_MMAP,
                                   .address = address,
                                   .length = size,
                                   .name = tl_pool_format(pool, "[%s]", words[NAME])};
        tl_pool_add(pool, &self->modules, module);
    }
}

/* Takes symbols if there are none yet. Those of another boot are moved to fit, without the
 * modules', and then it returns false. */
static bool take_kallsyms(tl_kernel_files *self, const uint8_t *text, size_t size, anchor wanted)
{
    tl_kallsyms symbols = {0};
    tl_kallsyms_parse(&symbols, &self->capture->pool, text, size);
    uint64_t own = tl_kallsyms_find(&symbols, wanted.symbol);
    uint64_t shift = own && wanted.address ? wanted.address - own : 0;
    size_t kept = 0;
    for (size_t i = 0; i < symbols.count; i++) {
        symbols.items[i].address += shift;
        if (!shift || !symbols.items[i].module)
            symbols.items[kept++] = symbols.items[i];
    }
    symbols.count = kept;
    if (symbols.count && !(shift && self->kallsyms.count)) {
        tl_vector_release(&self->kallsyms);
        self->kallsyms = symbols;
    } else {
        tl_vector_release(&symbols);
    }
    return !shift;
}

/* Takes a folder with kcore, kallsyms and modules, if it is of the recording's boot. */
static void try_kcore(tl_kernel_files *self, const tl_binary *kcore, anchor wanted)
{
    if (self->kcore || !kcore || kcore->type != ET_CORE)
        return;
    const char *folder = tl_pool_format(&self->capture->pool, "%.*s", TL_FOLDER_OF(kcore->path));
    const tl_binary *kallsyms = open_in(self, folder, "kallsyms");
    if (kallsyms && !take_kallsyms(self, kallsyms->bytes, (size_t)kallsyms->size, wanted))
        return;
    self->kcore = kcore;
    read_modules(self, open_in(self, folder, "modules"));
}

static void try_cache(tl_kernel_files *self, size_t cache, const char *build_id, anchor wanted)
{
    tl_search *search = &self->capture->search;
    tl_text path = {0};
    if (!tl_search_cache_path(search, cache, build_id, "/kallsyms", &path))
        return;
    const tl_binary *kallsyms =
        self->kallsyms.count ? NULL : tl_binaries_open_local(self->binaries, tl_text_string(&path));
    if (kallsyms)
        take_kallsyms(self, kallsyms->bytes, (size_t)kallsyms->size, wanted);

    /* The cache has a folder for each date on which a copy was made. */
    path.size = 0;
    for (const char *letter = search->caches[cache]; *letter; letter++)
        tl_text_format(&path, strchr("\\*?[", *letter) ? "\\%c" : "%c", *letter);
    tl_text_format(&path, "/\\[kernel.kcore]/%s/*/kcore", build_id);
    glob_t copies = {0};
    if (!self->kcore && wanted.address && !glob(tl_text_string(&path), 0, NULL, &copies))
        for (size_t i = copies.gl_pathc; i-- > 0 && !self->kcore;)
            try_kcore(self, tl_binaries_open_local(self->binaries, copies.gl_pathv[i]), wanted);
    globfree(&copies);
    self->capture->pool.failed |= path.failed;
    tl_text_release(&path);
}

static void find_copies(tl_kernel_files *self, anchor wanted, const char *folder,
                        const tl_text *recorded)
{
    tl_capture *capture = self->capture;
    for (size_t i = 0; i < capture->user_files.count; i++) {
        tl_user_file *file = &capture->user_files.items[i];
        if (!file->has_base)
            try_kcore(self, file->binary, wanted);
        file->is_used |= self->kcore == file->binary;
    }
    try_kcore(self, open_in(self, folder, "kcore_dir/kcore"), wanted);
    const tl_binary *beside =
        self->kallsyms.count ? NULL : open_in(self, folder, "kcore_dir/kallsyms");
    if (beside)
        take_kallsyms(self, beside->bytes, (size_t)beside->size, wanted);
    if (!self->kallsyms.count)
        take_kallsyms(self, (const uint8_t *)recorded->bytes, recorded->size, wanted);
    const char *build_id = tl_table_get(&self->binaries->build_ids, TL_TEXT_KEY(TL_KERNEL_PATH, 0));
    for (size_t cache = 0; build_id && cache < TL_CACHES; cache++)
        try_cache(self, cache, build_id, wanted);
    const tl_binary *copied = self->kallsyms.count || !capture->search.symfs
                                  ? NULL
                                  : tl_binaries_open_data(self->binaries, "/proc/kallsyms");
    if (copied)
        take_kallsyms(self, copied->bytes, (size_t)copied->size, wanted);
}

/* A kernel function runs from its address to the next one's. */
static void list_symbols(tl_kernel_files *self)
{
    tl_binary *binary = self->binary;
    uint64_t end = 0;
    for (size_t i = 0; i < self->kallsyms.count; i++) {
        const tl_kernel_symbol *symbol = &self->kallsyms.items[i];
        if (symbol->is_code && !symbol->module && symbol->address >= self->shift * !binary->elf)
            tl_vector_add(&binary->listed,
                          (tl_symbol){symbol->address - self->shift, 0, symbol->name, NULL,
                                      TL_SYMBOL_UNSIZED, symbol->is_local});
    }
    for (size_t i = 0; i < binary->listed.count; i++)
        end = TL_MAX(end, binary->listed.items[i].start + PAGE);
    for (size_t i = 0; i < binary->listed.count; i++)
        binary->listed.items[i].end = TL_MAX(end, binary->listed.items[i].start);
    binary->ignores_elf_symbols = binary->listed.count;
    self->capture->pool.failed |= binary->listed.failed;
}

void tl_kernel_files_find(tl_kernel_files *self, const tl_perf_change *mapping, const char *folder,
                          const tl_text *kallsyms)
{
    anchor wanted = anchor_of(mapping);
    find_copies(self, wanted, folder, kallsyms);
    tl_binary *binary = self->binary = tl_binaries_find(
        self->binaries, TL_KERNEL_PATH, mapping ? mapping->build_id : NULL, "[kernel]");
    if (!binary)
        return;
    if (!wanted.address)
        wanted.address = tl_kallsyms_find(&self->kallsyms, wanted.symbol);
    uint64_t linked = wanted.address ? tl_binary_symbol(binary, wanted.symbol) : 0;
    if (binary->elf) {
        self->shift = linked ? wanted.address - linked : 0;
    } else {
        self->shift = binary->shown_base = wanted.address;
        binary->path = self->kcore ? self->kcore->path : binary->path;
    }
    list_symbols(self);
}

tl_placement tl_kcore_part(const tl_kernel_files *self, uint64_t address, uint64_t length)
{
    tl_placement part = {.file = {.address = address, .length = length}};
    size_t size = 0;
    part.bytes = self->kcore ? tl_binary_code(self->kcore, address, &size) : NULL;
    part.size = size;
    if (part.bytes) {
        part.bytes_file = self->kcore->file;
        part.file.path = self->kcore->path;
        part.file.offset = (uint64_t)(part.bytes - self->kcore->bytes);
    }
    return part;
}
