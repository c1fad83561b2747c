/* The groups and the names of the fields are those of Arm DDI 0403, chapter A5. */
#include "code/t32_effect.h"

#include "bytes.h"
#include "thumb.h"

enum { NONE = TL_T32_NONE, SP = TL_T32_SP, PC = TL_T32_PC, ALL = 0xffff, WORD = 4 };

/* The operations of the two groups of wide arithmetic. */
enum { ORR = 2, ORN = 3, ADD = 8, SUB = 13 };

typedef tl_t32_effect effect;
typedef tl_t32_sum sum;

static sum plus(unsigned base, uint32_t offset)
{
    return (sum){(uint8_t)base, NONE, 0, offset};
}

static sum indexed(unsigned base, unsigned index, unsigned shift)
{
    return (sum){(uint8_t)base, (uint8_t)index, (uint8_t)shift, 0};
}

static uint32_t directed(uint32_t offset, bool is_up)
{
    return is_up ? offset : 0 - offset;
}

/* An operand that is the PC has a value that is known here. */
static sum relative(unsigned base, uint32_t offset, uint32_t address)
{
    return base == PC ? plus(NONE, ((address + WORD) & ~3U) + offset) : plus(base, offset);
}

static effect changes(unsigned registers)
{
    return (effect){(uint16_t)registers, NONE, .data = NONE};
}

static effect sets(unsigned target, sum result)
{
    return (effect){0, (uint8_t)target, .result = result, .data = NONE};
}

static effect moves_many(bool loads, unsigned registers, unsigned count, sum place)
{
    effect result = changes(loads ? registers : 0);
    result.count = (uint8_t)count;
    result.size = WORD;
    result.stores = !loads;
    result.place = place;
    return result;
}

static effect moves(bool loads, unsigned data, unsigned size, sum place)
{
    effect result = moves_many(loads, 1U << data, 1, place);
    result.size = (uint8_t)size;
    result.data = (uint8_t)data;
    result.is_literal = loads && size == WORD && place.base == NONE;
    return result;
}

static effect stepping(effect access, unsigned base, uint32_t step)
{
    access.target = (uint8_t)(access.changed >> base & 1 ? NONE : base);
    access.result = plus(base, step);
    return access;
}

static effect moves_list(bool loads, unsigned list, unsigned base, bool is_up, bool steps)
{
    unsigned count = (unsigned)__builtin_popcount(list);
    uint32_t step = directed(WORD * count, is_up);
    effect result = moves_many(loads, list, count, plus(base, is_up ? 0 : step));
    return steps ? stepping(result, base, step) : result;
}

static effect narrow_arithmetic(uint32_t opcode)
{
    enum { COMPARISONS = 1 << 8 | 1 << 10 | 1 << 11 }; /* TST, CMP and CMN */
    unsigned rdn = tl_bits(opcode, 7, 7) << 3 | tl_bits(opcode, 2, 0);
    unsigned rm = tl_bits(opcode, 6, 3);
    if (!tl_bit(opcode, 10))
        return changes(tl_bit(COMPARISONS, tl_bits(opcode, 9, 6)) ? 0 : 1U << (rdn & 7));
    if (tl_bit(opcode, 8)) /* CMP, BX and BLX */
        return changes(0);
    return sets(rdn, indexed(tl_bit(opcode, 9) ? NONE : rdn, rm, 0)); /* MOV and ADD */
}

static effect narrow_miscellany(uint32_t opcode)
{
    if (tl_bits(opcode, 10, 9) == 2) { /* PUSH and POP */
        bool pops = tl_bit(opcode, 11);
        unsigned extra = tl_bits(opcode, 8, 8) << (pops ? PC : TL_T32_LR);
        return moves_list(pops, tl_bits(opcode, 7, 0) | extra, SP, pops, true);
    }
    bool extends_or_reverses = tl_bits(opcode, 10, 8) == 2;
    return changes(extends_or_reverses ? 1U << tl_bits(opcode, 2, 0) : 0);
}

