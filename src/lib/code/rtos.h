/* The RTOS kernel that a program has, and the tasks that its memory shows. */
#ifndef TRACELOOM_CODE_RTOS_H
#define TRACELOOM_CODE_RTOS_H

#include "code/memory.h"
#include "code/variables.h"

typedef struct tl_rtos {
    const struct tl_kernel *kernel;
    const char *name; /* such as "FreeRTOS" */
    tl_binary *program;
    uint64_t current;        /* This is the address of the pointer to the task that runs. */
    const tl_type *block;    /* This is the type of a control block, or NULL without DWARF. */
    uint64_t first_function; /* Every task starts here and calls its entry, or this is 0. */
} tl_rtos;

typedef struct tl_rtos_task {
    uint64_t block;   /* This is the address of its control block. */
    const char *name; /* This is "" if it has none. It comes from the target, so escape it. */
    uint64_t entry;   /* This is its first function, without the Thumb bit; or 0 if none is kept. */
    bool is_current;
    /* It goes on with these. None is known of the current task, or if the port is not known. */
    tl_arm_registers registers;
} tl_rtos_task;

typedef TL_VECTOR(tl_rtos_task) tl_rtos_tasks;

/* Returns whether the program has a known kernel. It reads DWARF only if the symbols show one. */
bool tl_rtos_find(tl_rtos *rtos, tl_binary *program);

/* Lists the tasks in order of address. The list and the names live in the pool. */
void tl_rtos_list_tasks(const tl_rtos *rtos, const tl_memory *memory, tl_pool *pool,
                        tl_rtos_tasks *tasks);

/* Reads the name and entry of a task whose block is known in another way, such as from a watch.
 * Returns false if memory does not have the block. */
bool tl_rtos_read_task(const tl_rtos *rtos, const tl_memory *memory, uint64_t block, tl_pool *pool,
                       tl_rtos_task *task);

#endif
