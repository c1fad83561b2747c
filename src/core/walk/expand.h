/* Writing a list's segments and times out as elements. */
#ifndef TRACELOOM_WALK_EXPAND_H
#define TRACELOOM_WALK_EXPAND_H

#include "walk/segment_list.h"

/* Writes the next elements of the cache's list, and returns how many; 0 at the end. It writes few
 * enough to stay in the first-level cache until they are read. */
size_t tl_expand(const tl_code_cache *cache, tl_element *elements, size_t capacity);

#endif
