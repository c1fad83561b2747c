#include "read/turn_cursor.h"

#include <traceloom/segments.h>

static bool has_reached(const tl_turn_cursor *self, const tl_element *element, size_t index)
{
    const tl_scheduled_turn *turn = &self->turns->items[index];
    if (element->offset < turn->offset)
        return false;
    switch (element->kind) {
    case TL_ELEMENT_SEGMENTS:
        return element->segments.list->first.offset >= turn->offset;
    case TL_ELEMENT_RANGE:
        return true;
    case TL_ELEMENT_GAP:
        return !self->has_code || element->gap.reason == TL_GAP_MISSING_CODE;
    case TL_ELEMENT_EXCEPTION:
        return element->offset > turn->offset || turn->flags & TL_TURN_AT_EXCEPTION;
    default:
        return !self->has_code;
    }
}

static bool begins_turn(const tl_turn_cursor *self, const tl_element *element)
{
    return self->begun < self->turns->count && has_reached(self, element, self->begun);
}

static size_t count_in_turn(tl_turn_cursor *self, const tl_element *elements, size_t count)
{
    self->begun += begins_turn(self, elements);
    /* A decoder that starts anywhere has many to pass. */
    if (begins_turn(self, elements))
        TL_COUNT_WHILE(self->begun, self->turns->count, i, has_reached(self, elements, i));
    size_t own = 1;
    while (own < count && !begins_turn(self, &elements[own]))
        own++;
    return own;
}

ptrdiff_t tl_turn_cursor_divide(tl_turn_cursor *self, const tl_element *elements, size_t count)
{
    size_t own = count_in_turn(self, elements, count);
    self->held.count = self->handed_out = 0;
    if (own == count)
        return (ptrdiff_t)own;
    if (!tl_vector_reserve(&self->held, count - own))
        return TL_ERROR_MEMORY;
    self->held.count = count - own;
    memcpy(self->held.items, elements + own, self->held.count * sizeof *elements);
    return (ptrdiff_t)own;
}

ptrdiff_t tl_turn_cursor_read(tl_turn_cursor *self, tl_element *elements, size_t capacity)
{
    const tl_element *next = self->held.items + self->handed_out;
    size_t own = count_in_turn(self, next, TL_MIN(capacity, self->held.count - self->handed_out));
    memcpy(elements, next, own * sizeof *elements);
    self->handed_out += own;
    return (ptrdiff_t)own;
}