static effect narrow(uint32_t address, uint32_t opcode)
{
    static const uint8_t indexed_sizes[] = {4, 2, 1, 1, 4, 2, 1, 2};
    unsigned rd = tl_bits(opcode, 2, 0);
    unsigned rn = tl_bits(opcode, 5, 3);
    unsigned rm = tl_bits(opcode, 8, 6);
    unsigned upper = tl_bits(opcode, 10, 8);
    unsigned imm5 = tl_bits(opcode, 10, 6);
    unsigned imm8 = tl_bits(opcode, 7, 0);
    bool loads = tl_bit(opcode, 11);
    switch (tl_bits(opcode, 15, 11)) {
    case 0x00: /* LSL */
        return sets(rd, indexed(NONE, rn, imm5));
    case 0x01: /* LSR and ASR */
    case 0x02:
        return changes(1U << rd);
    case 0x03: /* ADD and SUB, with three operands */
        if (tl_bit(opcode, 10))
            return sets(rd, plus(rn, directed(rm, !tl_bit(opcode, 9))));
        return tl_bit(opcode, 9) ? changes(1U << rd) : sets(rd, indexed(rn, rm, 0));
    case 0x04: /* MOV */
        return sets(upper, plus(NONE, imm8));
    case 0x06: /* ADD and SUB */
    case 0x07:
        return sets(upper, plus(upper, directed(imm8, !tl_bit(opcode, 11))));
    case 0x08:
        return narrow_arithmetic(opcode);
    case 0x09: /* LDR, literal */
        return moves(true, upper, WORD, relative(PC, WORD * imm8, address));
    case 0x0a: /* The three stores and five loads with an index */
    case 0x0b:
        return moves(tl_bits(opcode, 11, 9) > 2, rd, indexed_sizes[tl_bits(opcode, 11, 9)],
                     indexed(rn, rm, 0));
    case 0x0c: /* STR and LDR */
    case 0x0d:
        return moves(loads, rd, WORD, plus(rn, WORD * imm5));
    case 0x0e: /* STRB and LDRB */
    case 0x0f:
        return moves(loads, rd, 1, plus(rn, imm5));
    case 0x10: /* STRH and LDRH */
    case 0x11:
        return moves(loads, rd, 2, plus(rn, 2 * imm5));
    case 0x12: /* STR and LDR, on the stack */
    case 0x13:
        return moves(loads, upper, WORD, plus(SP, WORD * imm8));
    case 0x14: /* ADR, and ADD to SP */
    case 0x15:
        return sets(upper, relative(tl_bit(opcode, 11) ? SP : PC, WORD * imm8, address));
    case 0x16:
    case 0x17:
        return narrow_miscellany(opcode);
    case 0x18: /* STM and LDM */
    case 0x19:
        return moves_list(loads, imm8, upper, true, true);
    default: /* CMP, the branches and SVC */
        return changes(tl_bits(opcode, 15, 8) == 0xdf ? TL_T32_SCRATCH : 0);
    }
}

/* The fields that most wide instructions share. */
typedef struct wide {
    uint32_t opcode;
    uint32_t address;
    unsigned rn;
    unsigned rt;
    unsigned rd;
    unsigned rm;
    bool loads;
} wide;

static effect dual_or_exclusive(wide in)
{
    bool is_before = tl_bit(in.opcode, 24);
    bool is_up = tl_bit(in.opcode, 23);
    bool steps = tl_bit(in.opcode, 21);
    uint32_t offset = WORD * tl_bits(in.opcode, 7, 0);
    if (is_before || steps) { /* LDRD and STRD */
        offset = directed(offset, is_up);
        effect result = moves_many(in.loads, 1U << in.rt | 1U << in.rd, 2,
                                   relative(in.rn, is_before ? offset : 0, in.address));
        return steps ? stepping(result, in.rn, offset) : result;
    }
    if (in.rt == PC) /* TBB, TBH and TT */
        return changes(is_up ? 0 : 1U << in.rd);
    unsigned size = is_up ? 1U << tl_bits(in.opcode, 5, 4) : WORD;
    effect result = moves(in.loads, in.rt, size, plus(in.rn, is_up ? 0 : offset));
    /* An exclusive store says in a register whether it took place. */
    result.changed |= (uint16_t)(1U << (is_up && !in.loads ? in.rm : in.rd));
    return result;
}

static effect single(wide in)
{
    unsigned size = 1U << tl_bits(in.opcode, 22, 21);
    if (in.rt == PC && size < WORD) /* PLD and PLI */
        return changes(0);
    if (in.rn == PC || tl_bit(in.opcode, 23)) {
        uint32_t offset = directed(tl_bits(in.opcode, 11, 0), tl_bit(in.opcode, 23));
        return moves(in.loads, in.rt, size, relative(in.rn, offset, in.address));
    }
    if (!tl_bit(in.opcode, 11))
        return moves(in.loads, in.rt, size, indexed(in.rn, in.rm, tl_bits(in.opcode, 5, 4)));
    uint32_t offset = directed(tl_bits(in.opcode, 7, 0), tl_bit(in.opcode, 9));
    effect result = moves(in.loads, in.rt, size, plus(in.rn, tl_bit(in.opcode, 10) ? offset : 0));
    return tl_bit(in.opcode, 8) ? stepping(result, in.rn, offset) : result;
}

static effect shifted_arithmetic(wide in)
{
    unsigned operation = tl_bits(in.opcode, 24, 21);
    unsigned shift = tl_bits(in.opcode, 14, 12) << 2 | tl_bits(in.opcode, 7, 6);
    bool is_left_shift = !tl_bits(in.opcode, 5, 4) && !tl_bit(in.opcode, 15);
    if (in.rm == SP || in.rm == PC) /* the long shifts of Armv8.1-M */
        return changes(ALL);
    if (is_left_shift && (operation == ADD || (operation == ORR && in.rn == PC)))
        return sets(in.rd, indexed(operation == ADD ? in.rn : NONE, in.rm, shift));
    return changes(1U << in.rd);
}

