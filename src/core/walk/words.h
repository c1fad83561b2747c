/* Following a row of words through the segment cache, with no branch that depends on the trace. */
#ifndef TRACELOOM_WALK_WORDS_H
#define TRACELOOM_WALK_WORDS_H

#include "walk/walker.h"

enum { TL_MOST_WORDS = 1024, TL_PC_GOES_ON = TL_PC_RETURN + 4 };

/* Words, and the addresses among them. It need not start zeroed. Each array also has an entry for
 * the word after the last. */
typedef struct tl_words {
    uint64_t keys[TL_MOST_WORDS + 8];
    uint64_t pcs[TL_MOST_WORDS + 8];   /* This is the address before each, or TL_PC_GOES_ON. */
    uint16_t ends[TL_MOST_WORDS + 32]; /* Each one ends before this index of the input. */
    uint16_t first_items[TL_MOST_WORDS + 1]; /* Following gives each word's index in the list. */
} tl_words;

/* Where following has stopped. */
typedef struct tl_words_end {
    size_t word;
    uint64_t key;  /* This is of what is left of that word, if it is not the one after the last. */
    bool is_stuck; /* The walker has to take the next atom. */
} tl_words_end;

/* Returns the bits that each word has for the walker's view. */
static inline uint64_t tl_words_view(const tl_walker *walker)
{
    return (uint64_t)walker->cache->graph.view << TL_WORD_VIEW_SHIFT;
}

/* Returns the index in the input of what is left of a word, which has this key. */
static inline size_t tl_words_start(const tl_words *words, size_t index, uint64_t key)
{
    return words->ends[index] - tl_word_packets(tl_key_word(key));
}

/* Whether words can be followed from where the walker is. */
bool tl_words_can_start(tl_walker *walker);

/* Adds the segments of the list's first `count` words to it, as far as `room` ranges. The list must
 * have room for as many segments. It moves the walker on. */
tl_words_end tl_words_follow(tl_walker *walker, struct tl_segment_list *list, size_t count,
                             size_t room);

#endif
