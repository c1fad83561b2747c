/* All that a walker learns of the code. Walkers that take turns on one thread can share it. */
#ifndef TRACELOOM_WALK_CODE_CACHE_H
#define TRACELOOM_WALK_CODE_CACHE_H

#include "walk/segment_cache.h"

struct tl_code_cache {
    tl_graph graph;
    tl_segment_cache segments;
    /* This is working memory in one piece, which stays in the processor's cache between walkers. */
    struct tl_segment_list *list;
};

#endif
