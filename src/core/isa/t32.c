/* The waypoints of T32. A 32-bit opcode is written as Arm's manuals do, first halfword on top. */
#include "encodings.h"
#include "thumb.h"

/* A row's detail: how a direct branch keeps its offset, or what else is special. */
enum {
    IMM8 = 1,
    IMM11,
    FORWARD_IMM6,
    IMM20,
    IMM24,
    IMM24_TO_A32,
    LOOP_END,
    LOOP_START,
    IF_THEN,
    M_PROFILE_ONLY,
};

static const tl_encoding narrow_encodings[] = {
    {0xfe00, 0xde00, OTHER, 0, 0},                       /* UDF, SVC */
    {0xf000, 0xd000, DIRECT, CONDITIONAL, IMM8},         /* B<c> */
    {0xf800, 0xe000, DIRECT, 0, IMM11},                  /* B */
    {0xf500, 0xb100, DIRECT, CONDITIONAL, FORWARD_IMM6}, /* CBZ, CBNZ */

    {0xff80, 0x4780, INDIRECT, CALL, 0},   /* BLX, BLXNS */
    {0xfff8, 0x4770, INDIRECT, RETURN, 0}, /* BX LR, BXNS LR */
    {0xff80, 0x4700, INDIRECT, 0, 0},      /* BX, BXNS */
    {0xff00, 0xbd00, INDIRECT, RETURN, 0}, /* POP with PC */
    {0xffff, 0x46f7, INDIRECT, RETURN, 0}, /* MOV PC, LR */
    {0xfd87, 0x4487, INDIRECT, 0, 0},      /* ADD or MOV to PC */

    {0xffef, 0xbf20, WAIT, 0, 0},  /* WFE, WFI */
    {0xff0f, 0xbf00, OTHER, 0, 0}, /* the other hints */
    {0xff00, 0xbf00, OTHER, 0, IF_THEN},
    {0, 0, OTHER, 0, 0},
};

static const tl_encoding wide_encodings[] = {
    {0xf800d000, 0xf000d000, DIRECT, CALL, IMM24},        /* BL */
    {0xf800d000, 0xf0009000, DIRECT, 0, IMM24},           /* B */
    {0xf800d001, 0xf000c000, DIRECT, CALL, IMM24_TO_A32}, /* BLX label */

    /* Control instructions take the place of B<c> with the conditions 0xe and 0xf. */
    {0xfff0d000, 0xf3c08000, INDIRECT, 0, 0}, /* BXJ */
    {0xfff0d000, 0xf3d08000, INDIRECT, 0, 0}, /* SUBS PC, LR, #imm; ERET */
    {0xfffffff0, 0xf3bf8f60, ISB, 0, 0},
    {0xffffffe0, 0xf3bf8f40, BARRIER, 0, 0}, /* DSB, DMB */
    {0xfffffffe, 0xf3af8002, WAIT, 0, 0},    /* WFE, WFI */
    {0xfb80d000, 0xf3808000, OTHER, 0, 0},
    {0xf800d000, 0xf0008000, DIRECT, CONDITIONAL, IMM20}, /* B<c> */

    /* The low-overhead loops of Armv8.1-M. */
    {0xffeff001, 0xf00fc001, DIRECT, CONDITIONAL, LOOP_END},   /* LE with a counter, LETP */
    {0xfffff001, 0xf02fc001, DIRECT, 0, LOOP_END},             /* LE without one */
    {0xfff0f001, 0xf040c001, DIRECT, CONDITIONAL, LOOP_START}, /* WLS */
    {0xffc0f001, 0xf000c001, DIRECT, CONDITIONAL, LOOP_START}, /* WLSTP */

    {0xfff0ffe0, 0xe8d0f000, INDIRECT, 0, 0},      /* TBB, TBH */
    {0xffd00000, 0xe8100000, INDIRECT, 0, 0},      /* RFEDB */
    {0xffd00000, 0xe9900000, INDIRECT, 0, 0},      /* RFEIA */
    {0xffff0000, 0xe89f0000, OTHER, 0, 0},         /* CLRM, whose bit 15 is APSR and not PC */
    {0xffff8000, 0xe8bd8000, INDIRECT, RETURN, 0}, /* POP with PC */
    {0xfe508000, 0xe8108000, INDIRECT, 0, 0},      /* LDM or LDMDB with PC */
    {0xffffff00, 0xf85dfb00, INDIRECT, RETURN, 0}, /* LDR PC, [SP], #+imm */
    {0xfff0f000, 0xf8d0f000, INDIRECT, 0, 0},      /* LDR PC, 12-bit offset */
    {0xff7ff000, 0xf85ff000, INDIRECT, 0, 0},      /* LDR PC, literal */
    {0xfff0f800, 0xf850f800, INDIRECT, 0, 0},      /* LDR PC, 8-bit offset */
    {0xfff0ffc0, 0xf850f000, INDIRECT, 0, 0},      /* LDR PC, register */

    /* In the other profiles these bits are a multiply. */
    {0xffff0ff0, 0xfb5e0f10, INDIRECT, RETURN, M_PROFILE_ONLY}, /* BXAUT to LR */
    {0xfff00ff0, 0xfb500f10, INDIRECT, 0, M_PROFILE_ONLY},      /* BXAUT */

    {0xffff0fff, 0xee070f95, ISB, 0, 0},     /* MCR p15, 0, Rt, c7, c5, 4 */
    {0xffff0fdf, 0xee070f9a, BARRIER, 0, 0}, /* MCR p15, 0, Rt, c7, c10, 4 or 5 */
    {0, 0, OTHER, 0, 0},
};

