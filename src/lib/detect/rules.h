/* What real trace of each protocol is like, as the cost in bits of each packet. */
#ifndef TRACELOOM_DETECT_RULES_H
#define TRACELOOM_DETECT_RULES_H

#include "detect/sample.h"

#include <traceloom/protocol.h>

/* What the packets have shown. */
enum {
    TL_SEEN_ANYTHING = 1 << 0,
    TL_SEEN_DAMAGE = 1 << 1, /* a packet that is bad or unlikely */
    TL_SEEN_VMID = 1 << 2,
    TL_SEEN_CYCLES = 1 << 3,
    TL_SEEN_SPECULATION = 1 << 4,
    TL_SEEN_TIME = 1 << 5,
    TL_SEEN_START = 1 << 6,      /* a packet that decoding can start from */
    TL_SEEN_LARGE_CORE = 1 << 7, /* something that an M-profile core cannot do */
    TL_SEEN_THUMB = 1 << 8,
};

/* A packet's surprise is what it costs beyond its bytes, in bits. Padding has none to give. */
enum { TL_PADDING = -1, TL_UNUSUAL = 2, TL_UNLIKELY = 12, TL_BAD = 50 };

/* What the packets so far have said. */
typedef struct tl_judge {
    unsigned seen;
    uint64_t digest; /* of what the packets mean */
    int foreseen;    /* bits of IDs and times that earlier packets gave away */
    uint64_t time;
    uint64_t context;
    uint64_t wild_address; /* This is the latest where no M-profile core has code. */
    unsigned wild_count;
    uint32_t synced_address; /* of the latest I-sync */
    uint8_t port;            /* of the latest write */
    int context_id_size;     /* in bytes, of ETMv3 and PTM */
    int awaited;             /* This many more packets are expected to start the trace. */
    bool after_sync;
    bool lacks_cycles; /* The trace has said that it has no cycle counts. */
    float text_odds;   /* that software writes text and not numbers */
} tl_judge;

/* The headers from `first` to `last` in steps of `step` share a weight equally. */
typedef struct tl_header_range {
    uint8_t first, last, step;
    float weight;
} tl_header_range;

typedef struct tl_packet_rules {
    tl_bytes sync; /* empty if the protocol can be read from any packet */
    /* The place of the first sync point, or bytes.size. */
    size_t (*find_sync)(tl_bytes bytes);
    /* Returns a good packet's surprise. */
    int (*weigh)(tl_judge *self, const tl_packet *packet);

    const struct tl_packet_rules *synced_like; /* These find the sync packets that it may have. */
    unsigned sync_type;
    uint8_t after_sync;             /* the header that usually follows a sync packet, or 0 */
    const tl_header_range *headers; /* how common each is; ends at a weight of 0 */
    /* Optional, for headers that are not bytes. Returns a number for the header, and its size. */
    uint8_t (*header)(const tl_packet *packet, float *bytes);
    /* Optional. The bits that the protocol saves on the bytes after the header, against a model
     * that gives the packet's bytes these probabilities. */
    float (*save)(tl_judge *self, const tl_packet *packet, const float *chances);
} tl_packet_rules;

extern const tl_packet_rules tl_etm4_rules, tl_etm3_rules, tl_ptm_rules, tl_stm_rules, tl_itm_rules;
extern const tl_packet_rules tl_plain_rules; /* Any good packet counts. */

tl_judge tl_judge_start(const tl_decoder_options *options);

/* Returns the surprise of a packet of any status. */
int tl_judge_packet(tl_judge *self, const tl_packet_rules *rules, const tl_packet *packet);

#endif
