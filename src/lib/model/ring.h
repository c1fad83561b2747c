/* Putting a circular buffer in the order in which it was written. */
#ifndef TRACELOOM_MODEL_RING_H
#define TRACELOOM_MODEL_RING_H

#include "model/capture.h"

/* Where the trace lies in a buffer as it was saved. The older part runs to the physical end of the
 * ring, and the newer one continues it. Bytes in neither part are left out.
 *
 *     | newer.from ..... newer.to | older.from ..... older.to |
 */
typedef struct tl_ring {
    tl_part older; /* This is empty unless the ring has wrapped. */
    tl_part newer;
} tl_ring;

static inline bool tl_ring_has_wrapped(const tl_ring *ring)
{
    return ring->older.from < ring->older.to;
}

/* Has the buffer read in that order. If the ring has wrapped, offsets then count from its oldest
 * byte. The buffer's files must not be streams. */
void tl_buffer_unroll(tl_capture *capture, tl_buffer_entry *buffer, tl_ring ring);

/* Says that a buffer may have wrapped, and that nothing shows where. */
void tl_buffer_doubt_order(tl_capture *capture, tl_buffer_entry *buffer);

/* Says that a ring which has not wrapped holds other bytes from `end` on. */
void tl_buffer_warn_of_stale(tl_capture *capture, const tl_buffer_entry *buffer, uint64_t end);

#endif
