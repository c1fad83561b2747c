/* A typed array that grows. The macros evaluate the vector more than once. */
#ifndef TRACELOOM_COMMON_VECTOR_H
#define TRACELOOM_COMMON_VECTOR_H

#include "array.h"

#include <stdbool.h>
#include <string.h>

/* A vector starts zeroed. `failed` remembers that memory ran out, so that code which adds many
 * items can ask once, at its end. */
#define TL_VECTOR(type)                                                \
    struct {                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type. */ \
        size_t count;                                                  \
        size_t capacity;                                               \
        bool failed;                                                   \
    }

/* Lets a macro's result be ignored without a warning. */
static inline bool tl_optional_result(bool result)
{
    return result;
}

/* Returns the items at their new place, or without memory at their old one. */
static inline void *tl_vector_grow(void *items, size_t *capacity, bool *failed, size_t needed,
                                   size_t item_size)
{
    void *moved = tl_array_reserve(items, capacity, needed, item_size);
    *failed |= !moved;
    return moved ? moved : items;
}

/* The test of the items is for static analysers, which cannot know that room implies some. */
#define TL_HAS_ROOM(vector, more) \
    ((vector)->capacity - (vector)->count >= (more) && ((vector)->items || !(more)))

/* Makes room for `more` items past the count. It and the next two return false without memory. */
#define tl_vector_reserve(vector, more)                                                      \
    tl_optional_result(TL_HAS_ROOM(vector, more) ||                                          \
                       ((vector)->items = tl_vector_grow(                                    \
                            (void *)(vector)->items, &(vector)->capacity, &(vector)->failed, \
                            (vector)->count + (more), sizeof *(vector)->items),              \
                        TL_HAS_ROOM(vector, more)))

#define tl_vector_add(vector, ...)                     \
    tl_optional_result(tl_vector_reserve(vector, 1) && \
                       ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/* Adds zeroed items until there are at least `wanted`. */
#define tl_vector_extend(vector, wanted)                                                 \
    tl_optional_result((vector)->count >= (wanted) ||                                    \
                       (tl_vector_reserve(vector, (wanted) - (vector)->count) &&         \
                        (memset((vector)->items + (vector)->count, 0,                    \
                                ((wanted) - (vector)->count) * sizeof *(vector)->items), \
                         (vector)->count = (wanted))))

/* Removes `removed` items from `index` on, and keeps the order of the others. */
#define tl_vector_remove(vector, index, removed)                                      \
    do {                                                                              \
        size_t vector_kept = (vector)->count - (index) - (removed);                   \
        if (vector_kept)                                                              \
            memmove((vector)->items + (index), (vector)->items + (index) + (removed), \
                    vector_kept * sizeof *(vector)->items);                           \
        (vector)->count = (index) + vector_kept;                                      \
    } while (0)

/* Gives back the room past the count, unless it is empty. */
#define tl_vector_trim(vector)                                                              \
    ((vector)->items = tl_array_trim((vector)->items, &(vector)->capacity, (vector)->count, \
                                     sizeof *(vector)->items))

/* The address of the last item, or NULL. */
#define tl_vector_last(vector) ((vector)->count ? &(vector)->items[(vector)->count - 1] : NULL)

/* An item of a vector of pointers, or NULL past the last. */
#define tl_vector_at(vector, index) ((index) < (vector)->count ? (vector)->items[index] : NULL)

#define tl_vector_sort(vector, compare) \
    tl_sort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, compare)

#define tl_vector_release(vector) \
    (free((void *)(vector)->items), (void)memset(vector, 0, sizeof *(vector)))

#endif
