/* How well one reading of a source's bytes agrees with the bytes themselves, and with the code. */
#ifndef TRACELOOM_DETECT_EVIDENCE_H
#define TRACELOOM_DETECT_EVIDENCE_H

#include "detect/sample.h"

#include <traceloom/protocol.h>

/* What the packets have shown. */
enum {
    TL_SEEN_ANYTHING = 1 << 0,
    TL_SEEN_DAMAGE = 1 << 1,
    TL_SEEN_VMID = 1 << 2,
    TL_SEEN_CYCLES = 1 << 3,
    TL_SEEN_SPECULATION = 1 << 4,
    TL_SEEN_TIME = 1 << 5,
    TL_SEEN_START = 1 << 6,      /* a packet that decoding can start from */
    TL_SEEN_LARGE_CORE = 1 << 7, /* something that an M-profile core cannot do */
};

typedef struct tl_evidence {
    int64_t packets; /* bytes in good packets, less a penalty for each bad or unlikely one */
    int64_t code;    /* packets that led through the image, less a penalty for each mismatch */
    uint64_t bytes;  /* that were judged: not padding, and not before the sync point */
    uint64_t digest; /* of the result */
    unsigned seen;
    bool failed; /* for lack of memory */
} tl_evidence;

/* Up to `most` bytes from the protocol's first sync point; none if it has none. */
tl_bytes tl_from_sync(const tl_protocol *protocol, tl_bytes bytes, size_t most);

/* The bytes may start anywhere: they are read as if a sync packet came first. */
tl_evidence tl_weigh_packets(const tl_decoder_options *options, tl_bytes bytes);

/* Adds what decoding shows. */
void tl_weigh_elements(const tl_decoder_options *options, tl_bytes bytes, tl_evidence *evidence);

#endif
