/* An ITM sends the high bits of the global time only when they change, so a buffer that has lost
 * its start seldom has them. Its instruction trace has all the bits at each sync point. */
#ifndef TRACELOOM_READ_EPOCH_H
#define TRACELOOM_READ_EPOCH_H

#include "model/capture.h"

/* Gives a buffer's ITMs the high bits, if they are the same at both its ends. The buffer is in
 * order, and is one that tl_seam_find() takes. */
void tl_buffer_share_epoch(tl_capture *capture, tl_buffer_entry *buffer);

#endif
