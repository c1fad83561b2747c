/* Seeking: finding the part of each source's trace that a window needs.
 *
 * Probes sample each source's time all over its buffer. If the samples rise, more probes between
 * them find the window's ends. If not, nothing says where a time may lie, and all of it is read. */
#ifndef TRACELOOM_READ_SEEK_H
#define TRACELOOM_READ_SEEK_H

#include "model/capture.h"

/* Gives the sources their first times, and their marks where seeking pays. Returns a tl_status. */
int tl_seek_sample(tl_capture *capture);

/* Sets each source's reach for the next reading. One that `wants_history` follows call stacks
 * through what the filters leave out. Returns a tl_status. */
int tl_seek_plan(tl_capture *capture, bool wants_history);

#endif
