/* What a 32-bit target's memory and registers held when it was stopped. Any thread may read it. */
#ifndef TRACELOOM_CODE_MEMORY_H
#define TRACELOOM_CODE_MEMORY_H

#include "code/binary.h"

enum { TL_ARM_SP = 13, TL_ARM_LR, TL_ARM_PC, TL_ARM_STATUS, TL_ARM_REGISTERS };

/* They go by DWARF's numbers, and the status register follows. */
typedef struct tl_arm_registers {
    uint32_t values[TL_ARM_REGISTERS];
    uint32_t known; /* This has a bit for each. */
} tl_arm_registers;

static inline bool tl_arm_knows(const tl_arm_registers *registers, unsigned number)
{
    return number < TL_ARM_REGISTERS && registers->known >> number & 1;
}

static inline void tl_arm_set(tl_arm_registers *registers, unsigned number, uint32_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

typedef struct tl_memory_region {
    uint64_t address;
    uint64_t size;
    const uint8_t *bytes;
    bool is_dumped; /* Otherwise it is a section of the program. */
    bool is_constant;
    bool is_code;
} tl_memory_region;

typedef struct tl_memory {
    TL_VECTOR(tl_memory_region) regions; /* Later ones hide earlier ones. They live in a pool. */
    bool is_big_endian;
    tl_arm_registers registers; /* Only a core file has these. */
} tl_memory;

/* Adds the sections of an ELF file that the program cannot change. */
void tl_memory_add_program(tl_memory *memory, tl_pool *pool, const tl_binary *program);

/* Adds the segments and registers of an ELF core file. Returns a tl_status. */
int tl_memory_add_core(tl_memory *memory, tl_pool *pool, const tl_binary *core, tl_error *error);

/* These return false unless all the bytes are there. A number has at most 8 bytes. */
bool tl_memory_number(const tl_memory *memory, uint64_t address, size_t size, uint64_t *value);
bool tl_memory_word(const tl_memory *memory, uint64_t address, uint32_t *value);

/* Reads a register from an address. If that is not there, the register becomes unknown. */
bool tl_memory_restore(const tl_memory *memory, uint64_t address, tl_arm_registers *registers,
                       unsigned number);

/* Returns whether the program has code at an address. */
bool tl_memory_is_code(const tl_memory *memory, uint64_t address);

/* Returns whether a dump has an address, and the program can change what is there. */
bool tl_memory_is_variable(const tl_memory *memory, uint64_t address);

/* It starts zeroed. */
typedef struct tl_memory_cursor {
    uint64_t address;
    uint32_t value;
    size_t region;
    uint64_t offset;
} tl_memory_cursor;

/* Moves to the next aligned word of the dumps. Returns false past the last. */
bool tl_memory_next_word(const tl_memory *memory, tl_memory_cursor *cursor);

#endif
