/* What a worker hands to the merge in place of most of a stretch's changes.
 *
 * A worker does not know the stack that its stretch starts with. But a row of plain calls, jumps,
 * and returns from those calls has the same effect on any stack, so it becomes a *branch*: a small
 * call tree, and the frames that are still open at its end. The merge grafts the branches, and
 * takes the changes between them one by one. The plain twin takes all of them so.
 *
 * For an observer of parts, the tree is finer. A node is then a run, and its parent is the run that
 * called its function. A function's runs that have no lines are still one node. */
#ifndef TRACELOOM_FLOW_BRANCH_H
#define TRACELOOM_FLOW_BRANCH_H

#include "flow/readings.h"
#include "flow/steps.h"

enum { TL_MOST_BRANCH_NODES = 1 << 14 };

/* Node 0 of a branch stands for the stack below the frame that it starts in. */
typedef struct tl_branch_node {
    tl_step_function *function;
    uint32_t parent;
    uint32_t calls;
    tl_cost own;
} tl_branch_node;

typedef struct tl_branch_frame {
    uint64_t resumes_at;
    uint32_t node;
} tl_branch_frame;

/* The sums of one function's nodes in a branch. */
typedef struct tl_branch_row {
    tl_step_function *function;
    uint64_t calls;
    tl_cost own;
    tl_cost inclusive;
} tl_branch_row;

/* Some changes in a row. */
typedef struct tl_change_span {
    size_t first;
    size_t end;
    uint64_t start_position; /* These two count the stretch's instructions. */
    uint64_t end_position;
} tl_change_span;

typedef struct tl_branch {
    tl_change_span changes;
    /* These lie between two of the stretch's own readings, so the nodes have their shares. */
    tl_change_span metered[TL_QUANTITIES];
    size_t next_readings[TL_QUANTITIES]; /* These are the indexes of the readings after those. */
    size_t first_node;
    size_t node_count;
    size_t first_frame; /* This is the frame that it starts in. */
    size_t frame_count;
    size_t first_row;
    size_t row_count; /* This is 0 if the call tree is wanted. */
} tl_branch;

/* The branches of one stretch. It starts zeroed. */
typedef struct tl_branches {
    TL_VECTOR(tl_branch) list;
    TL_VECTOR(tl_branch_node) nodes;
    /* In the finer tree these go by the node. A frame that has only been entered has NULL. */
    TL_VECTOR(tl_run *) runs;
    TL_VECTOR(tl_branch_frame) frames;
    TL_VECTOR(tl_branch_row) rows;
    uint16_t *spenders; /* This has the node that each change ran in, or 0 if it is not selected. */
} tl_branches;

static inline void tl_branches_release(tl_branches *branches)
{
    tl_vector_release(&branches->list);
    tl_vector_release(&branches->nodes);
    tl_vector_release(&branches->runs);
    tl_vector_release(&branches->frames);
    tl_vector_release(&branches->rows);
    free(branches->spenders);
    branches->spenders = NULL;
}

static inline uint64_t *tl_cost_share(tl_cost *cost, tl_quantity quantity)
{
    return quantity == TL_CYCLES ? &cost->cycles : &cost->time;
}

#endif
