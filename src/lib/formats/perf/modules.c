#include "formats/perf/modules.h"

#include "code/kernel_module.h"
#include "formats/perf/erratum.h"
#include "paths.h"

const char *tl_module_name(tl_pool *pool, const tl_perf_change *mapping)
{
    const char *file = tl_base_name(mapping->name);
    const char *ending = strstr(file, ".ko");
    if (*file == '[' || !ending)
        return mapping->name;
    char *name = (char *)tl_pool_format(pool, "[%.*s]", (int)(ending - file), file);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

typedef struct importer {
    tl_kernel_files *files;
    uint64_t shift;
} importer;

static void add_import(void *user, const char *name, uint64_t address)
{
    const importer *self = user;
    tl_table_slot *slot = tl_table_slot_for(&self->files->imports, TL_TEXT_KEY(name, 0));
    self->files->capture->pool.failed |= !slot;
    if (slot)
        slot->number = address + self->shift;
}

static uint64_t find_import(void *user, const char *name)
{
    tl_kernel_files *files = user;
    /* The empty name marks that the kernel's own symbols are in the table. */
    if (!tl_table_find(&files->imports, TL_TEXT_KEY("", 0))) {
        add_import(&(importer){files, 0}, "", 0);
        if (!files->kallsyms.count)
            tl_binary_symbols(files->binary, add_import, &(importer){files, files->shift});
        for (int is_local = 1; is_local >= 0; is_local--) {
            for (size_t i = 0; i < files->kallsyms.count; i++) {
                const tl_kernel_symbol *symbol = &files->kallsyms.items[i];
                if (symbol->is_code && symbol->is_local == is_local)
                    add_import(&(importer){files, 0}, symbol->name, symbol->address);
            }
        }
    }
    return tl_table_number(&files->imports, TL_TEXT_KEY(name, 0));
}

tl_binary *tl_module_find(tl_kernel_files *files, const tl_perf_change *mapping)
{
    tl_capture *capture = files->capture;
    const char *name = tl_module_name(&capture->pool, mapping);
    /* Where perf has not found a module's file, it records only the module's name. */
    const char *path =
        *mapping->name == '[' &&
                !tl_table_find(&files->binaries->build_ids, TL_TEXT_KEY(mapping->name, 0))
            ? tl_pool_format(&capture->pool, "%.*s.ko", (int)strcspn(name + 1, "]"), name + 1)
            : mapping->name;
    const tl_binary *file = tl_binaries_find(files->binaries, path, mapping->build_id, name);
    tl_binary *binary = file ? tl_capture_add_binary(capture, file->path, NULL, 0) : NULL;
    if (!binary)
        return NULL;
    tl_binary_take_part(binary, &capture->pool, file, 0, file->size);
    binary->name = name;
    binary->problem = file->problem;
    binary->remedy = "give_module";
    memcpy(binary->build_id, file->build_id, sizeof binary->build_id);
    if (binary->type == ET_REL) {
        tl_module_lay_out(binary, &capture->pool);
        tl_module_exports(binary, add_import, &(importer){files, mapping->address});
    }
    return binary;
}

/* Returns whether a name in brackets is that of a module in kallsyms. */
static bool is_module(const char *name, const char *module)
{
    size_t length = module ? strlen(module) : 0;
    return length && *name == '[' && !strncmp(name + 1, module, length) &&
           !strcmp(name + 1 + length, "]");
}

static void list_symbols(tl_kernel_files *files, const tl_perf_change *mapping, tl_binary *binary)
{
    for (size_t i = 0; i < files->kallsyms.count; i++) {
        const tl_kernel_symbol *symbol = &files->kallsyms.items[i];
        uint64_t offset = symbol->address - mapping->address;
        if (offset < mapping->length && symbol->is_code && is_module(binary->name, symbol->module))
            tl_vector_add(&binary->listed, (tl_symbol){offset, mapping->length, symbol->name, NULL,
                                                       TL_SYMBOL_UNSIZED, symbol->is_local});
    }
    binary->ignores_elf_symbols = binary->listed.count;
    binary->shown_base = binary->elf ? 0 : mapping->address;
}

static void add_name(void *user, const char *name, uint64_t address)
{
    const importer *self = user;
    if (!*name || *name == '$')
        return;
    self->files->capture->pool.failed |=
        !tl_vector_add(&self->files->names, (tl_kernel_name){address + self->shift, name});
}

static int by_address(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_kernel_name *)one)->address,
                      ((const tl_kernel_name *)other)->address);
}

