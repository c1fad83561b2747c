/* Adding frames to a core's stack, taking them off, and telling the listener of both. */
#ifndef TRACELOOM_FLOW_FRAMES_H
#define TRACELOOM_FLOW_FRAMES_H

#include "flow/stack.h"

static inline tl_frame *tl_frames_top(const tl_core_state *core)
{
    return tl_vector_last(&core->stack->frames);
}

void tl_frames_push(tl_core_state *core, tl_frame frame, bool is_call);
void tl_frames_pop_to(tl_core_state *core, size_t depth);

/* Makes the top frame this function's, as a tail call does. */
void tl_frames_replace_top(tl_core_state *core, tl_function_entry *function);

/* Keeps the lowest `depth` frames as those of a task that goes on at an address, and empties the
 * stack. */
void tl_frames_park(tl_core_state *core, size_t depth, uint64_t address);

static inline bool tl_frames_has_parked(const tl_core_state *core, uint64_t address)
{
    return tl_table_get(&core->stack->parked, TL_KEY(address));
}

/* Returns whether a task was parked at the address. If so, the stack becomes that task's, or empty
 * where tasks with different stacks stopped there. */
bool tl_frames_unpark(tl_core_state *core, uint64_t address);

#endif
