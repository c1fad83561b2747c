/* One core's threads, while its schedules are being made. */
#ifndef TRACELOOM_SCHEDULE_ROSTER_H
#define TRACELOOM_SCHEDULE_ROSTER_H

#include "code/vectors.h"
#include "model/capture.h"

/* The thread with the index 0 stands for any task, as it does for those past the limit. */
enum { TL_ANY_TASK, TL_MOST_TASKS = 999 };

/* A label tells a task outright: a control block's address, or a context ID with this bit. */
#define TL_LABEL_CONTEXT (UINT64_C(1) << 32)

typedef struct tl_roster_entry {
    tl_firmware_thread thread;
    uint64_t label;
    uint64_t entry;   /* This lies in a handler's first function or a task's outermost, or is 0. */
    uint32_t rank;    /* This orders the tasks by their first turns. */
    bool knows_entry; /* That function is the task's entry. */
    bool may_be_several; /* It may stand for tasks that are alike, and that stopped unseen. */
    bool has_guessed_name;
    bool is_current; /* It is the last task that ran. */
    /* A task last stopped at the first of these, and its frames return to the others. */
    TL_VECTOR(uint64_t) last_stack;
} tl_roster_entry;

typedef struct tl_roster {
    tl_pool *pool;
    const tl_source_entry *source; /* This gives the code, and the ID in the handlers' names. */
    tl_vectors *vectors;
    TL_VECTOR(tl_roster_entry) entries;
    tl_table index;
    size_t task_count;
    uint32_t ranked_count;
} tl_roster;

/* Without memory, these mark the pool as failed and give TL_ANY_TASK. */
void tl_roster_init(tl_roster *roster, tl_pool *pool, const tl_source_entry *source);
void tl_roster_release(tl_roster *roster);

/* A handler that interrupts itself needs a stack for each level. `entry` may be 0. */
uint32_t tl_roster_handler(tl_roster *roster, tl_exception exception, uint64_t entry,
                           unsigned level);

/* Returns the handler whose function has an address, or else TL_ANY_TASK. */
uint32_t tl_roster_handler_at(tl_roster *roster, uint64_t address);

/* Returns the task with a label. With 0 it is always a new one. */
uint32_t tl_roster_task(tl_roster *roster, uint64_t label);

/* Numbers a task, unless it has a number. Those that get none here come last. */
void tl_roster_rank(tl_roster *roster, uint32_t task);

/* Returns the start of the function at an address, or 0 if no symbol covers it. */
uint64_t tl_roster_function(const tl_roster *roster, uint64_t address);

/* Returns whether a program starts at the address. */
bool tl_roster_is_reset(const tl_roster *roster, uint64_t address);

/* Gives the threads their names and IDs, and returns a copy of them in the capture's pool, or NULL.
 * `core` counts the capture's cores from 0, and `is_alone` says that there is no other. */
const tl_firmware_thread *tl_roster_publish(tl_roster *roster, unsigned core, bool is_alone);

#endif
