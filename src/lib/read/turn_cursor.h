/* Dividing a decoder's batches where its source's schedule has another thread take over. */
#ifndef TRACELOOM_READ_TURN_CURSOR_H
#define TRACELOOM_READ_TURN_CURSOR_H

#include "model/schedule.h"

/* It starts zeroed, but for the first two. */
typedef struct tl_turn_cursor {
    const tl_scheduled_turns *turns; /* This is NULL if no schedule is followed. */
    bool has_code;                   /* Only code and exceptions then start a turn. */
    size_t begun;
    TL_VECTOR(tl_element) held; /* These are of later turns. */
    size_t handed_out;
} tl_turn_cursor;

/* Moves to the turn of the first element. Returns how many are of that turn and holds the others,
 * or returns TL_ERROR_MEMORY. */
ptrdiff_t tl_turn_cursor_divide(tl_turn_cursor *cursor, const tl_element *elements, size_t count);

/* Moves on in the same way, and gives elements that are held. */
ptrdiff_t tl_turn_cursor_read(tl_turn_cursor *cursor, tl_element *elements, size_t capacity);

static inline bool tl_turn_cursor_holds(const tl_turn_cursor *cursor)
{
    return cursor->handed_out < cursor->held.count;
}

static inline const tl_scheduled_turn *tl_turn_cursor_turn(const tl_turn_cursor *cursor)
{
    return cursor->turns && cursor->begun ? &cursor->turns->items[cursor->begun - 1] : NULL;
}

#endif
