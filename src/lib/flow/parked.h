/* The stacks of firmware tasks that are not running, by the address where each goes on.
 *
 * Under an RTOS most tasks stop at one address. The one that goes on then starts with an empty
 * stack, and gets its own back once the functions that it returns to have ruled out the others. */
#ifndef TRACELOOM_FLOW_PARKED_H
#define TRACELOOM_FLOW_PARKED_H

#include "flow/stack.h"

typedef struct tl_parked_stack {
    size_t tasks; /* At most so many have it. */
    bool is_candidate;
    tl_frames frames;
} tl_parked_stack;

typedef TL_VECTOR(tl_parked_stack) tl_parked_stacks;

/* The tasks that stopped at one address. */
typedef struct tl_parked {
    size_t tasks;
    bool lacks_stacks; /* There were too many to keep. */
    tl_parked_stacks stacks;
} tl_parked;

void tl_parked_release(tl_stack *stack);

/* Keeps the lowest `depth` frames as those of a task that goes on at an address, and empties the
 * stack. */
void tl_parked_add(tl_core_state *core, size_t depth, uint64_t address);

bool tl_parked_has(const tl_core_state *core, uint64_t address);

/* Returns whether a task was parked at the address. If so, the stack becomes that task's, or empty
 * where tasks with different stacks stopped there. */
bool tl_parked_resume(tl_core_state *core, uint64_t address);

/* The only frame of a task that is not yet known returns to a function. */
void tl_parked_return(tl_core_state *core, tl_function_entry *caller);

#endif
