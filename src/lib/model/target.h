/* What is known of a firmware target beside its trace: its kernel, its memory and its tasks. */
#ifndef TRACELOOM_MODEL_TARGET_H
#define TRACELOOM_MODEL_TARGET_H

#include "code/rtos.h"
#include "code/unwind.h"
#include "model/capture.h"

typedef struct tl_target {
    tl_memory memory;
    tl_rtos rtos; /* Its kernel is NULL if none is known. */
    tl_rtos_tasks tasks;
} tl_target;

/* Reads the memory files of a loaded capture into its pool. Without any, it leaves `target` alone.
 * Returns a tl_status. */
int tl_target_open(tl_capture *capture, const tl_target **target, tl_error *error);

/* Finds the kernel in the capture's ELF files. It needs no memory files. */
bool tl_capture_find_rtos(const tl_capture *capture, tl_rtos *rtos);

/* Returns an unwinder for the code of one of the target's sources. */
tl_unwinder tl_target_unwinder(const tl_target *target, const tl_source *source);

/* Returns the task with a control block, or NULL. `target` may be NULL. */
const tl_rtos_task *tl_target_task(const tl_target *target, uint64_t block);

#endif
