/* The threads of all captures, and giving each core the stack of the one that it runs. */
#ifndef TRACELOOM_FLOW_THREADS_H
#define TRACELOOM_FLOW_THREADS_H

#include "flow/stack.h"

typedef struct tl_thread_total {
    tl_group group;
    const char *process_name;
    const tl_capture *capture;
    uint32_t use; /* These tell apart the threads, and the processes, that had one ID in turn. */
    uint32_t process_use;
    const tl_firmware_thread *firmware; /* This is NULL unless it is in a schedule. */
    tl_cost sleeping;                   /* This sums its turns that sleep, */
    const tl_cost *awake;               /* and this those of its core that do not. */
} tl_thread_total;

/* It starts zeroed. Its parts live in the catalog's pool. */
typedef struct tl_threads {
    TL_VECTOR(tl_thread_total *) totals;
    TL_VECTOR(tl_stack *) stacks;
    tl_table index;
} tl_threads;

void tl_threads_release(tl_threads *threads);

/* Returns the total of the core's runner, or NULL without memory. */
tl_thread_total *tl_threads_total(tl_threads *threads, const tl_core_state *core);

/* Returns the node that the stacks of the core's runner start from. */
uint32_t tl_core_root(const tl_core_state *core);

/* Gives a core that has no stack that of its runner. `slice` may be NULL. */
void tl_threads_attach(tl_threads *threads, tl_core_state *core, const tl_slice *slice);
void tl_core_detach(tl_core_state *core);

/* Takes note of an exec, if the runner's program is no longer that of the core's stack. */
void tl_core_follow_program(tl_core_state *core);

/* Tells the observer that all frames are left. No core may have a stack. */
void tl_threads_end(tl_threads *threads);

#endif
