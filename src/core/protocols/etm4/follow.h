/* The fast path: follows atoms, addresses and times straight from their bytes, a window at a time.
 *
 * Which packet comes next and which way each branch went are as good as random, so a decoder that
 * branches on them spends its time on mispredictions. Here a window is first divided into tokens,
 * and then each word is one key to the segment cache. The twin is tl_etm4_parse() with the queue.
 */
#ifndef TRACELOOM_ETM4_FOLLOW_H
#define TRACELOOM_ETM4_FOLLOW_H

#include "protocols/etm4/execute.h"
#include "protocols/etm4/parse.h"

typedef struct tl_etm4_follower {
    const tl_etm4_config *config;
    tl_etm4_history *history;
    tl_etm4_machine *machine;
    unsigned skip; /* So many atoms of the next packet have been taken. */

    /* These are guesses from the last windows, which only save work. */
    size_t reach;   /* So many bytes will be tokens. */
    size_t density; /* So many elements come of TL_MOST_WORDS bytes. */
    bool is_dense;  /* Many of the tokens are no addresses. */

    tl_atoms headers[256];
} tl_etm4_follower;

void tl_etm4_follower_init(tl_etm4_follower *follower, const tl_etm4_config *config,
                           tl_etm4_history *history, tl_etm4_machine *machine);

/* Follows packets from an input that starts with atoms, and returns how many bytes it has finished,
 * which the caller skips. Nothing may be queued, the context must be known and the return stack not
 * held, and the batch must have TL_PROTOCOL_ROOM.
 *
 * `is_resolved` says that the input is what tl_etm4_resolve() has made. `has_failed` is set if the
 * last byte has an atom for which tl_walker_resolve_return() fails. */
size_t tl_etm4_follow(tl_etm4_follower *follower, const tl_input *input, bool is_resolved,
                      tl_batch *batch, bool *has_failed);

#endif
