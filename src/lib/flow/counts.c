#include "flow/counts.h"

enum { GROUP = 8 };

bool tl_counts_pack(tl_packed_counts *packed, tl_counts *counts)
{
    static const uint32_t zeros[GROUP];
    size_t size = (counts->count + GROUP - 1) / GROUP * GROUP;
    if (!tl_vector_extend(counts, size))
        return false;
    for (uint32_t first = 0; first < size; first += GROUP) {
        uint32_t *group = &counts->items[first];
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
    return true;
}

bool tl_counts_add(tl_count_totals *totals, tl_packed_counts *packed)
{
    const tl_numbered_count *last = tl_vector_last(packed);
    if (last && !tl_vector_extend(totals, (size_t)last->number + 1))
        return false;
    for (size_t i = 0; i < packed->count; i++)
        totals->items[packed->items[i].number] += packed->items[i].count;
    tl_vector_release(packed);
    return true;
}
