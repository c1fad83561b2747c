/* What a T32 instruction does to the general registers and to memory, as far as addresses go. */
#ifndef TRACELOOM_CODE_T32_EFFECT_H
#define TRACELOOM_CODE_T32_EFFECT_H

#include <stdbool.h>
#include <stdint.h>

enum { TL_T32_SP = 13, TL_T32_LR, TL_T32_PC, TL_T32_REGISTERS, TL_T32_NONE = TL_T32_REGISTERS };

/* The registers that a call may change: R0 to R3, R12 and LR. */
enum { TL_T32_SCRATCH = 0x500f };

/* base + (index << shift) + offset, where either register may be TL_T32_NONE. */
typedef struct tl_t32_sum {
    uint8_t base;
    uint8_t index;
    uint8_t shift;
    uint32_t offset;
} tl_t32_sum;

typedef struct tl_t32_effect {
    uint16_t changed; /* These registers get values that are not worked out. */
    uint8_t target;   /* This one gets `result`, or is TL_T32_NONE. */
    bool sets_top;    /* The result replaces only the target's upper half. */
    tl_t32_sum result;

    /* It loads or stores `count` items of `size` bytes, from `place` up. */
    uint8_t count;
    uint8_t size; /* This is 0 for a vector access, whose place is not worked out. */
    uint8_t data; /* This register is the one item, or is TL_T32_NONE. */
    bool stores;
    bool is_literal; /* The item is a word among the code. */
    tl_t32_sum place;
} tl_t32_effect;

/* `opcode` is the four bytes at `address`, as a little-endian number. It leaves branches out. */
tl_t32_effect tl_t32_effect_of(uint32_t address, uint32_t opcode);

#endif
