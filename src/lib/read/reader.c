#include "read/reader.h"

#include "error.h"
#include "read/chunk.h"
#include "read/follower.h"
#include "read/source_decoder.h"

#include <stdlib.h>

typedef struct consumer {
    tl_source_decoder *decoder;
    tl_parser *parser;
} consumer;

struct tl_reader {
    tl_chunk_iterator iterator;
    tl_chunk chunk;
    size_t source;             /* whose turn it is, within the chunk's buffer */
    tl_source_entry *followed; /* A follower gave the feed to this. */
    tl_feed feed;
    bool feeding;
    int failure;
    tl_code_cache *cache;
    TL_VECTOR(consumer) consumers; /* by source; a lane has just one */

    bool is_lane;
    bool counts;
    const tl_source_entry *only;
};

void tl_reader_free(tl_reader *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->consumers.count; i++) {
        tl_source_decoder_free(self->consumers.items[i].decoder);
        tl_parser_free(self->consumers.items[i].parser);
    }
    tl_vector_release(&self->consumers);
    if (!self->is_lane)
        tl_code_cache_free(self->cache);
    tl_chunk_release(&self->chunk);
    tl_chunk_iterator_release(&self->iterator);
    free(self);
}

static tl_reader *reader_new(tl_capture *capture, bool decoding)
{
    tl_reader *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->counts = true;
    if (!tl_chunk_iterator_start(&self->iterator, capture) ||
        !(self->cache = tl_code_cache_new(TL_SHARED_CACHE_BYTES))) {
        tl_reader_free(self);
        return NULL;
    }
    if (decoding)
        tl_chunk_iterator_limit(&self->iterator, capture);
    return self;
}

tl_reader *tl_reader_new_lane(tl_buffer_entry *buffer, const tl_source_entry *source, bool counts,
                              tl_code_cache *cache)
{
    tl_reader *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (tl_reader){.cache = cache, .is_lane = true, .counts = counts, .only = source};
    tl_part part = counts ? tl_buffer_reach(buffer) : tl_source_reach(&source->source);
    if (tl_chunk_iterator_start_part(&self->iterator, buffer, part, tl_grid_of(buffer).block))
        return self;
    tl_reader_free(self);
    return NULL;
}

static int next_chunk(tl_reader *self, tl_capture *capture)
{
    int status = tl_chunk_iterator_next(&self->iterator, capture, &self->chunk, &capture->error);
    if (status <= 0)
        return status;
    tl_chunk *chunk = &self->chunk;
    tl_late *late = &chunk->cursor->late;
    status = tl_chunk_load(chunk, &capture->error);
    status = status ? status : tl_chunk_inherit(chunk, &capture->error);
    status = status || !self->counts ? status : tl_chunk_count(chunk, &capture->error);
    if (status != TL_OK)
        return status;
    if (!self->is_lane && tl_late_keep(late, chunk->buffer, &chunk->split.pieces, chunk->is_final))
        tl_late_judge(late, chunk->buffer, &chunk->split.pieces, chunk->is_final);
    if (late->failed)
        return tl_fail_memory(&capture->error);
    self->source = 0;
    return 1;
}

/* A decoder or parser has only a status to give. */
static ptrdiff_t explained(tl_capture *capture, ptrdiff_t count)
{
    return count < 0 ? tl_fail(&capture->error, (int)count, "%s", tl_status_text(count)) : count;
}

static ptrdiff_t consume(tl_reader *self, tl_capture *capture, const tl_source_entry *source,
                         bool decoding, void *results, size_t capacity)
{
    if (!tl_vector_extend(&self->consumers, self->is_lane ? 1 : capture->sources.count))
        return tl_fail_memory(&capture->error);
    consumer *to = &self->consumers.items[self->is_lane ? 0 : source->source.index];
    tl_input *input = &self->feed.input;
    if ((decoding && !source->decodes) || (!input->left && !to->decoder && !to->parser))
        return 0;
    if (decoding && !to->decoder &&
        (to->decoder = tl_source_decoder_new(
             source, capture->follower || self->is_lane ? 0 : TL_DECODE_SEGMENTS)))
        tl_source_decoder_share(to->decoder, self->cache);
    if (!decoding && !to->parser)
        to->parser = tl_parser_new(&source->options, NULL);
    if (!to->decoder && !to->parser)
        return tl_fail_memory(&capture->error);
    if (!decoding)
        return explained(capture, tl_parser_read(to->parser, input, results, capacity));
    if (!capture->follower)
        tl_source_decoder_enter(to->decoder, self->chunk.extent);
    ptrdiff_t count = tl_source_decoder_read(to->decoder, input, results, capacity);
    tl_source_decoder_report(to->decoder, (tl_source_entry *)source);
    return explained(capture, count);
}

