#include "walk/code_cache.h"

#include <stdlib.h>

enum { DEFAULT_BYTES = 32 << 20 };

tl_code_cache *tl_code_cache_new(size_t bytes)
{
    size_t budget = bytes ? bytes : DEFAULT_BYTES;
    tl_code_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    tl_segment_cache_init(&cache->segments, budget / 2);
    if (tl_graph_init(&cache->graph, budget / 2))
        return cache;
    tl_code_cache_free(cache);
    return NULL;
}

void tl_code_cache_free(tl_code_cache *cache)
{
    if (cache) {
        tl_graph_release(&cache->graph);
        tl_segment_cache_release(&cache->segments);
        free(cache->list);
    }
    free(cache);
}
