/* Which firmware task goes on, where several have stopped at one address.
 *
 * The task's next returns lead into the frames that it had, so looking ahead at them rules out the
 * others. Tasks with the very same frames cannot be told apart. Schedulers serve such tasks in
 * turn, so the one that has waited longest is taken, and all of them are marked as guessed. */
#ifndef TRACELOOM_FLOW_NEXT_TASK_H
#define TRACELOOM_FLOW_NEXT_TASK_H

#include "flow/open_calls.h"

/* A change of task should be taken only once so many moves after it are known, or all of them. */
enum { TL_LOOK_AHEAD = 1 << 15 };

/* The first of the moves changes the task, and the one that has just stopped is parked last.
 * Returns the index of the parked task that goes on, or SIZE_MAX for a new one. */
size_t tl_next_task(tl_followed_thread *thread, const tl_move *moves, size_t count);

#endif
