/* Turning the times among some tokens into elements. */
#ifndef TRACELOOM_ETM4_TIMES_H
#define TRACELOOM_ETM4_TIMES_H

#include "protocols/etm4/tokens.h"

/* Writes the first `count` of them, which came from `input`, and returns how many it took. It stops
 * at a timestamp whose offset is `until` or more, and at a number that is too long. */
size_t tl_etm4_read_times(const tl_etm4_tokens *tokens, size_t count, const tl_etm4_config *config,
                          const tl_etm4_history *history, const tl_input *input, uint64_t until,
                          tl_element *times);

#endif
