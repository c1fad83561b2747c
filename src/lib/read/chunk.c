#include "read/chunk.h"

#include "array.h"
#include "error.h"
#include "model/interrupt.h"

#include <string.h>

/* Joining costs about one sync period for each source, which should stay a small share. */
enum { LEAST_SIZE = 128 << 10, SIZE_PER_SOURCE = 32 << 10, LONG_FACTOR = 3 };
/* With fewer long chunks than this, touching their memory costs more than they save. */
enum { LEAST_LONG_CHUNKS = 48 };
enum { FRAME = TL_FRAME_BYTES, LEAST_PROBED = 8 << 10 };

static size_t chunk_size(const tl_chunk_iterator *iterator, const tl_buffer_entry *buffer,
                         const tl_buffer_cursor *cursor)
{
    if (iterator->size)
        return iterator->size;
    /* One thread reads a small buffer, and then touching new memory is what takes the time. */
    if (iterator->long_chunks && buffer->buffer.length < TL_SMALL_BUFFER)
        return SIZE_PER_SOURCE;
    size_t size = TL_MAX(cursor->known.count * SIZE_PER_SOURCE, LEAST_SIZE);
    if (iterator->long_chunks)
        size = (size_t)TL_MAX(TL_MIN(buffer->buffer.length / LEAST_LONG_CHUNKS, size * LONG_FACTOR),
                              size);
    return TL_MIN(size - size % tl_grid_of(buffer).block, TL_DEFORMAT_WINDOW);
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

/* It reads up to `ahead` more bytes than the input has, as far as the extent goes. */
static int read_bytes(tl_chunk *chunk, size_t ahead, tl_error *error)
{
    tl_input *input = &chunk->input;
    if (input->next)
        return TL_OK;
    ahead = input->last ? 0 : ahead;
    uint64_t skip = input->offset - chunk->extent->offset;
    size_t size = (size_t)TL_MIN(input->left + ahead, chunk->extent->length - skip);
    uint8_t *bytes = tl_array_reserve(chunk->bytes, &chunk->capacity, size + FRAME, 1);
    if (!bytes)
        return tl_fail_memory(error);
    input->next = chunk->bytes = bytes;
    ptrdiff_t got = read_extent(chunk->extent, skip, bytes, size, error);
    if (got < 0)
        return (int)got;
    chunk->size = (size_t)got;
    input->last |= chunk->size < input->left;
    input->left = TL_MIN(input->left, chunk->size);
    return TL_OK;
}

static void drop_splitter(tl_buffer_cursor *cursor)
{
    tl_splitter_free(cursor->splitter);
    cursor->splitter = NULL;
}

static int load_in_order(tl_chunk *chunk, bool is_urgent, tl_error *error)
{
    tl_buffer_cursor *cursor = chunk->cursor;
    int status = read_bytes(chunk, 0, error);
    chunk->loaded = true;
    if (status != TL_OK)
        return status;
    if (!cursor->splitter)
        cursor->splitter = tl_splitter_new(chunk->buffer, &cursor->known);
    if (!cursor->splitter ||
        !tl_splitter_push(cursor->splitter, chunk->input, is_urgent, &chunk->split))
        return tl_fail_memory(error);
    if (chunk->input.last)
        drop_splitter(cursor);
    return TL_OK;
}

static bool must_go_in_order(const tl_buffer_entry *buffer)
{
    unsigned framing = buffer->buffer.framing;
    bool has_stream = false;
    for (size_t i = 0; framing == TL_FRAMING_FRAMES && i < buffer->extents.count; i++)
        has_stream |= buffer->extents.items[i].file->is_stream;
    return has_stream || framing == TL_FRAMING_TPIU || framing == TL_FRAMING_DSTREAM;
}

static void start_cursor(tl_buffer_cursor *cursor, const tl_buffer_entry *buffer)
{
    tl_known_ids_list(&cursor->known, buffer);
    cursor->id = TL_ID_UNKNOWN;
    cursor->is_in_order = must_go_in_order(buffer);
}

void tl_capture_zero_counters(tl_capture *capture)
{
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        buffer->buffer.bytes_read = buffer->slips.count = 0;
        buffer->first_stray = UINT64_MAX;
        memset(buffer->id_bytes, 0, sizeof buffer->id_bytes);
    }
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_source_entry *entry = capture->sources.items[i];
        entry->source.bytes = entry->forgotten = 0;
        memset(entry->skipped, 0, sizeof entry->skipped);
    }
}

