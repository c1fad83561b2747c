/* Deciding which task each path is. A task has at most one in each epoch. */
#ifndef TRACELOOM_SCHEDULE_TASKS_H
#define TRACELOOM_SCHEDULE_TASKS_H

#include "schedule/slices.h"

/* Adds the tasks to the roster, and gives the slices' turns their threads. Without memory the pool
 * is marked as failed. */
void tl_slicer_find_tasks(tl_slicer *slicer);

#endif
