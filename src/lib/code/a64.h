/* The few A64 instructions that stubs, veneers and system calls are made of. */
#ifndef TRACELOOM_CODE_A64_H
#define TRACELOOM_CODE_A64_H

#include "bytes.h"

#define TL_A64_NOP UINT32_C(0xd503201f)
#define TL_A64_BTI_C UINT32_C(0xd503245f)
#define TL_A64_BR_X16 UINT32_C(0xd61f0200)
#define TL_A64_BR_X17 UINT32_C(0xd61f0220)
/* These four have an immediate of 0. */
#define TL_A64_SVC UINT32_C(0xd4000001)
#define TL_A64_ADRP_X16 UINT32_C(0x90000010)
#define TL_A64_ADD_X16 UINT32_C(0x91000210)
#define TL_A64_LDR_X17 UINT32_C(0xf9400211)

#define TL_A64_SVC_MASK UINT32_C(0xffe0001f)
#define TL_A64_ADRP_MASK UINT32_C(0x9f00001f)
#define TL_A64_IMMEDIATE12_MASK UINT32_C(0xffc003ff)

/* Returns the page that an ADRP at this address gives. */
static inline uint64_t tl_a64_page(uint32_t opcode, uint64_t address)
{
    const uint64_t sign = UINT64_C(1) << 20;
    uint64_t pages = ((tl_bits(opcode, 23, 5) << 2 | tl_bits(opcode, 30, 29)) ^ sign) - sign;
    return ((address >> 12) + pages) << 12;
}

#endif
