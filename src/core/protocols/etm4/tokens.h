/* Dividing a window of trace into words, addresses and times, for the fast path.
 *
 * Where a packet starts depends on the one before, and so finding it out takes a long chain of
 * loads. So vector code first works out, for every byte at once, how long a token that started
 * there would be. A token is a word and the one packet after it, and may lack either. The twin is
 * tl_etm4_parse(). */
#ifndef TRACELOOM_ETM4_TOKENS_H
#define TRACELOOM_ETM4_TOKENS_H

#include "protocols/etm4/lengths.h"
#include "protocols/etm4/parse.h"
#include "walk/words.h"

/* An address or a time. */
typedef struct tl_etm4_token {
    uint16_t at;
    uint16_t place; /* So many words come before it. */
} tl_etm4_token;

/* It need not start zeroed. */
typedef struct tl_etm4_tokens {
    tl_etm4_window window;

    /* The caller sets these three, and the history in `pcs`. */
    size_t origin;    /* The words' ends count from so many bytes before the input. */
    uint64_t view;    /* These are the bits that each word has. */
    uint64_t pc_mask; /* The words' pcs have only these bits. */

    size_t end; /* The tokens have so many bytes. */
    size_t word_count;
    size_t address_count;
    size_t time_count;
    size_t omitted_count; /* of cycle counts */
    bool has_stopped;     /* A packet that is no token came before the limit. */
    tl_etm4_token addresses[TL_MOST_WORDS + 16];
    tl_etm4_token times[TL_MOST_WORDS + 16];
    /* This has the history, the oldest first, and then each address. */
    uint64_t pcs[TL_ETM4_HISTORY + TL_MOST_WORDS];
} tl_etm4_tokens;

/* Takes the tokens that start before `limit`, which is at most TL_MOST_WORDS. The input starts with
 * atoms. The last packet may be cut off. */
void tl_etm4_tokenize(tl_etm4_tokens *tokens, tl_words *words, const tl_etm4_dialect *dialect,
                      const tl_input *input, size_t limit);

/* As tl_words_start(), also for a word that has cycle counts among its packets. */
size_t tl_etm4_tokens_word_start(const tl_etm4_tokens *tokens, const tl_words *words, size_t index,
                                 uint64_t key);

/* Drops the addresses and omitted counts from a packet on, and gives a history the latest before
 * it. */
void tl_etm4_tokens_cut(tl_etm4_tokens *tokens, size_t end, tl_etm4_history *history);

#endif
