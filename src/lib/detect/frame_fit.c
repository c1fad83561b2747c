#include "detect/frame_fit.h"

#include "bytes.h"
#include "detect/candidates.h"

#include <traceloom/itm.h>

enum {
    BATCH = 64,
    GRACE = 12,         /* A window starts inside a packet, so its first bytes prove nothing. */
    FEW_STRANGERS = 4,  /* This many IDs may be those of sources that nobody described. */
    MANY_STRANGERS = 8, /* With reserved IDs among them, this many are noise. */
    NOTHING_READS = 8,  /* These faults stand for a window that has only impossible IDs. */
};

static void add_known(tl_known_ids *known, unsigned id, const tl_decoder_options *options)
{
    if (id < TL_ID_FIRST || id > TL_ID_LAST || known->options[id])
        return;
    known->options[id] = options;
    known->lone = known->count++ ? TL_ID_UNKNOWN : id;
}

void tl_known_ids_list(tl_known_ids *known, const tl_buffer_entry *buffer)
{
    *known = (tl_known_ids){.lone = TL_ID_UNKNOWN};
    for (size_t i = 0; i < buffer->sources.count; i++)
        add_known(known, buffer->sources.items[i]->source.id, &buffer->sources.items[i]->options);
    for (size_t i = 0; i < buffer->left_out.count; i++)
        add_known(known, buffer->left_out.items[i]->id, &buffer->left_out.items[i]->options);
}

void tl_fitter_enter(tl_fitter *self, const tl_known_ids *known)
{
    for (unsigned id = 0; self->known != known && id < TL_ID_COUNT; id++) {
        tl_parser_free(self->parsers[id]);
        self->parsers[id] = NULL;
    }
    self->known = known;
}

void tl_fitter_release(tl_fitter *self)
{
    tl_fitter_enter(self, NULL);
    tl_deformatter_free(self->deformatter);
}

size_t tl_count_zeros(const uint8_t *bytes, size_t size)
{
    size_t count = 0;
    while (count + 8 <= size && !tl_load64(bytes + count))
        count += 8;
    while (count < size && !bytes[count])
        count++;
    return count;
}

/* Hardware repeats the ID every few frames, but a lone source need not. */
static unsigned id_before(const tl_fitter *self, tl_bytes bytes, size_t start)
{
    for (size_t back = 2; back <= start && back <= TL_FIT_WINDOW; back += 2)
        if (bytes.start[start - back] & 1)
            return bytes.start[start - back] >> 1;
    return self->known->lone;
}

/* Returns the ID's parser as it is just after a sync packet, or NULL. */
static tl_parser *start_parser(tl_fitter *self, unsigned id)
{
    const tl_decoder_options *options = self->known->options[id];
    tl_error error = {0};
    if (!self->parsers[id] && !(self->parsers[id] = tl_parser_new(options, &error))) {
        self->failed |= error.status == TL_ERROR_MEMORY;
        return NULL;
    }
    tl_bytes sync = tl_candidate_of(options->protocol)->rules->sync;
    tl_input input = {.next = sync.start, .left = sync.size};
    tl_packet packets[BATCH];
    tl_parser_reset(self->parsers[id]);
    while (tl_parser_read(self->parsers[id], &input, packets, BATCH) > 0)
        continue;
    return self->parsers[id];
}

static uint32_t frame_bit(uint64_t offset)
{
    return UINT32_C(1) << offset % TL_FIT_WINDOW / TL_FRAME_BYTES;
}

/* Nearly any bytes parse as ITM, so packets that no hardware sends count as bad too. */
static bool is_bad(const tl_protocol *protocol, const tl_packet *packet, bool is_itm)
{
    if (packet->status != TL_PACKET_OK)
        return packet->status == TL_PACKET_RESERVED || packet->status == TL_PACKET_MALFORMED;
    if (!is_itm || packet->type != TL_ITM_HARDWARE)
        return is_itm && packet->type == TL_ITM_EXTENSION;
    tl_description description;
    tl_packet_describe(protocol, packet, &description);
    return description.fields[1].format != TL_FIELD_TEXT;
}

/* `parsed` counts the bytes that the parser has had in this window. */
static void add_packets(tl_frame_fit *fit, const tl_protocol *protocol, tl_parser *parser,
                        tl_input input, size_t *parsed)
{
    tl_packet packets[BATCH];
    bool is_itm = !strcmp(protocol->name, "itm");
    for (ptrdiff_t count; (count = tl_parser_read(parser, &input, packets, BATCH)) > 0;) {
        for (const tl_packet *at = packets; at < packets + count; at++) {
            /* Hardware fills the rest of a buffer with zeros. */
            if (*parsed >= GRACE && is_bad(protocol, at, is_itm) &&
                tl_count_zeros(at->bytes, at->size) < at->size) {
                fit->faults++;
                fit->marks |= frame_bit(at->offset);
            }
            fit->good += at->status == TL_PACKET_OK ? at->size : 0;
            *parsed += at->size;
        }
    }
}

tl_frame_fit tl_fit_frames(tl_fitter *self, tl_bytes bytes, size_t start)
{
    tl_frame_fit fit = {0};
    if (!self->deformatter && !(self->deformatter = tl_deformatter_new(NULL, NULL))) {
        self->failed = true;
        return fit;
    }
    tl_bytes window = tl_bytes_head(tl_bytes_after(bytes, start), TL_FIT_WINDOW);
    /* The offsets start past those of the sync packets that the parsers are given. */
    tl_input input = {.next = window.start, .left = window.size, .offset = TL_FIT_WINDOW};
    unsigned first_id = window.size ? id_before(self, bytes, start) : TL_ID_UNKNOWN;
    bool is_seen[TL_ID_COUNT] = {false};
    size_t parsed[TL_ID_COUNT];
    unsigned strangers = 0;
    unsigned impossible = 0;
    uint32_t strange_frames = 0;
    tl_piece piece;
    int status;
    tl_deformatter_reset(self->deformatter);
    while ((status = tl_deformatter_read(self->deformatter, &input, &piece)) > 0) {
        unsigned id = piece.id == TL_ID_UNKNOWN ? first_id : piece.id;
        size_t padding = id ? 0 : tl_count_zeros(piece.input.next, piece.input.left);
        if (piece.input.last)
            first_id = TL_ID_UNKNOWN;
        if (id == TL_ID_UNKNOWN || padding == piece.input.left)
            continue;
        if (self->known->options[id]) {
            parsed[id] = is_seen[id] ? parsed[id] : 0;
            tl_parser *parser = is_seen[id] ? self->parsers[id] : start_parser(self, id);
            if (parser)
                add_packets(&fit, self->known->options[id]->protocol, parser, piece.input,
                            &parsed[id]);
        } else if (!is_seen[id]) {
            strangers++;
            impossible += !id || tl_id_is_reserved(id);
            strange_frames |= frame_bit(tl_input_offset(&piece.input, padding));
        }
        is_seen[id] = !piece.input.last;
    }
    self->failed |= status < 0;
    fit.has_bad_packets = fit.faults;
    fit.faults += impossible + (strangers > FEW_STRANGERS ? strangers - FEW_STRANGERS : 0);
    fit.faults += impossible && !fit.good ? NOTHING_READS : 0;
    fit.marks |= impossible || strangers > 1 ? strange_frames : 0;
    fit.is_noise = impossible > 1 && strangers >= MANY_STRANGERS;
    return fit;
}
