/* Fixed and growing arrays. */
#ifndef TRACELOOM_COMMON_ARRAY_H
#define TRACELOOM_COMMON_ARRAY_H

#include <stdint.h>
#include <stdlib.h>

#define TL_COUNT(array) (sizeof(array) / sizeof *(array))

/* -1, 0 or 1, as a comparison for sorting returns. */
#define TL_COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

#define TL_MIN(one, other) ((one) < (other) ? (one) : (other))
#define TL_MAX(one, other) ((one) > (other) ? (one) : (other))

/* Binary search: sets `count` to how many of the first `size` values of `index` meet a condition
 * that holds up to some point and no further. */
#define TL_COUNT_WHILE(count, size, index, condition)             \
    do {                                                          \
        (count) = 0;                                              \
        for (size_t search_end = (size); (count) < search_end;) { \
            size_t index = (count) + (search_end - (count)) / 2;  \
            if (condition)                                        \
                (count) = (index) + 1;                            \
            else                                                  \
                search_end = (index);                             \
        }                                                         \
    } while (0)

/* Returns the items at their new place, or without memory at their old one. */
static inline void *tl_array_trim(void *items, size_t *capacity, size_t count, size_t item_size)
{
    void *moved = count ? realloc(items, count * item_size) : NULL;
    *capacity = moved ? count : *capacity;
    return moved ? moved : items;
}

/* qsort(), which also takes an empty array that is NULL, and is quick for a sorted one. */
static inline void tl_sort(void *items, size_t count, size_t item_size,
                           int (*compare)(const void *, const void *))
{
    const char *bytes = items;
    size_t sorted = 1;
    while (items && sorted < count &&
           compare(bytes + (sorted - 1) * item_size, bytes + sorted * item_size) <= 0)
        sorted++;
    if (items && sorted < count)
        qsort(items, count, item_size, compare);
}

/* Returns `items` with room for `needed` of them, which is at least 1, perhaps at a new place.
 * Without memory it returns NULL and changes nothing. */
static inline void *tl_array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    /* Doubling a large one would leave much unused, which a huge page holds all the same. */
    const size_t large = 256 << 10;
    size_t grown = !*capacity                      ? 8
                   : *capacity * item_size < large ? *capacity * 2
                                                   : *capacity / 2 * 3;
    if (grown < needed)
        grown = needed;
    if (grown > SIZE_MAX / 2 / item_size)
        return NULL;
    void *moved = realloc(items, grown * item_size);
    if (moved)
        *capacity = grown;
    return moved;
}

#endif
