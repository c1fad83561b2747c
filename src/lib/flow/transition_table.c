#include "flow/transition_table.h"

enum { CACHE_LINE = 64, FIRST_CAPACITY = 1 << 10, LARGE_CAPACITY = 1 << 15, FULL_EIGHTHS = 7 };

/* With fewer, rare transitions would keep pushing common ones away. */
enum { SEARCHES_PER_MOVE = 8 };

_Static_assert(2 * sizeof(tl_transition) == CACHE_LINE, "a look-up should touch one line");

void tl_transition_table_release(tl_transition_table *table)
{
    free(table->slots);
    tl_vector_release(&table->changes);
    tl_vector_release(&table->run_ends);
    tl_vector_release(&table->runs);
    tl_counts_release(&table->counts);
    tl_vector_release(&table->totals);
}

static tl_transition *locate(const tl_transition_table *table, uint64_t key, uint64_t next)
{
    size_t at = tl_transition_home(table->capacity - 1, (uint32_t)key, next);
    while (table->slots[at].key && (table->slots[at].key != key || table->slots[at].next != next))
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static bool resize(tl_transition_table *table, size_t capacity)
{
    tl_transition *old = table->slots;
    size_t old_count = table->used ? table->capacity : 0;
    tl_transition *slots = aligned_alloc(CACHE_LINE, capacity * sizeof *slots);
    if (!slots)
        return false;
    table->slots = memset(slots, 0, capacity * sizeof *slots);
    table->capacity = capacity;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *locate(table, old[i].key, old[i].next) = old[i];
    free(old);
    return true;
}

bool tl_transition_table_prepare(tl_transition_table *table, tl_numbering numbering, size_t more)
{
    if (memcmp(&table->numbering, &numbering, sizeof numbering) != 0) {
        table->numbering = numbering;
        table->used = table->capacity = table->changes.count = 0;
    }
    size_t capacity = TL_MAX(table->capacity, FIRST_CAPACITY);
    while (table->used + more > capacity / 8 * FULL_EIGHTHS)
        capacity *= capacity < LARGE_CAPACITY ? 4 : 2;
    return capacity == table->capacity || resize(table, capacity);
}

tl_transition *tl_transition_find(tl_transition_table *table, uint64_t key, uint64_t next)
{
    tl_transition *slot = locate(table, key, next);
    if (!slot->key || ++table->searches % SEARCHES_PER_MOVE)
        return slot;
    tl_transition *home =
        &table->slots[tl_transition_home(table->capacity - 1, (uint32_t)key, next)];
    tl_transition found = *slot;
    *slot = *home;
    *home = found;
    return home;
}

void tl_transition_table_count_runs(const tl_transition_table *table, uint64_t *run_totals)
{
    for (size_t i = 0, run = 0; i < TL_MIN(table->totals.count, table->run_ends.count); i++)
        for (; run < table->run_ends.items[i]; run++)
            run_totals[table->runs.items[run]] += table->totals.items[i];
}
