#include "formats/text/buffer.h"

/* A hole of no size stands for an unknown number of bytes, so the frames after it are sought. */
static void widen_holes(tl_holes *holes, unsigned first_frame)
{
    size_t count = holes->count;
    holes->count = 0;
    for (size_t i = 0; i < count; i++) {
        tl_hole hole = holes->items[i];
        if (hole.from != hole.to) {
            hole.from -= TL_MIN((hole.from - first_frame) % TL_FRAME_BYTES, hole.from);
            hole.to += (first_frame - hole.to) % TL_FRAME_BYTES;
        }
        tl_holes_add(holes, hole);
    }
}

void tl_buffer_fit_dump(tl_capture *capture, const tl_buffer_entry *buffer,
                        const tl_opening *opening)
{
    const tl_file *file = opening->file;
    if (file->holes && buffer->buffer.framing == TL_FRAMING_FRAMES)
        widen_holes(file->holes, buffer->first_frame);
    const uint64_t *pointer = capture->options.write_pointer;
    if (!pointer || *pointer <= file->size || *pointer - opening->address > file->size)
        return;
    uint64_t *offset = tl_pool_new(&capture->pool, sizeof *offset);
    if (!offset)
        return;
    *offset = *pointer - opening->address;
    capture->options.write_pointer = offset;
}
