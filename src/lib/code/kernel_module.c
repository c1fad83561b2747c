#include "code/kernel_module.h"

#include "code/a64.h"

enum { LARGEST_MODULE = 1 << 28, PLT_ALIGNMENT = 64, MOST_PADDING = 4096 };

typedef struct linker {
    const tl_binary *binary;
    tl_pool *pool;
    uint64_t base;
    tl_import_finder *find;
    void *user;
    tl_module_code code;
    Elf_Data *symbols;
    size_t names;

    uint64_t next_veneer; /* This is an offset in the code, or 0 if it is not known. */
    uint64_t last_target; /* The latest veneer leads here. */
} linker;

/* Returns the segment that a section has become, or NULL. */
static const tl_elf_segment *segment_of(const tl_binary *binary, size_t index)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(binary->elf, index), &header) || !header.sh_size ||
        !(header.sh_flags & SHF_EXECINSTR))
        return NULL;
    size_t count;
    TL_COUNT_WHILE(count, binary->segment_count, i, binary->segments[i].offset < header.sh_offset);
    return count < binary->segment_count && binary->segments[count].offset == header.sh_offset
               ? &binary->segments[count]
               : NULL;
}

void tl_module_lay_out(tl_binary *binary, tl_pool *pool)
{
    size_t names;
    size_t count;
    /* The kernel ignores any program headers, and linking relies on the layout made here. */
    binary->segment_count = 0;
    if (elf_getshdrstrndx(binary->elf, &names) || elf_getshdrnum(binary->elf, &count) ||
        !(binary->segments = tl_pool_new(pool, count * sizeof *binary->segments)))
        return;
    uint64_t end = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
        if (!name || !(header.sh_flags & SHF_ALLOC) || !(header.sh_flags & SHF_EXECINSTR) ||
            !strncmp(name, ".init", 5))
            continue;
        /* The kernel sizes the veneers' section itself, so what follows it has no known place. */
        uint64_t alignment = TL_MAX(header.sh_addralign, 1);
        if (!strcmp(name, ".plt") || header.sh_type != SHT_PROGBITS ||
            header.sh_offset > binary->size || header.sh_size > binary->size - header.sh_offset ||
            alignment > LARGEST_MODULE || end + alignment + header.sh_size > LARGEST_MODULE)
            break;
        end = (end + alignment - 1) / alignment * alignment;
        if (header.sh_size)
            binary->segments[binary->segment_count++] =
                (tl_elf_segment){end, header.sh_offset, header.sh_size, true};
        end += header.sh_size;
    }
}

/* Returns how far past an address the listed symbol of a name lies, or 0 if none is close. */
static uint64_t padding_before(const tl_binary *binary, const char *name, uint64_t address)
{
    uint64_t least = MOST_PADDING;
    for (size_t i = 0; i < binary->listed.count; i++)
        if (!strcmp(binary->listed.items[i].name, name))
            least = TL_MIN(least, binary->listed.items[i].start - address);
    return least % MOST_PADDING;
}

void tl_module_fit(tl_binary *binary)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = tl_binary_section_of_type(binary, SHT_SYMTAB, &header);
    uint64_t shift = 0;
    for (size_t index = 1; data && binary->listed.count && index < binary->segment_count; index++) {
        tl_elf_segment *segment = &binary->segments[index];
        const char *name = NULL;
        for (int i = 0; !name && gelf_getsym(data, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                segment_of(binary, symbol.st_shndx) == segment)
                name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);
        if (name)
            shift += padding_before(binary, name, segment->address + shift + symbol.st_value);
        segment->address += shift;
    }
}

void tl_module_exports(const tl_binary *binary, tl_symbol_taker *take, void *user)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = tl_binary_section_of_type(binary, SHT_SYMTAB, &header);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const tl_elf_segment *segment = segment_of(binary, symbol.st_shndx);
        const char *name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);
        if (segment && name && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            take(user, name, segment->address + symbol.st_value);
    }
}

