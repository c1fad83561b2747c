#include "read/chunk.h"

#include "array.h"
#include "error.h"

#include <string.h>

/* Joining costs about one sync period for each source, which should stay a small share. */
enum { LEAST_SIZE = 128 << 10, SIZE_PER_SOURCE = 32 << 10, LONG_FACTOR = 4, FRAME_SIZE = 16 };

static size_t chunk_size(const tl_chunk_iterator *iterator, const tl_buffer_entry *buffer)
{
    /* One thread reads a small buffer, and then touching new memory is what takes the time. */
    if (iterator->long_chunks && buffer->buffer.length < TL_SMALL_BUFFER)
        return SIZE_PER_SOURCE;
    size_t size = buffer->sources.count * SIZE_PER_SOURCE;
    size = (size < LEAST_SIZE ? LEAST_SIZE : size) * (iterator->long_chunks ? LONG_FACTOR : 1);
    return size < TL_DEFORMAT_WINDOW ? size : TL_DEFORMAT_WINDOW;
}

static ptrdiff_t read_extent(const tl_extent *extent, uint64_t skip, void *bytes, size_t size,
                             tl_error *error)
{
    ptrdiff_t got = tl_file_read(extent->file, extent->position + skip, bytes, size);
    if (got < 0)
        return tl_fail(error, TL_ERROR_IO, "%s: %s", extent->file->path, strerror((int)-got));
    if ((size_t)got < size && !extent->file->is_stream)
        return tl_fail(error, TL_ERROR_IO, "%s: it became shorter while it was being read",
                       extent->file->path);
    return got;
}

static int read_bytes(tl_chunk *chunk, tl_error *error)
{
    tl_input *input = &chunk->input;
    if (input->next)
        return TL_OK;
    uint8_t *bytes = tl_array_reserve(chunk->bytes, &chunk->capacity, input->left + 1, 1);
    if (!bytes)
        return tl_fail_memory(error);
    input->next = chunk->bytes = bytes;
    ptrdiff_t got = read_extent(chunk->extent, input->offset - chunk->extent->offset, bytes,
                                input->left, error);
    if (got < 0)
        return (int)got;
    input->last |= (size_t)got < input->left;
    input->left = (size_t)got;
    return TL_OK;
}

static int add_piece(tl_chunk *chunk, tl_piece piece, tl_error *error)
{
    return tl_vector_add(&chunk->pieces, piece) ? TL_OK : tl_fail_memory(error);
}

static int deformat(tl_chunk *chunk, tl_deformatter **deformatter, tl_error *error)
{
    tl_deformatter_options options = {sizeof options, chunk->buffer->buffer.framing, 0};
    if (!*deformatter && !(*deformatter = tl_deformatter_new(&options, error)))
        return TL_ERROR_MEMORY;

    tl_input input = chunk->input;
    tl_piece piece;
    bool broken = false;
    int status;
    input.last = false;
    while ((status = tl_deformatter_read(*deformatter, &input, &piece)) > 0) {
        /* One break for all sources is enough, and also reaches those with no bytes here. */
        broken |= piece.input.last;
        piece.input.last &= piece.id == TL_ID_UNKNOWN;
        if ((piece.input.left || piece.input.last) && add_piece(chunk, piece, error) != TL_OK)
            return TL_ERROR_MEMORY;
    }
    if (status < 0)
        return tl_fail_memory(error);
    chunk->last_id = tl_deformatter_id(*deformatter);
    if (chunk->last_id == TL_ID_UNKNOWN && !broken)
        chunk->last_id = TL_ID_COUNT;
    if (!chunk->input.last)
        return TL_OK;
    chunk->last_id = TL_ID_UNKNOWN;
    return add_piece(chunk, (tl_piece){.input.last = true, .id = TL_ID_UNKNOWN}, error);
}

