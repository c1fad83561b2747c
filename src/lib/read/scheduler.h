/* Decoding a whole capture on every core, for a visitor. */
#ifndef TRACELOOM_READ_SCHEDULER_H
#define TRACELOOM_READ_SCHEDULER_H

#include "model/capture.h"

/* The visitor takes every batch, whatever the filters say. With TL_DECODE_OUTLINE among the flags,
 * only instruction trace is decoded. Returns as tl_capture_visit() does. */
int tl_scheduler_run(tl_capture *capture, const tl_visitor *visitor, unsigned decode_flags);

#endif
