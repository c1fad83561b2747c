/* Making a segment, by following its word through the block graph. */
#ifndef TRACELOOM_WALK_SEGMENT_H
#define TRACELOOM_WALK_SEGMENT_H

#include "walk/segment_cache.h"

/* Fills in a segment that has its start and key, and writes its steps. It is stuck if no atom can
 * be taken. Returns false if the graph is full. */
bool tl_segment_make(tl_cached_segment *segment, tl_graph *graph, const tl_atoms *headers,
                     uint32_t steps[TL_SEGMENT_RANGES]);

#endif