/* S:J2:J1:imm6:imm11:0 */
static uint64_t imm20_offset(uint32_t opcode)
{
    uint32_t top =
        tl_bits(opcode, 26, 26) << 2 | tl_bits(opcode, 11, 11) << 1 | tl_bits(opcode, 13, 13);
    return tl_sign_extend(top << 18 | tl_bits(opcode, 21, 16) << 12 | tl_bits(opcode, 10, 0) << 1,
                          21);
}

/* S:I1:I2:imm10:imm11:0, where each I is set if its J equals S. */
static uint64_t imm24_offset(uint32_t opcode)
{
    uint32_t s = tl_bits(opcode, 26, 26);
    uint32_t i1 = tl_bits(opcode, 13, 13) == s;
    uint32_t i2 = tl_bits(opcode, 11, 11) == s;
    uint32_t top = s << 2 | i1 << 1 | i2;
    return tl_sign_extend(top << 22 | tl_bits(opcode, 25, 16) << 12 | tl_bits(opcode, 10, 0) << 1,
                          25);
}

/* immh:imml:0 */
static uint32_t loop_distance(uint32_t opcode)
{
    return tl_bits(opcode, 10, 1) << 2 | tl_bits(opcode, 11, 11) << 1;
}

static uint64_t branch_target(unsigned form, uint32_t address, uint32_t opcode)
{
    uint32_t pc = address + 4;
    switch (form) {
    case IMM8:
        return pc + 2 * tl_sign_extend(tl_bits(opcode, 7, 0), 8);
    case IMM11:
        return pc + 2 * tl_sign_extend(tl_bits(opcode, 10, 0), 11);
    case FORWARD_IMM6:
        return pc + (tl_bits(opcode, 9, 9) << 6 | tl_bits(opcode, 7, 3) << 1);
    case IMM20:
        return pc + imm20_offset(opcode);
    case IMM24:
        return pc + imm24_offset(opcode);
    case IMM24_TO_A32:
        return (pc & ~3U) + imm24_offset(opcode);
    case LOOP_END:
        return pc - loop_distance(opcode);
    default:
        return pc + loop_distance(opcode);
    }
}

/* The lowest set bit of the mask, which is never 0, ends the block. */
static uint8_t it_length(uint32_t opcode)
{
    uint8_t length = 4;
    for (; !(opcode & 1); opcode >>= 1)
        length--;
    return length;
}

tl_instruction tl_t32_classify(tl_profile profile, uint32_t address, uint32_t opcode)
{
    uint32_t first = tl_bits(opcode, 15, 0);
    bool narrow = tl_thumb_is_narrow(first);
    opcode = narrow ? first : first << 16 | tl_bits(opcode, 31, 16);

    const tl_encoding *encoding =
        tl_encoding_find(narrow ? narrow_encodings : wide_encodings, opcode);
    if (encoding->detail == M_PROFILE_ONLY && profile != TL_PROFILE_M)
        return (tl_instruction){.size = 4};

    tl_instruction instruction = {
        .size = narrow ? 2 : 4,
        .waypoint = encoding->waypoint,
        .flags = (uint8_t)(encoding->flags | (narrow ? TL_INSTRUCTION_NARROW : 0)),
    };
    if (encoding->waypoint == DIRECT) {
        instruction.target = (uint32_t)branch_target(encoding->detail, address, opcode);
        instruction.target_isa = encoding->detail == IMM24_TO_A32 ? TL_ISA_A32 : TL_ISA_T32;
    } else if (encoding->detail == IF_THEN) {
        instruction.it_length = it_length(opcode);
    }
    return instruction;
}
