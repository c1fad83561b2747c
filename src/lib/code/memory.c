#include "code/memory.h"

#include "error.h"
#include "fields.h"

enum { WORD = 4 };

void tl_memory_add_program(tl_memory *self, tl_pool *pool, const tl_binary *program)
{
    GElf_Shdr header;
    self->is_big_endian = program->bytes[EI_DATA] == ELFDATA2MSB;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOBITS || header.sh_offset >= program->size ||
            (header.sh_flags & (SHF_WRITE | SHF_EXECINSTR)) == SHF_WRITE)
            continue;
        uint64_t size = TL_MIN(header.sh_size, program->size - header.sh_offset);
        if (tl_binary_load(program, header.sh_offset, size))
            tl_pool_add(pool, &self->regions,
                        (tl_memory_region){header.sh_addr, size, program->bytes + header.sh_offset,
                                           .is_constant = !(header.sh_flags & SHF_WRITE),
                                           .is_code = header.sh_flags & SHF_EXECINSTR});
    }
}

/* The first thread's note has the registers, as in Linux's struct elf_prstatus. */
static void read_registers(tl_memory *self, const tl_binary *core, const GElf_Phdr *segment)
{
    enum { FIRST_REGISTER = 72 };
    Elf_Data *data =
        elf_getdata_rawchunk(core->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name;
    size_t content;
    for (size_t next = 0; data && !self->registers.known &&
                          (next = gelf_getnote(data, next, &note, &name, &content));) {
        if (note.n_type != NT_PRSTATUS || note.n_descsz < FIRST_REGISTER + WORD * TL_ARM_REGISTERS)
            continue;
        tl_fields from = {(const uint8_t *)data->d_buf + content + FIRST_REGISTER,
                          (size_t)WORD * TL_ARM_REGISTERS, core->bytes[EI_DATA] == ELFDATA2MSB,
                          false};
        for (unsigned i = 0; i < TL_ARM_REGISTERS; i++)
            tl_arm_set(&self->registers, i, tl_take32(&from));
    }
}

int tl_memory_add_core(tl_memory *self, tl_pool *pool, const tl_binary *core, tl_error *error)
{
    if (core->machine != EM_ARM)
        return tl_fail(error, TL_ERROR_FORMAT, "%s: only a core file of 32-bit Arm is read",
                       core->path);
    GElf_Phdr segment;
    size_t before = self->regions.count;
    for (int i = 0; gelf_getphdr(core->elf, i, &segment); i++) {
        if (segment.p_filesz &&
            (segment.p_offset > core->size || segment.p_filesz > core->size - segment.p_offset ||
             !tl_binary_load(core, segment.p_offset, segment.p_filesz)))
            return tl_fail(error, TL_ERROR_FORMAT,
                           "%s: this core file is cut off in segment %d; copy it again", core->path,
                           i);
        if (segment.p_type == PT_NOTE)
            read_registers(self, core, &segment);
        else if (segment.p_type == PT_LOAD && segment.p_filesz &&
                 !tl_pool_add(pool, &self->regions,
                              (tl_memory_region){segment.p_vaddr, segment.p_filesz,
                                                 core->bytes + segment.p_offset,
                                                 .is_dumped = true}))
            return tl_fail_memory(error);
    }
    return self->regions.count > before
               ? TL_OK
               : tl_fail(error, TL_ERROR_FORMAT, "%s: this core file holds no memory", core->path);
}

static const uint8_t *byte_at(const tl_memory *self, uint64_t address)
{
    for (size_t i = self->regions.count; i-- > 0;) {
        const tl_memory_region *region = &self->regions.items[i];
        if (address - region->address < region->size)
            return region->bytes + (address - region->address);
    }
    return NULL;
}

bool tl_memory_number(const tl_memory *self, uint64_t address, size_t size, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t *byte = byte_at(self, address + (self->is_big_endian ? i : size - 1 - i));
        if (!byte || size > sizeof *value)
            return false;
        *value = *value << 8 | *byte;
    }
    return true;
}

bool tl_memory_word(const tl_memory *self, uint64_t address, uint32_t *value)
{
    uint64_t number;
    bool is_there = tl_memory_number(self, address, WORD, &number);
    *value = is_there ? (uint32_t)number : 0;
    return is_there;
}

bool tl_memory_restore(const tl_memory *self, uint64_t address, tl_arm_registers *registers,
                       unsigned number)
{
    bool is_there = tl_memory_word(self, address, &registers->values[number]);
    registers->known = (registers->known & ~(1U << number)) | (uint32_t)is_there << number;
    return is_there;
}

bool tl_memory_is_code(const tl_memory *self, uint64_t address)
{
    for (size_t i = 0; i < self->regions.count; i++) {
        const tl_memory_region *region = &self->regions.items[i];
        if (region->is_code && address - region->address < region->size)
            return true;
    }
    return false;
}

bool tl_memory_is_variable(const tl_memory *self, uint64_t address)
{
    bool is_dumped = false;
    for (size_t i = 0; i < self->regions.count; i++) {
        const tl_memory_region *region = &self->regions.items[i];
        if (address - region->address >= region->size)
            continue;
        if (region->is_constant)
            return false;
        is_dumped |= region->is_dumped;
    }
    return is_dumped;
}

bool tl_memory_next_word(const tl_memory *self, tl_memory_cursor *at)
{
    for (; at->region < self->regions.count; at->region++, at->offset = 0) {
        const tl_memory_region *region = &self->regions.items[at->region];
        at->offset += (0 - (region->address + at->offset)) % WORD;
        if (!region->is_dumped || at->offset + WORD > region->size)
            continue;
        tl_fields from = {region->bytes + at->offset, WORD, self->is_big_endian, false};
        at->address = region->address + at->offset;
        at->value = tl_take32(&from);
        at->offset += WORD;
        return true;
    }
    return false;
}
