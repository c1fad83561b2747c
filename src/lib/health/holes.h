/* Telling of the places where a stream broke or was damaged before it was unwrapped. */
#ifndef TRACELOOM_HEALTH_HOLES_H
#define TRACELOOM_HEALTH_HOLES_H

#include "model/capture.h"

/* Adds a warning to the review for each cause of the holes in a buffer's file. */
void tl_review_holes(tl_capture *capture, const tl_buffer_entry *buffer);

/* Warns of a hole as it comes, if there have not been many. `number` counts from 1. */
void tl_warn_of_live_hole(tl_capture *capture, const tl_hole *hole, size_t number);

#endif