uint64_t tl_veneer_target(const uint8_t *bytes, uint64_t address)
{
    uint32_t page = tl_load32(bytes);
    uint32_t add = tl_load32(bytes + 4);
    bool is_veneer = (page & TL_A64_ADRP_MASK) == TL_A64_ADRP_X16 &&
                     (add & TL_A64_IMMEDIATE12_MASK) == TL_A64_ADD_X16 &&
                     tl_load32(bytes + 8) == TL_A64_BR_X16;
    return is_veneer ? tl_a64_page(page, address) + tl_bits(add, 21, 10) : 0;
}

static void store(linker *self, uint64_t offset, uint32_t opcode)
{
    for (unsigned i = 0; i < 4; i++)
        self->code.bytes[offset + i] = (uint8_t)(opcode >> 8 * i);
}

/* Returns the address of a veneer to the target, or 0. Like the kernel, it reuses only the latest.
 */
static uint64_t veneer_to(linker *self, uint64_t target)
{
    if (!self->next_veneer || self->next_veneer + TL_VENEER_SIZE > self->code.size)
        return 0;
    if (target != self->last_target) {
        uint64_t at = self->next_veneer;
        uint64_t pages = (target >> 12) - ((self->base + at) >> 12);
        store(self, at, TL_A64_ADRP_X16 | tl_bits(pages, 1, 0) << 29 | tl_bits(pages, 20, 2) << 5);
        store(self, at + 4, TL_A64_ADD_X16 | tl_bits(target, 11, 0) << 10);
        store(self, at + 8, TL_A64_BR_X16);
        self->next_veneer += TL_VENEER_SIZE;
        self->last_target = target;
    }
    return self->base + self->next_veneer - TL_VENEER_SIZE;
}

/* The field of a branch that holds its distance in words. */
typedef struct branch_field {
    unsigned shift;
    unsigned bits; /* This is 0 for a branch that is not linked here, as Thumb's are not. */
} branch_field;

/* Returns whether the relocation is a branch's. No other kind changes the path. */
static bool find_field(unsigned machine, uint64_t type, branch_field *field)
{
    static const struct {
        unsigned machine;
        unsigned type;
        branch_field field;
    } branches[] = {
        {EM_AARCH64, R_AARCH64_CALL26, {0, 26}},
        {EM_AARCH64, R_AARCH64_JUMP26, {0, 26}},
        {EM_AARCH64, R_AARCH64_CONDBR19, {5, 19}},
        {EM_AARCH64, R_AARCH64_TSTBR14, {5, 14}},
        {EM_ARM, R_ARM_CALL, {0, 24}},
        {EM_ARM, R_ARM_JUMP24, {0, 24}},
        {EM_ARM, R_ARM_PC24, {0, 24}},
        {EM_ARM, R_ARM_THM_PC22, {0, 0}},
        {EM_ARM, R_ARM_THM_JUMP24, {0, 0}},
        {EM_ARM, R_ARM_THM_JUMP19, {0, 0}},
    };
    for (size_t i = 0; i < TL_COUNT(branches); i++) {
        *field = branches[i].field;
        if (branches[i].machine == machine && branches[i].type == type)
            return true;
    }
    return false;
}

static bool reaches(branch_field field, uint64_t distance)
{
    return distance % 4 == 0 && distance + (UINT64_C(2) << field.bits) < UINT64_C(4) << field.bits;
}

/* Returns the address of a relocation's symbol, or 0. */
static uint64_t symbol_address(const linker *self, const GElf_Rela *relocation)
{
    GElf_Sym symbol;
    if (!gelf_getsym(self->symbols, (int)GELF_R_SYM(relocation->r_info), &symbol))
        return 0;
    const tl_elf_segment *segment = segment_of(self->binary, symbol.st_shndx);
    if (segment)
        return self->base + segment->address + symbol.st_value;
    const char *name = elf_strptr(self->binary->elf, self->names, symbol.st_name);
    return name && symbol.st_shndx == SHN_UNDEF ? self->find(self->user, name) : 0;
}