bool tl_chunk_iterator_start(tl_chunk_iterator *iterator, tl_capture *capture)
{
    *iterator = (tl_chunk_iterator){0};
    if (!tl_vector_extend(&iterator->cursors, capture->buffers.count))
        return false;
    for (size_t i = 0; i < capture->buffers.count; i++) {
        start_cursor(&iterator->cursors.items[i], capture->buffers.items[i]);
        iterator->cursors.items[i].late.can_wait = !capture->options.pipe_wait_ms;
    }
    tl_capture_zero_counters(capture);
    return true;
}

void tl_chunk_iterator_release(tl_chunk_iterator *iterator)
{
    for (size_t i = 0; i < iterator->cursors.count; i++) {
        drop_splitter(&iterator->cursors.items[i]);
        tl_late_release(&iterator->cursors.items[i].late);
    }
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

/* Moves back from the part's start to a multiple of `step` in its extent. */
static void move_cursor(tl_buffer_cursor *cursor, const tl_buffer_entry *buffer, tl_part part,
                        size_t step)
{
    const tl_extent *extents = buffer->extents.items;
    cursor->end = part.to;
    if (part.from >= part.to)
        cursor->extent = buffer->extents.count;
    if (part.from >= part.to || !part.from)
        return;
    TL_COUNT_WHILE(cursor->extent, buffer->extents.count, i,
                   extents[i].offset + extents[i].length <= part.from);
    if (cursor->extent == buffer->extents.count)
        return;
    const tl_extent *extent = &extents[cursor->extent];
    cursor->done = (part.from - extent->offset) / step * step;
    uint64_t start = extent->offset + cursor->done;
    /* Frames are taken to be in step since the last break. If not, the usual checks find them. */
    while (extent != extents && !extent[-1].last)
        extent--;
    uint64_t first = extent->offset ? extent->offset : buffer->first_frame;
    cursor->next_frame = start + (first - start) % FRAME;
}

tl_part tl_buffer_reach(const tl_buffer_entry *buffer)
{
    tl_part all = {UINT64_MAX, 0};
    for (size_t i = 0; i < buffer->sources.count; i++) {
        tl_part own = tl_source_reach(&buffer->sources.items[i]->source);
        if (own.from < own.to)
            all = (tl_part){TL_MIN(all.from, own.from), TL_MAX(all.to, own.to)};
    }
    return buffer->sources.count ? all : (tl_part){0, UINT64_MAX};
}

tl_part tl_source_reach(const tl_source *source)
{
    const tl_source_entry *entry = tl_source_entry_of(source);
    return entry->is_limited ? entry->reach : (tl_part){0, UINT64_MAX};
}

void tl_chunk_iterator_limit(tl_chunk_iterator *iterator, const tl_capture *capture)
{
    for (size_t i = 0; i < iterator->cursors.count; i++) {
        const tl_buffer_entry *buffer = capture->buffers.items[i];
        tl_buffer_cursor *cursor = &iterator->cursors.items[i];
        tl_part part = tl_buffer_reach(buffer);
        /* Where the order of the sources' turns shows, the chunks must be those of a whole reading.
         * A port's blocks count from its first byte. */
        if (!iterator->long_chunks && cursor->is_in_order && buffer->sources.count > 1 &&
            part.from < part.to)
            part.from = 0;
        move_cursor(cursor, buffer, part,
                    iterator->long_chunks ? tl_grid_of(buffer).block
                                          : chunk_size(iterator, buffer, cursor));
        if (iterator->follows_ranks && part.from)
            cursor->rank = rank_at(buffer, part.from);
    }
}

bool tl_chunk_iterator_start_part(tl_chunk_iterator *iterator, tl_buffer_entry *buffer,
                                  tl_part part, size_t size)
{
    tl_chunk_iterator_release(iterator);
    *iterator = (tl_chunk_iterator){.only = buffer, .size = size};
    if (!tl_vector_extend(&iterator->cursors, 1))
        return false;
    start_cursor(iterator->cursors.items, buffer);
    move_cursor(iterator->cursors.items, buffer, part, size);
    return true;
}

static tl_buffer_entry *choose_buffer(tl_chunk_iterator *iterator, const tl_capture *capture)
{
    const tl_buffer_cursor *cursors = iterator->cursors.items;
    if (iterator->only)
        return cursors->extent == iterator->only->extents.count ? NULL : iterator->only;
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

/* Ends a chunk at the first hole of its file that it reaches. Returns whether it has, and then
 * moves the cursor past the hole. */
static bool stop_at_hole(tl_chunk *chunk)
{
    tl_buffer_cursor *cursor = chunk->cursor;
    const tl_extent *extent = chunk->extent;
    uint64_t position = extent->position + cursor->done;
    const tl_hole *hole = tl_holes_find(extent->file->holes, position + cursor->is_after_hole);
    cursor->is_after_hole = hole && hole->from <= position + chunk->input.left;
    if (!cursor->is_after_hole)
        return false;
    chunk->input.left = (size_t)(TL_MAX(hole->from, position) - position);
    chunk->input.last = true;
    cursor->done = TL_MIN(hole->to - extent->position, extent->length);
    return true;
}

int tl_chunk_iterator_next(tl_chunk_iterator *iterator, tl_capture *capture, tl_chunk *chunk,
                           tl_error *error)
{
    if (tl_capture_check_interrupt(capture, error) != TL_OK)
        return TL_ERROR_INTERRUPTED;
    tl_buffer_entry *buffer = choose_buffer(iterator, capture);
    if (!buffer)
        return 0;

    tl_buffer_cursor *cursor = &iterator->cursors.items[iterator->only ? 0 : buffer->buffer.index];
    const tl_extent *extent = &buffer->extents.items[cursor->extent];
    uint64_t rest = extent->length - cursor->done;
    uint64_t wait_ms = extent->file->is_stream ? capture->options.pipe_wait_ms : 0;
    chunk->buffer = buffer;
    chunk->cursor = cursor;
    chunk->extent = extent;
    uint64_t start = extent->offset + cursor->done;
    size_t size = (size_t)TL_MIN(chunk_size(iterator, buffer, cursor), rest);
    size_t block = tl_grid_of(buffer).block;
    if (start < cursor->end && cursor->end - start < size)
        size = TL_MIN(size, (size_t)(cursor->end - start + block - 1) / block * block);
    bool ends_part = cursor->end && start + size >= cursor->end;
    if (size)
        size = tl_file_await(extent->file, extent->position + cursor->done, 1, size, wait_ms);
    chunk->input = (tl_input){.left = size, .offset = start, .last = size == rest && extent->last};
    chunk->loaded = false;
    bool has_hole = stop_at_hole(chunk);

    int status = TL_OK;
    if (cursor->is_in_order)
        status = load_in_order(chunk, wait_ms || ends_part, error);
    else if (extent->file->is_stream)
        status = read_bytes(chunk, 0, error);

    cursor->done += has_hole ? 0 : size;
    if (cursor->done == extent->length || (chunk->input.last && !has_hole)) {
        cursor->extent++;
        cursor->done = cursor->is_after_hole = false;
    }
    if (ends_part && !has_hole)
        cursor->extent = buffer->extents.count;
    chunk->is_final = cursor->extent == buffer->extents.count;
    if (iterator->follows_ranks)
        cursor->rank = rank_at(buffer, chunk->input.offset + size);
    return status == TL_OK ? 1 : status;
}

static uint64_t end_of(const tl_chunk *chunk)
{
    return chunk->input.offset + chunk->input.left;
}

/* Whether its bytes continue none before them. */
static bool starts_anew(const tl_chunk *chunk)
{
    return chunk->input.offset == chunk->extent->offset &&
           (chunk->extent == chunk->buffer->extents.items || chunk->extent[-1].last);
}

/* Returns where its first frame starts. Before its turn to inherit, that is only a guess. */
static uint64_t find_first_frame(const tl_chunk *chunk)
{
    uint64_t start = chunk->input.offset;
    if (starts_anew(chunk))
        return start ? start : chunk->buffer->first_frame;
    uint64_t next = atomic_load_explicit(&chunk->cursor->next_frame, memory_order_relaxed);
    return next >= start ? next : start + (next - start) % FRAME;
}

/* Returns the chunk's frames, the last of which may go on in the next extents. */
static int list_frames(tl_chunk *chunk, bool needs_sequel, tl_frames *frames, tl_error *error)
{
    size_t size = chunk->size;
    const tl_extent *extent = chunk->extent;
    bool is_at_end = chunk->input.offset + size == extent->offset + extent->length;
    while (needs_sequel && is_at_end && !extent->last && size < chunk->size + FRAME) {
        extent++;
        size_t wanted = (size_t)TL_MIN(extent->length, chunk->size + FRAME - size);
        ptrdiff_t got = read_extent(extent, 0, chunk->bytes + size, wanted, error);
        if (got < 0)
            return (int)got;
        size += wanted;
    }
    if (!chunk->deformatter && !(chunk->deformatter = tl_deformatter_new(NULL, error)))
        return TL_ERROR_MEMORY;
    tl_deformatter_reset(chunk->deformatter);
    *frames = (tl_frames){{chunk->bytes, size}, chunk->input.offset,      NULL,
                          chunk->deformatter,   chunk->first_frame,       chunk->first_frame,
                          starts_anew(chunk),   tl_grid_of(chunk->buffer)};
    return TL_OK;
}

/* A probe would be a large share of a short extent, of which a recording can have very many. */
static tl_check check_for(const tl_chunk *chunk, uint64_t block_size)
{
    return chunk->buffer->trusts_frames || !chunk->cursor->known.count ? TL_CHECK_NOTHING
           : block_size >= LEAST_PROBED || chunk->is_final             ? TL_CHECK_BOTH
                                                                       : TL_CHECK_IDS;
}

/* Makes the same checks as tl_split_add_block(), but has the IDs from the pieces. */
static bool may_have_slip(tl_chunk *chunk, const tl_frames *frames)
{
    tl_split *split = &chunk->split;
    bool is_present[TL_ID_COUNT] = {false};
    for (size_t i = 0; i < split->pieces.count; i++)
        is_present[split->pieces.items[i].id] = true;
    if (check_for(chunk, 0) == TL_CHECK_NOTHING)
        return false;
    if (tl_ids_are_suspect(&chunk->cursor->known, is_present))
        return true;
    for (uint64_t start = chunk->input.offset, end; start < end_of(chunk); start = end) {
        end = TL_MIN(start + frames->grid.block, end_of(chunk));
        uint64_t from = TL_MAX(frames->next, start + (frames->next - start) % FRAME);
        if (from >= end || check_for(chunk, end - start) != TL_CHECK_BOTH)
            continue;
        tl_block block = tl_frames_block(frames, from, end, chunk->input.offset + chunk->size);
        if (tl_block_has_bad_packets(&split->fitter, &block, frames->grid.probe) &&
            tl_block_find_slip(&split->fitter, &block, &(tl_slip){0}))
            return true;
    }
    return false;
}

/* Splits all its frames at once, and notes whether they may be out of step. */
static int split_quickly(tl_chunk *chunk, tl_error *error)
{
    tl_frames frames;
    uint64_t first = chunk->first_frame = chunk->next_frame = find_first_frame(chunk);
    int status = list_frames(chunk, (end_of(chunk) - first) % FRAME, &frames, error);
    chunk->is_suspect = false;
    if (status != TL_OK || first >= end_of(chunk))
        return status;
    size_t skip = (size_t)(first - frames.first);
    size_t size = TL_MIN(chunk->input.left + FRAME - 1, frames.bytes.size) - skip;
    size -= size % FRAME;
    tl_split_add_frames(&chunk->split, chunk->deformatter,
                        (tl_input){chunk->bytes + skip, size, first, NULL, false});
    chunk->next_frame += size;
    chunk->is_suspect = may_have_slip(chunk, &frames);
    return TL_OK;
}

static int split_carefully(tl_chunk *chunk, tl_error *error)
{
    tl_frames frames;
    chunk->first_frame = find_first_frame(chunk);
    int status = list_frames(chunk, true, &frames, error);
    if (status != TL_OK)
        return status;
    if (!tl_split_start(&chunk->split, &chunk->cursor->known, frames.bytes.size))
        return tl_fail_memory(error);
    for (uint64_t start = chunk->input.offset, end; start < end_of(chunk); start = end) {
        end = TL_MIN(start + frames.grid.block, end_of(chunk));
        frames.trusted = frames.next;
        tl_split_add_block(&chunk->split, &frames, end, chunk->input.offset + chunk->size,
                           check_for(chunk, end - start));
    }
    chunk->next_frame = frames.next;
    return TL_OK;
}

int tl_chunk_load(tl_chunk *chunk, tl_error *error)
{
    bool is_framed = chunk->buffer->buffer.framing != TL_FRAMING_NONE;
    int status = read_bytes(chunk, is_framed ? TL_BLOCK_AHEAD : 0, error);
    if (status != TL_OK || chunk->loaded)
        return status;
    tl_split_start(&chunk->split, &chunk->cursor->known, 0);
    if (is_framed)
        return split_quickly(chunk, error);
    const tl_source_entry *source = tl_vector_at(&chunk->buffer->sources, 0);
    tl_piece whole = {chunk->input, 0, source ? source->source.id % TL_ID_UNKNOWN : 0};
    chunk->loaded = true;
    return tl_vector_add(&chunk->split.pieces, whole) ? TL_OK : tl_fail_memory(error);
}

int tl_chunk_inherit(tl_chunk *chunk, tl_error *error)
{
    if (chunk->loaded)
        return TL_OK;
    tl_buffer_cursor *cursor = chunk->cursor;
    tl_pieces *pieces = &chunk->split.pieces;
    int status = chunk->is_suspect || chunk->first_frame != find_first_frame(chunk)
                     ? split_carefully(chunk, error)
                     : TL_OK;
    if (status != TL_OK)
        return status;
    if (chunk->input.last)
        tl_split_add_break(&chunk->split);

    for (size_t i = 0; i < pieces->count; i++) {
        tl_piece *piece = &pieces->items[i];
        if (piece->input.last)
            cursor->id = TL_ID_UNKNOWN;
        else if (piece->id == TL_ID_UNKNOWN)
            piece->id = cursor->id;
    }
    unsigned last_id = tl_deformatter_id(chunk->deformatter);
    cursor->id = last_id == TL_ID_UNKNOWN || chunk->input.last ? cursor->id : last_id;
    atomic_store_explicit(&cursor->next_frame,
                          chunk->input.last ? end_of(chunk) : chunk->next_frame,
                          memory_order_relaxed);
    return tl_split_failed(&chunk->split) ? tl_fail_memory(error) : TL_OK;
}

int tl_chunk_count(const tl_chunk *chunk, tl_error *error)
{
    chunk->buffer->buffer.bytes_read += chunk->input.left;
    return tl_split_count(&chunk->split, chunk->buffer) ? TL_OK : tl_fail_memory(error);
}

void tl_chunk_release(tl_chunk *chunk)
{
    free(chunk->bytes);
    tl_split_release(&chunk->split);
    tl_deformatter_free(chunk->deformatter);
}

bool tl_feed_advance(tl_feed *feed, const tl_chunk *chunk, unsigned id)
{
    const tl_pieces *pieces = &chunk->split.pieces;
    while (feed->next_piece < pieces->count) {
        const tl_piece *piece = &pieces->items[feed->next_piece++];
        if (piece->id == id % TL_ID_UNKNOWN || (piece->id == TL_ID_UNKNOWN && piece->input.last)) {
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