/* Of several names, the shortest and then the first in the alphabet is taken. */
static const char *kernel_name_at(tl_kernel_files *files, uint64_t address)
{
    if (!files->has_names) {
        if (!files->kallsyms.count)
            tl_binary_symbols(files->binary, add_name, &(importer){files, files->shift});
        for (size_t i = 0; i < files->kallsyms.count; i++)
            add_name(&(importer){files, 0}, files->kallsyms.items[i].name,
                     files->kallsyms.items[i].address);
        tl_vector_sort(&files->names, by_address);
    }
    files->has_names = true;
    const tl_kernel_name *names = files->names.items;
    const char *best = NULL;
    size_t at;
    TL_COUNT_WHILE(at, files->names.count, i, names[i].address < address);
    for (; at < files->names.count && names[at].address == address; at++) {
        int order = best ? TL_COMPARE(strlen(names[at].name), strlen(best)) : -1;
        best = (order ? order : strcmp(names[at].name, best)) < 0 ? names[at].name : best;
    }
    return best;
}

/* Veneers have no symbols, and would otherwise count as part of the function before them. */
static void list_veneers(tl_kernel_files *files, const tl_placement *code)
{
    for (uint64_t at = 0; at + TL_VENEER_SIZE <= code->size; at += 4) {
        uint64_t size;
        const uint8_t *bytes = tl_placement_bytes(code, code->file.address + at, &size);
        uint64_t target = bytes ? tl_veneer_target(bytes, code->file.address + at) : 0;
        if (!target)
            continue;
        const char *name = kernel_name_at(files, target);
        tl_vector_add(
            &code->binary->listed,
            (tl_symbol){at, at + TL_VENEER_SIZE,
                        .name = name ? tl_pool_format(&files->capture->pool, "%s@plt", name)
                                     : "veneer@plt"});
    }
}

/* A module that was loaded after kcore was copied is not in it, though an earlier one may be. */
static bool is_in_kcore(const tl_kernel_files *files, const tl_perf_change *mapping,
                        const char *name)
{
    bool is_listed = !files->modules.count;
    for (size_t i = 0; i < files->modules.count; i++)
        is_listed |= files->modules.items[i]->address == mapping->address &&
                     !strcmp(files->modules.items[i]->name, name);
    return is_listed;
}

/* Returns a placement with no bytes and no names, from an offset to the end of a module. */
static const tl_placement *unplaced_part(tl_kernel_files *files, const tl_placement *code,
                                         uint64_t offset)
{
    tl_binary *binary = tl_capture_add_binary(files->capture, code->binary->path, NULL, 0);
    if (!binary)
        return NULL;
    binary->name = code->binary->name;
    binary->problem = "on a Cortex-A53, only kallsyms says where its later sections were";
    binary->remedy = "record_kcore";
    return tl_placement_new(&files->capture->pool,
                            (tl_placement){{.address = code->file.address + offset,
                                            .length = code->file.length - offset},
                                           .binary = binary,
                                           .base = offset});
}

tl_placements tl_module_placements(tl_kernel_files *files, const tl_perf_change *mapping,
                                   tl_binary *binary)
{
    tl_pool *pool = &files->capture->pool;
    tl_placement content = {.file = {.address = mapping->address, .length = mapping->length}};
    tl_module_code linked = {0};
    list_symbols(files, mapping, binary);
    bool may_have_moved =
        binary->type == ET_REL && !binary->listed.count && !files->binaries->lacks_erratum;
    uint64_t first_moved = may_have_moved ? tl_erratum_first_moved(binary) : UINT64_MAX;
    if (binary->type == ET_REL)
        tl_module_fit(binary);
    if (is_in_kcore(files, mapping, binary->name))
        content = tl_kcore_part(files, mapping->address, mapping->length);
    if (!content.size && binary->type == ET_REL) {
        linked = tl_module_link(binary, pool, mapping->address, find_import, files);
        content.bytes = linked.bytes;
        content.size = linked.size;
    } else if (!content.size && binary->size) {
        content = tl_placement_of_file(binary, mapping->offset, mapping->address, mapping->length);
    }
    content.binary = binary;

    tl_placements all = {0};
    const tl_placement *code = tl_capture_add_code(files->capture, content);
    if (!code || !tl_pool_add(pool, &all, code))
        return all;
    list_veneers(files, code);
    pool->failed |= binary->listed.failed;
    for (size_t i = 0; i < linked.holes.count && linked.holes.items[i] + 4 <= code->size; i++) {
        uint64_t address = mapping->address + linked.holes.items[i];
        tl_placement hole = tl_placement_part(code, address, address + 3);
        hole.size = 0;
        hole.file.problem = "it branches to code whose address is not known";
        binary->remedy = "give_kernel";
        tl_pool_add(pool, &all, tl_placement_new(pool, hole));
    }
    if (linked.size && first_moved < code->file.length)
        tl_pool_add(pool, &all, unplaced_part(files, code, first_moved));
    return all;
}
