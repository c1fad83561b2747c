/* One stack as the trace and the target's memory show it together. What the trace is sure of
 * stands, and memory adds to it only while the two agree. */
#ifndef TRACELOOM_ANALYSIS_MEMORY_STACK_H
#define TRACELOOM_ANALYSIS_MEMORY_STACK_H

#include "analysis/stack_frames.h"
#include "model/target.h"

/* Frames without those that are inlined, innermost first. There is at least one. */
typedef struct tl_traced_frames {
    const tl_stack_frame *items;
    size_t count;
} tl_traced_frames;

typedef struct tl_joined_stack {
    tl_stack_frames frames; /* None of them is inlined. */
    size_t taken;           /* It stands for so many of the trace's frames. */
    size_t agreed;          /* Memory has so many of the trace's callers. */
    bool disagrees;
    bool replaces_assumed;
    bool is_complete;
    tl_arm_registers registers; /* These are of its first frame, as far as memory has them. */
    tl_unwound rest;            /* Unwinding stopped with this. */
} tl_joined_stack;

/* Joins the stack of a task that waits with these registers. With no frames from the trace, it is
 * from memory alone. */
tl_joined_stack tl_join_waiting_stack(tl_unwinder *unwinder, tl_traced_frames traced,
                                      tl_arm_registers registers);

typedef enum tl_stop_kind {
    TL_STOP_NONE, /* The filters have left out the stack that the core was on. */
    TL_STOP_HALT,
    TL_STOP_FAULT,
    TL_STOP_WILD_RETURN, /* This is a fault at which the link register belongs to no frame. */
} tl_stop_kind;

/* Joins the stack that the core was on. No registers are known if memory does not show where that
 * stopped. */
tl_joined_stack tl_join_stopped_stack(tl_unwinder *unwinder, const tl_target *target,
                                      tl_traced_frames traced, tl_stop_kind kind);

#endif
