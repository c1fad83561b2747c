/* Putting the slices of all sources in one order, so that a thread's can be followed from core to
 * core. Timestamps give that order, whatever clock they count; without them, the records do. */
#include "outline/draft.h"

/* While the slices are sorted, the rank holds a time that never goes back within a source. */
static int by_time(const void *one, const void *other)
{
    const tl_draft_slice *a = *(tl_draft_slice *const *)one;
    const tl_draft_slice *b = *(tl_draft_slice *const *)other;
    if (a->slice.rank != b->slice.rank)
        return TL_COMPARE(a->slice.rank, b->slice.rank);
    if (a->slice.offset != b->slice.offset)
        return TL_COMPARE(a->slice.offset, b->slice.offset);
    return a->source != b->source ? TL_COMPARE(a->source, b->source) : TL_COMPARE(a, b);
}

/* Each core has an idle task of its own. The same goes for code with no context ID. */
static bool is_of_one_core(const tl_draft_slice *slice)
{
    return !slice->thread || slice->thread == TL_NO_THREAD;
}

static int by_thread(const void *one, const void *other)
{
    const tl_draft_slice *a = *(tl_draft_slice *const *)one;
    const tl_draft_slice *b = *(tl_draft_slice *const *)other;
    if (a->thread != b->thread)
        return TL_COMPARE(a->thread, b->thread);
    return is_of_one_core(a) && a->source != b->source ? TL_COMPARE(a->source, b->source)
                                                       : TL_COMPARE(a->slice.rank, b->slice.rank);
}

/* Returns a window that holds some moment of the slice. */
static tl_window moment_of(const tl_draft *draft, const tl_draft_slice *slice, bool by_ticks)
{
    if (!by_ticks)
        return draft->capture->tasks ? slice->time : (tl_window){0, UINT64_MAX};
    return slice->has_ticks ? (tl_window){slice->ticks.earliest, slice->ticks.earliest}
                            : slice->ticks;
}

/* Cores that are not under one kernel can use one context ID at once, for different things. */
static bool run_at_once(tl_draft_slice *const *slices, size_t count)
{
    const tl_draft_slice *furthest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!slices[i]->has_ticks)
            continue;
        if (furthest && furthest->source != slices[i]->source &&
            slices[i]->ticks.earliest < furthest->ticks.latest)
            return true;
        furthest =
            furthest && furthest->ticks.latest > slices[i]->ticks.latest ? furthest : slices[i];
    }
    return false;
}

/* A slice is in doubt if one on another core may lie between it and the one that it follows. */
static void mark_unordered(const tl_draft *draft, tl_draft_slice *const *slices, size_t count,
                           bool by_ticks)
{
    /* This marks the slices that a later one on another core may really have come before. It keeps
     * the earliest start among the later slices, and that among those on any other core. */
    const tl_draft_source *earliest_source = NULL;
    uint64_t earliest = UINT64_MAX;
    uint64_t earliest_elsewhere = UINT64_MAX;
    for (size_t i = count; i-- > 0;) {
        tl_draft_slice *slice = slices[i];
        tl_window moment = moment_of(draft, slice, by_ticks);
        bool is_elsewhere = earliest_source != slice->source;
        if ((is_elsewhere ? earliest : earliest_elsewhere) < moment.latest) {
            slice->slice.is_unordered = true;
            slices[i + 1]->slice.is_unordered = true;
        }
        if (moment.earliest < earliest) {
            earliest_elsewhere = is_elsewhere ? earliest : earliest_elsewhere;
            earliest = moment.earliest;
            earliest_source = slice->source;
        } else if (is_elsewhere) {
            earliest_elsewhere = TL_MIN(earliest_elsewhere, moment.earliest);
        }
    }
    /* This marks those that may have come before an earlier one on another core. */
    uint64_t latest_elsewhere = 0;
    for (size_t i = 1; i < count; i++) {
        if (slices[i]->source != slices[i - 1]->source)
            latest_elsewhere = moment_of(draft, slices[i - 1], by_ticks).latest;
        slices[i]->slice.is_unordered |=
            moment_of(draft, slices[i], by_ticks).earliest < latest_elsewhere;
    }
}

static void link_thread(const tl_draft *draft, tl_draft_slice *const *slices, size_t count,
                        bool by_ticks)
{
    bool is_shared = draft->capture->tasks || (by_ticks && !run_at_once(slices, count));
    if (is_shared || !by_ticks)
        mark_unordered(draft, slices, count, by_ticks);
    uint64_t least = UINT64_MAX;
    for (size_t i = count; i-- > 0;)
        slices[i]->slice.last_ticks = least = TL_MIN(least, slices[i]->ticks.latest);
    for (size_t i = 0; i < count && is_shared && !is_of_one_core(*slices); i++) {
        const tl_draft_slice *before = i ? slices[i - 1] : NULL;
        slices[i]->slice.is_linked = true;
        if (before)
            slices[i]->slice.previous =
                (tl_slice_name){(uint32_t)before->source->entry->source.index,
                                (uint32_t)(before - before->source->slices.items) + 1};
    }
}

void tl_draft_order(tl_draft *draft)
{
    const tl_capture *capture = draft->capture;
    bool by_ticks = true;
    for (size_t i = 0; i < capture->sources.count; i++)
        by_ticks &= draft->sources[i].has_ticks || !draft->sources[i].slices.count;
    for (size_t i = 0; i < capture->sources.count; i++) {
        uint64_t time = 0;
        for (size_t k = 0; k < draft->sources[i].slices.count; k++) {
            tl_draft_slice *slice = &draft->sources[i].slices.items[k];
            if (slice->has_code)
                time = TL_MAX(time, moment_of(draft, slice, by_ticks).latest);
            slice->slice.rank = time;
            tl_pool_add(&draft->pool, &draft->by_thread, slice);
        }
    }
    tl_draft_slice **slices = draft->by_thread.items;
    size_t count = 0;
    uint64_t losses = 0;
    tl_vector_sort(&draft->by_thread, by_time);
    for (size_t i = 0; i < draft->by_thread.count; i++) {
        slices[i]->slice.rank = i;
        slices[i]->losses = losses += slices[i]->after_loss;
        if (slices[i]->has_code)
            slices[count++] = slices[i];
    }
    draft->by_thread.count = count;
    tl_vector_sort(&draft->by_thread, by_thread);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && slices[end]->thread == slices[first]->thread &&
               (!is_of_one_core(slices[first]) || slices[end]->source == slices[first]->source))
            end++;
        link_thread(draft, slices + first, end - first, by_ticks);
    }
}
