/* Finding the callers of a 32-bit Arm program in its memory. A caller counts only if its code has a
 * call that can have led to the frame before, so a damaged stack ends early and gains no frame. */
#ifndef TRACELOOM_CODE_UNWIND_H
#define TRACELOOM_CODE_UNWIND_H

#include "code/call_sites.h"
#include "code/frame_rules.h"

/* It starts zeroed but for the first three. One thread at a time may use it. */
typedef struct tl_unwinder {
    const tl_memory *memory;
    tl_program_code code;
    uint64_t first_function; /* A kernel starts every task here, or this is 0. */
    tl_frame_files files;    /* These remember whether memory ran out. */
} tl_unwinder;

typedef struct tl_unwound {
    /* Only a frame that was stopped or interrupted has a link register. The others' PC is where
     * they go on. */
    tl_arm_registers registers;
    uint64_t address;          /* This is of its call, or else its PC. */
    uint32_t exception_return; /* If it was interrupted, this is the handler's EXC_RETURN. */
    bool has_called;
    bool is_wild; /* It is known that no instruction has run since a branch led here. */
} tl_unwound;

typedef enum tl_unwind_step {
    TL_UNWIND_CALLER,
    TL_UNWIND_INTERRUPTED,
    /* The exception frame is on the process stack, whose pointer is not known. The frame has only
     * its EXC_RETURN, and the registers that a handler preserves. */
    TL_UNWIND_OTHER_STACK,
    TL_UNWIND_END,
    TL_UNWIND_DAMAGED, /* The frame has its registers, but no call leads back to its PC. */
    TL_UNWIND_LOST,    /* There are no rules for the frame, or memory lacks it. */
} tl_unwind_step;

/* Returns the innermost frame of code that stopped with these registers. */
tl_unwound tl_unwound_at(tl_arm_registers registers);

/* Replaces a frame with the next one out. */
tl_unwind_step tl_unwinder_step(tl_unwinder *unwinder, tl_unwound *frame);

/* Returns whether an address lies in the function that its program starts in. */
bool tl_unwinder_is_reset(const tl_unwinder *unwinder, uint64_t address);

void tl_unwinder_release(tl_unwinder *unwinder);

#endif
