/* Working out the schedules of a capture's firmware. docs/architecture.md explains the steps. */
#ifndef TRACELOOM_SCHEDULE_SCHEDULE_H
#define TRACELOOM_SCHEDULE_SCHEDULE_H

#include "model/capture.h"

/* Does so if the next reading follows stacks or has a filter of threads, once its reach has been
 * planned. Returns a tl_status, and explains it in the capture's error. */
int tl_schedule_prepare(tl_capture *capture, bool follows_stacks);

#endif
