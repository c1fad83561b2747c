/* Adding frames to a core's stack, taking them off, and telling the observer of both. */
#ifndef TRACELOOM_FLOW_FRAMES_H
#define TRACELOOM_FLOW_FRAMES_H

#include "flow/stack.h"

static inline tl_frame *tl_frames_top(const tl_core_state *core)
{
    return tl_vector_last(&core->stack->frames);
}

void tl_frames_push(tl_core_state *core, const tl_frame *frame, bool is_call);

void tl_frames_pop_to(tl_core_state *core, size_t depth);

/* Makes the top frame this function's, as a tail call does. */
void tl_frames_replace_top(tl_core_state *core, tl_function_entry *function);

#endif
