/* Threads, processes and their mappings over time. Events are added in order of time. */
#ifndef TRACELOOM_MODEL_TASKS_H
#define TRACELOOM_MODEL_TASKS_H

#include "code/binary.h"
#include "table.h"

typedef struct tl_timed_mapping {
    const tl_mapping *mapping;
    uint64_t since;
    uint64_t order;
    uint64_t reach; /* the last address that this one or any before it covers, once sorted */
} tl_timed_mapping;

/* An address space, from a fork or an exec to the next exec. */
typedef struct tl_process {
    uint32_t id;
    uint64_t since;
    const struct tl_process *parent;   /* whose mappings it had from the start */
    const struct tl_process *replaced; /* by its exec */
    tl_timed_mapping *mappings;
    size_t count;
    size_t capacity;
} tl_process;

/* What a thread ID stands for from some time on. */
typedef struct tl_thread {
    uint64_t since;
    tl_process *process;
    const char *name; /* or NULL */
    const struct tl_thread *earlier;
} tl_thread;

typedef struct tl_tasks {
    tl_pool *pool;
    tl_table threads; /* the latest for each ID */
    tl_list processes;
    tl_process kernel;
    uint64_t *changes; /* the times of all events */
    size_t change_count;
    size_t change_capacity;
} tl_tasks;

#define TL_KERNEL_PROCESS UINT32_MAX

void tl_tasks_release(tl_tasks *tasks);

/* Without memory these mark the pool as failed. */
void tl_tasks_note(tl_tasks *tasks, uint64_t time, uint32_t process, uint32_t thread);
void tl_tasks_fork(tl_tasks *tasks, uint64_t time, uint32_t process, uint32_t thread,
                   uint32_t parent_process, uint32_t parent_thread);
void tl_tasks_name(tl_tasks *tasks, uint64_t time, uint32_t process, uint32_t thread,
                   const char *name, bool exec);
void tl_tasks_map(tl_tasks *tasks, uint64_t time, uint32_t process, const tl_mapping *mapping);

/* Prepares for the queries below, which any thread may then make. */
void tl_tasks_finish(tl_tasks *tasks);

/* How many events there have been by a time. */
size_t tl_tasks_epoch(const tl_tasks *tasks, uint64_t time);

/* NULL if the ID is never seen. */
const tl_thread *tl_tasks_thread(const tl_tasks *tasks, uint32_t id, uint64_t time);

/* The mapping that code which ran between two times lay in, or NULL. `process` may be NULL. */
const tl_mapping *tl_tasks_mapping(const tl_tasks *tasks, const tl_process *process,
                                   uint64_t start_time, uint64_t end_time, uint64_t address);

#endif
