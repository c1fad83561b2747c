/* The latest branches of one source, with each loop among them kept once. */
#ifndef TRACELOOM_ANALYSIS_LAST_BRANCHES_H
#define TRACELOOM_ANALYSIS_LAST_BRANCHES_H

#include <traceloom/calls.h>

enum { TL_SHOWN_BRANCHES = 16, TL_KEPT_BRANCHES = 64 };

/* It starts zeroed. */
typedef struct tl_last_branches {
    tl_taken_branch ring[TL_KEPT_BRANCHES];
    uint64_t count;
    uint64_t unfolded;       /* So many of the latest are in no loop. */
    unsigned matched;        /* So many have come of the last loop's next turn. */
    tl_taken_branch pending; /* Its target shows only with the next element. */
    bool has_pending;
    tl_code_point missing; /* The code is missing from here on, if this is known. */
    uint8_t isa;
} tl_last_branches;

void tl_last_branches_add(tl_last_branches *branches, const tl_origin *origin,
                          const tl_element *element);

/* Copies the latest, oldest first, and returns how many. It cuts no loop in two. */
size_t tl_last_branches_copy(const tl_last_branches *branches,
                             tl_taken_branch copy[TL_SHOWN_BRANCHES]);

#endif
