/* The short cut through plain calls, returns and jumps. Its plain twin is tl_core_run(). */
#ifndef TRACELOOM_FLOW_STEPS_H
#define TRACELOOM_FLOW_STEPS_H

#include "flow/stack.h"

typedef enum tl_step_kind { TL_STEP_CALL, TL_STEP_RETURN, TL_STEP_JUMP } tl_step_kind;

/* A node of the call tree, and its child for a step's next function. */
typedef struct tl_step_link {
    uint32_t parent;
    uint32_t child;
} tl_step_link;

/* All that the short cut needs of a run, in one place. */
typedef struct tl_step {
    tl_function_entry *function; /* This is NULL if the run is not plain. */
    tl_function_entry *next_function;
    uint64_t resumes_at;
    tl_step_link cached[2];
    tl_step_kind kind;
    bool calls;
} tl_step;

tl_step tl_step_of(const tl_run *run);

/* Takes changes for as long as they are plain, and returns the first that it leaves. */
const tl_stack_change *tl_core_steps(tl_core_state *core, tl_step *steps,
                                     const tl_stack_change *change, const tl_stack_change *end);

#endif
