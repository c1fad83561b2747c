#include "detect/sample.h"

enum { STEP = 64 << 10 };

static void add(tl_sample *sample, unsigned id, const uint8_t *bytes, size_t size)
{
    tl_text_add_bytes(&sample->ids[id], bytes, size);
    sample->failed |= sample->ids[id].failed;
}

void tl_sample_split(tl_sample *sample, tl_bytes bytes, tl_layout layout)
{
    for (size_t id = 0; id < TL_ID_COUNT; id++)
        sample->ids[id].size = 0;
    tl_sample_add(sample, bytes, layout);
}

void tl_sample_add(tl_sample *sample, tl_bytes bytes, tl_layout layout)
{
    if (layout.framing == TL_FRAMING_NONE) {
        add(sample, 0, bytes.start, bytes.size);
        return;
    }
    tl_deformatter_options options = {sizeof options, layout.framing, 0};
    tl_deformatter *deformatter = tl_deformatter_new(&options, NULL);
    int status = deformatter ? 0 : TL_ERROR_MEMORY;
    for (size_t at = layout.offset; at < bytes.size && !status; at += STEP) {
        tl_input input = {.next = bytes.start + at,
                          .left = bytes.size - at < STEP ? bytes.size - at : STEP,
                          .offset = at};
        tl_piece piece;
        while ((status = tl_deformatter_read(deformatter, &input, &piece)) > 0)
            if (piece.id)
                add(sample, piece.id, piece.input.next, piece.input.left);
    }
    sample->failed |= status < 0;
    tl_deformatter_free(deformatter);
}

void tl_sample_release(tl_sample *sample)
{
    for (size_t id = 0; id < TL_ID_COUNT; id++)
        tl_text_release(&sample->ids[id]);
}

size_t tl_bytes_find(tl_bytes bytes, tl_bytes wanted)
{
    /* Sync patterns end in their rarest byte. */
    size_t lead = wanted.size - 1;
    for (size_t at = lead; at < bytes.size; at++) {
        const uint8_t *last = memchr(bytes.start + at, wanted.start[lead], bytes.size - at);
        if (!last)
            break;
        at = (size_t)(last - bytes.start);
        if (!memcmp(last - lead, wanted.start, lead))
            return at - lead;
    }
    return bytes.size;
}
