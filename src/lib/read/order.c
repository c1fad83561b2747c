#include "read/order.h"

#include "error.h"
#include "model/ring.h"
#include "read/epoch.h"
#include "read/seam.h"

#include <inttypes.h>

enum { FRAME = 16, WORD = 4, PAGE = 4096 };

/* A pipe that has ended this soon is still all in memory. */
enum { SHORT_PIPE = 1 << 20 };

/* A long pipe has no end to look at, and a port's stream has never wrapped. */
static bool can_search(const tl_buffer_entry *entry)
{
    const tl_buffer *buffer = &entry->buffer;
    bool is_whole = entry->extents.count && !entry->extents.items->offset;
    for (size_t i = 0; i < entry->extents.count; i++) {
        const tl_extent *extent = &entry->extents.items[i];
        is_whole &= (!extent->last || i + 1 == entry->extents.count) &&
                    (!extent->file->is_stream || buffer->length <= SHORT_PIPE);
    }
    return is_whole && !entry->trusts_frames &&
           (buffer->framing == TL_FRAMING_FRAMES || buffer->framing == TL_FRAMING_NONE);
}

static int keep_streams(tl_capture *capture, tl_error *error)
{
    int status = tl_capture_keep_streams(capture);
    if (status != TL_OK && error)
        *error = capture->error;
    return status;
}

static void unroll(tl_capture *capture, tl_buffer_entry *buffer, tl_part seam, bool has_wrapped)
{
    uint64_t length = buffer->buffer.length;
    tl_buffer_unroll(capture, buffer,
                     (tl_ring){{has_wrapped ? seam.to : length, length}, {0, seam.from}});
}

static void break_at(tl_capture *capture, tl_buffer_entry *buffer, uint64_t offset)
{
    if (buffer->extents.count != 1 || !offset)
        return;
    tl_extent later = buffer->extents.items[0];
    later.position += offset;
    later.length -= offset;
    buffer->buffer.length = buffer->extents.items[0].length = buffer->restart = offset;
    tl_buffer_add_extent(capture, buffer, later);
}

static int follow_seam(tl_capture *capture, tl_buffer_entry *buffer, tl_seam seam, tl_error *error)
{
    if (seam.kind == TL_SEAM_UNKNOWN)
        tl_buffer_doubt_order(capture, buffer);
    if (seam.kind == TL_SEAM_RESTART)
        break_at(capture, buffer, seam.place.from);
    if (seam.kind != TL_SEAM_WRAP && seam.kind != TL_SEAM_STALE)
        return TL_OK;
    int status = keep_streams(capture, error);
    if (status != TL_OK)
        return status;
    unroll(capture, buffer, seam.place, seam.kind == TL_SEAM_WRAP);
    if (seam.kind == TL_SEAM_STALE)
        tl_buffer_warn_of_stale(capture, buffer, seam.place.from);
    if (seam.is_exact) {
        tl_capture_assume(capture, "%s--write-pointer 0x%" PRIx64,
                          capture->buffers.count == 1
                              ? ""
                              : tl_pool_format(&capture->pool, "--buffer %s ", buffer->buffer.name),
                          seam.place.to);
        return TL_OK;
    }
    tl_capture_lose(capture, "inexact_seam",
                    "%s: the buffer has wrapped near offset 0x%" PRIx64 ", but nothing marks the "
                    "place, so the very end of the run is uncertain; %" PRIu64 " bytes of unknown "
                    "order are left out",
                    buffer->buffer.path, seam.place.from, seam.place.to - seam.place.from);
    tl_capture_suggest(capture, "give_pointer");
    return TL_OK;
}

/* Whether one word fills the buffer from an offset on, as in memory that was cleared. */
static bool is_unwritten(tl_capture *capture, const tl_buffer *buffer, uint64_t offset)
{
    uint8_t bytes[PAGE + WORD];
    for (; offset < buffer->length; offset += PAGE) {
        ptrdiff_t got = tl_capture_read_bytes(capture, buffer, offset, bytes, sizeof bytes);
        if (got < 0 || (got > WORD && memcmp(bytes, bytes + WORD, (size_t)got - WORD) != 0))
            return false;
    }
    return true;
}

/* An ETR's pointer is an address. Its buffer starts on a page, so the seam can show which. Returns
 * whether it does, and then makes the pointer an offset. */
static bool place_address(uint64_t *pointer, tl_seam seam)
{
    uint64_t offset = seam.place.from + (*pointer - seam.place.from) % PAGE;
    if ((seam.kind != TL_SEAM_WRAP && seam.kind != TL_SEAM_STALE) || offset > seam.place.to ||
        offset + PAGE <= seam.place.to || *pointer - offset < 16 * seam.place.to)
        return false;
    *pointer = offset;
    return true;
}

