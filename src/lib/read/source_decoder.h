/* A decoder for one source of a capture. It shows the core's decoder the code of each moment, and
 * says where each batch comes from. Its elements do not depend on the size of the batches. */
#ifndef TRACELOOM_READ_SOURCE_DECODER_H
#define TRACELOOM_READ_SOURCE_DECODER_H

#include "model/dating.h"
#include "model/origin.h"
#include "read/turn_cursor.h"

enum { TL_SHARED_CACHE_BYTES = 48 << 20 };

typedef struct tl_source_decoder {
    tl_origin origin; /* This is that of the latest batch. */
    const tl_source_entry *source;
    tl_decoder *decoder;
    tl_dating dating;
    tl_image *image;
    tl_code_version version;
    tl_view view;
    tl_context context;
    const tl_extent *extent;
    tl_turn_cursor turns;
    size_t passages_begun;
    uint64_t passage_start; /* This is the offset at which it entered the latest of those. */
    bool has_ended_batch;
    tl_element last; /* This ended the latest batch, and takes effect at the next. */

    /* Optional: changes a passage's scope, given its index, to try another reading of it. */
    void (*alter_scope)(void *user, size_t passage, tl_scope *scope);
    void *user;

    /* With a window or a filter of binaries, a batch is divided where that changes its answer. */
    bool divides;
    bool keeps_thread;
    bool has_time;
    uint64_t time;
    TL_VECTOR(tl_element) held;
    size_t handed_out;

    uint64_t reported[TL_SKIP_REASONS];
    struct tl_source_decoder *spare; /* This links those that are not in use. */
} tl_source_decoder;

/* `flags` are TL_DECODE_ bits beyond the source's own. With any but those for segments, the filters
 * do not apply. It returns NULL without memory. */
tl_source_decoder *tl_source_decoder_new(const tl_source_entry *source, unsigned flags);
void tl_source_decoder_free(tl_source_decoder *decoder);

/* Makes it wait for a sync point, and forget the time. */
void tl_source_decoder_reset(tl_source_decoder *decoder);

/* Has it use a cache that other decoders of the capture share, until it is given another. */
void tl_source_decoder_share(tl_source_decoder *decoder, tl_code_cache *cache);

/* Says which extent the next bytes lie in. */
void tl_source_decoder_enter(tl_source_decoder *decoder, const tl_extent *extent);

/* As tl_decoder_read(), which also keeps `origin` up to date. */
ptrdiff_t tl_source_decoder_read(tl_source_decoder *decoder, tl_input *input, tl_element *elements,
                                 size_t capacity);

/* As tl_decoder_fingerprint(). */
size_t tl_source_decoder_fingerprint(const tl_source_decoder *decoder, uint8_t *bytes,
                                     size_t capacity);

/* Adds the bytes that it has skipped since the last call to a source, which may be NULL. */
void tl_source_decoder_report(tl_source_decoder *decoder, tl_source_entry *source);

#endif