/* Makes the pieces independent of the deformatter, which goes on to the next chunk. */
static int copy_pieces(tl_chunk *chunk, tl_error *error)
{
    size_t room = chunk->input.left + FRAME_SIZE;
    uint8_t *bytes = tl_array_reserve(chunk->bytes, &chunk->capacity, room, 1);
    if (bytes)
        chunk->bytes = bytes;
    uint32_t *places = bytes ? realloc(chunk->places, room * sizeof *places) : NULL;
    if (!places)
        return tl_fail_memory(error);
    chunk->places = places;
    for (size_t i = 0; i < chunk->pieces.count; i++) {
        tl_input *input = &chunk->pieces.items[i].input;
        if (!input->left)
            continue;
        input->next = memcpy(bytes, input->next, input->left);
        input->places = memcpy(places, input->places, input->left * sizeof *places);
        bytes += input->left;
        places += input->left;
    }
    return TL_OK;
}

static void drop_deformatter(tl_buffer_cursor *cursor)
{
    tl_deformatter_free(cursor->deformatter);
    cursor->deformatter = NULL;
}

static int load_in_order(tl_buffer_cursor *cursor, tl_chunk *chunk, tl_error *error)
{
    int status = read_bytes(chunk, error);
    if (status == TL_OK)
        status = deformat(chunk, &cursor->deformatter, error);
    if (status == TL_OK)
        status = copy_pieces(chunk, error);
    if (chunk->input.last)
        drop_deformatter(cursor);
    chunk->loaded = true;
    return status;
}

bool tl_chunk_iterator_start(tl_chunk_iterator *iterator, tl_capture *capture)
{
    *iterator = (tl_chunk_iterator){0};
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        buffer->buffer.bytes_read = 0;
        memset(buffer->id_bytes, 0, sizeof buffer->id_bytes);
        tl_vector_add(&iterator->cursors, (tl_buffer_cursor){.id = TL_ID_UNKNOWN});
    }
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_source_entry *entry = capture->sources.items[i];
        entry->source.bytes = 0;
        memset(entry->skipped, 0, sizeof entry->skipped);
    }
    return !iterator->cursors.failed;
}

void tl_chunk_iterator_release(tl_chunk_iterator *iterator)
{
    for (size_t i = 0; i < iterator->cursors.count; i++)
        drop_deformatter(&iterator->cursors.items[i]);
    tl_vector_release(&iterator->cursors);
}

/* Returns the lowest rank among the slices that have not ended by an offset. */
static uint64_t rank_at(const tl_buffer_entry *buffer, uint64_t offset)
{
    uint64_t rank = UINT64_MAX;
    for (size_t i = 0; i < buffer->sources.count; i++) {
        const tl_outline *outline = &buffer->sources.items[i]->outline;
        size_t next;
        TL_COUNT_WHILE(next, outline->slices.count, k, outline->slices.items[k].offset <= offset);
        next -= next && outline->slices.items[next - 1].break_offset >= offset;
        if (next < outline->slices.count)
            rank = TL_MIN(rank, outline->slices.items[next].rank);
    }
    return rank;
}

static tl_buffer_entry *choose_buffer(tl_chunk_iterator *iterator, const tl_capture *capture)
{
    const tl_buffer_cursor *cursors = iterator->cursors.items;
    tl_buffer_entry *chosen = NULL;
    for (size_t i = iterator->first_unfinished;
         i < iterator->cursors.count && (!chosen || iterator->follows_ranks); i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        if (cursors[i].extent == buffer->extents.count)
            iterator->first_unfinished += !chosen;
        else if (!chosen || cursors[i].rank < cursors[chosen->buffer.index].rank)
            chosen = buffer;
    }
    return chosen;
}

int tl_chunk_iterator_next(tl_chunk_iterator *iterator, tl_capture *capture, tl_chunk *chunk,
                           tl_error *error)
{
    tl_buffer_entry *buffer = choose_buffer(iterator, capture);
    if (!buffer)
        return 0;

    tl_buffer_cursor *cursor = &iterator->cursors.items[buffer->buffer.index];
    const tl_extent *extent = &buffer->extents.items[cursor->extent];
    uint64_t rest = extent->length - cursor->done;
    size_t size = chunk_size(iterator, buffer);
    size = rest < size ? (size_t)rest : size;
    chunk->buffer = buffer;
    chunk->extent = extent;
    chunk->input = (tl_input){.left = size,
                              .offset = extent->offset + cursor->done,
                              .last = size == rest && extent->last};
    chunk->pieces.count = 0;
    chunk->loaded = false;

    unsigned framing = buffer->buffer.framing;
    bool splits_frames = !extent->last && extent->length % FRAME_SIZE;
    int status = TL_OK;
    if (framing != TL_FRAMING_NONE &&
        (framing != TL_FRAMING_FRAMES || splits_frames || cursor->deformatter))
        status = load_in_order(cursor, chunk, error);
    else if (extent->file->is_stream)
        status = read_bytes(chunk, error);

    cursor->done += size;
    if (size == rest || chunk->input.last) {
        cursor->extent++;
        cursor->done = 0;
    }
    if (iterator->follows_ranks)
        cursor->rank = rank_at(buffer, chunk->input.offset + size);
    return status == TL_OK ? 1 : status;
}

