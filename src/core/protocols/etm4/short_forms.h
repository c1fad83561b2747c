/* Reading the commonest packets by whole words, for the fast path. Up to TL_ETM4_LOOK_AHEAD bytes
 * are read from the start of a packet, however long it is. The twin is tl_etm4_parse(). */
#ifndef TRACELOOM_ETM4_SHORT_FORMS_H
#define TRACELOOM_ETM4_SHORT_FORMS_H

#include "base/cpu.h"
#include "bytes.h"
#include "protocols/etm4/parse.h"
#include "walk/segment_cache.h"

enum {
    TL_ETM4_LOOK_AHEAD = 24,
    /* So many bytes cover a word, and all that is read for the packet after it. */
    TL_ETM4_MARGIN = TL_WORD_PACKETS + TL_ETM4_LOOK_AHEAD + 1,
};

enum {
    TL_ETM4_TIMESTAMP_HEADER = 0x02, /* Bit 0 adds a cycle count. */
    TL_ETM4_FIRST_CYCLES_HEADER = 0x0c,
    TL_ETM4_LAST_CYCLES_HEADER = 0x1f,
    TL_ETM4_COMMIT_HEADER = 0x2d,
    TL_ETM4_MARKER_HEADER = 0x88,
    TL_ETM4_FIRST_ADDRESS_HEADER = 0x90,
    TL_ETM4_ADDRESS_HEADERS = 15,
    TL_ETM4_FIRST_ATOM_HEADER = 0xc0,
};

#define TL_TOP_BITS UINT64_C(0x8080808080808080)

/* Gives the atom packets that some bytes start with, as far as a word holds them, and returns how
 * many those are. */
TL_INLINE size_t tl_etm4_read_word(const uint8_t *bytes, uint64_t *packets)
{
    _Static_assert(TL_WORD_PACKETS == sizeof(uint32_t), "one load has the longest word");
    uint64_t next = tl_load32(bytes);
    uint64_t others = ~(next & next << 1) & TL_TOP_BITS;
    *packets = next & (others ^ (others - 1)) >> 8;
    return (size_t)__builtin_ctzll(others) / 8;
}

static inline bool tl_etm4_is_address(size_t header)
{
    return header - TL_ETM4_FIRST_ADDRESS_HEADER < TL_ETM4_ADDRESS_HEADERS;
}

/* Reads a timestamp or a cycle count into a zeroed element, with what it commits, and returns its
 * size. That is 0 for another packet, and if a number in it is longer than the usual. */
size_t tl_etm4_read_time(const tl_etm4_config *config, const uint8_t *packet,
                         tl_etm4_history *history, tl_element *time, uint32_t *commit);

/* Fills in a row for each byte. */
void tl_etm4_describe_atoms(tl_atoms headers[256]);

#endif
