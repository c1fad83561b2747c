#include "code/binary.h"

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

static void read_notes(tl_module *module, const GElf_Phdr *header)
{
    Elf_Data *data = elf_getdata_rawchunk(module->elf, (int64_t)header->p_offset, header->p_filesz,
                                          header->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name;
    size_t content;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &content));) {
        const uint8_t *bytes = data->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && !memcmp(bytes + name, "GNU", 4))
            tl_build_id_text(module->build_id, bytes + content, note.n_descsz);
    }
}

static void read_segments(tl_module *module, tl_pool *pool)
{
    size_t count = 0;
    if (elf_getphdrnum(module->elf, &count) ||
        !(module->segments = tl_pool_new(pool, count * sizeof *module->segments)))
        return;
    GElf_Phdr header;
    for (int i = 0; (size_t)i < count && gelf_getphdr(module->elf, i, &header); i++) {
        if (header.p_type == PT_NOTE)
            read_notes(module, &header);
        if (header.p_type != PT_LOAD || !header.p_filesz || header.p_offset >= module->size)
            continue;
        uint64_t there = module->size - header.p_offset;
        module->segments[module->segment_count++] =
            (tl_segment){header.p_vaddr, header.p_offset,
                         header.p_filesz < there ? header.p_filesz : there, header.p_flags & PF_X};
    }
}

void tl_module_init(tl_module *module, tl_pool *pool, const tl_file *file)
{
    *module = (tl_module){.path = file->path,
                          .bytes = file->bytes,
                          .size = file->size,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    if (file->size < SELFMAG || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
        return;
    elf_version(EV_CURRENT);
    GElf_Ehdr header;
    /* The mapping is read-only, which is enough for all but libelf's compress and update calls. */
    Elf *elf = elf_memory((char *)file->bytes, (size_t)file->size);
    if (!elf || !gelf_getehdr(elf, &header)) {
        elf_end(elf);
        return;
    }
    module->elf = elf;
    module->type = header.e_type;
    module->machine = header.e_machine;
    module->entry = header.e_entry;
    read_segments(module, pool);
}

void tl_module_release(tl_module *module)
{
    if (module->symbols)
        module->release_symbols(module->symbols);
    elf_end(module->elf);
}

uint64_t tl_module_address(const tl_module *module, uint64_t offset)
{
    const tl_segment *found = NULL;
    for (size_t i = 0; i < module->segment_count && !(found && found->executable); i++)
        if (offset - module->segments[i].offset < module->segments[i].length)
            found = &module->segments[i];
    return found ? offset - found->offset + found->address : offset;
}

const uint8_t *tl_module_code(const tl_module *module, uint64_t address, size_t *size)
{
    const tl_segment whole = {0, 0, module->size, true};
    const tl_segment *segments = module->segment_count ? module->segments : &whole;
    for (size_t i = 0; i < (module->segment_count ? module->segment_count : 1); i++) {
        uint64_t skip = address - segments[i].address;
        if (skip < segments[i].length) {
            *size = (size_t)(segments[i].length - skip);
            return module->bytes + segments[i].offset + skip;
        }
    }
    *size = 0;
    return NULL;
}

static Elf_Data *section_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

/* libelf leaves Arm's build attributes as bytes. The tags that matter here come first, in order. */
const char *tl_module_core(const tl_module *module)
{
    enum { VENDOR = 5, FIRST_TAG = 16, LAST_NAME = 67 };
    if (module->machine == EM_AARCH64)
        return "ARM-AA64";
    GElf_Shdr header;
    const Elf_Data *data = module->machine == EM_ARM
                               ? section_of_type(module->elf, SHT_ARM_ATTRIBUTES, &header)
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

void tl_module_symbols(const tl_module *module, tl_symbol_taker *take, void *user)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = section_of_type(module->elf, SHT_SYMTAB, &header);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(module->elf, header.sh_link, symbol.st_name);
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

uint64_t tl_module_symbol(const tl_module *module, const char *name)
{
    search wanted = {name, 0};
    tl_module_symbols(module, match_symbol, &wanted);
    return wanted.address;
}

int tl_mapping_show(const tl_mapping *mapping, tl_image *image)
{
    tl_region region = {.size = sizeof region,
                        .address = mapping->part.address,
                        .length = mapping->part.length,
                        .bytes = mapping->module->bytes + mapping->part.offset,
                        .spaces = mapping->part.spaces};
    return tl_image_add(image, &region);
}
