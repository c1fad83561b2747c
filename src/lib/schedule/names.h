/* Matching the tasks of the trace with those in the target's memory, which has their names. */
#ifndef TRACELOOM_SCHEDULE_NAMES_H
#define TRACELOOM_SCHEDULE_NAMES_H

#include "schedule/roster.h"

/* Gives a control block to each task that has none, where memory shows which it is. The capture
 * must have a target. */
void tl_roster_find_blocks(tl_roster *roster);

#endif
