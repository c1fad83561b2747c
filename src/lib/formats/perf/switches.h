/* Turning switch records into the turns that threads had on each CPU. */
#ifndef TRACELOOM_PERF_SWITCHES_H
#define TRACELOOM_PERF_SWITCHES_H

#include "formats/perf/changes.h"

/* Takes a switch or the start of tracing, in order of time. */
void tl_switches_add(tl_tasks *tasks, const tl_perf_change *change);

#endif
