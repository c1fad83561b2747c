/* Sorting a vector by a 64-bit field. For addresses this is several times as fast as qsort(), which
 * matters where no other thread has work. */
#ifndef TRACELOOM_COMMON_RADIX_H
#define TRACELOOM_COMMON_RADIX_H

#include "vector.h"

#include <stddef.h>

/* The sort is stable. Without memory the vector is marked as failed, and keeps its order. */
#define tl_vector_sort_by(vector, type, field) \
    ((vector)->failed |=                       \
     !tl_radix_sort((vector)->items, (vector)->count, sizeof(type), offsetof(type, field)))

static inline uint64_t tl_radix_key(const char *items, size_t index, size_t size, size_t offset)
{
    uint64_t key;
    memcpy(&key, items + index * size + offset, sizeof key);
    return key;
}

/* It is inlined, so that each item is moved with no call. Returns false without memory. */
static inline __attribute__((always_inline)) bool tl_radix_sort(void *items, size_t count,
                                                                size_t size, size_t offset)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= tl_radix_key(items, i, size, offset) ^ tl_radix_key(items, 0, size, offset);
    char *spare = varying ? malloc(count * size) : NULL;
    if (!spare)
        return !varying;
    char *from = items;
    char *to = spare;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        size_t starts[DIGITS + 1] = {0};
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        for (size_t i = 0; i < count; i++)
            starts[(tl_radix_key(from, i, size, offset) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) {
            size_t *start = &starts[(tl_radix_key(from, i, size, offset) >> shift) % DIGITS];
            memcpy(to + (*start)++ * size, from + i * size, size);
        }
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from == spare)
        memcpy(items, spare, count * size);
    free(spare);
    return true;
}

#endif
