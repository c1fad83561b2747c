/* An M-profile core's registers at a fault, and what its fault status registers say. */
#ifndef TRACELOOM_ANALYSIS_FAULT_STATUS_H
#define TRACELOOM_ANALYSIS_FAULT_STATUS_H

#include "code/memory.h"

#include <traceloom/calls.h>

/* It starts zeroed. */
typedef struct tl_fault_status {
    TL_VECTOR(tl_crash_register) registers;
    TL_VECTOR(const char *) causes;
} tl_fault_status;

/* The status registers are there only if a dump has the System Control Block. */
void tl_fault_status_read(tl_fault_status *status, tl_pool *pool, const tl_memory *memory,
                          const tl_arm_registers *registers, tl_core core);

/* Returns the exception whose handler an M-profile core was stopped in, if that is known. */
tl_exception_type tl_exception_in_hand(const tl_arm_registers *registers);

#endif
