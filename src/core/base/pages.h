/* Memory for a table that is searched at random. A large one gets huge pages where the system has
 * them, since its page faults and TLB misses would cost more than its searches. */
#ifndef TRACELOOM_BASE_PAGES_H
#define TRACELOOM_BASE_PAGES_H

#include <stddef.h>

enum { TL_CACHE_LINE = 64 };

typedef struct tl_pages {
    void *start; /* This is on a cache line, or NULL without memory. */
    size_t size;
} tl_pages;

/* Their bytes are zero. */
tl_pages tl_pages_new(size_t size);
void tl_pages_free(tl_pages pages);

#endif
