/* One source's bytes in, batches out: a decoder gives elements and a parser gives packets. */
#ifndef TRACELOOM_DECODER_H
#define TRACELOOM_DECODER_H

#include <traceloom/image.h>
#include <traceloom/packet.h>

TL_BEGIN_DECLS

typedef struct tl_decoder tl_decoder;
typedef struct tl_parser tl_parser;

/* A built-in protocol by name, in any letter case: "etmv4", "ete", "etmv3", "ptm", "itm", "stm" or
 * "mtb". NULL if there is none. */
const tl_protocol *tl_protocol_find(const char *name);

/* Lists the built-in protocols. It returns NULL past the last. */
const tl_protocol *tl_protocol_at(size_t index);

typedef struct tl_register {
    const char *name; /* as in Arm's manuals, such as "TRCCONFIGR"; in any letter case */
    uint64_t value;
} tl_register;

enum {
    TL_DECODE_PLAIN = 1 << 0, /* use no fast path and no block graph; the result is the same */
    /* ETE: end a range at each waypoint that a Source Address packet passes over. */
    TL_DECODE_SPLIT_SOURCE_ADDRESS = 1 << 1,
    /* ITM: start at the first sync packet, and never infer where a packet starts or that bytes
     * were lost. STM: accept only the packets that Arm's STM sends. */
    TL_DECODE_WAIT_FOR_SYNC = 1 << 2,
    /* ITM: give every DWT packet as a TL_ELEMENT_HARDWARE, whatever it means. */
    TL_DECODE_RAW_HARDWARE = 1 << 3,
    /* ETMv4 and ETE: read no code, and give one TL_ELEMENT_UNTRACED for all the instructions
     * between two other elements. Sync points are then given as well. */
    TL_DECODE_OUTLINE = 1 << 4,
    /* ETMv4 and ETE: give a TL_GAP_WRONG_CODE wherever the trace has an address that the code does
     * not call for, or lacks one that it does. This uses no fast path. */
    TL_DECODE_CHECK_PATH = 1 << 5,
    /* Let a TL_ELEMENT_SEGMENTS stand for ranges and the times among them. Which ranges are given
     * so is unspecified. */
    TL_DECODE_SEGMENTS = 1 << 6,
    /* The consumer only adds up. Segments may then also leave out the cycle counts among their
     * ranges, and give those ranges inexact offsets. ETMv3 has segments only with this. */
    TL_DECODE_TOTALS = 1 << 7,
};

/* Only the protocol, its data and the image need outlive the call that takes these. */
typedef struct tl_decoder_options {
    size_t size; /* sizeof(tl_decoder_options) */
    const tl_protocol *protocol;
    /* The trace unit's registers. Those that the protocol does not use are ignored. */
    const tl_register *registers;
    size_t register_count;
    const tl_image *image; /* without one, all code is missing */
    size_t cache_bytes;    /* its caches start afresh rather than outgrow this; default 32 MiB */
    uint32_t flags;        /* TL_DECODE_ bits */
    tl_core core;
    uint16_t reserved;
    const void *protocol_data; /* for a protocol that needs more than registers */
} tl_decoder_options;

tl_decoder *tl_decoder_new(const tl_decoder_options *options, tl_error *error);
void tl_decoder_free(tl_decoder *decoder);

/* Decodes up to `capacity` elements. Returns how many, 0 when the input is used up and nothing is
 * ready, or a negative tl_status. Any capacity from 1 gives the same elements; a few hundred is
 * fastest. Slots past the returned count may have been written to.
 *
 * A batch ends at each context element, before any code is read for what follows, so that the
 * caller can first add that context's code to the image.
 */
ptrdiff_t tl_decoder_read(tl_decoder *decoder, tl_input *input, tl_element *elements,
                          size_t capacity);

/* What decoders have learnt of the code. Each has one of its own, but those that never read at the
 * same time can share one, and so learn each piece of code once. */
typedef struct tl_code_cache tl_code_cache;

/* `bytes` is as cache_bytes in the options. Returns NULL without memory. */
tl_code_cache *tl_code_cache_new(size_t bytes);
void tl_code_cache_free(tl_code_cache *cache);

/* This is for an image whose reader gives other code as the trace goes on. */
typedef struct tl_code_version {
    /* Names the code that the reader gives from now on. The decoder keeps what it learns by this
     * key, in place of the context's IDs, so threads that see the same code can share the work. */
    uint64_t key;
    /* A batch also ends where tracing starts again at this offset or a later one, so that another
     * version can be selected there. In ETMv4 and ETE a timestamp ends it too. */
    uint64_t until;
    /* This is the cache for the next reads, or NULL for the decoder's own. A key has to name the
     * same code for all the decoders that use it. */
    tl_code_cache *cache;
} tl_code_version;

/* Call it between reads. */
void tl_decoder_select(tl_decoder *decoder, tl_code_version version);

/* Drops all that the decoder holds. It goes on with a TL_GAP_BREAK and waits for a sync point. */
void tl_decoder_reset(tl_decoder *decoder);

/* Writes down all that decides how the decoder goes on, after a read has returned 0. Two decoders
 * with the same options that write the same bytes give the same elements from there on, which is
 * how stretches decoded side by side are joined. The bytes mean nothing else, and are not for
 * storing. Returns how many; 0 if it is not synchronised, they do not fit, or the protocol cannot
 * tell. */
size_t tl_decoder_fingerprint(const tl_decoder *decoder, void *bytes, size_t capacity);

typedef enum tl_skip_reason {
    TL_SKIP_UNSYNCED, /* before the first sync point, also after a break */
    TL_SKIP_LOST,     /* from damage or an overflow to the next sync point */
    TL_SKIP_REASONS,
} tl_skip_reason;

/* How many bytes the decoder has passed over for a reason, since it was made. */
uint64_t tl_decoder_skipped(const tl_decoder *decoder, tl_skip_reason reason);

/* A parser needs no image. It lists every byte, and reads on through bad packets. */
tl_parser *tl_parser_new(const tl_decoder_options *options, tl_error *error);
void tl_parser_free(tl_parser *parser);

/* As tl_decoder_read(), for packets. */
ptrdiff_t tl_parser_read(tl_parser *parser, tl_input *input, tl_packet *packets, size_t capacity);

/* Drops any partial packet and waits for a sync point. */
void tl_parser_reset(tl_parser *parser);

TL_END_DECLS

#endif
