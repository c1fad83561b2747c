/* Working out the outlines of a capture's sources. docs/architecture.md explains the steps. */
#ifndef TRACELOOM_OUTLINE_OUTLINE_H
#define TRACELOOM_OUTLINE_OUTLINE_H

#include "model/capture.h"

/* Does so if the code depends on time, or if the order of threads is wanted and there are several
 * cores; otherwise it does nothing. Returns a tl_status, and explains it in the capture's error. */
int tl_outline_prepare(tl_capture *capture, bool wants_order);

#endif
