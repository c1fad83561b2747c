/* Adding a worker's branch to a core's stack and to the call tree. */
#ifndef TRACELOOM_FLOW_GRAFT_H
#define TRACELOOM_FLOW_GRAFT_H

#include "flow/branch.h"
#include "flow/stack.h"

/* Does what tl_core_run() would for each of the branch's changes, for an observer that takes no
 * moves. Returns false, with nothing done, if the changes have to be taken one by one. */
bool tl_core_graft(tl_core_state *core, tl_branches *branches, const tl_branch *branch,
                   const tl_stack_change *changes);

/* Completes the inclusive costs that branches with rows have given the functions. */
void tl_grafts_end(tl_tree *tree);

#endif
