#include "error.h"
#include "stream/batch.h"
#include "stream/saved.h"
#include "stream/stream.h"

#include <stdlib.h>

_Static_assert(sizeof(tl_element) == 32, "the size of an element is part of the interface");

struct tl_decoder {
    tl_stream stream;
    bool broken; /* the next bytes do not continue the last */
    tl_spill spill;
    tl_element store[TL_PROTOCOL_ROOM];
};

tl_decoder *tl_decoder_new(const tl_decoder_options *options, tl_error *error)
{
    tl_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        tl_fail_memory(error);
        return NULL;
    }
    if (tl_stream_open(&decoder->stream, options, true, error) != TL_OK) {
        tl_decoder_free(decoder);
        return NULL;
    }
    return decoder;
}

void tl_decoder_free(tl_decoder *decoder)
{
    if (decoder)
        tl_stream_close(&decoder->stream);
    free(decoder);
}

ptrdiff_t tl_decoder_read(tl_decoder *decoder, tl_input *input, tl_element *elements,
                          size_t capacity)
{
    if (!decoder || !input || !elements || !capacity)
        return TL_ERROR_ARGUMENT;
    if (decoder->broken && input->left) {
        tl_batch batch = {elements, elements + 1};
        tl_batch_add_gap(&batch, TL_GAP_BREAK, tl_input_offset(input, 0));
        decoder->broken = false;
        return 1;
    }

    bool had_bytes = decoder->stream.started || input->left;
    ptrdiff_t count = tl_stream_read_through(&decoder->stream, &decoder->spill, decoder->store,
                                             input, elements, capacity);
    if (had_bytes && !decoder->stream.started)
        decoder->broken = true;
    return count;
}

size_t tl_decoder_fingerprint(const tl_decoder *decoder, void *bytes, size_t capacity)
{
    const tl_stream *stream = &decoder->stream;
    if (!stream->protocol.fingerprint || decoder->spill.next != decoder->spill.count)
        return 0;
    tl_saved saved = {bytes, capacity,
                      stream->protocol.fingerprint(stream->state, bytes, capacity)};
    if (!saved.size)
        return 0;
    tl_saved_add(&saved, stream->bytes, stream->held);
    tl_saved_add(&saved, stream->offsets, stream->held * sizeof *stream->offsets);
    tl_saved_add_number(&saved, stream->held);
    return tl_saved_size(&saved);
}

void tl_decoder_select(tl_decoder *decoder, tl_code_version version)
{
    if (decoder->stream.protocol.select)
        decoder->stream.protocol.select(decoder->stream.state, version);
}

void tl_decoder_reset(tl_decoder *decoder)
{
    tl_stream_reset(&decoder->stream);
    decoder->spill = (tl_spill){0};
    decoder->broken = true;
}

uint64_t tl_decoder_skipped(const tl_decoder *decoder, tl_skip_reason reason)
{
    const tl_stream *stream = &decoder->stream;
    return stream->protocol.skipped && reason < TL_SKIP_REASONS
               ? stream->protocol.skipped(stream->state, reason)
               : 0;
}
