/* One ETMv4 or ETE packet from its bytes. */
#ifndef TRACELOOM_ETM4_PARSE_H
#define TRACELOOM_ETM4_PARSE_H

#include "protocols/etm4/config.h"

#include <traceloom/etm4.h>

enum { TL_ETM4_SYNC_ZEROS = 11, TL_ETM4_HISTORY = 3, TL_ETM4_CYCLE_BYTES = 3 };

/* What packets are compressed against. It starts zeroed, and so does each Trace Info. */
typedef struct tl_etm4_history {
    uint64_t pcs[TL_ETM4_HISTORY]; /* newest first; bit 0 marks the IS1 form */
    uint64_t timestamp;
    uint64_t cycle_threshold;
} tl_etm4_history;

typedef struct tl_etm4_parsed {
    /* It has a number in more bytes than the architecture allows. Next to the status, the two would
     * be tested with one load, which has to wait for both stores. */
    bool overlong;
    tl_etm4_packet fields;
    uint8_t type;   /* a tl_etm4_type */
    uint8_t status; /* a tl_packet_status; TL_PACKET_CUT_OFF if the input ends inside it */
    uint8_t size;
} tl_etm4_parsed;

/* Parses the packet that a non-empty input starts with. Only a good one changes the history. */
void tl_etm4_parse(const tl_etm4_config *config, tl_etm4_history *history, const tl_input *input,
                   tl_etm4_parsed *parsed);

/* Fills in the format, atoms and atom_count of a header from 0xc0 up. */
void tl_etm4_parse_atoms(uint8_t header, tl_etm4_packet *fields);

/* What the header of a Cancel or Mispredict packet says. Its atoms come first. */
typedef struct tl_etm4_cancel {
    uint8_t atoms;
    uint8_t atom_count;
    uint8_t count; /* So many P0 items are cancelled, unless a number follows to say that. */
    bool has_number;
    bool mispredicts;
} tl_etm4_cancel;

/* The header is from 0x2e to 0x3f. */
static inline tl_etm4_cancel tl_etm4_cancel_of(uint8_t header)
{
    static const tl_etm4_cancel added[] = {
        {0}, {.atoms = 1, .atom_count = 1}, {.atoms = 3, .atom_count = 2}, {.atom_count = 1}};
    if (header < 0x30)
        return (tl_etm4_cancel){.has_number = true, .mispredicts = header & 1};
    tl_etm4_cancel cancel = added[header & (header >= 0x38 ? 1 : 3)];
    cancel.count = (uint8_t)(header >= 0x38 ? (header >> 1 & 3) + 2 : header >= 0x34);
    cancel.mispredicts = true;
    return cancel;
}

#endif
