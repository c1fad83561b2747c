#include "stream/stream.h"

#include "names.h"
#include "options.h"

#include <stdlib.h>

enum {
    KNOWN_FLAGS = TL_DECODE_PLAIN | TL_DECODE_SPLIT_SOURCE_ADDRESS | TL_DECODE_WAIT_FOR_SYNC |
                  TL_DECODE_RAW_HARDWARE | TL_DECODE_OUTLINE | TL_DECODE_CHECK_PATH |
                  TL_DECODE_SEGMENTS | TL_DECODE_TOTALS
};

static int gather_registers(const tl_protocol *protocol, const tl_decoder_options *options,
                            uint64_t *values, tl_error *error)
{
    for (size_t i = 0; protocol->registers && protocol->registers[i].name; i++) {
        const tl_register_spec *spec = &protocol->registers[i];
        if (i == TL_PROTOCOL_REGISTERS)
            return tl_fail(error, TL_ERROR_ARGUMENT, "%s lists too many registers", protocol->name);

        bool given = false;
        values[i] = spec->fallback;
        for (size_t k = 0; k < options->register_count; k++) {
            const tl_register *candidate = &options->registers[k];
            if (candidate->name && tl_name_is(candidate->name, spec->name)) {
                values[i] = candidate->value;
                given = true;
            }
        }
        if (spec->required && !given)
            return tl_fail(error, TL_ERROR_ARGUMENT, "%s needs the register %s", protocol->name,
                           spec->name);
    }
    return TL_OK;
}

static int check(const tl_stream *stream, const tl_decoder_options *options, tl_error *error)
{
    const tl_protocol *protocol = &stream->protocol;
    if (!protocol->name)
        return tl_fail(error, TL_ERROR_ARGUMENT, "the options name no protocol");
    if (options->register_count && !options->registers)
        return tl_fail(error, TL_ERROR_ARGUMENT, "register_count is set, but registers is NULL");
    if (options->flags & ~(uint32_t)KNOWN_FLAGS || options->reserved)
        return tl_fail(error, TL_ERROR_UNSUPPORTED,
                       "the options set a flag that version %s does not have", TL_VERSION);
    if (stream->decoding ? !protocol->elements : !protocol->packets)
        return tl_fail(error, TL_ERROR_UNSUPPORTED, "%s gives no %s", protocol->name,
                       stream->decoding ? "elements" : "packets");
    return TL_OK;
}

int tl_stream_open(tl_stream *stream, const tl_decoder_options *given, bool decoding,
                   tl_error *error)
{
    tl_protocol *protocol = &stream->protocol;
    tl_decoder_options options;
    uint64_t registers[TL_PROTOCOL_REGISTERS] = {0};
    stream->decoding = decoding;

    int status = tl_options_copy(&options, sizeof options, given, "tl_decoder_options", error);
    if (status == TL_OK)
        status =
            tl_options_copy(protocol, sizeof *protocol, options.protocol, "tl_protocol", error);
    if (status == TL_OK)
        status = check(stream, &options, error);
    if (status == TL_OK)
        status = gather_registers(protocol, &options, registers, error);
    if (status != TL_OK)
        return status;

    stream->state = calloc(1, protocol->state_size ? protocol->state_size : 1);
    if (!stream->state)
        return tl_fail_memory(error);
    if (!protocol->init)
        return TL_OK;

    tl_error refusal = {0};
    options.size = sizeof options;
    status = protocol->init(stream->state, registers, &options, decoding, &refusal);
    if (status == TL_OK)
        return TL_OK;
    return tl_fail(error, status, "%.1000s",
                   refusal.text[0] ? refusal.text : tl_status_text(status));
}

void tl_stream_close(tl_stream *stream)
{
    if (stream->state && stream->protocol.release)
        stream->protocol.release(stream->state);
    free(stream->state);
}

void tl_stream_reset(tl_stream *stream)
{
    stream->held = 0;
    stream->started = false;
    if (stream->protocol.reset)
        stream->protocol.reset(stream->state);
}

static ptrdiff_t offer(tl_stream *stream, tl_input *input, void *results, size_t capacity)
{
    if (stream->decoding)
        return stream->protocol.elements(stream->state, input, results, capacity);
    return stream->protocol.packets(stream->state, input, results, capacity);
}

/* Copies input to just after the held bytes, and does not yet take it. */
static void peek(tl_stream *stream, const tl_input *input, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        stream->bytes[stream->held + i] = input->next[i];
        stream->offsets[stream->held + i] = tl_input_offset(input, i);
    }
}

/* Offers the held bytes together with the start of the input. */
static ptrdiff_t offer_joined(tl_stream *stream, tl_input *input, void *results, size_t capacity)
{
    size_t peeked = input->left < TL_PROTOCOL_HOLD ? input->left : TL_PROTOCOL_HOLD;
    /* Places have 32 bits. After a longer silence, go by single bytes until the packet ends. */
    if (peeked && tl_input_offset(input, peeked - 1) - stream->offsets[0] > UINT32_MAX)
        peeked = 1;
    peek(stream, input, peeked);

    size_t total = stream->held + peeked;
    uint32_t *places = stream->places;
    for (size_t i = 0; i < total; i++)
        places[i] = (uint32_t)(stream->offsets[i] - stream->offsets[0]);
    tl_input joined = {stream->bytes, total, stream->offsets[0], places,
                       input->last && peeked == input->left};
    ptrdiff_t count = offer(stream, &joined, results, capacity);

    size_t used = total - joined.left;
    if (used >= stream->held) {
        tl_input_skip(input, used - stream->held);
        stream->held = 0;
        return count;
    }
    if (count == 0) {
        tl_input_skip(input, peeked);
        stream->held = total;
    }
    stream->held -= used;
    memmove(stream->bytes, stream->bytes + used, stream->held);
    memmove(stream->offsets, stream->offsets + used, stream->held * sizeof *stream->offsets);
    if (stream->held < TL_PROTOCOL_HOLD)
        return count;
    stream->held = 0;
    return TL_ERROR_ARGUMENT;
}

ptrdiff_t tl_stream_read(tl_stream *stream, tl_input *input, void *results, size_t capacity)
{
    if (!stream->started && !input->left)
        return 0;
    stream->started = true;

    while (stream->held) {
        ptrdiff_t count = offer_joined(stream, input, results, capacity);
        if (count)
            return count;
        if (!input->left)
            break;
    }
    if (!stream->held) {
        ptrdiff_t count = offer(stream, input, results, capacity);
        if (count)
            return count;
        if (input->left >= TL_PROTOCOL_HOLD)
            return TL_ERROR_ARGUMENT;
        peek(stream, input, input->left);
        stream->held = input->left;
        tl_input_skip(input, input->left);
    }
    if (input->last)
        tl_stream_reset(stream);
    return 0;
}

ptrdiff_t tl_stream_read_through(tl_stream *stream, tl_spill *spill, void *store, tl_input *input,
                                 void *results, size_t capacity)
{
    if (spill->next == spill->count) {
        if (capacity >= TL_PROTOCOL_ROOM)
            return tl_stream_read(stream, input, results, capacity);
        ptrdiff_t made = tl_stream_read(stream, input, store, TL_PROTOCOL_ROOM);
        if (made <= 0)
            return made;
        *spill = (tl_spill){0, (size_t)made};
    }
    size_t size = stream->decoding ? sizeof(tl_element) : sizeof(tl_packet);
    size_t count = spill->count - spill->next;
    if (count > capacity)
        count = capacity;
    memcpy(results, (const char *)store + spill->next * size, count * size);
    spill->next += count;
    return (ptrdiff_t)count;
}