static ptrdiff_t follow(tl_reader *self, tl_capture *capture, bool decoding, void *results,
                        size_t capacity, const tl_source **from)
{
    while (!self->failure) {
        ptrdiff_t count = self->followed
                              ? consume(self, capture, self->followed, decoding, results, capacity)
                              : 0;
        if (count > 0 && from)
            *from = &self->followed->source;
        if (count > 0)
            return count;
        if (!count &&
            !(count = tl_follower_next(capture->follower, &self->followed, &self->feed.input)))
            return 0;
        self->failure = count < 0 ? (int)count : 0;
    }
    return self->failure;
}

static bool next_piece(tl_reader *self, const tl_source_entry *source, bool decoding)
{
    return (!self->is_lane || source == self->only) &&
           (!decoding || tl_chunk_is_in_reach(&self->chunk, source)) &&
           tl_feed_advance(&self->feed, &self->chunk, source->source.id);
}

static ptrdiff_t read_chunks(tl_reader *self, tl_capture *capture, bool decoding, void *results,
                             size_t capacity, const tl_source **from)
{
    while (!self->failure) {
        const tl_source_entry *source =
            self->chunk.buffer ? tl_vector_at(&self->chunk.buffer->sources, self->source) : NULL;
        ptrdiff_t count = 0;
        if (!source) {
            count = next_chunk(self, capture);
            if (!count)
                return 0;
        } else if (self->feeding) {
            count = consume(self, capture, source, decoding, results, capacity);
            if (from)
                *from = &source->source;
            if (count > 0)
                return count;
            self->feeding = false;
        } else if (!(self->feeding = next_piece(self, source, decoding))) {
            self->feed = (tl_feed){0};
            self->source++;
        }
        self->failure = count < 0 ? (int)count : 0;
    }
    return self->failure;
}

static ptrdiff_t read_next(tl_capture *capture, bool decoding, void *results, size_t capacity,
                           const tl_source **from)
{
    if (!results || !capacity)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT, "a batch needs room for one result");
    if (!capture->readers[decoding] &&
        !(capture->readers[decoding] = reader_new(capture, decoding)))
        return tl_fail_memory(&capture->error);

    tl_reader *self = capture->readers[decoding];
    if (capture->follower)
        return follow(self, capture, decoding, results, capacity, from);
    return read_chunks(self, capture, decoding, results, capacity, from);
}

ptrdiff_t tl_reader_read_lane(tl_reader *self, tl_capture *capture, tl_element *elements,
                              size_t capacity, const tl_origin **origin)
{
    ptrdiff_t count = read_chunks(self, capture, true, elements, capacity, NULL);
    if (count > 0)
        *origin = &self->consumers.items->decoder->origin;
    return count;
}

ptrdiff_t tl_reader_elements(tl_capture *capture, tl_element *elements, size_t capacity,
                             const tl_origin **origin)
{
    const tl_source *source = NULL;
    ptrdiff_t count = read_next(capture, true, elements, capacity, &source);
    if (count > 0 && source)
        *origin = &capture->readers[true]->consumers.items[source->index].decoder->origin;
    return count;
}

int tl_reader_visit(tl_capture *capture, const tl_visitor *visitor)
{
    enum { BATCH = 256 };
    tl_element batch[BATCH];
    void *state = malloc(visitor->state_size);
    int status = state ? TL_OK : tl_fail_memory(&capture->error);
    while (status == TL_OK) {
        const tl_origin *origin = NULL;
        ptrdiff_t count = tl_reader_elements(capture, batch, BATCH, &origin);
        if (count <= 0 || !origin) {
            status = (int)count;
            break;
        }
        memset(state, 0, visitor->state_size);
        status = visitor->visit(visitor->user, state, origin, batch, (size_t)count);
        status = status ? status : visitor->finish(visitor->user, state, origin->source);
        status = status ? status : visitor->merge(visitor->user, state, origin->source);
        visitor->release(visitor->user, state);
        if (status < 0)
            tl_fail(&capture->error, status, "%s", tl_status_text(status));
    }
    free(state);
    return status;
}

ptrdiff_t tl_reader_packets(tl_capture *capture, tl_packet *packets, size_t capacity,
                            const tl_source **source)
{
    return read_next(capture, false, packets, capacity, source);
}
