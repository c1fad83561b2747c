/* Merging a capture's sources in order of time. Each has a reader of its own, which goes only as
 * far as the merge has got, so memory does not depend on how far apart they lie in their buffers.
 */
#ifndef TRACELOOM_READ_MERGER_H
#define TRACELOOM_READ_MERGER_H

#include "model/capture.h"

typedef struct tl_merger tl_merger;

/* The sources' first times must have been sought. It zeroes the capture's counters, and returns
 * NULL without memory. */
tl_merger *tl_merger_new(tl_capture *capture);
void tl_merger_free(tl_merger *merger);

/* As tl_capture_read_by_time(), but it gives every batch, whatever the filters say. */
ptrdiff_t tl_merger_read(tl_merger *merger, tl_element *elements, size_t capacity,
                         const tl_origin **origin);

/* Says why what it has given may not be in order of time; or NULL. */
const char *tl_merger_doubt(const tl_merger *merger);

#endif
