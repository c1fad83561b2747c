/* Observing the flow. Each callback may be NULL, and the flow does only the work that the others
 * need: `move` costs its fast paths, since it sees every change by itself. */
#ifndef TRACELOOM_FLOW_OBSERVER_H
#define TRACELOOM_FLOW_OBSERVER_H

#include "flow/branch.h"
#include "flow/stretch.h"

struct tl_core_state;
struct tl_move;

/* All that a source carries from one stretch into the next, but for its stacks. */
typedef struct tl_join {
    tl_runner runner;
    tl_run open; /* This starts at the position, and may go on in the next stretch. */
    uint64_t position;
    uint64_t searched;
    size_t slices_begun;
    size_t slices_done;
    bool is_running;
    uint64_t cycles; /* Where a window counts cycles, this sums all the counts before it. */
} tl_join;

/* A branch with the finer tree, whose costs are complete and whose runs have their totals. */
typedef struct tl_run_tree {
    const tl_branch_node *nodes;
    tl_run *const *runs;
    const uint32_t *tree_nodes; /* These three go by the branch's node. */
    size_t count;
    const tl_branch_frame *frames; /* These will take the place of the core's top frame. */
    size_t frame_count;
} tl_run_tree;

typedef struct tl_observer {
    void *user;
    /* Takes a side element, which `count - 1` more follow in its stretch. */
    void (*side)(void *user, struct tl_core_state *core, const tl_side_element *sides,
                 size_t count);
    /* The core's turn in its schedule is over. `next` is NULL at the end. */
    void (*turn)(void *user, struct tl_core_state *core, const tl_scheduled_turn *next,
                 bool is_selected);

    /* Takes the frames that the filters select, as they are entered and left. The stack's frames
     * keep up with the events only in a replay. */
    void (*event)(void *user, struct tl_core_state *core, const tl_flow_event *event);
    /* Takes every change of a stack with its reason. See moves.h. */
    void (*move)(void *user, struct tl_core_state *core, const struct tl_move *move);
    /* Takes each part of each run, which has just cost so much in the core's top frame. It needs
     * TL_DETAIL_BOTH. */
    void (*part)(void *user, struct tl_core_state *core, const tl_run *run, size_t part,
                 tl_cost cost);
    /* It comes with `part`, and takes many runs of one part each in its place. */
    void (*runs)(void *user, struct tl_core_state *core, const tl_run_tree *tree);

    /* The rest give what a later replay of a part needs. The core is about to take a stretch. */
    void (*join)(void *user, struct tl_core_state *core, const tl_join *join,
                 const tl_stretch *next);
    /* The core has been given a thread's stack. */
    void (*attach)(void *user, struct tl_core_state *core);
    /* These two come before the core's position and its frames move on. */
    void (*spend)(void *user, struct tl_core_state *core, uint64_t instructions, bool is_selected);
    void (*graft)(void *user, struct tl_core_state *core, const tl_branches *branches,
                  const tl_branch *branch, const tl_stack_change *changes);
} tl_observer;

#endif
