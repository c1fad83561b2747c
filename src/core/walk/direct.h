/* Following words atom by atom, for trace that repeats too seldom for segments to pay. */
#ifndef TRACELOOM_WALK_DIRECT_H
#define TRACELOOM_WALK_DIRECT_H

#include "walk/words.h"

/* Adds the ranges of the words from `first` up to `end` to the batch, as far as it has room, and
 * moves the walker on. It has taken any address before the first word. */
tl_words_end tl_words_walk(tl_walker *walker, const tl_words *words, size_t first, size_t end,
                           const tl_input *input, tl_batch *batch);

#endif