/* ThumbExpandImm() */
static uint32_t expand(uint32_t imm12)
{
    static const uint32_t repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
    if (imm12 >> 10 == 0)
        return (imm12 & 0xff) * repeats[imm12 >> 8];
    return (0x80 | (imm12 & 0x7f)) << (32 - (imm12 >> 7));
}

static effect immediate_arithmetic(wide in)
{
    enum { ADDW = 0, MOVW = 2, SUBW = 5, MOVT = 6 };
    unsigned operation = tl_bits(in.opcode, 24, 21);
    uint32_t imm12 = tl_bits(in.opcode, 26, 26) << 11 | tl_bits(in.opcode, 14, 12) << 8 |
                     tl_bits(in.opcode, 7, 0);
    bool is_plain = tl_bit(in.opcode, 25);
    if (is_plain && (operation == ADDW || operation == SUBW))
        return sets(in.rd, relative(in.rn, directed(imm12, operation == ADDW), in.address));
    if (is_plain && (operation == MOVW || operation == MOVT)) {
        effect result = sets(in.rd, plus(NONE, in.rn << 12 | imm12));
        result.sets_top = operation == MOVT;
        return result;
    }
    if (!is_plain && (operation == ADD || operation == SUB))
        return sets(in.rd, plus(in.rn, directed(expand(imm12), operation == ADD)));
    if (!is_plain && in.rn == PC && (operation == ORR || operation == ORN))
        return sets(in.rd, plus(NONE, operation == ORR ? expand(imm12) : ~expand(imm12)));
    return changes(1U << in.rd);
}

static effect coprocessor(wide in)
{
    enum { SINGLE = 10, DOUBLE = 11 };
    bool is_transfer = !tl_bit(in.opcode, 25);
    if (in.rd != SINGLE && in.rd != DOUBLE) {
        effect result = moves_many(in.loads, 0, is_transfer, plus(PC, 0));
        result.changed = ALL;
        result.size = 0;
        return result;
    }
    if (!is_transfer) /* VMOV and VMRS are the ones that reach a general register. */
        return changes(in.loads && tl_bit(in.opcode, 4) ? 1U << in.rt : 0);
    if (!tl_bits(in.opcode, 24, 23)) /* VMOV of two registers */
        return changes(in.loads ? 1U << in.rt | 1U << in.rn : 0);
    unsigned words = tl_bits(in.opcode, 7, 0);
    uint32_t offset = directed(WORD * words, tl_bit(in.opcode, 23));
    bool is_before = tl_bit(in.opcode, 24);
    bool steps = tl_bit(in.opcode, 21);
    unsigned count = is_before && !steps ? 1U + (in.rd == DOUBLE) : words;
    effect result =
        moves_many(in.loads, 0, count, relative(in.rn, is_before ? offset : 0, in.address));
    return steps ? stepping(result, in.rn, offset) : result;
}

static effect control(wide in)
{
    if (tl_bits(in.opcode, 31, 21) == 0xf3e0 >> 5 && tl_bits(in.opcode, 15, 12) == 8) /* MRS */
        return changes(1U << in.rd);
    bool counts_loop = (in.opcode & 0xd000) == 0xc000;
    return changes(counts_loop ? 1U << TL_T32_LR : 0);
}

tl_t32_effect tl_t32_effect_of(uint32_t address, uint32_t opcode)
{
    if (tl_thumb_is_narrow(tl_bits(opcode, 15, 0)))
        return narrow(address, tl_bits(opcode, 15, 0));
    opcode = opcode << 16 | opcode >> 16;
    wide in = {opcode,
               address,
               tl_bits(opcode, 19, 16),
               tl_bits(opcode, 15, 12),
               tl_bits(opcode, 11, 8),
               tl_bits(opcode, 3, 0),
               tl_bit(opcode, 20)};
    switch (tl_bits(opcode, 28, 25)) {
    case 0x4:
        return tl_bit(opcode, 22) ? dual_or_exclusive(in)
                                  : moves_list(in.loads, tl_bits(opcode, 15, 0), in.rn,
                                               tl_bit(opcode, 23), tl_bit(opcode, 21));
    case 0x5:
        return shifted_arithmetic(in);
    case 0x8:
    case 0x9:
    case 0xa:
    case 0xb:
        return tl_bit(opcode, 15) ? control(in) : immediate_arithmetic(in);
    case 0xc:
        return single(in);
    case 0xd: /* Arithmetic on registers, in which the long multiplies have two results */
        return changes(1U << in.rd | (tl_bits(opcode, 24, 23) == 3 ? 1U << in.rt : 0));
    default:
        return coprocessor(in);
    }
}
