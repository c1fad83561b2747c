#include "analysis/samples.h"

/* Counts a sample, its text and its callers. */
static size_t count_elements(const tl_side_element *sides, size_t count)
{
    size_t end = 1;
    while (end < count && (sides[end].element.kind == TL_ELEMENT_TEXT ||
                           sides[end].element.kind == TL_ELEMENT_CALLER))
        end++;
    return end;
}

/* Returns the node of the stack that the sample's callers make up. */
static uint32_t find_callers(tl_flow *flow, tl_core_state *core, const tl_side_element *sides,
                             size_t end)
{
    uint32_t node = tl_core_root(core);
    while (sides[--end].element.kind == TL_ELEMENT_CALLER) {
        tl_function_entry *caller = tl_catalog_function(&flow->catalog, sides[end].at);
        node = caller ? tl_tree_child(&flow->tree, node, caller) : node;
    }
    return node;
}

void tl_samples_add_period(tl_samples *self, tl_function_entry *function, const char *event,
                           uint64_t period)
{
    tl_pool *pool = &self->flow->catalog.pool;
    tl_table_slot *slot = tl_table_slot_for(&self->event_numbers, TL_TEXT_KEY(event, 0));
    if (slot && !slot->number && tl_pool_add(pool, &self->events, slot->key.text))
        slot->number = self->events.count;
    if (slot && slot->number && tl_vector_extend(&function->events, slot->number))
        function->events.items[slot->number - 1] += period;
    else
        pool->failed = true;
}

void tl_samples_add(tl_samples *self, tl_core_state *core, const tl_pen *pen,
                    const tl_side_element *sides, size_t count, const char *event)
{
    tl_flow *flow = self->flow;
    bool is_asleep = !event && sides->element.pc_sample.asleep;
    tl_function_entry *function = is_asleep ? tl_catalog_sleep(&flow->catalog)
                                            : tl_catalog_function(&flow->catalog, sides->at);
    tl_thread_total *thread = tl_threads_total(&flow->threads, core);
    if (!function || !thread)
        return;
    count = count_elements(sides, count);
    uint32_t node = tl_tree_child(&flow->tree, find_callers(flow, core, sides, count), function);
    flow->tree.nodes.items[node].samples++;
    thread->group.samples++;
    self->count++;
    tl_pen_add(pen, tl_pen_track(pen, "samples"), TL_MARK_INSTANT, function->function.name, 0);
    if (event) {
        tl_samples_add_period(self, function, event, sides->element.sample.period);
        tl_pen_add_count(pen, event, (double)sides->element.sample.period);
    }
    if (self->sites)
        tl_sites_add_sample(self->sites, thread, function, sides, count,
                            tl_table_number(&self->event_numbers, TL_TEXT_KEY(event, 0)));
}
