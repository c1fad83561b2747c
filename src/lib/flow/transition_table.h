/* What each segment adds to a stretch, given where the next one starts. Such a pair is a
 * *transition*. Each thread has a table of its own. */
#ifndef TRACELOOM_FLOW_TRANSITION_TABLE_H
#define TRACELOOM_FLOW_TRANSITION_TABLE_H

#include "flow/counts.h"

#include <traceloom/segments.h>

/* A run that may change the call stack, with the instructions since the last such run. */
typedef struct tl_stack_change {
    uint32_t run;
    uint32_t instructions;
} tl_stack_change;

/* So many may be read from a transition's first change, whatever it has. */
enum { TL_CHANGES_AT_ONCE = 4 };

/* A run that is open between two segments has its length in the high half, and its instructions in
 * the low. */
typedef uint32_t tl_open_run;

/* A key has the segment's number, and above that the run that is open before it. */
enum { TL_KEY_OPEN_SHIFT = 32 };

/* It fills half a cache line. */
typedef struct tl_transition {
    uint64_t key; /* This is 0 in an empty slot. */
    uint64_t next;
    uint32_t number;
    uint32_t first_change;
    uint16_t change_count;
    uint16_t unlisted; /* These instructions are in the runs that it ends after its last change. */
    tl_open_run open;  /* It leaves this for the next segment to go on with. */
} tl_transition;

/* What the numbers of segments depend on. */
typedef struct tl_numbering {
    const struct tl_capture *capture;
    uint64_t visit;
    const tl_code_cache *cache;
    uint64_t epoch;
} tl_numbering;

/* It starts zeroed. */
typedef struct tl_transition_table {
    tl_numbering numbering;
    tl_transition *slots;
    size_t capacity;
    size_t used;
    size_t searches;
    TL_VECTOR(tl_stack_change) changes;
    /* These go by the transition's number, and outlast the slots. */
    TL_VECTOR(uint32_t) run_ends; /* Its runs come before this index, and after the last one's. */
    TL_VECTOR(uint32_t) runs;
    tl_counts counts;       /* These are of the stretch that is being gathered. */
    tl_count_totals totals; /* These are of the stretches that have been merged. */
} tl_transition_table;

void tl_transition_table_release(tl_transition_table *table);

/* Forgets the transitions of another numbering, and makes room for `more`. Returns false without
 * memory. */
bool tl_transition_table_prepare(tl_transition_table *table, tl_numbering numbering, size_t more);

/* The open run does not count here, so that a search need not wait for the one before. */
static inline size_t tl_transition_home(size_t mask, uint32_t segment, uint64_t next)
{
    return (size_t)(segment * UINT64_C(0x9e3779b1) / 4096 + next / 4) & mask;
}

/* Returns the slot with this key, or the empty one where it belongs. One that is often found moves
 * to where the search begins. */
tl_transition *tl_transition_find(tl_transition_table *table, uint64_t key, uint64_t next);

/* Adds the totals to those of the runs, of which there must be enough. */
void tl_transition_table_count_runs(const tl_transition_table *table, uint64_t *run_totals);

#endif
