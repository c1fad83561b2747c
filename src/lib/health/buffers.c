#include "health/buffers.h"

#include "health/holes.h"
#include "read/chunk.h"

#include <inttypes.h>

enum { FRAME = 16, MOST_SLIPS_LISTED = 8 };

/* A buffer that starts inside a frame has lost nothing that it ever had. */
static bool is_cut_frame(tl_slip slip)
{
    return !slip.from && slip.to < FRAME;
}

const char *tl_review_list_ids(tl_pool *pool, const tl_buffer_entry *buffer, bool all)
{
    enum { MOST_LISTED = 12 };
    const char *list = "";
    size_t listed = 0;
    for (unsigned id = TL_ID_FIRST; id <= TL_ID_LAST && buffer->buffer.framing != TL_FRAMING_NONE;
         id++)
        if (buffer->id_bytes[id] && (all || !tl_buffer_knows_id(buffer, id)) &&
            listed++ < MOST_LISTED)
            list = tl_pool_format(pool, "%s%s0x%x (%" PRIu64 " bytes)", list, *list ? ", " : "", id,
                                  buffer->id_bytes[id]);
    return listed > MOST_LISTED
               ? tl_pool_format(pool, "%s and %zu more", list, listed - MOST_LISTED)
               : list;
}

static void account_for_bytes(tl_buffer_entry *entry)
{
    const tl_buffer *buffer = &entry->buffer;
    uint64_t *bytes = memset(entry->fates, 0, sizeof entry->fates);
    bool framed = buffer->framing != TL_FRAMING_NONE;
    bytes[TL_BYTES_BEFORE_SYNC] = buffer->id_bytes[TL_ID_UNKNOWN];
    bytes[TL_BYTES_LOST] = buffer->outside_lost;
    for (size_t i = 0; i < entry->slips.count; i++) {
        tl_slip slip = entry->slips.items[i];
        bytes[is_cut_frame(slip) ? TL_BYTES_BEFORE_SYNC : TL_BYTES_LOST] += slip.to - slip.from;
    }
    for (unsigned id = framed; id < (framed ? TL_ID_LAST + 1 : TL_ID_UNKNOWN); id++)
        bytes[TL_BYTES_UNKNOWN_ID] += buffer->id_bytes[id];
    for (size_t i = 0; i < entry->sources.count; i++) {
        const tl_source *source = &entry->sources.items[i]->source;
        bytes[TL_BYTES_UNKNOWN_ID] -= source->bytes;
        bytes[TL_BYTES_BEFORE_SYNC] += source->skipped[TL_SKIP_UNSYNCED];
        bytes[TL_BYTES_LOST] += source->skipped[TL_SKIP_LOST];
        bytes[TL_BYTES_DECODED] +=
            source->bytes - source->skipped[TL_SKIP_UNSYNCED] - source->skipped[TL_SKIP_LOST];
    }
    uint64_t rest = buffer->bytes_read + buffer->outside_padding + buffer->outside_lost;
    for (size_t fate = 0; fate < TL_BYTE_FATES; fate++)
        rest -= bytes[fate];
    bytes[TL_BYTES_PADDING] = rest;
}

static void warn_of_slips(tl_capture *capture, const tl_buffer_entry *buffer)
{
    const char *path = buffer->buffer.path;
    size_t listed = 0;
    uint64_t unlisted_bytes = 0;
    uint64_t start = tl_buffer_reach(buffer).from;
    for (size_t i = 0; i < buffer->slips.count; i++) {
        tl_slip slip = buffer->slips.items[i];
        /* A reading that seeks has to find its first frame, and loses nothing by that. */
        if (start && slip.from < start + FRAME && !i && capture->review->is_finished)
            continue;
        if (is_cut_frame(slip))
            tl_review_warn(
                capture, (tl_warning){.code = "starts_mid_frame"},
                "%s: it starts inside a frame; the first whole one is at offset %" PRIu64, path,
                slip.to);
        else if (listed++ < MOST_SLIPS_LISTED)
            tl_review_warn(capture, (tl_warning){"frames_slip", .lossy = true},
                           "%s: the frames are out of step near offset %" PRIu64
                           ", so bytes were lost, added or overwritten there; %" PRIu64
                           " bytes are left out",
                           path, slip.from, slip.to - slip.from);
        else
            unlisted_bytes += slip.to - slip.from;
    }
    if (listed > MOST_SLIPS_LISTED)
        tl_review_warn(capture, (tl_warning){"frames_slip", .lossy = true},
                       "%s: the frames are out of step at %zu places in all; %" PRIu64
                       " more bytes are left out",
                       path, listed, unlisted_bytes);
}

void tl_review_frames(tl_capture *capture, const tl_buffer_entry *buffer)
{
    tl_review_holes(capture, buffer);
    warn_of_slips(capture, buffer);
    if (buffer->first_stray != UINT64_MAX)
        tl_review_warn(
            capture, (tl_warning){"stray_bytes", .lossy = true},
            "%s: there is data under a trace ID that no source can have, first at offset %" PRIu64
            "; the bytes are damaged there, or the buffer has wrapped",
            buffer->buffer.path, buffer->first_stray);
}

/* A recording's stretches are in order by its own records, and may overlap in time. */
static void warn_of_time(tl_capture *capture, const tl_buffer_entry *buffer)
{
    uint64_t offset = buffer->restart ? buffer->restart : UINT64_MAX;
    for (size_t i = 0; i < buffer->sources.count && !buffer->restart && !capture->tasks; i++) {
        const tl_source *source = &buffer->sources.items[i]->source;
        const tl_occurrences *steps = &capture->review->tallies.items[source->index].steps_back;
        /* Software trace sends its time in parts, so only a lone step back means anything. */
        if (tl_source_has_trait(source, TL_PROTOCOL_INSTRUCTIONS)
                ? steps->count
                : steps->count == 1 &&
                      !tl_source_has_trait(source, TL_PROTOCOL_RECORDS | TL_PROTOCOL_SAMPLES))
            offset = TL_MIN(offset, steps->first_offset);
    }
    const char *remedy = capture->options.write_pointer ? "" : "give_pointer";
    if (offset != UINT64_MAX)
        tl_review_warn(capture, (tl_warning){"time_goes_back", .lossy = true, .remedy = remedy},
                       "%s: the timestamps go back at offset %" PRIu64 " (0x%" PRIx64
                       "), so the buffer has wrapped%s; the order of the run is unknown",
                       buffer->buffer.path, offset, offset,
                       buffer->restart ? " or the board restarted"
                                       : ", the board restarted or the bytes are damaged");
}

void tl_review_buffer(tl_capture *capture, tl_buffer_entry *buffer)
{
    account_for_bytes(buffer);
    tl_review_frames(capture, buffer);
    warn_of_time(capture, buffer);
    const char *ids = capture->options.id_count || capture->options.only_cpu_count
                          ? ""
                          : tl_review_list_ids(&capture->review->pool, buffer, false);
    if (*ids)
        tl_review_warn(capture, (tl_warning){"unknown_id", .lossy = true},
                       "%s: no source is known for trace ID %s", buffer->buffer.path, ids);
    for (size_t i = 0; i < buffer->sources.count; i++) {
        const tl_source_entry *source = buffer->sources.items[i];
        if (source->forgotten)
            tl_review_warn(capture, (tl_warning){"late_source", .lossy = true},
                           "%s: ID 0x%x: its first %" PRIu64
                           " bytes were not recognised as trace, and are left out",
                           buffer->buffer.path, source->source.id, source->forgotten);
    }
}
