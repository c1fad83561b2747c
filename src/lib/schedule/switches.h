/* A source's *switches*: the PendSVs and SVCalls, in which a Cortex-M's kernel changes tasks. Each
 * is known by the exceptions since the one before, which relates two sources with no clock. */
#ifndef TRACELOOM_SCHEDULE_SWITCHES_H
#define TRACELOOM_SCHEDULE_SWITCHES_H

#include "schedule/clues.h"

/* It starts zeroed. */
typedef struct tl_switch_marks {
    TL_VECTOR(uint32_t) marks;
    uint64_t hash;
} tl_switch_marks;

static inline bool tl_exception_may_switch(unsigned type)
{
    return type == TL_EXCEPTION_PENDSV || type == TL_EXCEPTION_SVCALL;
}

/* Takes any exception. */
void tl_switch_marks_add(tl_switch_marks *switches, const tl_clue *clue);

/* How far two sources agree at their ends. */
typedef struct tl_switch_match {
    size_t first;  /* Those of the one from this index on are the other's, */
    int64_t shift; /* at indexes that are so much higher. */
    bool is_found;
} tl_switch_match;

tl_switch_match tl_switch_marks_match(const tl_switch_marks *one, const tl_switch_marks *other);

#endif
