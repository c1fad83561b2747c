#include "flow/counts.h"

enum { GROUP = 8, MOST_LISTED = 4096 };

void tl_stretch_counts_free(tl_stretch_counts *counts)
{
    for (tl_stretch_counts *next; counts; counts = next) {
        next = counts->next;
        tl_vector_release(&counts->runs);
        for (size_t i = 0; i < TL_COUNT(counts->transitions); i++)
            tl_vector_release(&counts->transitions[i]);
        free(counts);
    }
}

void tl_counts_release(tl_counts *self)
{
    tl_vector_release(&self->listed);
    tl_vector_release(&self->by_number);
    self->has_many = false;
}

bool tl_counts_add(tl_counts *self, const uint32_t *numbers, size_t count, size_t limit)
{
    if (!count)
        return true;
    if (!self->has_many && self->listed.count + count <= MOST_LISTED) {
        if (!tl_vector_reserve(&self->listed, count))
            return false;
        memcpy(self->listed.items + self->listed.count, numbers, count * sizeof *numbers);
        self->listed.count += count;
        return true;
    }
    if (!tl_vector_extend(&self->by_number, (limit + GROUP - 1) / GROUP * GROUP))
        return false;
    self->has_many = true;
    uint32_t *counts = self->by_number.items;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        counts[numbers[i]]++;
    return true;
}

bool tl_counts_pack(tl_packed_counts *packed, tl_counts *counts)
{
    static const uint32_t zeros[GROUP];
    if (!tl_vector_reserve(packed, counts->listed.count))
        return false;
    for (size_t i = 0; i < counts->listed.count; i++)
        packed->items[packed->count++] = (tl_numbered_count){counts->listed.items[i], 1};
    counts->listed.count = 0;
    for (uint32_t first = 0; counts->has_many && first < counts->by_number.count; first += GROUP) {
        uint32_t *group = &counts->by_number.items[first];
        if (!memcmp(group, zeros, sizeof zeros))
            continue;
        if (!tl_vector_reserve(packed, GROUP))
            return false;
        tl_numbered_count *next = &packed->items[packed->count];
        for (uint32_t i = 0; i < GROUP; i++) {
            *next = (tl_numbered_count){first + i, group[i]};
            next += group[i] != 0;
        }
        packed->count = (size_t)(next - packed->items);
        memset(group, 0, sizeof zeros);
    }
    counts->has_many = false;
    return true;
}

bool tl_counts_add_up(tl_count_totals *totals, const tl_packed_counts *packed)
{
    size_t limit = 0;
    for (size_t i = 0; i < packed->count; i++)
        limit = TL_MAX(limit, (size_t)packed->items[i].number + 1);
    if (!tl_vector_extend(totals, limit))
        return false;
    for (size_t i = 0; i < packed->count; i++)
        totals->items[packed->items[i].number] += packed->items[i].count;
    return true;
}
