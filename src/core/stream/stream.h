/* What decoders and parsers share: a protocol's state, and the partial packet between two reads. */
#ifndef TRACELOOM_STREAM_STREAM_H
#define TRACELOOM_STREAM_STREAM_H

#include <traceloom/protocol.h>

typedef struct tl_stream {
    tl_protocol protocol;
    void *state;
    bool decoding;
    bool started; /* it has had bytes since it was made or reset */
    size_t held;
    /* The held bytes, and room for enough new ones to finish any packet that they begin. */
    uint8_t bytes[2 * TL_PROTOCOL_HOLD];
    uint64_t offsets[2 * TL_PROTOCOL_HOLD];
    uint32_t places[2 * TL_PROTOCOL_HOLD]; /* Segments may refer to these after a read. */
} tl_stream;

/* `stream` is zeroed. Returns a tl_status; close the stream either way. */
int tl_stream_open(tl_stream *stream, const tl_decoder_options *options, bool decoding,
                   tl_error *error);
void tl_stream_close(tl_stream *stream);
void tl_stream_reset(tl_stream *stream);

/* Writes elements or packets, with a capacity of at least TL_PROTOCOL_ROOM. When it has used up an
 * input marked `last`, it resets the stream. */
ptrdiff_t tl_stream_read(tl_stream *stream, tl_input *input, void *results, size_t capacity);

/* Results made ahead, for a caller whose batch is smaller than a protocol needs. */
typedef struct tl_spill {
    size_t next;
    size_t count;
} tl_spill;

/* tl_stream_read() for any capacity. `store` has room for TL_PROTOCOL_ROOM results. */
ptrdiff_t tl_stream_read_through(tl_stream *stream, tl_spill *spill, void *store, tl_input *input,
                                 void *results, size_t capacity);

#endif
