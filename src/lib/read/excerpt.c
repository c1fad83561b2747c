#include "read/excerpt.h"

#include "error.h"
#include "read/chunk.h"
#include "read/source_decoder.h"

enum { BATCH = 2048, ENDED = 1 };

/* Frames lie as they did after the last slip that the whole reading found. */
static uint64_t frame_before(const tl_buffer_entry *buffer, size_t index, uint64_t offset)
{
    const tl_extent *extents = buffer->extents.items;
    while (index && !extents[index - 1].last)
        index--;
    uint64_t frame = extents[index].offset ? extents[index].offset : buffer->first_frame;
    for (size_t i = 0; i < buffer->slips.count; i++)
        if (buffer->slips.items[i].to <= offset)
            frame = TL_MAX(frame, buffer->slips.items[i].to);
    return frame;
}

static void place_cursor(tl_excerpt *self, tl_buffer_cursor *cursor)
{
    const tl_buffer_entry *buffer = self->source->buffer;
    const tl_extent *extents = buffer->extents.items;
    unsigned framing = buffer->buffer.framing;
    size_t index = 0;
    while (index + 1 < buffer->extents.count &&
           self->offset - extents[index].offset >= extents[index].length)
        index++;
    uint64_t before = TL_MIN(self->offset - extents[index].offset, extents[index].length);
    while (before < self->lead && index)
        before += extents[--index].length;
    uint64_t done = before - TL_MIN(before, self->lead);
    /* Frames are judged block by block, so the blocks must be those of a whole reading. */
    if (framing != TL_FRAMING_NONE)
        done -= done % tl_grid_of(buffer).block;
    self->is_from_start = !index && !done;

    tl_known_ids_list(&cursor->known, buffer);
    cursor->extent = index;
    cursor->done = done;
    cursor->id = TL_ID_UNKNOWN;
    cursor->is_in_order = framing == TL_FRAMING_TPIU || framing == TL_FRAMING_DSTREAM;
    cursor->next_frame = frame_before(buffer, index, extents[index].offset + done);
}

static int decode_chunk(const tl_excerpt *self, tl_source_decoder *decoder, const tl_chunk *chunk,
                        tl_error *error)
{
    tl_element batch[BATCH];
    ptrdiff_t count = 0;
    tl_source_decoder_enter(decoder, chunk->extent);
    for (tl_feed feed = {0}; !count && tl_feed_advance(&feed, chunk, self->source->source.id);)
        while ((count = tl_source_decoder_read(decoder, &feed.input, batch, BATCH)) > 0)
            if (!self->take(self->user, &decoder->origin, batch, (size_t)count))
                return ENDED;
    return count ? tl_fail(error, (int)count, "%s", tl_status_text((int)count)) : TL_OK;
}

static int decode(const tl_excerpt *self, tl_chunk_iterator *iterator, tl_source_decoder *decoder,
                  tl_error *error)
{
    tl_chunk chunk = {0};
    int status = TL_OK;
    if (tl_filter_counts(&self->source->capture->filter))
        decoder->time = self->count;
    tl_source_decoder_share(decoder, self->cache);
    while (!status && !chunk.is_final &&
           (status = tl_chunk_iterator_next(iterator, self->source->capture, &chunk, error)) > 0) {
        status = tl_chunk_load(&chunk, error);
        status = status ? status : tl_chunk_inherit(&chunk, error);
        status = status ? status : decode_chunk(self, decoder, &chunk, error);
    }
    tl_chunk_release(&chunk);
    return TL_MIN(status, TL_OK);
}

int tl_excerpt_read(tl_excerpt *self, tl_error *error)
{
    tl_chunk_iterator iterator = {.only = self->source->buffer};
    tl_source_decoder *decoder = tl_source_decoder_new(self->source, 0);
    int status;
    if (decoder && tl_vector_extend(&iterator.cursors, 1)) {
        place_cursor(self, iterator.cursors.items);
        status = decode(self, &iterator, decoder, error);
    } else {
        status = tl_fail_memory(error);
    }
    tl_chunk_iterator_release(&iterator);
    tl_source_decoder_free(decoder);
    return status;
}
