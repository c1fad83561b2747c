/* Loading an Arm trace snapshot: a folder of ini files, trace buffers and memory dumps. */
#ifndef TRACELOOM_SNAPSHOT_SNAPSHOT_H
#define TRACELOOM_SNAPSHOT_SNAPSHOT_H

#include "detect/framing.h"

/* Returns a tl_status. */
int tl_snapshot_load(tl_capture *capture, const char *folder, const tl_framing_request *framing,
                     tl_error *error);

#endif
