/* Checking what a snapshot declares of a buffer's framing against its bytes. */
#ifndef TRACELOOM_SNAPSHOT_CHECK_H
#define TRACELOOM_SNAPSHOT_CHECK_H

#include "detect/framing.h"

/* Corrects what can be corrected, and warns. The buffer has its extents and its sources. */
void tl_snapshot_check(tl_capture *capture, tl_buffer_entry *buffer,
                       const tl_framing_request *request);

#endif
