/* The core: any protocol, registers, code and framing. The fast paths on whole input have to agree
 * with the plain ones on input that is cut small. */
#include "array.h"
#include "fuzz.h"

#include "fields.h"
#include "table.h"

#include <traceloom.h>

enum { BATCH = 300, CODE_AT = 0x1000, CODE_UNIT = 64 };

static uint64_t drain(tl_decoder *decoder, tl_input *input, size_t capacity, uint64_t hash)
{
    tl_element batch[BATCH];
    ptrdiff_t count;
    while ((count = tl_decoder_read(decoder, input, batch, capacity)) > 0)
        for (tl_fields all = {(const uint8_t *)batch, (size_t)count * sizeof *batch, false, false};
             all.left;)
            hash = tl_hash(hash, tl_take64(&all));
    if (count < 0)
        abort();
    return hash;
}

static uint64_t decode(tl_decoder_options options, unsigned framing, tl_fields trace, bool plain)
{
    options.flags |= plain ? TL_DECODE_PLAIN : 0;
    tl_decoder *decoder = tl_decoder_new(&options, NULL);
    tl_deformatter *frames =
        tl_deformatter_new(&(tl_deformatter_options){sizeof(tl_deformatter_options), framing,
                                                     plain ? TL_DEFORMAT_PLAIN : 0},
                           NULL);
    uint64_t hash = 0;
    for (tl_input input = {0}; decoder && !input.last;) {
        tl_fields part = tl_take(&trace, plain ? 1 + trace.left % 23 : trace.left);
        input = (tl_input){part.next, part.left, input.offset, NULL, !trace.left};
        if (!frames)
            hash = drain(decoder, &input, plain ? 3 : BATCH, hash);
        for (tl_piece piece; frames && tl_deformatter_read(frames, &input, &piece) > 0;)
            hash = piece.id == TL_ID_FIRST ? drain(decoder, &piece.input, plain ? 3 : BATCH, hash)
                                           : hash;
    }
    tl_deformatter_free(frames);
    tl_decoder_free(decoder);
    return hash;
}

static void parse(const tl_decoder_options *options, tl_fields trace)
{
    tl_parser *parser = tl_parser_new(options, NULL);
    tl_input input = {trace.next, trace.left, .last = true};
    tl_description description;
    for (tl_packet packet; parser && tl_parser_read(parser, &input, &packet, 1) > 0;)
        tl_packet_describe(options->protocol, &packet, &description);
    tl_parser_free(parser);
}

void fuzz_decoder(const uint8_t *data, size_t size)
{
    static const char *const protocols[] = {"etmv4", "ete", "etmv3", "ptm", "itm", "stm", "mtb"};
    static const uint8_t architectures[] = {TL_ARCH_LATEST, TL_ARCH_V7, TL_ARCH_V8, TL_ARCH_V8_3};
    tl_fields from = {data, size, false, false};
    tl_register registers[TL_PROTOCOL_REGISTERS];
    tl_decoder_options options = {
        sizeof options, tl_protocol_find(protocols[tl_take_number(&from, 1) % TL_COUNT(protocols)]),
        .registers = registers};
    unsigned framing = (unsigned)tl_take_number(&from, 1) % 4;
    uint64_t choices = tl_take_number(&from, 1);
    options.core = (tl_core){architectures[choices & 3], (uint8_t)((choices >> 2 & 3) % 3)};
    options.flags = (uint32_t)(choices >> 4) & ~(uint32_t)TL_DECODE_PLAIN;
    for (const tl_register_spec *spec = options.protocol->registers; spec && spec->name; spec++)
        registers[options.register_count++] = (tl_register){spec->name, tl_take32(&from)};
    uint64_t code_size = CODE_UNIT * tl_take_number(&from, 1);
    tl_fields code = tl_take(&from, code_size);

    tl_image *image = tl_image_new();
    tl_image_add(image, &(tl_region){sizeof(tl_region), CODE_AT, code.left, .bytes = code.next});
    options.image = image;
    if (decode(options, framing, from, false) != decode(options, framing, from, true))
        abort();
    parse(&options, from);
    tl_image_free(image);
}
