#include "code/history.h"

const tl_placement tl_unsettled_code = {
    .file = {.path = "[unsettled]",
             .length = UINT64_MAX,
             .spaces = TL_SPACE_ANY,
             .problem = "code was replaced at these addresses, and neither the times nor the trace "
                        "settle which of it ran",
             .binary = "[unsettled]",
             .internal = &tl_unsettled_code}};

/* Nothing can run between two changes at the same moment, so they make one era. */
static bool is_simultaneous(const tl_era *era, tl_change change)
{
    return era->start.earliest == change.latest;
}

static tl_era *add_era(tl_history *history, tl_layout_store *store, tl_era era)
{
    /* Searches rely on both bounds ascending. */
    const tl_era *before = tl_vector_last(history);
    era.start.earliest = before ? TL_MAX(era.start.earliest, before->start.earliest) : 0;
    era.start.latest = before ? TL_MAX(era.start.latest, before->start.latest) : 0;
    era.first_edit = store->edits;
    return tl_pool_add(store->pool, history, era) ? tl_vector_last(history) : NULL;
}

void tl_history_restart(tl_history *history, tl_layout_store *store, tl_code_layout layout,
                        tl_change change, const void *owner)
{
    const tl_era *present = tl_vector_last(history);
    if (present && (!present->layout.root || is_simultaneous(present, change))) {
        change = present->start;
        history->count--;
    }
    add_era(history, store,
            (tl_era){layout, change, .origin = (uint32_t)history->count, .owner = owner});
}

void tl_history_put(tl_history *history, tl_layout_store *store, const tl_placement *placement,
                    uint64_t first, uint64_t last, tl_change change)
{
    tl_era *era = history->count ? tl_vector_last(history) : add_era(history, store, (tl_era){0});
    if (!era || !placement)
        return;
    tl_overlap overlap = tl_layout_compare(&era->layout, placement, first, last);
    if (overlap == TL_OVERLAP_REPLACES && !is_simultaneous(era, change))
        era = add_era(history, store,
                      (tl_era){tl_layout_copy(&era->layout, store), change, .origin = era->origin,
                               .owner = era->owner});
    if (era && overlap != TL_OVERLAP_SAME)
        tl_layout_put(&era->layout, store, placement, first, last);
}

void tl_history_put_whole(tl_history *history, tl_layout_store *store,
                          const tl_placement *placement, tl_change change)
{
    if (placement)
        tl_history_put(history, store, placement, placement->file.address,
                       tl_placement_last(placement), change);
}

tl_era_span tl_history_span(const tl_history *history, uint64_t earliest, uint64_t latest)
{
    if (!history || history->count < 2)
        return (tl_era_span){0};
    size_t certain;
    size_t possible;
    TL_COUNT_WHILE(certain, history->count, i, history->items[i].start.latest <= earliest);
    TL_COUNT_WHILE(possible, history->count, i, history->items[i].start.earliest <= latest);
    return (tl_era_span){(uint32_t)TL_MIN(certain, possible) - 1, (uint32_t)possible - 1};
}

uint64_t tl_history_next_change(const tl_history *history, uint64_t time)
{
    size_t next = (size_t)tl_history_span(history, time, time).last + 1;
    return history && next < history->count ? history->items[next].start.earliest : UINT64_MAX;
}

/* Returns the first era that has this node, or this lack of one, without a break up to `era`. */
static uint32_t era_since(const tl_history *history, uint32_t era, const tl_layout_node *node)
{
    uint32_t origin = history->items[era].origin;
    size_t later = 0;
    if (node)
        TL_COUNT_WHILE(later, era - origin, i,
                       history->items[origin + 1 + i].first_edit < node->placed);
    return origin + (uint32_t)later;
}

const tl_placement *tl_history_find(const tl_history *history, tl_era_span span, uint64_t address,
                                    uint64_t *last)
{
    const tl_placement *found = NULL;
    for (uint32_t era = span.last; history && history->count;) {
        const tl_layout_node *node = tl_layout_find(&history->items[era].layout, address, last);
        if (node && found && !tl_placement_agrees(found, node->placement))
            return &tl_unsettled_code;
        found = found || !node ? found : node->placement;
        uint32_t since = era > span.first ? era_since(history, era, node) : 0;
        if (since <= span.first)
            break;
        era = since - 1;
    }
    return found;
}