static void link_branch(linker *self, const tl_elf_segment *segment, const GElf_Rela *relocation)
{
    branch_field field;
    if (!find_field(self->binary->machine, GELF_R_TYPE(relocation->r_info), &field) ||
        segment->length < 4 || relocation->r_offset > segment->length - 4)
        return;
    uint64_t at = segment->address + relocation->r_offset;
    uint32_t opcode = tl_load32(self->code.bytes + at);
    uint32_t mask = (uint32_t)tl_low_bits(field.bits) << field.shift;
    uint64_t symbol = field.bits ? symbol_address(self, relocation) : 0;
    /* A32 keeps the addend in the instruction. */
    uint64_t target =
        symbol + (self->binary->machine == EM_ARM ? (uint64_t)((int32_t)(opcode << 8) / 64)
                                                  : (uint64_t)relocation->r_addend);
    /* An unknown target may have taken a veneer, and then the later ones have no known place. */
    if (!symbol)
        self->next_veneer = 0;
    else if (!reaches(field, target - self->base - at))
        symbol = target = field.bits == 26 ? veneer_to(self, target) : 0;
    if (symbol)
        store(self, at,
              (opcode & ~mask) |
                  ((uint32_t)((target - self->base - at) / 4) << field.shift & mask));
    else
        tl_pool_add(self->pool, &self->code.holes, at);
}

static int by_target(const void *one, const void *other)
{
    const GElf_Rela *a = one;
    const GElf_Rela *b = other;
    uint64_t a_type = GELF_R_TYPE(a->r_info);
    uint64_t b_type = GELF_R_TYPE(b->r_info);
    return a_type != b_type         ? TL_COMPARE(a_type, b_type)
           : a->r_info != b->r_info ? TL_COMPARE(a->r_info, b->r_info)
                                    : TL_COMPARE(a->r_addend, b->r_addend);
}

/* The kernel makes a section's veneers in order of relocation type, symbol and addend. */
static void link_section(linker *self, Elf_Scn *section, const GElf_Shdr *header)
{
    const tl_elf_segment *segment = segment_of(self->binary, header->sh_info);
    Elf_Data *data = segment ? tl_binary_section(self->binary, section) : NULL;
    TL_VECTOR(GElf_Rela) relocations = {0};
    GElf_Rela full;
    GElf_Rel plain;
    for (int i = 0; data && header->sh_type == SHT_RELA && gelf_getrela(data, i, &full); i++)
        tl_vector_add(&relocations, full);
    for (int i = 0; data && header->sh_type == SHT_REL && gelf_getrel(data, i, &plain); i++)
        tl_vector_add(&relocations, (GElf_Rela){plain.r_offset, plain.r_info, 0});
    tl_vector_sort(&relocations, by_target);
    for (size_t i = 0; i < relocations.count; i++)
        link_branch(self, segment, &relocations.items[i]);
    self->pool->failed |= relocations.failed;
    tl_vector_release(&relocations);
}

tl_module_code tl_module_link(const tl_binary *binary, tl_pool *pool, uint64_t base,
                              tl_import_finder *find, void *user)
{
    linker self = {binary, pool, base, find, .user = user};
    GElf_Shdr header = {0};
    if (!binary->segment_count)
        return self.code;
    const tl_elf_segment *last = &binary->segments[binary->segment_count - 1];
    uint64_t end = last->address + last->length;
    /* There are at most as many veneers as instructions. */
    bool has_veneers =
        binary->machine == EM_AARCH64 && tl_elf_section_named(binary->elf, ".plt", &header);
    self.next_veneer = has_veneers ? (end + PLT_ALIGNMENT - 1) / PLT_ALIGNMENT * PLT_ALIGNMENT : 0;
    self.code.size = TL_MAX(self.next_veneer, end) + (has_veneers ? end / 4 * TL_VENEER_SIZE : 0);
    if (!(self.code.bytes = tl_pool_new(pool, (size_t)self.code.size)))
        return (tl_module_code){0};
    for (const tl_elf_segment *segment = binary->segments; segment <= last; segment++)
        if (tl_binary_load(binary, segment->offset, segment->length))
            memcpy(self.code.bytes + segment->address, binary->bytes + segment->offset,
                   (size_t)segment->length);

    self.symbols = tl_binary_section_of_type(binary, SHT_SYMTAB, &header);
    self.names = header.sh_link;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            link_section(&self, section, &header);
    while (self.code.size > end && !self.code.bytes[self.code.size - 1])
        self.code.size--;
    return self.code;
}
