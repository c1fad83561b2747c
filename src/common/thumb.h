/* Facts of Thumb code, and of the M-profile cores that run nothing else. */
#ifndef TRACELOOM_COMMON_THUMB_H
#define TRACELOOM_COMMON_THUMB_H

#include <stdbool.h>
#include <stdint.h>

/* On M profile, the values from here up end a handler, and no code is there. */
#define TL_FIRST_RETURN_VALUE UINT32_C(0xf0000000)

/* Whether the instruction that starts with a halfword has no second one. */
static inline bool tl_thumb_is_narrow(uint32_t first_halfword)
{
    return first_halfword < 0xe800;
}

#endif
