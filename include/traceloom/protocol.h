/* A protocol is one constant descriptor. The built-in ones are written against this header too. */
#ifndef TRACELOOM_PROTOCOL_H
#define TRACELOOM_PROTOCOL_H

#include <traceloom/decoder.h>

TL_BEGIN_DECLS

typedef struct tl_register_spec {
    const char *name;
    uint64_t fallback; /* stands in for an optional register that is not given */
    bool required;
} tl_register_spec;

enum {
    TL_PROTOCOL_REGISTERS = 16, /* the most that a protocol may list */
    TL_PROTOCOL_ROOM = 64,      /* the least capacity that `elements` is called with */
    TL_PROTOCOL_HOLD = 128,     /* a protocol leaves fewer bytes than this unread */
};

/* A protocol's traits tell the layers above what to expect of its elements. */
enum {
    TL_PROTOCOL_INSTRUCTIONS = 1 << 0, /* It gives ranges, so it needs a core and code. */
    TL_PROTOCOL_HANDLERS = 1 << 1,     /* It says when an exception's handler ends. */
    /* It is written by software, so its sources are cores or processes and not trace IDs. Damage
     * comes with a count of the records that it costs. */
    TL_PROTOCOL_RECORDS = 1 << 2,
    TL_PROTOCOL_SAMPLES = 1 << 3, /* Its timestamps and contexts only describe its samples. */
};

/* A decoder or parser owns one state, and calls only one of `elements` and `packets` on it.
 *
 * Both read whole packets from the input and return how many results they wrote, or a negative
 * tl_status. They return 0 only when they can do no more without further bytes. They leave a
 * partial packet unread: the library keeps it, and offers it again when more has come. When the
 * input is marked `last` they read all of it and hand over what they hold, and then `reset` is
 * called.
 */
struct tl_protocol {
    size_t size;                       /* sizeof(tl_protocol) */
    const char *name;                  /* lower case */
    const tl_register_spec *registers; /* ends at a NULL name; may itself be NULL */
    const char *id_register; /* holds the trace ID, in the 7 bits from id_shift; or NULL */
    size_t id_shift;
    size_t state_size; /* the library allocates the state, zeroed */

    /* Optional. `registers` has the values in the order listed above. `decoding` is false for a
     * parser. Returns a tl_status, and may explain a refusal in error->text. */
    int (*init)(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error);
    void (*release)(void *state); /* optional; also called after a failed init */
    void (*reset)(void *state);   /* optional: the next bytes do not continue the last */
    ptrdiff_t (*packets)(void *state, tl_input *input, tl_packet *packets, size_t capacity);
    ptrdiff_t (*elements)(void *state, tl_input *input, tl_element *elements, size_t capacity);
    /* Names a packet whose status is TL_PACKET_OK, and adds its fields to the empty description. */
    void (*describe)(const tl_packet *packet, tl_description *description);
    /* Optional, as tl_decoder_fingerprint(). Without it a source is decoded on one thread. */
    size_t (*fingerprint)(const void *state, void *bytes, size_t capacity);

    /* Optional, as tl_decoder_skipped(). */
    uint64_t (*skipped)(const void *state, tl_skip_reason reason);
    /* Optional, as tl_decoder_select(). */
    void (*select)(void *state, tl_code_version version);

    unsigned traits; /* TL_PROTOCOL_ bits */
    /* What a snapshot's device file calls its trace units, without a version. The list ends at a
     * NULL, and may itself be NULL. */
    const char *const *device_types;
};

/* Append a field to a description, if it has room. `name` must be static; `text` is copied. */
void tl_description_add(tl_description *description, const char *name, tl_field_format format,
                        uint64_t value);
void tl_description_add_text(tl_description *description, const char *name, const char *text);

TL_END_DECLS

#endif
