#include "formats/wrapped/framer.h"

/* A byte at an even place has a flag: the low bit of its data, or that its ID applies a byte later.
 */
enum { FLAGS = TL_FRAME_BYTES - 1, NULL_ID_BYTE = 1 };

void tl_framer_flush(tl_framer *self, tl_text *frames)
{
    size_t size = self->size;
    if (!size)
        return;
    uint8_t frame[TL_FRAME_BYTES] = {(uint8_t)(self->id << 1 | 1)};
    memcpy(frame + 1, self->data, size);
    size_t end = size == TL_FRAMER_DATA ? FLAGS : (size + 1) / 2 * 2;
    for (size_t at = 2; at < end; at += 2) {
        frame[FLAGS] |= (uint8_t)((frame[at] & 1) << at / 2);
        frame[at] &= 0xfe;
    }
    if (end == size) {
        frame[end + 1] = frame[end];
        frame[FLAGS] |= (uint8_t)(1 << end / 2);
    }
    if (end != FLAGS)
        frame[end] = NULL_ID_BYTE;
    tl_text_add_bytes(frames, frame, sizeof frame);
    self->size = 0;
}

void tl_framer_add(tl_framer *self, unsigned id, tl_bytes bytes, tl_text *frames)
{
    if (id != self->id)
        tl_framer_flush(self, frames);
    self->id = id;
    while (bytes.size) {
        size_t size = TL_MIN(bytes.size, sizeof self->data - self->size);
        memcpy(self->data + self->size, bytes.start, size);
        self->size += size;
        bytes = tl_bytes_after(bytes, size);
        if (self->size == sizeof self->data)
            tl_framer_flush(self, frames);
    }
}
