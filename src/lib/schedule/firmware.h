/* Which sources may show tasks or handlers. */
#ifndef TRACELOOM_SCHEDULE_FIRMWARE_H
#define TRACELOOM_SCHEDULE_FIRMWARE_H

#include "model/capture.h"

/* Returns 1 if a source needs a schedule, 0 if not, or a negative tl_status that the capture's
 * error explains. */
int tl_source_is_firmware(const tl_source_entry *source);

#endif
