/* Reading an image's instructions one after the other, with no cache. */
#ifndef TRACELOOM_WALK_CODE_H
#define TRACELOOM_WALK_CODE_H

#include <traceloom/image.h>

/* No real code runs this far without a waypoint, or through so many words of zeros or erased flash.
 */
enum { TL_LONGEST_WALK = 1 << 20, TL_MOST_BLANKS = 512 };

/* Sets of tl_waypoint values. */
enum {
    TL_BRANCHES = 1 << TL_WAYPOINT_DIRECT | 1 << TL_WAYPOINT_INDIRECT,
    TL_EVERY_INSTRUCTION = 0xff,
};

/* The code as one core sees it. */
typedef struct tl_code {
    const tl_image *image;
    tl_context context; /* of its isa, only whether it is A64 counts */
    tl_core core;
    uint8_t waypoints; /* the set that the trace unit reports on */
    bool plain;        /* classify every instruction */
    bool follows_it;   /* instructions in a T32 IT block are marked conditional */
    bool has_version;  /* The caller names the code, so the context's IDs do not. */
    uint64_t version;
} tl_code;

typedef struct tl_position {
    uint64_t pc;     /* bit 0 selects T32, as in a BX operand */
    uint8_t it_left; /* how many instructions an IT still covers */
} tl_position;

/* A walk ends after a waypoint of the set, after `most` instructions, or after the instruction that
 * covers `last_byte`. */
typedef struct tl_bounds {
    uint64_t last_byte;
    uint32_t most;
    uint8_t waypoints;
} tl_bounds;

typedef struct tl_span {
    tl_range range;  /* not marked taken; perhaps of no instructions */
    uint64_t target; /* the pc after a direct branch that is taken */
    uint8_t it_left;
    bool undefined; /* it goes on past an opcode that always traps */
    uint8_t fault;  /* 0, TL_GAP_MISSING_CODE at range.end, or TL_GAP_WRONG_CODE at range.start */
} tl_span;

/* The bits of a pc that count in the current execution state. */
static inline uint64_t tl_code_pc_mask(const tl_code *code)
{
    return code->context.isa == TL_ISA_A64 ? ~UINT64_C(1) : UINT32_MAX;
}

static inline uint64_t tl_code_address(const tl_code *code, uint64_t pc)
{
    return pc & tl_code_pc_mask(code) & ~UINT64_C(1);
}

static inline tl_isa tl_code_isa(const tl_code *code, uint64_t pc)
{
    return code->context.isa == TL_ISA_A64 ? TL_ISA_A64 : pc & 1 ? TL_ISA_T32 : TL_ISA_A32;
}

static inline uint64_t tl_pc(uint64_t address, unsigned isa)
{
    return address | (isa == TL_ISA_T32);
}

tl_span tl_code_walk(const tl_code *code, tl_position from, tl_bounds bounds);

/* Whether a span ends in a branch that cannot fall through. */
bool tl_code_must_branch(const tl_code *code, const tl_span *span);

#endif
