/* An Arm NN profiling stream as a capture. Each metadata packet says which process the next packets
 * are from, and each process is a source. */
#ifndef TRACELOOM_ARMNN_ARMNN_H
#define TRACELOOM_ARMNN_ARMNN_H

#include "formats/logs/log.h"

/* A log that the capture owns, or NULL without memory. */
tl_log *tl_armnn_start(tl_capture *capture, bool live);

/* As tl_log_writer(). */
tl_writer_entry *tl_armnn_writer(tl_log *log, uint32_t process, bool big_endian);

#endif
