/* The flow events of a branch, which its nodes give with no look-up in the call tree. */
#ifndef TRACELOOM_FLOW_BRANCH_EVENTS_H
#define TRACELOOM_FLOW_BRANCH_EVENTS_H

#include "flow/stack.h"

/* Returns whether the observer can go on from the core's top frame to the branch's first event. */
bool tl_core_can_tell_branch(const tl_core_state *core, const tl_function_entry *first);

/* Tells the observer what tl_core_run() would for each change. The branch has only selected runs,
 * and its functions have their entries. The core's frames, position and meters stay as they are. */
void tl_core_tell_branch(tl_core_state *core, const tl_branches *branches, const tl_branch *branch,
                         const tl_stack_change *changes);

#endif
