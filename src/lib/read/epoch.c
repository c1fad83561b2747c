#include "read/epoch.h"

#include "read/periods.h"

enum { ITM_LOW_TIME_BITS = 26 };

static bool is_itm(const tl_source_entry *source)
{
    return source->options.protocol == tl_protocol_find("itm");
}

/* Returns a lasting time that has the high bits, or NULL. */
static const uint64_t *find_epoch(tl_capture *capture, tl_buffer_entry *buffer)
{
    tl_periods periods = {.capture = capture, .buffer = buffer};
    tl_periods_read(&periods, tl_periods_around(buffer, buffer->buffer.length), TL_LOOK_AT_TIMES);
    tl_end_times ends = tl_periods_end_times(&periods);
    bool is_known = ends.is_known && !periods.laps_at_sync &&
                    ends.first >> ITM_LOW_TIME_BITS == ends.last >> ITM_LOW_TIME_BITS;
    tl_periods_release(&periods);
    uint64_t *time = is_known ? tl_pool_new(&capture->pool, sizeof *time) : NULL;
    if (time)
        *time = ends.first;
    return time;
}

void tl_buffer_share_epoch(tl_capture *capture, tl_buffer_entry *buffer)
{
    const tl_sources *sources = &buffer->sources;
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++)
        count += is_itm(sources->items[i]);
    const uint64_t *time = count && count < sources->count ? find_epoch(capture, buffer) : NULL;
    for (size_t i = 0; time && i < sources->count; i++)
        if (is_itm(sources->items[i]))
            sources->items[i]->options.protocol_data = time;
}
