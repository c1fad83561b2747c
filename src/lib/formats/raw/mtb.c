#include "formats/raw/mtb.h"

#include "error.h"
#include "formats/raw/vector_tables.h"
#include "model/ring.h"
#include "mtb_packet.h"

#include <inttypes.h>

enum { PACKET = TL_MTB_PACKET_BYTES, POSITION_WRAP = 1 << 2 };

tl_spec *tl_raw_mtb_spec(const tl_raw_sources *sources)
{
    tl_spec *spec = tl_vector_at(&sources->specs, 0);
    return spec && spec->guess.protocol == tl_protocol_find("mtb") ? spec : NULL;
}

tl_raw_mtb tl_raw_mtb_find(tl_raw_sources *sources, const tl_opening *opening)
{
    tl_raw_mtb found = {
        .dump = {opening->head.start, opening->head.size / PACKET, .holes = opening->file->holes}};
    if (sources->code.count) {
        tl_guess guess = tl_guess_usual(tl_protocol_find("mtb"));
        tl_decoder_options options = tl_guess_options(&guess, &sources->base);
        found.dump.image = sources->image;
        found.dump.decoder = tl_decoder_new(&options, NULL);
        sources->capture->pool.failed |= !found.dump.decoder;
    }
    found.span = tl_mtb_find(&found.dump);
    return found;
}

void tl_raw_mtb_release(tl_raw_mtb *found)
{
    tl_decoder_free(found->dump.decoder);
}

static tl_ring ring_at(tl_part whole, uint64_t next, bool has_wrapped)
{
    return (tl_ring){{has_wrapped ? next : whole.to, whole.to}, {whole.from, next}};
}

/* The head is all that was searched, so packets that fill it are taken to fill the file. */
static tl_part bytes_of(const tl_raw_mtb *found, uint64_t size)
{
    const tl_mtb_span *span = &found->span;
    if (!span->is_likely)
        return (tl_part){0, size};
    return (tl_part){PACKET * span->first,
                     span->end < found->dump.count ? PACKET * span->end : size};
}

static uint64_t pointer_in(uint64_t position, uint64_t size)
{
    return position & (tl_mtb_size_for(size) - 1) & ~(uint64_t)(PACKET - 1);
}

/* The pointer's upper bits place the buffer in RAM. Returns false if it lies past the packets. */
static bool follow_position(tl_part packets, uint64_t size, uint64_t position, tl_ring *ring)
{
    uint64_t length = packets.to - packets.from;
    if (position & POSITION_WRAP) {
        tl_part whole = length == tl_mtb_size_for(length) ? packets : (tl_part){0, size};
        *ring = ring_at(whole, whole.from + pointer_in(position, whole.to - whole.from), true);
        return tl_ring_has_wrapped(ring);
    }
    uint64_t next = pointer_in(position, size + (size != tl_mtb_size_for(size)));
    if (packets.from && (next < packets.from || next > packets.to))
        next = packets.from + pointer_in(position, length + 1);
    *ring = ring_at((tl_part){packets.from, size}, next, false);
    return next <= size;
}

static bool has_other_bytes(const tl_mtb_dump *dump, tl_part part)
{
    for (size_t place = (size_t)(part.from / PACKET); place < TL_MIN(part.to / PACKET, dump->count);
         place++)
        if (!tl_mtb_is_blank(dump->bytes + PACKET * place))
            return true;
    return false;
}

static void explain_rest(tl_capture *capture, const tl_buffer_entry *buffer,
                         const tl_mtb_dump *dump, tl_ring ring)
{
    bool has_wrapped = tl_ring_has_wrapped(&ring);
    tl_part kept = {ring.newer.from, has_wrapped ? ring.older.to : ring.newer.to};
    bool has_more = has_other_bytes(dump, (tl_part){kept.to, UINT64_MAX});
    if (has_other_bytes(dump, (tl_part){0, kept.from}) || (has_more && has_wrapped))
        tl_capture_warn(capture, "trace_in_memory",
                        "%s: only the %" PRIu64 " bytes at offset 0x%" PRIx64
                        " are a Micro Trace Buffer's packets; the rest is left out",
                        buffer->buffer.path, kept.to - kept.from, kept.from);
    else if (has_more)
        tl_buffer_warn_of_stale(capture, buffer, kept.to);
}

static int put_in_order(tl_capture *capture, tl_buffer_entry *buffer, const tl_raw_mtb *found,
                        tl_error *error)
{
    const uint64_t *position = capture->options.write_pointer;
    const char *path = buffer->buffer.path;
    uint64_t size = buffer->buffer.length;
    tl_part packets = bytes_of(found, size);
    size_t seam = 0;
    tl_mtb_order order = found->span.is_likely && size / PACKET == found->dump.count
                             ? tl_mtb_find_seam(&found->dump, found->span, &seam)
                             : TL_MTB_IN_ORDER;
    bool has_seam = order == TL_MTB_WRAPPED || order == TL_MTB_NOT_WRAPPED;
    tl_ring shown =
        ring_at(packets, has_seam ? PACKET * seam : packets.to, order == TL_MTB_WRAPPED);
    uint64_t shown_position = shown.newer.to | (order == TL_MTB_WRAPPED ? POSITION_WRAP : 0);
    tl_ring ring = shown;
    if (position && !follow_position(packets, size, *position, &ring))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "%s: POSITION 0x%" PRIx64 " lies outside its %" PRIu64
                       " bytes; save the whole buffer, whose size is a power of two",
                       path, *position, size);
    tl_buffer_unroll(capture, buffer, ring);
    if (position && order == TL_MTB_WRAPPED && ring.older.from != shown.older.from)
        tl_capture_warn(capture, "wrong_pointer",
                        "%s: POSITION 0x%" PRIx64 " is followed, but the packets show that the "
                        "buffer has wrapped as with 0x%" PRIx64,
                        path, *position, shown_position);
    else
        explain_rest(capture, buffer, &found->dump, ring);
    if (!position && order == TL_MTB_ORDER_UNKNOWN)
        tl_buffer_doubt_order(capture, buffer);
    else if (!position && has_seam)
        tl_capture_assume(capture, "--write-pointer 0x%" PRIx64, shown_position);
    return TL_OK;
}

static void add_source(tl_raw_sources *sources, const tl_mtb_dump *dump)
{
    tl_spec *spec = tl_raw_mtb_spec(sources);
    tl_verdict verdict = {.guess = spec ? spec->guess : tl_guess_usual(tl_protocol_find("mtb"))};
    uint32_t tables[2] = {0, 0};
    if (!verdict.guess.fixed) {
        tl_vector_tables_find(&sources->code, dump, tables);
        for (size_t i = 0; i < TL_COUNT(tables); i++)
            verdict.guess.registers[i].value = tables[i];
    }
    sources->core_name = sources->core_name ? sources->core_name : "ARMv8-M";
    tl_raw_add_settled(sources, 0, &verdict, spec);
}

int tl_raw_mtb_load(tl_raw_sources *sources, const tl_raw_mtb *found, tl_file *file,
                    tl_error *error)
{
    tl_capture *capture = sources->capture;
    if (!(file = tl_capture_make_seekable(capture, file, error)))
        return TL_ERROR_IO;
    tl_buffer_entry *buffer = tl_capture_add_buffer(capture, "trace", TL_FRAMING_NONE);
    if (!(sources->buffer = buffer))
        return TL_OK;
    tl_buffer_add_extent(capture, buffer, (tl_extent){.file = file, .length = file->size});
    add_source(sources, &found->dump);
    return put_in_order(capture, buffer, found, error);
}
