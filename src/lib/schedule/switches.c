#include "schedule/switches.h"

/* One source may end so many switches before the other. So many must agree beyond any rival. */
enum { MOST_SKEW = 4, LEAST_LEAD = 4 };

void tl_switch_marks_add(tl_switch_marks *self, const tl_clue *clue)
{
    self->hash = tl_hash(self->hash, clue->number);
    if (!tl_exception_may_switch(clue->exception))
        return;
    tl_vector_add(&self->marks, (uint32_t)self->hash);
    self->hash = 0;
}

/* Returns how many agree, back from the last that both have. */
static size_t agree(const tl_switch_marks *one, const tl_switch_marks *other, int64_t shift,
                    size_t *first)
{
    int64_t end = TL_MIN((int64_t)one->marks.count, (int64_t)other->marks.count - shift);
    int64_t at = end;
    while (at > 0 && at + shift > 0 &&
           one->marks.items[at - 1] == other->marks.items[at - 1 + shift])
        at--;
    *first = (size_t)TL_MAX(at, 0);
    return (size_t)(end - at);
}

tl_switch_match tl_switch_marks_match(const tl_switch_marks *one, const tl_switch_marks *other)
{
    int64_t even = (int64_t)other->marks.count - (int64_t)one->marks.count;
    tl_switch_match best = {0};
    size_t longest = 0;
    size_t second = 0;
    /* Two whole traces agree throughout, however regular the firmware is. */
    if (!even && agree(one, other, 0, &best.first) && !best.first)
        return (tl_switch_match){.is_found = true};
    for (int64_t shift = even - MOST_SKEW; shift <= even + MOST_SKEW; shift++) {
        size_t first;
        size_t length = agree(one, other, shift, &first);
        second = TL_MAX(second, TL_MIN(longest, length));
        if (length > longest)
            best = (tl_switch_match){first, shift, false};
        longest = TL_MAX(longest, length);
    }
    best.is_found = longest >= 2 * second + LEAST_LEAD;
    return best;
}
