#include "model/ring.h"

#include <inttypes.h>

static void add_part(tl_capture *capture, tl_buffer_entry *buffer, const tl_extents *saved,
                     tl_part part)
{
    for (size_t i = 0; i < saved->count; i++) {
        tl_extent extent = saved->items[i];
        uint64_t from = TL_MAX(part.from, extent.offset);
        uint64_t to = TL_MIN(part.to, extent.offset + extent.length);
        if (from >= to)
            continue;
        extent.last &= to < part.to;
        extent.position += from - extent.offset;
        extent.length = to - from;
        tl_buffer_add_extent(capture, buffer, extent);
    }
}

void tl_buffer_unroll(tl_capture *capture, tl_buffer_entry *entry, tl_ring ring)
{
    tl_buffer *buffer = &entry->buffer;
    tl_extents saved = entry->extents;
    bool has_wrapped = tl_ring_has_wrapped(&ring);
    uint64_t length = buffer->length;
    uint64_t first = has_wrapped ? 0 : ring.newer.from;
    entry->extents = (tl_extents){0};
    buffer->length = first;
    add_part(capture, entry, &saved, ring.older);
    add_part(capture, entry, &saved, ring.newer);
    tl_buffer_add_break(entry);
    tl_vector_release(&saved);

    uint64_t between = has_wrapped ? ring.older.from - ring.newer.to : 0;
    buffer->outside_lost += between;
    buffer->outside_padding += length - (buffer->length - first) - between;
    buffer->order = has_wrapped ? TL_ORDER_WRAPPED : TL_ORDER_AS_SAVED;
    buffer->oldest = has_wrapped ? ring.older.from : first;
    entry->first_frame = has_wrapped ? 0 : entry->first_frame;
}

void tl_buffer_doubt_order(tl_capture *capture, tl_buffer_entry *buffer)
{
    buffer->buffer.order = TL_ORDER_UNKNOWN;
    tl_capture_warn(capture, "unknown_order",
                    "%s: the order is unknown: the buffer may have wrapped, and the trace does not "
                    "show where; it is read as it was saved, so its end may not be that of the run",
                    buffer->buffer.path);
    tl_capture_suggest(capture, "give_pointer");
}

void tl_buffer_warn_of_stale(tl_capture *capture, const tl_buffer_entry *buffer, uint64_t end)
{
    tl_capture_warn(capture, "stale_bytes",
                    "%s: the buffer has not wrapped, and its trace ends at offset 0x%" PRIx64
                    "; the rest is what the memory held before, and is left out",
                    buffer->buffer.path, end);
    if (!capture->options.write_pointer)
        tl_capture_suggest(capture, "give_pointer");
}
