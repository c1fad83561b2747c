/* Dividing a Micro Trace Buffer into packets. */
#ifndef TRACELOOM_MTB_PACKETS_H
#define TRACELOOM_MTB_PACKETS_H

#include <traceloom/protocol.h>

/* Returns the size of what comes next, and what it is; or 0 if more bytes are needed. A packet lies
 * at a multiple of its size, which is all that shows where the first one starts. */
size_t tl_mtb_peek(bool *is_aligned, const tl_input *input, tl_packet_status *status);

ptrdiff_t tl_mtb_packets(bool *is_aligned, tl_input *input, tl_packet *packets, size_t capacity);
void tl_mtb_describe(const tl_packet *packet, tl_description *description);

#endif
