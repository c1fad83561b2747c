/* Giving a raw dump its sources, when it is opened or when a trace ID first appears. */
#ifndef TRACELOOM_RAW_SOURCES_H
#define TRACELOOM_RAW_SOURCES_H

#include "detect/identity.h"
#include "formats/raw/spec.h"
#include "model/capture.h"

/* What the options say of the sources and their code. It lasts as long as the capture. */
typedef struct tl_raw_sources {
    tl_capture *capture;
    tl_buffer_entry *buffer;
    TL_VECTOR(tl_spec *) specs;
    tl_placements code;
    tl_image *image;
    tl_decoder_options base; /* This has the image and the core. */
    const char *core_name;
    bool core_is_given;
    size_t stray_sizes[TL_ID_LAST + 1]; /* So many bytes of each ID have been put down to damage. */
} tl_raw_sources;

/* Reads the capture's options. Returns NULL on failure. */
tl_raw_sources *tl_raw_sources_new(tl_capture *capture, tl_error *error);

/* Returns the spec that has this ID, or NULL. */
tl_spec *tl_raw_spec_with_id(const tl_raw_sources *self, unsigned id);

/* Returns a spec that has no ID and a protocol of the same family, or NULL. */
tl_spec *tl_raw_spec_like(const tl_raw_sources *self, const tl_protocol *protocol);

/* Settles a source's protocol and registers from its bytes, and adds it. `spec` is what the user
 * stated of it; if that is NULL the identity has a protocol. Returns as tl_capture_add_source(). */
tl_source_entry *tl_raw_add_source(tl_raw_sources *self, unsigned id, const tl_identity *identity,
                                   tl_bytes bytes, tl_spec *spec);

/* The same, for a source whose protocol and registers are settled. */
tl_source_entry *tl_raw_add_settled(tl_raw_sources *self, unsigned id, const tl_verdict *verdict,
                                    tl_spec *spec);

/* Judges the first bytes of an ID that has no source, and adds one if they are trace. `sources` is
 * a tl_raw_sources, and `is_all` says that no more bytes will come. */
tl_source_entry *tl_raw_find_source(void *sources, unsigned id, const uint8_t *bytes, size_t size,
                                    bool is_all);

#endif
