#include "read/stops.h"

#include "bytes.h"
#include "detect/frame_fit.h"

enum { FRAME = TL_FRAME_BYTES, FLAGS = FRAME - 1, IS_ID = 1, BLOCK = 16 << 10 };

/* Whether a frame has nothing but zeros after its first byte. */
static bool is_bare(const uint8_t *frame)
{
    return !(tl_load64(frame) >> 8 | tl_load64(frame + FRAME / 2));
}

/* A frame with no ID leaves things as they were, if all its bytes are zero. */
static bool ends_in_padding(const uint8_t *frame, bool follows_padding)
{
    size_t pair = FRAME / 2;
    while (pair && !(frame[2 * pair - 2] & IS_ID))
        pair--;
    if (!pair)
        return follows_padding && !frame[0] && is_bare(frame);
    /* A flag that delays the ID leaves the next byte to the one before. */
    size_t first = TL_MIN(2 * pair - 1 + (frame[FLAGS] >> (pair - 1) & 1), FLAGS);
    return frame[2 * pair - 2] == IS_ID && !(frame[FLAGS] >> pair) &&
           tl_count_zeros(frame + first, FLAGS - first) == FLAGS - first;
}

static bool is_usual(const tl_buffer_entry *buffer, unsigned id)
{
    return !id || id == TL_ID_FLUSH || id == TL_ID_TRIGGER || tl_buffer_knows_id(buffer, id);
}

/* A source may be unknown, but bytes that are no frame have several such IDs. */
static bool begins_with_id(const tl_buffer_entry *buffer, const uint8_t *frame)
{
    /* Linux starts the trace that follows a loss with a frame of sync patterns. */
    if (frame[0] == UINT8_MAX)
        return frame[1] == UINT8_MAX;
    size_t others = 0;
    for (size_t at = 2; at < FRAME; at += 2)
        others += frame[at] & IS_ID && frame[at] != frame[0] && !is_usual(buffer, frame[at] >> 1);
    return frame[0] & IS_ID && (is_usual(buffer, frame[0] >> 1) || !others);
}

static void add(tl_stops *stops, tl_stop stop)
{
    if (stops->count < TL_MOST_STOPS)
        stops->items[stops->count++] = stop;
    else if (stop.is_cut && !stops->cut_count)
        stops->items[TL_MOST_STOPS - 1] = stop;
    stops->cut_count += stop.is_cut;
}

void tl_stops_find(tl_capture *capture, const tl_buffer_entry *buffer, tl_part part,
                   tl_stops *stops)
{
    uint8_t bytes[BLOCK];
    bool is_padded = false;
    *stops = (tl_stops){0};
    uint64_t offset = part.from - part.from % FRAME + buffer->first_frame;
    for (ptrdiff_t got = FRAME;
         buffer->buffer.framing == TL_FRAMING_FRAMES && offset < part.to && got >= FRAME;) {
        got = tl_capture_read_bytes(capture, &buffer->buffer, offset, bytes,
                                    (size_t)TL_MIN(part.to - offset, BLOCK));
        for (ptrdiff_t at = 0; at + FRAME <= got; at += FRAME, offset += FRAME) {
            const uint8_t *frame = bytes + at;
            bool is_empty = frame[0] <= IS_ID && is_bare(frame);
            if (is_padded && !is_empty)
                add(stops, (tl_stop){offset, !begins_with_id(buffer, frame)});
            is_padded = ends_in_padding(frame, is_padded);
            stops->ends_padded = is_padded || (is_empty && !frame[0]);
        }
    }
}
