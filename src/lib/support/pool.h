/* Memory that is freed all at once. A failed allocation is remembered, so that code which builds
 * many small things can ask once, at its end. */
#ifndef TRACELOOM_SUPPORT_POOL_H
#define TRACELOOM_SUPPORT_POOL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct tl_pool {
    struct tl_pool_block *blocks;
    bool failed;
} tl_pool;

/* Pointers, in an array that lives in a pool. */
typedef struct tl_list {
    void **items;
    size_t count;
    size_t capacity;
} tl_list;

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

bool tl_list_add(tl_list *list, tl_pool *pool, void *item);

/* Appends a zeroed item and returns it, or NULL. */
void *tl_list_add_new(tl_list *list, tl_pool *pool, size_t size);

/* NULL past the last. */
static inline void *tl_list_at(const tl_list *list, size_t index)
{
    return index < list->count ? list->items[index] : NULL;
}

#endif
