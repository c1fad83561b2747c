/* Opening a binary in libdw, together with its separate debug file. */
#include "code/search.h"
#include "code/symbols.h"

#include <fcntl.h>

/* libdw relocates and expands sections in place, so bytes that are not a file are copied. */
static int find_elf(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf)
{
    (void)module;
    (void)name;
    (void)base;
    void **owners = *user;
    const tl_binary *binary = owners[0];
    tl_symbols *symbols = owners[1];
    if (binary->is_whole_file) {
        *path = strdup(binary->path);
        return open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    char *copy = tl_pool_copy(&symbols->pool, (const char *)binary->bytes, (size_t)binary->size);
    *elf = copy ? elf_memory(copy, (size_t)binary->size) : NULL;
    return -1;
}

static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **path)
{
    const tl_binary *binary = *(void **)*user;
    /* libdw asks again for the file that several debug files share, which has its own build ID. */
    Dwarf_Addr bias = 0;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    int found = binary->search && bias == (Dwarf_Addr)-1
                    ? tl_search_debug_file(binary->search, binary->build_id, path)
                    : -1;
    return found >= 0
               ? found
               : dwfl_standard_find_debuginfo(module, user, name, base, file, link, checksum, path);
}

/* A kernel module's sections of code lie where its segments say. The others go far past any
 * module's end, since libdw would put them at 0, where they would name the wrong code. */
static int place_section(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                         const char *section, GElf_Word index, const GElf_Shdr *header,
                         Dwarf_Addr *address)
{
    (void)module;
    (void)name;
    (void)base;
    (void)index;
    (void)header;
    enum { PAST_THE_CODE = 1 << 30 };
    const tl_binary *binary = *(void **)*user;
    GElf_Shdr own;
    bool is_there = tl_elf_section_named(binary->elf, section, &own) && own.sh_size;
    *address = PAST_THE_CODE + (is_there ? own.sh_offset : 0);
    for (size_t i = 0; is_there && i < binary->segment_count; i++)
        if (binary->segments[i].offset == own.sh_offset)
            *address = binary->segments[i].address;
    return 0;
}

/* libdw moves a file's first page to the start of its module, so that is where it was linked. */
static uint64_t first_page(const tl_binary *binary)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(binary->elf, i, &header); i++)
        if (header.p_type == PT_LOAD)
            return header.p_vaddr & (0 - header.p_align);
    return 0;
}

Dwfl_Module *tl_debug_open(tl_symbols *self, tl_binary *binary)
{
    /* An object file that is not placed has no addresses, so it would name the wrong code. */
    if (self->session || !binary->segment_count)
        return self->debug;
    void **owners = tl_pool_new(&self->pool, 2 * sizeof *owners);
    self->debug_folders = binary->search ? binary->search->debug_folders : NULL;
    self->callbacks =
        (Dwfl_Callbacks){find_elf, find_debug_file, place_section, &self->debug_folders};
    if (!owners || !(self->session = dwfl_begin(&self->callbacks)))
        return NULL;
    self->debug = dwfl_report_module(self->session, "code", first_page(binary), UINT64_MAX);
    dwfl_report_end(self->session, NULL, NULL);
    if (!self->debug)
        return NULL;
    void **user;
    dwfl_module_info(self->debug, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    owners[0] = binary;
    owners[1] = self;
    *user = owners;
    return self->debug;
}
