#include "support/pool.h"

#include "array.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SHARED = 512, MOST_SHARED = 32 << 10 };

typedef struct tl_pool_block {
    struct tl_pool_block *next;
    max_align_t content[];
} block;

/* Smaller things share a block, unless a sanitizer is to watch their bounds. */
#ifdef TL_SANITIZED
static const size_t least_alone = 0;
#else
static const size_t least_alone = FIRST_SHARED;
#endif

void tl_pool_release(tl_pool *pool)
{
    pool->left = 0;
    while (pool->blocks) {
        block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
}

static void *add_block(tl_pool *pool, size_t size)
{
    block *added = size < SIZE_MAX / 2 ? calloc(1, sizeof *added + size) : NULL;
    if (!added) {
        pool->failed = true;
        return NULL;
    }
    added->next = pool->blocks;
    pool->blocks = added;
    return added->content;
}

void *tl_pool_new(tl_pool *pool, size_t size)
{
    if (size >= least_alone)
        return add_block(pool, size);
    size += _Alignof(max_align_t) - (size ? (size - 1) % _Alignof(max_align_t) + 1 : 0);
    if (pool->left < size) {
        size_t next = TL_MIN(2 * pool->shared_size + FIRST_SHARED, MOST_SHARED);
        char *shared = add_block(pool, next);
        if (!shared)
            return NULL;
        pool->next = shared;
        pool->left = pool->shared_size = next;
    }
    pool->left -= size;
    return (pool->next += size) - size;
}

const char *tl_pool_format_list(tl_pool *pool, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length >= 0 ? tl_pool_new(pool, (size_t)length + 1) : NULL;
    if (!text)
        return "";
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *tl_pool_format(tl_pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tl_pool_format_list(pool, format, arguments);
    va_end(arguments);
    return text;
}

char *tl_pool_copy(tl_pool *pool, const char *text, size_t length)
{
    char *copy = tl_pool_new(pool, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void *tl_pool_grow(tl_pool *pool, void *items, size_t count, size_t *capacity, size_t item_size)
{
    size_t grown = *capacity ? 2 * *capacity : 2;
    void *moved = tl_pool_new(pool, grown * item_size);
    if (!moved)
        return items;
    *capacity = grown;
    return count ? memcpy(moved, items, count * item_size) : moved;
}
