/* The conditions that a T32 IT instruction puts on the up to four instructions after it. */
#ifndef TRACELOOM_CODE_IT_BLOCK_H
#define TRACELOOM_CODE_IT_BLOCK_H

#include "code/placement.h"

enum { TL_NO_CONDITION = 15 };

/* Returns the condition code of a block's instruction, which `index` counts from 0. */
static inline unsigned tl_it_condition(uint32_t it, unsigned index)
{
    return (it >> 4 & 0xe) | (it >> (4 - index) & 1);
}

/* Looks back from an instruction for its block, and returns its condition or TL_NO_CONDITION. */
unsigned tl_it_condition_at(const tl_placement *placement, uint64_t address);

#endif
