#include "walk/segment_list.h"

#include "walk/expand.h"

#include <stdlib.h>
#include <traceloom/protocol.h>

/* So few elements cost a consumer less than the end of a batch does. */
enum { FEW_ELEMENTS = TL_PROTOCOL_ROOM / 2 };

_Static_assert((uint64_t)2 * TL_MOST_BLOCKS << TL_STEP_SHIFT <= UINT64_C(1) << 32,
               "a step has the index of any range");

tl_segment_list *tl_segment_list_start(tl_walker *walker)
{
    tl_code_cache *cache = walker->cache;
    if (!cache->list &&
        !(cache->list = aligned_alloc(_Alignof(tl_segment_list), sizeof *cache->list)))
        return NULL;
    cache->list->count = cache->list->range_count = cache->list->time_count = 0;
    cache->list->omitted_count = 0;
    return cache->list;
}

static void start_writing(tl_segment_list *list, const tl_input *input)
{
    list->input = *input;
    list->next_item = list->next_time = list->listed_times = list->next_step = list->step_count = 0;
}

void tl_segment_list_add_whole(tl_segment_list *list, const tl_walker *walker,
                               const tl_input *input, tl_batch *batch)
{
    const tl_code_cache *cache = walker->cache;
    start_writing(list, input);
    const uint32_t *steps = cache->segments.steps;
    const tl_segment *last = &list->items[list->count - 1];
    uint32_t last_step = steps[last->number + last->ranges - 1] + list->ends[list->count - 1];
    uint64_t last_offset = tl_input_offset(input, tl_step_packet(last_step));
    if (list->time_count && list->time_places[list->time_count - 1] == list->count)
        last_offset = list->times[list->time_count - 1].offset;
    list->items[list->count].start = TL_SEGMENT_NO_START;
    list->given = (tl_segments){
        .items = list->items,
        .count = list->count,
        .cache = cache,
        .epoch = cache->segments.epoch,
        .first = {.range = *tl_step_range(&cache->graph, steps[list->items[0].number]),
                  .offset = tl_input_offset(input, 0)},
        .last = tl_step_range(&cache->graph, last_step),
        .ranges = list->range_count,
        .times = list->times,
        .time_places = list->time_places,
        .time_count = list->time_count,
        .omitted_count = list->omitted_count,
    };
    tl_batch_add(batch, TL_ELEMENT_SEGMENTS, last_offset)->segments.list = &list->given;
    tl_batch_close(batch);
}

void tl_segment_list_add(tl_segment_list *list, const tl_walker *walker, const tl_input *input,
                         tl_batch *batch)
{
    size_t count = list->range_count + list->time_count;
    if (!list->count)
        return;
    if (walker->gives_segments && (count > FEW_ELEMENTS || list->omitted_count)) {
        tl_segment_list_add_whole(list, walker, input, batch);
        return;
    }
    start_writing(list, input);
    for (const tl_element *end = batch->next + count; batch->next < end;)
        batch->next += tl_expand(walker->cache, batch->next, count);
}
