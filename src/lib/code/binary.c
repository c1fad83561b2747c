#include "code/binary.h"

#include "fields.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>

enum { TAG_FILE = 1, TAG_RAW_NAME = 4, TAG_NAME = 5, TAG_ARCH = 6, TAG_PROFILE = 7 };
enum { ARCH_V8_A = 14 };

void tl_build_id_text(char *text, const uint8_t *bytes, size_t size)
{
    size_t digits = 2 * (size < TL_BUILD_ID_SIZE ? size : TL_BUILD_ID_SIZE);
    for (size_t i = 0; i < digits; i++)
        text[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    text[digits] = '\0';
}

void tl_build_id_read(char *text, Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    tl_build_id_text(text, bytes, size > 0 ? (size_t)size : 0);
}

bool tl_build_id_is(const char *own, const char *recorded)
{
    size_t length = strlen(own);
    return length && !strncmp(recorded, own, length) &&
           !recorded[length + strspn(recorded + length, "0")];
}

static void read_segments(tl_binary *binary, tl_pool *pool)
{
    size_t count = 0;
    if (elf_getphdrnum(binary->elf, &count) ||
        !(binary->segments = tl_pool_new(pool, count * sizeof *binary->segments)))
        return;
    GElf_Phdr header;
    for (int i = 0; (size_t)i < count && gelf_getphdr(binary->elf, i, &header); i++) {
        if (header.p_type != PT_LOAD || !header.p_filesz || header.p_offset >= binary->size)
            continue;
        uint64_t there = binary->size - header.p_offset;
        binary->segments[binary->segment_count++] = (tl_elf_segment){
            header.p_vaddr, header.p_offset, header.p_filesz < there ? header.p_filesz : there,
            header.p_flags & PF_X};
    }
}

bool tl_binary_load(const tl_binary *binary, uint64_t offset, uint64_t size)
{
    tl_file *file = binary->file;
    return !file || offset >= binary->size ||
           tl_file_load(file, (uint64_t)(binary->bytes - file->bytes) + offset,
                        TL_MIN(size, binary->size - offset));
}

static bool load_section(const tl_binary *binary, Elf_Scn *section, GElf_Shdr *header)
{
    return gelf_getshdr(section, header) &&
           (header->sh_type == SHT_NOBITS ||
            tl_binary_load(binary, header->sh_offset, header->sh_size));
}

/* libelf reads the table of sections as it opens a file. A count of 0 stands for a large one. */
static bool load_section_table(const tl_binary *binary)
{
    bool is_wide = binary->bytes[EI_CLASS] == ELFCLASS64;
    tl_fields header = {binary->bytes, (size_t)TL_MIN(binary->size, sizeof(Elf64_Ehdr)),
                        binary->bytes[EI_DATA] == ELFDATA2MSB, false};
    tl_fields place = tl_fields_from(header, is_wide ? offsetof(Elf64_Ehdr, e_shoff)
                                                     : offsetof(Elf32_Ehdr, e_shoff));
    tl_fields number = tl_fields_from(header, is_wide ? offsetof(Elf64_Ehdr, e_shnum)
                                                      : offsetof(Elf32_Ehdr, e_shnum));
    uint64_t offset = tl_take_number(&place, is_wide ? 8 : 4);
    uint64_t count = tl_take16(&number);
    return tl_binary_load(binary, offset,
                          count || !offset ? count * sizeof(Elf64_Shdr) : UINT64_MAX);
}

/* Loads the segments' table, the sections' names, and the notes, which have the build ID. */
static void load_headers(const tl_binary *binary, const GElf_Ehdr *header)
{
    size_t count = 0;
    size_t names;
    GElf_Phdr segment;
    GElf_Shdr section;
    tl_binary_load(binary, header->e_phoff, (uint64_t)header->e_phnum * sizeof segment);
    elf_getphdrnum(binary->elf, &count);
    for (int i = 0; (size_t)i < count && gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            tl_binary_load(binary, segment.p_offset, segment.p_filesz);
    if (!elf_getshdrstrndx(binary->elf, &names))
        load_section(binary, elf_getscn(binary->elf, names), &section);
    for (Elf_Scn *each = NULL; (each = elf_nextscn(binary->elf, each));)
        if (gelf_getshdr(each, &section) && section.sh_type == SHT_NOTE)
            load_section(binary, each, &section);
}

static void read_headers(tl_binary *binary, tl_pool *pool)
{
    uint64_t size = binary->size;
    if (!tl_binary_load(binary, 0, sizeof(Elf64_Ehdr)) || size < EI_NIDENT ||
        memcmp(binary->bytes, ELFMAG, SELFMAG) != 0 || !load_section_table(binary))
        return;
    elf_version(EV_CURRENT);
    GElf_Ehdr header;
    /* The bytes may be read-only, which is enough for all but libelf's compress and update calls.
     */
    Elf *elf = elf_memory((char *)binary->bytes, (size_t)size);
    if (!elf || !gelf_getehdr(elf, &header)) {
        elf_end(elf);
        return;
    }
    binary->elf = elf;
    binary->type = header.e_type;
    binary->machine = header.e_machine;
    binary->entry = header.e_entry;
    binary->is_cut = header.e_shoff > size ||
                     (uint64_t)header.e_shnum * header.e_shentsize > size - header.e_shoff;
    load_headers(binary, &header);
    read_segments(binary, pool);
    tl_build_id_read(binary->build_id, elf);
}

void tl_binary_init(tl_binary *binary, tl_pool *pool, const char *path, const uint8_t *bytes,
                    uint64_t size)
{
    *binary = (tl_binary){.path = path,
                          .name = path,
                          .bytes = bytes,
                          .size = size,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    read_headers(binary, pool);
}

void tl_binary_take_file(tl_binary *binary, tl_pool *pool, tl_file *file)
{
    tl_binary_take_part(binary, pool,
                        &(tl_binary){.bytes = file->bytes, .size = file->size, .file = file}, 0,
                        file->size);
}

void tl_binary_take_part(tl_binary *binary, tl_pool *pool, const tl_binary *whole, uint64_t offset,
                         uint64_t size)
{
    binary->bytes = size ? whole->bytes + offset : NULL;
    binary->size = size;
    binary->file = whole->file;
    read_headers(binary, pool);
}

void tl_binary_release(tl_binary *binary)
{
    for (size_t i = 0; i < TL_COUNT(binary->debug_files); i++)
        if (binary->debug_files[i])
            tl_file_close(binary->debug_files[i]);
    if (binary->symbols)
        binary->release_symbols(binary->symbols);
    tl_vector_release(&binary->listed);
    elf_end(binary->elf);
}

uint64_t tl_binary_link_base(const tl_binary *binary)
{
    enum { PAGE = 4096 };
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < binary->segment_count; i++)
        lowest = TL_MIN(lowest, binary->segments[i].address);
    return lowest - lowest % PAGE;
}

uint64_t tl_binary_first_section(const tl_binary *binary)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            header.sh_type != SHT_NOBITS && header.sh_size)
            first = TL_MIN(first, header.sh_offset);
    return first == UINT64_MAX ? 0 : first;
}

