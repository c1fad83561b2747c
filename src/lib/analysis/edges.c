#include "analysis/edges.h"

#include "radix.h"

static int by_addresses(const void *one, const void *other)
{
    const tl_edge *a = one;
    const tl_edge *b = other;
    const tl_binary_entry *first = tl_function_entry_of(a->from)->binary;
    const tl_binary_entry *second = tl_function_entry_of(b->from)->binary;
    if (first != second)
        return TL_COMPARE(first->index, second->index);
    if (a->from_address != b->from_address)
        return TL_COMPARE(a->from_address, b->from_address);
    first = tl_function_entry_of(a->to)->binary;
    second = tl_function_entry_of(b->to)->binary;
    if (first != second)
        return TL_COMPARE(first->index, second->index);
    return a->to_address != b->to_address ? TL_COMPARE(a->to_address, b->to_address)
                                          : TL_COMPARE(a->flags, b->flags);
}

static void add_edge(tl_edges *edges, const tl_run_total *run)
{
    const tl_run_part *last = &run->parts[run->part_count - 1];
    /* With filters, an edge counts if either of its ends passes. */
    uint64_t count = TL_MAX(run->count, run->arrivals);
    if (run->branches && run->next_function && count)
        tl_vector_add(edges, (tl_edge){&last->function->function, &run->next_function->function,
                                       last->last, run->next, count, run->flags & TL_STACK_FLAGS});
}

/* Unless one branch has led to several binaries, this leaves the last sort only a check to do. */
static void add_in_order(tl_edges *edges, const tl_binary_entry *binary)
{
    size_t first = edges->count;
    for (size_t i = 0; i < binary->runs.count; i++)
        add_edge(edges, binary->runs.items[i]);
    if (edges->count == first)
        return;
    tl_edges own = {edges->items + first, .count = edges->count - first};
    tl_vector_sort_by(&own, tl_edge, to_address);
    tl_vector_sort_by(&own, tl_edge, from_address);
    edges->failed |= own.failed;
}

void tl_edges_find(tl_catalog *catalog, tl_edges *edges)
{
    for (size_t i = 0; i < catalog->binaries.count; i++)
        add_in_order(edges, catalog->binaries.items[i]);
    catalog->pool.failed |= edges->failed;
    tl_vector_sort(edges, by_addresses);
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        if (kept && !by_addresses(&edges->items[kept - 1], &edges->items[i]))
            edges->items[kept - 1].count += edges->items[i].count;
        else
            edges->items[kept++] = edges->items[i];
    }
    edges->count = kept;
}
