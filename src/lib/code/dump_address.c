/* The addresses that are tried are those at which people start a dump: that of a section of data,
 * and that of the RAM around it. */
#include "code/dump_address.h"

#include "bytes.h"
#include "fields.h"

enum { WORD = 4, LEAST_MATCHES = 3, SMALLEST_ALIGNMENT = 8, LARGEST_ALIGNMENT = 28 };

typedef struct dump {
    const tl_binary *program;
    const uint8_t *bytes;
    uint64_t size;
} dump;

static Elf_Scn *next_data(const tl_binary *program, Elf_Scn *section, GElf_Shdr *header)
{
    const unsigned flags = SHF_ALLOC | SHF_WRITE;
    while ((section = elf_nextscn(program->elf, section)))
        if (gelf_getshdr(section, header) && (header->sh_flags & flags) == flags && header->sh_size)
            break;
    return section;
}

/* Small numbers are everywhere in memory, in either byte order. */
static bool is_telling(uint32_t word)
{
    return word >> 16 && word << 16 && ~word >> 16;
}

/* Counts the initial values that the dump would still hold if it lay at an address. */
static size_t count_matches(const dump *self, uint64_t address)
{
    const tl_binary *program = self->program;
    size_t matches = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_data(program, section, &header));) {
        if (header.sh_type == SHT_NOBITS || header.sh_offset >= program->size ||
            !tl_binary_load(program, header.sh_offset, header.sh_size))
            continue;
        const uint8_t *initial = program->bytes + header.sh_offset;
        uint64_t size = TL_MIN(header.sh_size, program->size - header.sh_offset);
        uint32_t previous = 0;
        for (uint64_t at = 0; at + WORD <= size; at += WORD) {
            uint64_t place = header.sh_addr + at - address;
            uint32_t word = tl_load32(initial + at);
            matches += place <= self->size - WORD && is_telling(word) && word != previous &&
                       tl_load32(self->bytes + place) == word;
            previous = word;
        }
    }
    return matches;
}

static bool find_by_values(const dump *self, uint64_t *address)
{
    size_t most = 0;
    size_t runner_up = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_data(self->program, section, &header));) {
        uint64_t tried = header.sh_addr;
        for (unsigned bits = SMALLEST_ALIGNMENT;
             bits <= LARGEST_ALIGNMENT && header.sh_addr - tried < self->size;
             tried &= ~tl_low_bits(bits++)) {
            size_t matches = most && tried == *address ? 0 : count_matches(self, tried);
            runner_up = TL_MAX(runner_up, TL_MIN(most, matches));
            *address = matches > most ? tried : *address;
            most = TL_MAX(most, matches);
        }
    }
    return most >= LEAST_MATCHES && most > 2 * runner_up;
}

/* M-profile firmware starts with its vector table, and that with the first stack pointer. */
static uint64_t first_stack_pointer(const tl_binary *program)
{
    uint64_t table = tl_binary_first_section(program);
    tl_fields from = tl_fields_from((tl_fields){program->bytes, (size_t)program->size,
                                                program->bytes[EI_DATA] == ELFDATA2MSB, false},
                                    table);
    return table && tl_binary_load(program, table, WORD) ? tl_take32(&from) : 0;
}

static bool find_by_extent(const dump *self, uint64_t *address)
{
    uint64_t top = first_stack_pointer(self->program);
    uint64_t start = top - self->size;
    bool starts_with_data = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_data(self->program, section, &header));) {
        starts_with_data |= header.sh_addr == start;
        if (header.sh_addr < start && header.sh_addr + header.sh_size >= start)
            return false;
    }
    *address = start;
    return starts_with_data;
}

const char *tl_dump_address_find(const tl_binary *program, const uint8_t *bytes, uint64_t size,
                                 uint64_t *address)
{
    const dump self = {program, bytes, size};
    if (size < WORD)
        return NULL;
    if (find_by_values(&self, address))
        return "it holds the first values of the program's variables";
    if (find_by_extent(&self, address))
        return "it reaches from the program's data to the top of its stack";
    return NULL;
}
