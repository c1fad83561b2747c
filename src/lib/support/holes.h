/* The places where a file that was made from another has lost bytes. */
#ifndef TRACELOOM_SUPPORT_HOLES_H
#define TRACELOOM_SUPPORT_HOLES_H

#include "vector.h"

/* The bytes from `to` on do not continue those before `from`, and any between them are filler. */
typedef struct tl_hole {
    uint64_t from;
    uint64_t to;
    const char *cause; /* This is NULL if the user has been told of it. */
    uint64_t place;    /* This is the offset of the cause in the original. */
} tl_hole;

/* They are in order, and do not touch. */
typedef TL_VECTOR(tl_hole) tl_holes;

/* The hole must not start before the last one, which it joins if they touch. */
static inline void tl_holes_add(tl_holes *holes, tl_hole hole)
{
    tl_hole *last = tl_vector_last(holes);
    if (last && hole.from <= last->to)
        last->to = TL_MAX(last->to, hole.to);
    else
        tl_vector_add(holes, hole);
}

/* Returns the first that ends at a position or after it, or NULL. `holes` may be NULL. */
static inline const tl_hole *tl_holes_find(const tl_holes *holes, uint64_t position)
{
    if (!holes)
        return NULL;
    size_t passed;
    TL_COUNT_WHILE(passed, holes->count, i, holes->items[i].to < position);
    return passed < holes->count ? &holes->items[passed] : NULL;
}

#endif
