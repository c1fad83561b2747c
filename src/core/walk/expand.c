#include "walk/expand.h"

#include "array.h"
#include "base/cpu.h"

TL_INLINE void copy_steps(uint32_t *to, const uint32_t *from, uint32_t end)
{
    for (size_t i = 0; i < TL_STEPS_AT_ONCE; i += TL_LANES)
        *(tl_lanes32 *)(to + i) = *(const tl_lanes32 *)(from + i) + end;
}

/* Copying more steps than a segment has is cheaper than a loop whose length cannot be predicted. */
TL_INLINE void add_steps(uint32_t *to, const uint32_t *steps, const tl_segment *segment,
                         uint32_t end)
{
    size_t count = segment->ranges;
    steps += segment->number;
    copy_steps(to, steps, end);
    for (size_t at = TL_STEPS_AT_ONCE; !TL_NEARLY_ALWAYS(at >= count); at += TL_STEPS_AT_ONCE)
        copy_steps(to + at, steps + at, end);
}

/* Lists the steps of segments up to the item `end`, as far as there is room for any. */
TL_INLINE void list_steps(tl_segment_list *list, const uint32_t *steps, size_t end)
{
    uint32_t *next = list->steps + list->step_count;
    const uint32_t *last = list->steps + TL_STEPS_LISTED - TL_SEGMENT_RANGES;
    size_t item = list->next_item;
    for (; TL_NEARLY_ALWAYS(item < end) && TL_NEARLY_ALWAYS(next <= last); item++) {
        const tl_segment *segment = &list->items[item];
        size_t ranges = segment->ranges;
        add_steps(next, steps, segment, list->ends[item]);
        next += ranges;
    }
    list->step_count = (size_t)(next - list->steps);
    list->next_item = item;
}

/* Adds a step for the next time, whose place it will take. */
TL_INLINE void list_time(tl_segment_list *list, uint32_t any_step)
{
    list->time_steps[list->listed_times++ - list->next_time] = (uint16_t)list->step_count;
    list->steps[list->step_count++] = any_step;
}

/* Does the same for segments and times that alternate, with no branch on which comes next. */
TL_INLINE void list_mixed(tl_segment_list *list, const uint32_t *steps)
{
    size_t count = 0;
    size_t item = list->next_item;
    size_t time = list->listed_times;
    while (item < list->count && time < list->time_count &&
           count <= TL_STEPS_LISTED - TL_SEGMENT_RANGES) {
        const tl_segment *segment = &list->items[item];
        size_t is_time = list->time_places[time] == item;
        list->time_steps[time - list->next_time] = (uint16_t)count;
        add_steps(list->steps + count, steps, segment, list->ends[item]);
        count += tl_if_equal(is_time, 0, segment->ranges, 1);
        time += is_time;
        item += 1 - is_time;
    }
    list->step_count = count;
    list->next_item = item;
    list->listed_times = time;
}

TL_INLINE void list_next(tl_segment_list *list, const uint32_t *steps)
{
    enum { SEGMENTS_PER_RARE_TIME = 16 };
    uint32_t any_step = steps[list->items[0].number] + list->ends[0];
    list->next_step = list->step_count = 0;
    list->first_time = list->next_time;
    if (list->time_count > list->count / SEGMENTS_PER_RARE_TIME)
        list_mixed(list, steps);
    for (;;) {
        bool has_time = list->listed_times < list->time_count;
        size_t end = has_time ? list->time_places[list->listed_times] : list->count;
        list_steps(list, steps, end);
        if (!has_time || list->next_item < end || list->step_count >= TL_STEPS_LISTED)
            return;
        list_time(list, any_step);
    }
}

/* Writes a range of the graph, which has the offset 0, with another. */
typedef void range_writer(tl_element *to, const tl_element *range, uint64_t base,
                          const uint32_t *place);

TL_INLINE void write_narrow(tl_element *to, const tl_element *range, uint64_t base,
                            const uint32_t *place)
{
    *to = *range;
    to->offset = base + *place;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static inline void
write_wide(tl_element *to, const tl_element *range, uint64_t base, const uint32_t *place)
{
    __m256i placed = _mm256_blend_epi32(_mm256_set1_epi32((int)*place),
                                        _mm256_load_si256((const __m256i *)range), 0xbf);
    _mm256_storeu_si256((__m256i *)to,
                        _mm256_add_epi64(placed, _mm256_set_epi64x((int64_t)base, 0, 0, 0)));
}
#elif TL_HAS_NEON
TL_INLINE void write_wide(tl_element *to, const tl_element *range, uint64_t base,
                          const uint32_t *place)
{
    uint64x2x2_t halves = vld1q_u64_x2((const void *)range);
    halves.val[1] = vsetq_lane_u64(base + *place, halves.val[1], 1);
    vst1q_u64_x2((void *)to, halves);
}
#else
#define write_wide write_narrow
#endif

TL_INLINE void write_ranges(const tl_code_cache *cache, const uint32_t *steps, size_t count,
                            tl_element *out, range_writer *write)
{
    const tl_element *ranges = cache->graph.ranges;
    const uint32_t *places = cache->list->input.places;
    const uint64_t base = cache->list->input.offset;
    if (places) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            write(&out[i], &ranges[steps[i] >> TL_STEP_SHIFT], base,
                  &places[tl_step_packet(steps[i])]);
    } else {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            write(&out[i], &ranges[steps[i] >> TL_STEP_SHIFT], base - TL_WORD_PACKETS,
                  &(uint32_t){steps[i] % (1 << TL_STEP_SHIFT)});
    }
}

TL_INLINE size_t expand(const tl_code_cache *cache, tl_element *out, size_t capacity,
                        range_writer *write)
{
    tl_segment_list *list = cache->list;
    if (list->next_step == list->step_count)
        list_next(list, cache->segments.steps);
    size_t first = list->next_step;
    size_t count = TL_MIN(capacity, list->step_count - first);
    write_ranges(cache, list->steps + first, count, out, write);
    size_t time = list->next_time;
    for (size_t at; time < list->listed_times &&
                    (at = list->time_steps[time - list->first_time] - first) < count;
         time++)
        out[at] = list->times[time];
    list->next_time = time;
    list->next_step += count;
    return count;
}

TL_WIDE static size_t expand_wide(const tl_code_cache *cache, tl_element *out, size_t capacity)
{
    return expand(cache, out, capacity, write_wide);
}

size_t tl_expand(const tl_code_cache *cache, tl_element *elements, size_t capacity)
{
    return tl_cpu_is_wide() ? expand_wide(cache, elements, capacity)
                            : expand(cache, elements, capacity, write_narrow);
}
