/* The records that describe tasks. A file has them in order only for each CPU, so they are
 * gathered first and applied in order of time. */
#ifndef TRACELOOM_PERF_SIDEBAND_H
#define TRACELOOM_PERF_SIDEBAND_H

#include "formats/perf/binaries.h"
#include "formats/perf/events.h"

/* It starts zeroed, but for the binaries. */
typedef struct tl_sideband {
    tl_binaries binaries;
    struct tl_change *changes;
    size_t count;
    size_t capacity;
    tl_table pairs; /* of a process and a thread, that have been noted */
} tl_sideband;

void tl_sideband_release(tl_sideband *sideband);

/* Takes any record. `time` is its time, or its place if the recording has no times. */
void tl_sideband_add(tl_sideband *sideband, const tl_perf_record *record,
                     const tl_perf_stamp *stamp, uint64_t time);

/* Fills the capture's tasks. */
void tl_sideband_apply(tl_sideband *sideband);

#endif