int tl_chunk_load(tl_chunk *chunk, tl_error *error)
{
    int status = read_bytes(chunk, error);
    if (status != TL_OK || chunk->loaded)
        return status;
    if (chunk->buffer->buffer.framing == TL_FRAMING_NONE) {
        const tl_source_entry *source = tl_vector_at(&chunk->buffer->sources, 0);
        chunk->last_id = TL_ID_UNKNOWN;
        return add_piece(
            chunk, (tl_piece){chunk->input, 0, source ? source->source.id % TL_ID_UNKNOWN : 0},
            error);
    }
    if (chunk->deformatter)
        tl_deformatter_reset(chunk->deformatter);
    return deformat(chunk, &chunk->deformatter, error);
}

void tl_chunk_inherit_id(tl_chunk *chunk, tl_chunk_iterator *iterator)
{
    unsigned *id = &iterator->cursors.items[chunk->buffer->buffer.index].id;
    tl_piece *first = chunk->pieces.items;
    if (chunk->pieces.count && first->id == TL_ID_UNKNOWN && !first->input.last)
        first->id = *id;
    *id = chunk->last_id == TL_ID_COUNT ? *id : chunk->last_id;
}

void tl_chunk_count(const tl_chunk *chunk)
{
    tl_buffer_entry *buffer = chunk->buffer;
    buffer->buffer.bytes_read += chunk->input.left;
    for (size_t i = 0; i < chunk->pieces.count; i++)
        buffer->id_bytes[chunk->pieces.items[i].id] += chunk->pieces.items[i].input.left;
    for (size_t i = 0; i < buffer->sources.count; i++) {
        tl_source *source = &buffer->sources.items[i]->source;
        source->bytes = buffer->id_bytes[source->id % TL_ID_UNKNOWN];
    }
}

void tl_chunk_release(tl_chunk *chunk)
{
    free(chunk->bytes);
    tl_vector_release(&chunk->pieces);
    free(chunk->places);
    tl_deformatter_free(chunk->deformatter);
}

bool tl_feed_advance(tl_feed *feed, const tl_chunk *chunk, unsigned id)
{
    while (feed->next_piece < chunk->pieces.count) {
        const tl_piece *piece = &chunk->pieces.items[feed->next_piece++];
        if (piece->id == id % TL_ID_UNKNOWN || piece->input.last) {
            feed->input = piece->input;
            return true;
        }
    }
    return false;
}

ptrdiff_t tl_capture_read_bytes(tl_capture *capture, const tl_buffer *buffer, uint64_t offset,
                                void *bytes, size_t size)
{
    const tl_buffer_entry *entry = tl_vector_at(&capture->buffers, buffer->index);
    if (!entry)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT, "the buffer is another capture's");
    /* The extents of a log have their offsets in the file, so only their lengths count here. */
    size_t done = 0;
    uint64_t start = 0;
    for (size_t i = 0; i < entry->extents.count && done < size; i++) {
        const tl_extent *extent = &entry->extents.items[i];
        uint64_t skip = offset + done - start;
        start += extent->length;
        if (skip >= extent->length)
            continue;
        size_t wanted =
            extent->length - skip < size - done ? (size_t)(extent->length - skip) : size - done;
        ptrdiff_t got = read_extent(extent, skip, (uint8_t *)bytes + done, wanted, &capture->error);
        if (got < 0)
            return got;
        done += (size_t)got;
    }
    return (ptrdiff_t)done;
}
