/* Completes a backtrace's stacks from the target's memory, and adds the tasks that only that has.
 */
#ifndef TRACELOOM_ANALYSIS_TARGET_STACKS_H
#define TRACELOOM_ANALYSIS_TARGET_STACKS_H

#include "analysis/memory_stack.h"

/* The first stack is the one that the core was on, if any, and its capture has a target.
 * `registers` gets those of its first frame. Returns false without memory. */
bool tl_target_stacks_join(tl_stack_list *list, tl_stop_kind kind, tl_arm_registers *registers);

#endif
