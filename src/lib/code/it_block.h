/* The conditions that a T32 IT instruction puts on the up to four instructions after it. */
#ifndef TRACELOOM_CODE_IT_BLOCK_H
#define TRACELOOM_CODE_IT_BLOCK_H

#include "code/placement.h"

enum { TL_NO_CONDITION = 15 };

static inline bool tl_is_branch(tl_instruction instruction)
{
    return instruction.waypoint == TL_WAYPOINT_DIRECT ||
           instruction.waypoint == TL_WAYPOINT_INDIRECT;
}

/* Returns the condition code of a block's instruction, which `index` counts from 0. */
static inline unsigned tl_it_condition(uint32_t it, unsigned index)
{
    return (it >> 4 & 0xe) | (it >> (4 - index) & 1);
}

/* Looks back from an instruction for its block, and returns its condition or TL_NO_CONDITION. */
unsigned tl_it_condition_at(const tl_placement *placement, uint64_t address);

/* Whether reaching an instruction leaves it open that its line ran: it is an IT, or it has a
 * condition, in a block or as A32, and is no branch. `placement` may be NULL. */
bool tl_is_uncertain(const tl_placement *placement, tl_isa isa, uint64_t address);

#endif
