/* Having each buffer of a dump or a snapshot read oldest byte first. */
#ifndef TRACELOOM_READ_ORDER_H
#define TRACELOOM_READ_ORDER_H

#include "model/capture.h"

/* Follows the write pointer in the options, or else each buffer's seam. Returns a tl_status. */
int tl_buffers_put_in_order(tl_capture *capture, tl_error *error);

#endif
