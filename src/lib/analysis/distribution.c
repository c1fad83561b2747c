#include "analysis/distribution.h"

#include "table.h"

enum { FIRST_SLOTS = 64, EVEN_BINS = 12, WIDE_RATIO = 32 };

static tl_frequency_row *slot_for(const tl_distribution *self, uint64_t value)
{
    for (size_t at = (size_t)tl_hash(0, value);; at++) {
        tl_frequency_row *slot = &self->rows.items[at & (self->rows.count - 1)];
        if (!slot->count || slot->value == value)
            return slot;
    }
}

static bool grow(tl_distribution *self)
{
    tl_distribution grown = {.distinct = self->distinct};
    size_t slots = TL_MAX(2 * self->rows.count, FIRST_SLOTS);
    if (!tl_vector_extend(&grown.rows, slots) || !grown.rows.items)
        return false;
    for (size_t i = 0; i < self->rows.count; i++)
        if (self->rows.items[i].count)
            *slot_for(&grown, self->rows.items[i].value) = self->rows.items[i];
    tl_vector_release(&self->rows);
    *self = grown;
    return true;
}

bool tl_distribution_add_row(tl_distribution *self, tl_frequency_row row)
{
    if (4 * self->distinct >= 3 * self->rows.count && !grow(self))
        return false;
    tl_frequency_row *slot = slot_for(self, row.value);
    self->distinct += !slot->count;
    *slot = (tl_frequency_row){row.value, slot->count + row.count};
    return true;
}

static int by_value(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_frequency_row *)one)->value,
                      ((const tl_frequency_row *)other)->value);
}

static uint64_t percentile(const tl_distribution *self, uint64_t count, uint64_t percent)
{
    uint64_t rank = (count * percent + 99) / 100;
    const tl_frequency_row *row = self->rows.items;
    for (; rank > row->count; row++)
        rank -= row->count;
    return row->value;
}

tl_spread tl_distribution_finish(tl_distribution *self)
{
    tl_spread spread = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        tl_frequency_row row = self->rows.items[i];
        spread.count += row.count;
        spread.total += row.count * row.value;
        if (row.count)
            self->rows.items[kept++] = row;
    }
    self->rows.count = kept;
    if (!kept)
        return spread;
    tl_vector_sort(&self->rows, by_value);
    spread.minimum = self->rows.items[0].value;
    spread.median = percentile(self, spread.count, 50);
    spread.p99 = percentile(self, spread.count, 99);
    spread.maximum = self->rows.items[kept - 1].value;
    return spread;
}

/* Returns the least of 1, 2, 5, 10, 20 and so on that makes few enough bins. */
static uint64_t round_width(uint64_t range)
{
    static const uint64_t steps[] = {1, 2, 5};
    for (uint64_t power = 1;; power *= 10)
        for (size_t i = 0; i < TL_COUNT(steps); i++)
            if (range / (steps[i] * power) < EVEN_BINS)
                return steps[i] * power;
}

void tl_distribution_bin(const tl_distribution *self, tl_call_bins *bins)
{
    if (!self->rows.count)
        return;
    const tl_frequency_row *row = self->rows.items;
    const tl_frequency_row *end = row + self->rows.count;
    bool is_wide = end[-1].value / WIDE_RATIO > TL_MAX(row->value, 1);
    uint64_t width = round_width(end[-1].value - row->value);
    uint64_t least = row->value - row->value % width;
    if (is_wide)
        least = row->value ? UINT64_C(1) << (63 - __builtin_clzll(row->value)) : 0;
    while (row < end) {
        uint64_t more = (is_wide ? TL_MAX(least, 1) : width) - 1;
        tl_call_bin bin = {least, least + TL_MIN(more, UINT64_MAX - least), 0};
        for (; row < end && row->value <= bin.most; row++)
            bin.count += row->count;
        tl_vector_add(bins, bin);
        least = bin.most + 1;
    }
}
