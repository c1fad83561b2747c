/* Working out the addresses among some tokens. */
#ifndef TRACELOOM_ETM4_ADDRESSES_H
#define TRACELOOM_ETM4_ADDRESSES_H

#include "protocols/etm4/tokens.h"

/* Fills in the pcs of the tokens and of the words. The words' have only the bits of `mask`. */
void tl_etm4_read_addresses(tl_etm4_tokens *tokens, const tl_etm4_history *history, uint64_t mask,
                            tl_words *words);

#endif
