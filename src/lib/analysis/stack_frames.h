/* A task's open calls as the frames that a debugger would show. */
#ifndef TRACELOOM_ANALYSIS_STACK_FRAMES_H
#define TRACELOOM_ANALYSIS_STACK_FRAMES_H

#include "flow/open_calls.h"

typedef TL_VECTOR(tl_stack_frame) tl_stack_frames;

/* Adds them innermost first. The task is at `place`, or with an address of 0 where it last left its
 * innermost call. */
void tl_stack_frames_add(tl_stack_frames *frames, const tl_followed_thread *thread,
                         const tl_task *task, tl_code_address place);

#endif
