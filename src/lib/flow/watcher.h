/* Watching the flow from inside, to keep what a later replay of a part needs. Unlike a listener, a
 * watcher leaves the fast paths on, so it sees branches and not each call. */
#ifndef TRACELOOM_FLOW_WATCHER_H
#define TRACELOOM_FLOW_WATCHER_H

#include "flow/branch.h"
#include "flow/stack.h"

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

typedef struct tl_watcher {
    void *user;
    /* The core is about to take a stretch. */
    void (*join)(void *user, tl_core_state *core, const tl_join *join, const tl_stretch *next);
    /* The core has been given a thread's stack. */
    void (*attach)(void *user, tl_core_state *core);
    /* These two come before the core's position and its frames move on. */
    void (*spend)(void *user, tl_core_state *core, uint64_t instructions, bool is_selected);
    void (*graft)(void *user, tl_core_state *core, const tl_branches *branches,
                  const tl_branch *branch, const tl_stack_change *changes);
} tl_watcher;

#endif
