/* Adding segments to a stretch with one look-up each. The twin is tl_stretch_add_ranges(). */
#ifndef TRACELOOM_FLOW_TRANSITIONS_H
#define TRACELOOM_FLOW_TRANSITIONS_H

#include "flow/stretch_runs.h"

/* Adds their ranges. With TL_DETAIL_CHANGES and any times among them, `positions` gets the
 * stretch's position before each segment, and after the last. */
void tl_transitions_add(const tl_stretch_batch *batch, const tl_segments *segments,
                        uint64_t *positions);

#endif
