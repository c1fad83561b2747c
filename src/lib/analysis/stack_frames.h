/* A thread's open calls as the frames that a debugger would show. */
#ifndef TRACELOOM_ANALYSIS_STACK_FRAMES_H
#define TRACELOOM_ANALYSIS_STACK_FRAMES_H

#include "flow/open_calls.h"

typedef TL_VECTOR(tl_stack_frame) tl_stack_frames;

typedef struct tl_found_stack {
    tl_thread_stack shown;
    size_t first_frame;
    size_t order;    /* This is the index of the core that first ran it. */
    uint64_t block;  /* This is the address of a firmware task's control block, or 0. */
    bool is_handler; /* It goes by a handler's name. */
} tl_found_stack;

typedef struct tl_stack_list {
    TL_VECTOR(tl_found_stack) stacks;
    tl_stack_frames frames;
} tl_stack_list;

/* Adds a frame with its line, after those of the functions that are inlined at its address. */
void tl_stack_frames_add_one(tl_stack_frames *frames, tl_stack_frame frame);

/* Adds a thread's frames, innermost first. The thread is at `place`, or with an address of 0 where
 * it last left its innermost call. */
void tl_stack_frames_add(tl_stack_frames *frames, const tl_followed_thread *thread,
                         tl_code_address place);

/* The same for a thread that is about to take a wild branch, as it is after that. */
void tl_stack_frames_add_wild(tl_stack_frames *frames, const tl_followed_thread *thread,
                              const tl_taken_branch *branch);

#endif
