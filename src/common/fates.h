/* What became of a buffer's bytes, as text and JSON both say it. */
#ifndef TRACELOOM_COMMON_FATES_H
#define TRACELOOM_COMMON_FATES_H

#include <traceloom/capture.h>

static inline const char *tl_byte_fate_name(size_t fate)
{
    static const char *const names[TL_BYTE_FATES] = {
        [TL_BYTES_DECODED] = "decoded",         [TL_BYTES_PADDING] = "padding",
        [TL_BYTES_BEFORE_SYNC] = "before_sync", [TL_BYTES_LOST] = "lost",
        [TL_BYTES_UNKNOWN_ID] = "unknown_id",
    };
    return names[fate];
}

/* The sum of its fates. */
static inline uint64_t tl_buffer_bytes_met(const tl_buffer *buffer)
{
    return buffer->bytes_read + buffer->outside_padding + buffer->outside_lost;
}

#endif
