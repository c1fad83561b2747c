/* A follower: a decoder for one source, which sees the code of the extent that it is decoding. */
#ifndef TRACELOOM_READ_FOLLOWER_H
#define TRACELOOM_READ_FOLLOWER_H

#include "model/view.h"

typedef struct tl_source_decoder {
    tl_view view; /* of the latest batch */
    tl_context next_context;
    uint64_t reported[TL_SKIP_REASONS];
    uint64_t next_time;
    bool context_pending;
    tl_decoder *decoder;
    const tl_source_entry *source;
    tl_image *image;           /* its own, where code changes */
    struct tl_source_decoder *spare; /* links those that are not in use */
} tl_source_decoder;

/* NULL without memory. */
tl_source_decoder *tl_source_decoder_new(const tl_capture *capture, const tl_source_entry *source);
void tl_source_decoder_free(tl_source_decoder *follower);

void tl_source_decoder_enter(tl_source_decoder *follower, const tl_extent *extent);

/* Adds the bytes that it has skipped since the last call to a source, which may be NULL. */
void tl_source_decoder_report(tl_source_decoder *follower, tl_source_entry *source);

/* tl_decoder_read(), which also keeps `view` up to date. */
ptrdiff_t tl_source_decoder_read(tl_source_decoder *follower, tl_input *input, tl_element *elements,
                           size_t capacity);

#endif