/* A seam that is not marked may be out by up to a period between sync points. */
static bool may_be_at(tl_seam seam, uint64_t offset)
{
    uint64_t slack = seam.is_exact ? 0 : PAGE;
    return offset + slack >= seam.place.from && offset <= seam.place.to + slack;
}

static void check_pointer(tl_capture *capture, const tl_buffer *buffer, uint64_t pointer,
                          tl_seam seam)
{
    if (seam.kind != TL_SEAM_WRAP || may_be_at(seam, pointer))
        return;
    bool counts_words = may_be_at(seam, WORD * pointer);
    tl_capture_warn(capture, "wrong_pointer",
                    "%s: the write pointer 0x%" PRIx64 " is followed, but the trace shows that the "
                    "buffer has wrapped at offset 0x%" PRIx64 "%s",
                    buffer->path, pointer, counts_words ? WORD * pointer : seam.place.to,
                    counts_words ? "; an ETB's pointer counts words, so multiply it by 4" : "");
}

/* The frame that a pointer lies inside is partly new and partly old. */
static tl_part leave_out_frame(tl_capture *capture, const tl_buffer_entry *entry, uint64_t pointer)
{
    const tl_buffer *buffer = &entry->buffer;
    uint64_t phase = (pointer + FRAME - entry->first_frame) % FRAME;
    if (buffer->framing != TL_FRAMING_FRAMES || buffer->length % FRAME || !phase || pointer < phase)
        return (tl_part){pointer, pointer};
    tl_capture_lose(capture, "wrong_pointer",
                    "%s: the write pointer 0x%" PRIx64 " lies inside a frame, which is left out; "
                    "stop and flush the sink before its pointer is read",
                    buffer->path, pointer);
    return (tl_part){pointer - phase, TL_MIN(pointer - phase + FRAME, buffer->length)};
}

static int follow_pointer(tl_capture *capture, tl_buffer_entry *entry, tl_error *error)
{
    const tl_buffer *buffer = &entry->buffer;
    uint64_t pointer = *capture->options.write_pointer;
    int status = pointer ? keep_streams(capture, error) : TL_OK;
    if (status != TL_OK)
        return status;
    tl_seam seam = can_search(entry) ? tl_seam_find(capture, entry) : (tl_seam){0};
    if (pointer > buffer->length && !place_address(&pointer, seam))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "%s: the write pointer 0x%" PRIx64 " lies outside its %" PRIu64
                       " bytes; if it is an address, subtract the buffer's own",
                       buffer->path, pointer, buffer->length);
    check_pointer(capture, buffer, pointer, seam);
    if (!pointer || pointer == buffer->length)
        return TL_OK;
    bool is_clear = buffer->length - pointer >= FRAME && is_unwritten(capture, buffer, pointer);
    if (seam.starts_anew && !is_clear)
        tl_buffer_warn_of_stale(capture, entry, pointer);
    unroll(capture, entry, leave_out_frame(capture, entry, pointer),
           !seam.starts_anew && !is_clear);
    return TL_OK;
}

int tl_buffers_put_in_order(tl_capture *capture, tl_error *error)
{
    size_t count = 0;
    int status = TL_OK;
    for (size_t i = 0; i < capture->buffers.count; i++)
        count += capture->buffers.items[i]->may_wrap;
    bool has_pointer = capture->options.write_pointer;
    if (has_pointer && !count && strcmp(capture->format, "raw") != 0)
        tl_capture_warn(capture, "wrong_pointer",
                        "%s has no circular buffer, so the write pointer is not used",
                        capture->path);
    if (has_pointer && count > 1)
        return tl_suggest(error, "choose_buffer",
                          tl_fail(error, TL_ERROR_ARGUMENT,
                                  "%s has %zu buffers, and a write pointer belongs to one",
                                  capture->path, count));
    for (size_t i = 0; i < capture->buffers.count && status == TL_OK; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        if (buffer->may_wrap && has_pointer)
            status = follow_pointer(capture, buffer, error);
        else if (buffer->may_wrap && can_search(buffer))
            status = follow_seam(capture, buffer, tl_seam_find(capture, buffer), error);
        if (status == TL_OK && buffer->may_wrap && can_search(buffer))
            tl_buffer_share_epoch(capture, buffer);
    }
    return status == TL_OK && capture->pool.failed ? tl_fail_memory(error) : status;
}
