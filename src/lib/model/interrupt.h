/* Ending a long call early, at another thread's request. */
#ifndef TRACELOOM_MODEL_INTERRUPT_H
#define TRACELOOM_MODEL_INTERRUPT_H

#include "model/capture.h"

/* Returns a tl_status, which is a failure once tl_capture_interrupt() has been called. */
int tl_capture_check_interrupt(const tl_capture *capture, tl_error *error);

#endif
