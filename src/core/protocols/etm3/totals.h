/* ETMv3's fast path for a consumer that only adds up. It gathers the atoms of many P-headers into
 * words for the segment cache. Cycle counts would make the words differ, so they are only counted.
 * Its twin is take_packet() in etm3.c. */
#ifndef TRACELOOM_ETM3_TOTALS_H
#define TRACELOOM_ETM3_TOTALS_H

#include "protocols/etm3/machine.h"

/* Both counts are 0 for a packet that is no P-header. */
typedef struct tl_etm3_header {
    uint16_t atoms;
    uint8_t atom_count;
    uint8_t cycle_counts; /* It gives so many elements of this kind. */
} tl_etm3_header;

typedef struct tl_etm3_totals {
    uint64_t next_try; /* The trace before this offset is known to give no segments. */
    tl_etm3_header headers[256];
    tl_atoms word_bytes[256];
} tl_etm3_totals;

/* One that is only zeroed takes nothing. */
void tl_etm3_totals_init(tl_etm3_totals *totals, const tl_etm3_unit *unit);

/* Follows P-headers and plain branches, and returns their segments; or else NULL, having taken
 * nothing. Atoms come first in what it takes and in what it leaves, so no instruction before either
 * can still be cancelled. */
struct tl_segment_list *tl_etm3_totals_follow(tl_etm3_totals *totals, tl_etm3_machine *machine,
                                              tl_input *input);

#endif
