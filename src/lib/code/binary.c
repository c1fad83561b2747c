#include "code/binary.h"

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
        binary->segments[binary->segment_count++] =
            (tl_segment){header.p_vaddr, header.p_offset,
                         header.p_filesz < there ? header.p_filesz : there, header.p_flags & PF_X};
    }
}

void tl_binary_init(tl_binary *binary, tl_pool *pool, const char *path, const uint8_t *bytes,
                    uint64_t size)
{
    *binary = (tl_binary){.path = path,
                          .name = path,
                          .bytes = bytes,
                          .size = size,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return;
    elf_version(EV_CURRENT);
    GElf_Ehdr header;
    /* The mapping is read-only, which is enough for all but libelf's compress and update calls. */
    Elf *elf = elf_memory((char *)bytes, (size_t)size);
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
    read_segments(binary, pool);
    tl_build_id_read(binary->build_id, elf);
}

void tl_binary_release(tl_binary *binary)
{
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
    const tl_segment *found = NULL;
    for (size_t i = 0; i < binary->segment_count && !(found && found->executable); i++)
        if (offset - binary->segments[i].offset < binary->segments[i].length)
            found = &binary->segments[i];
    return found ? offset - found->offset + found->address : offset;
}

const uint8_t *tl_binary_code(const tl_binary *binary, uint64_t address, size_t *size)
{
    const tl_segment *segments = binary->segments;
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

Elf_Data *tl_elf_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

/* libelf leaves Arm's build attributes as bytes. The tags that matter here come first, in order. */
const char *tl_binary_core(const tl_binary *binary)
{
    enum { VENDOR = 5, FIRST_TAG = 16, LAST_NAME = 67 };
    if (binary->machine == EM_AARCH64)
        return "ARM-AA64";
    GElf_Shdr header;
    const Elf_Data *data = binary->machine == EM_ARM
                               ? tl_elf_section_of_type(binary->elf, SHT_ARM_ATTRIBUTES, &header)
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
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = tl_elf_section_of_type(binary->elf, SHT_SYMTAB, &header);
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
