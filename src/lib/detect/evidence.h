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

enum { TL_MOST_PERIODS = 64 };

/* The bytes from one sync point up to a later one. Damage spoils only the period that it is in,
 * while a wrong setting spoils all that use it. */
typedef struct tl_period {
    size_t end;
    int32_t packets; /* bytes in good packets, less a penalty for each bad or unlikely one */
    int32_t code;    /* packets that led through the image, less a penalty for each mismatch */
    uint64_t digest; /* of the result */
    bool damaged;    /* It has a bad packet, or one that is out of place. */
    bool disagrees;  /* It disagrees with the code somewhere. */
} tl_period;

typedef struct tl_evidence {
    int64_t packets;      /* summed over the periods */
    int64_t code;         /* likewise */
    uint64_t bytes;       /* that were judged: not padding, and not before the sync point */
    uint64_t extra_bytes; /* in packets of conditional or data trace */
    unsigned seen;
    bool failed; /* for lack of memory */
    size_t period_count;
    tl_period periods[TL_MOST_PERIODS];
} tl_evidence;

typedef struct tl_judge tl_judge;

/* How to judge a protocol's packets. */
typedef struct tl_packet_rules {
    tl_bytes sync; /* empty if the protocol can be read from any packet */
    /* The place of the first sync point, or bytes.size. */
    size_t (*find_sync)(tl_bytes bytes);
    /* Returns a good packet's penalty, or -1 if it is padding. */
    int (*weigh)(tl_judge *self, const tl_packet *packet);
} tl_packet_rules;

extern const tl_packet_rules tl_etm4_rules, tl_etm3_rules, tl_ptm_rules, tl_stm_rules, tl_itm_rules;
extern const tl_packet_rules tl_plain_rules; /* Any good packet counts. */

/* Up to `most` bytes from the protocol's first sync point; none if it has none. */
tl_bytes tl_from_sync(const tl_protocol *protocol, tl_bytes bytes, size_t most);

/* The bytes may start anywhere: they are read as if a sync packet came first. */
tl_evidence tl_weigh_packets(const tl_decoder_options *options, tl_bytes bytes);

/* Adds what decoding shows to the evidence of the same bytes' packets. */
void tl_weigh_elements(const tl_decoder_options *options, tl_bytes bytes, tl_evidence *evidence);

#endif
