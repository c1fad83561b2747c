/* Following firmware's schedule: what the start and the end of a turn do to its thread. */
#ifndef TRACELOOM_FLOW_TURNS_H
#define TRACELOOM_FLOW_TURNS_H

#include "flow/threads.h"

/* The core has just been given its runner's stack. It does nothing unless the turn is new. */
void tl_core_begin_turn(tl_core_state *core);

/* Ends the runner's turn, if it has one. `next` may be NULL. */
void tl_core_end_turn(tl_core_state *core, const tl_scheduled_turn *next, bool is_selected);

/* Returns an estimate of how much of a thread's cycles and time it spent in WFI and WFE. */
tl_cost tl_thread_asleep(const tl_thread_total *thread);

#endif
