/* The atoms of a word, one bit each. */
#ifndef TRACELOOM_WALK_SPELLING_H
#define TRACELOOM_WALK_SPELLING_H

#include "walk/segment_cache.h"

enum { TL_MOST_SPELT = 63 };

/* Bit 0 is for the oldest atom. */
typedef struct tl_spelling {
    uint64_t atoms;
    uint64_t packet_ends; /* This marks the last atom of each packet. */
    unsigned count;       /* Only TL_MOST_SPELT of these are in the two above. */
} tl_spelling;

static inline tl_spelling tl_spell(const tl_atoms *headers, uint64_t word)
{
    tl_spelling result = {0};
    unsigned skip = tl_word_skip(word);
    word >>= TL_WORD_PACKETS_SHIFT;
    /* A packet that is not there has no atoms, so the loop needs no test that would mispredict. */
    for (size_t i = 0; i < TL_WORD_PACKETS; i++, word >>= 8, skip = 0) {
        tl_atoms atoms = headers[word & 0xff];
        result.atoms |= result.count < 64 ? (uint64_t)(atoms.bits >> skip) << result.count : 0;
        result.count += atoms.count - skip;
        result.packet_ends |= result.count <= 64 ? UINT64_C(1) << (result.count - 1) % 64 : 0;
    }
    return result;
}

/* Returns what is left of a word after `count` atoms, which are fewer than it has. */
static inline uint64_t tl_word_rest(uint64_t word, tl_spelling spelt, unsigned count)
{
    uint64_t ends = spelt.packet_ends & ((UINT64_C(1) << count) - 1);
    uint64_t packets = word >> TL_WORD_PACKETS_SHIFT;
    uint64_t skip =
        ends ? count - (64 - (unsigned)__builtin_clzll(ends)) : count + tl_word_skip(word);
    /* At most three packets have ended, and counting them so needs no instruction of its own. */
    uint64_t later = ends & (ends - 1);
    packets >>= 8 * ((ends != 0) + (later != 0) + ((later & (later - 1)) != 0));
    return packets << TL_WORD_PACKETS_SHIFT | ((uint32_t)word - tl_word_skip(word)) | skip;
}

#endif
