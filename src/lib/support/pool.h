/* Memory that is freed all at once. A failed allocation is remembered, so that code which builds
 * many small things can ask once, at its end. */
#ifndef TRACELOOM_SUPPORT_POOL_H
#define TRACELOOM_SUPPORT_POOL_H

#include "vector.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct tl_pool {
    struct tl_pool_block *blocks;
    bool failed;
    char *next; /* This is the unused part of the latest block that things share. */
    size_t left;
    size_t shared_size;
} tl_pool;

void tl_pool_release(tl_pool *pool);

/* Zeroed memory, or NULL. */
void *tl_pool_new(tl_pool *pool, size_t size);

/* These give "" without memory. */
__attribute__((format(printf, 2, 3))) const char *tl_pool_format(tl_pool *pool, const char *format,
                                                                 ...);
__attribute__((format(printf, 2, 0))) const char *
tl_pool_format_list(tl_pool *pool, const char *format, va_list arguments);

/* A copy of `length` characters, or NULL. */
char *tl_pool_copy(tl_pool *pool, const char *text, size_t length);

/* Returns a copy of `count` items with room for more, or without memory the items themselves. */
void *tl_pool_grow(tl_pool *pool, void *items, size_t count, size_t *capacity, size_t item_size);

/* These are for a vector whose items live in the pool, so that it needs no release. */
#define TL_POOL_RESERVE(pool, vector)                                                \
    (TL_HAS_ROOM(vector, 1) ||                                                       \
     ((vector)->items = tl_pool_grow(pool, (void *)(vector)->items, (vector)->count, \
                                     &(vector)->capacity, sizeof *(vector)->items),  \
      TL_HAS_ROOM(vector, 1)))

#define tl_pool_add(pool, vector, ...)                  \
    tl_optional_result(TL_POOL_RESERVE(pool, vector) && \
                       ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/* Adds a pointer to a new zeroed item, and returns that or NULL. */
#define tl_pool_add_new(pool, vector)                                                         \
    (TL_POOL_RESERVE(pool, vector) &&                                                         \
             ((vector)->items[(vector)->count] = tl_pool_new(pool, sizeof **(vector)->items)) \
         ? (vector)->items[(vector)->count++]                                                 \
         : NULL)

#endif
