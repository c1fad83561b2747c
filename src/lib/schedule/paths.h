/* Joining slices into *paths*, each of which is what one task ran in one epoch.
 *
 * A slice goes on from a task that stopped where it resumes, and whose frames it returns into. That
 * may show only many slices later, so several accounts of which tasks wait with which stacks are
 * followed side by side. The one that needs the fewest unlikely events is kept. */
#ifndef TRACELOOM_SCHEDULE_PATHS_H
#define TRACELOOM_SCHEDULE_PATHS_H

#include "schedule/slices.h"

/* A stack is an address and the stack below it. The stack 0 stands for any. */
typedef struct tl_stack_link {
    uint64_t address;
    uint32_t below;
    uint32_t last_path; /* This is 1 more than the latest path that has listed it. */
} tl_stack_link;

typedef struct tl_task_path {
    size_t first_slice;
    size_t slice_count;
    uint32_t epoch;
    uint32_t stack; /* It stopped last with this, whose top is the address where it did. */
    uint64_t label;
    uint64_t outermost; /* This lies in its outermost known function. */
    uint64_t instructions;
    TL_VECTOR(uint32_t) stacks; /* It has stopped with these. */
    bool is_from_start;
    bool is_doubted; /* A guess has been made about it since it last ran. */
    bool has_twin;   /* It may have changed places with another. */
    uint32_t thread; /* This and the rest are filled in when the tasks are found. */
    bool is_inner;   /* Other paths show that its outermost function is mostly called by another. */
    bool is_unsure;
} tl_task_path;

/* It starts zeroed, and lives in the roster's pool. */
typedef struct tl_task_paths {
    TL_VECTOR(tl_task_path) list;
    TL_VECTOR(tl_stack_link) links;
} tl_task_paths;

/* Gives each slice its path. Without memory the pool is marked as failed. */
void tl_task_paths_find(tl_task_paths *paths, tl_slicer *slicer);

#endif