uint64_t tl_binary_address(const tl_binary *binary, uint64_t offset)
{
    const tl_elf_segment *found = NULL;
    for (size_t i = 0; i < binary->segment_count && !(found && found->executable); i++)
        if (offset - binary->segments[i].offset < binary->segments[i].length)
            found = &binary->segments[i];
    return found ? offset - found->offset + found->address : offset;
}

const uint8_t *tl_binary_code(const tl_binary *binary, uint64_t address, size_t *size)
{
    const tl_elf_segment *segments = binary->segments;
    for (size_t i = 0; i < binary->segment_count; i++) {
        uint64_t skip = address - segments[i].address;
        if (skip < segments[i].length) {
            *size = (size_t)(segments[i].length - skip);
            return binary->bytes + segments[i].offset + skip;
        }
    }
    *size = 0;
    return NULL;
}

Elf_Scn *tl_elf_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

Elf_Data *tl_binary_section(const tl_binary *binary, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!load_section(binary, section, &header))
        return NULL;
    Elf_Scn *linked = elf_getscn(binary->elf, header.sh_link);
    bool has_strings = gelf_getshdr(linked, &header) && header.sh_type == SHT_STRTAB;
    return !has_strings || load_section(binary, linked, &header) ? elf_getdata(section, NULL)
                                                                 : NULL;
}

Elf_Data *tl_binary_section_of_type(const tl_binary *binary, unsigned type, GElf_Shdr *header)
{
    return tl_binary_section(binary, tl_elf_section_of_type(binary->elf, type, header));
}

/* libelf leaves Arm's build attributes as bytes. The tags that matter here come first, in order. */
const char *tl_binary_core(const tl_binary *binary)
{
    enum { VENDOR = 5, FIRST_TAG = 16, LAST_NAME = 67 };
    if (binary->machine == EM_AARCH64)
        return "ARM-AA64";
    GElf_Shdr header;
    const Elf_Data *data = binary->machine == EM_ARM
                               ? tl_binary_section_of_type(binary, SHT_ARM_ATTRIBUTES, &header)
                               : NULL;
    const char *bytes = data && data->d_size > FIRST_TAG ? data->d_buf : NULL;
    if (!bytes || memcmp(bytes + VENDOR, "aeabi", 6) != 0 || bytes[VENDOR + 6] != TAG_FILE)
        return NULL;

    bool v8 = false;
    for (size_t at = FIRST_TAG; at + 1 < data->d_size;) {
        char tag = bytes[at++];
        char value = bytes[at];
        if (tag == TAG_PROFILE && value == 'M')
            return v8 ? "ARMv8-M" : "ARMv7-M";
        if (tag == TAG_PROFILE && value == 'R')
            return v8 ? "ARMv8-R" : "ARMv7-R";
        if (tag == TAG_PROFILE)
            return v8 ? "ARMv8-A" : "ARMv7-A";
        v8 |= tag == TAG_ARCH && value >= ARCH_V8_A;
        bool is_text = tag == TAG_RAW_NAME || tag == TAG_NAME || tag == LAST_NAME;
        at += 1 + (is_text ? strnlen(bytes + at, data->d_size - at) : 0);
    }
    return NULL;
}

void tl_binary_symbols(const tl_binary *binary, tl_symbol_taker *take, void *user)
{
    GElf_Shdr header = {0};
    GElf_Sym symbol;
    Elf_Data *data = tl_binary_section_of_type(binary, SHT_SYMTAB, &header);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);
        if (name)
            take(user, name, symbol.st_value);
    }
}

typedef struct search {
    const char *name;
    uint64_t address;
} search;

static void match_symbol(void *user, const char *name, uint64_t address)
{
    search *wanted = user;
    if (!wanted->address && !strcmp(name, wanted->name))
        wanted->address = address;
}

uint64_t tl_binary_symbol(const tl_binary *binary, const char *name)
{
    search wanted = {name, 0};
    tl_binary_symbols(binary, match_symbol, &wanted);
    return wanted.address;
}

Elf_Scn *tl_elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *own =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (own && !strcmp(own, name))
            return section;
    }
    return NULL;
}
