#include "flow/meter.h"

void tl_meter_read(tl_meter *meter, uint64_t position, uint64_t value, bool counts_waits)
{
    /* A larger step is damage, and would not survive the sums. */
    const uint64_t largest_step = UINT64_C(1) << 56;
    const tl_reading *last = tl_vector_last(&meter->readings);
    tl_reading reading = {position, value, last ? last->shared : 0, UINT64_MAX, 0};
    uint64_t distance = last ? position - last->position : 0;
    if (last && distance > TL_METER_REACH)
        reading.gap_position = position;
    else if (meter->has_gap)
        reading.gap_position = meter->gap_position;
    else if (last && value - last->value < largest_step && (distance || counts_waits))
        reading.shared += value - last->value;
    if (distance)
        reading.rate = (double)(reading.shared - last->shared) / (double)distance;
    meter->has_gap = false;
    tl_vector_add(&meter->readings, reading);
}

void tl_meter_gap(tl_meter *meter, uint64_t position)
{
    meter->has_gap = true;
    meter->gap_position = position;
}

void tl_meter_forget(tl_meter *meter)
{
    if (meter->passed < 2 || meter->passed < meter->readings.count / 2)
        return;
    tl_vector_remove(&meter->readings, 0, meter->passed - 1);
    meter->passed = 1;
}

uint64_t tl_meter_value(const tl_meter *meter, uint64_t position, bool is_after)
{
    const tl_reading *readings = meter->readings.items;
    size_t passed = meter->passed;
    while (is_after && passed < meter->readings.count && readings[passed].position <= position)
        passed++;
    if (!passed)
        return readings->value - (readings->position - position);
    const tl_reading *before = &readings[passed - 1];
    const tl_reading *after = before + 1;
    uint64_t since = position - before->position;
    if (passed == meter->readings.count || after->position - before->position > TL_METER_REACH)
        return before->value + since;
    uint64_t step = after->value > before->value ? after->value - before->value : 0;
    uint64_t ahead = after->position - position;
    if (after->gap_position == UINT64_MAX)
        return before->value + step - TL_MIN((uint64_t)(after->rate * (double)ahead), step);
    if (position < after->gap_position || (position == after->gap_position && !is_after))
        return before->value + TL_MIN(since, step / 2);
    return before->value + step - TL_MIN(ahead, step / 2);
}
