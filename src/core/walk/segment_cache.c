#include "walk/segment_cache.h"

#include "array.h"
#include "walk/segment.h"

#include <string.h>

enum {
    STEPS_PER_SLOT = 8,
    BYTES_PER_SLOT = sizeof(tl_cached_segment) + STEPS_PER_SLOT * sizeof(uint32_t),
    FULL_EIGHTHS = 6,
    DETOURS_PER_SLOT = 8, /* So many cost about as much as growing does. */
    DETOURS_PER_MOVE = 8, /* With fewer, rare segments would keep pushing common ones away. */
    USES_PER_SLOT = 16,   /* Until so many, starting afresh costs less than a larger table. */
    LEAST_CAPACITY = 16,
    FIRST_CAPACITY = 1 << 8,
    LARGE_CAPACITY = 1 << 15, /* Up to here it grows in larger steps, which saves moves. */
    GREATEST_CAPACITY = 1 << 20,
};

/* A trial fails if so many segments are made with fewer uses each. A rest then follows, which grows
 * with each failure in a row. */
enum { TRIAL_SEGMENTS = 1 << 13, TRIAL_USES = 2 };
enum { GREATEST_REST = 1 << 20, REST_GROWTH = 4 };

_Static_assert(sizeof(tl_cached_segment) == TL_CACHE_LINE, "a look-up should touch one line");

static const tl_cached_segment stuck = {.given.ranges = TL_SEGMENT_STUCK};

void tl_segment_cache_init(tl_segment_cache *cache, size_t budget)
{
    *cache = (tl_segment_cache){.most = LEAST_CAPACITY};
    while (cache->most < GREATEST_CAPACITY && 2 * cache->most <= budget / BYTES_PER_SLOT)
        cache->most *= 2;
}

void tl_segment_cache_release(tl_segment_cache *cache)
{
    tl_pages_free(cache->pages);
}

static tl_cached_segment *home_of(const tl_segment_cache *cache, uint64_t pc, uint64_t key)
{
    return cache->slots + (tl_segment_home(tl_segment_probe_of(cache), pc, key) - cache->slots);
}

/* The slot with this key, or the empty one where it belongs. */
static tl_cached_segment *locate(const tl_segment_cache *cache, uint64_t pc, uint64_t key)
{
    tl_cached_segment *at = home_of(cache, pc, key);
    while (at->key && !tl_segment_is(at, pc, key))
        at = at + 1 < cache->slots + cache->capacity ? at + 1 : cache->slots;
    return at;
}

static void empty_slots(tl_segment_cache *cache)
{
    for (size_t i = 0; i < cache->capacity; i++)
        cache->slots[i].key = 0;
}

static bool resize(tl_segment_cache *cache, uint32_t capacity)
{
    tl_pages pages = tl_pages_new((size_t)capacity * BYTES_PER_SLOT);
    if (!pages.start)
        return false;
    const tl_segment_cache old = *cache;
    cache->pages = pages;
    cache->slots = pages.start;
    cache->steps = (uint32_t *)(cache->slots + capacity);
    cache->capacity = capacity;
    cache->detours = 0;
    if (old.count)
        memcpy(cache->steps, old.steps, old.step_count * sizeof *old.steps);
    for (size_t i = 0; old.count && i < old.capacity; i++)
        if (old.slots[i].key)
            *locate(cache, old.slots[i].given.start, old.slots[i].key) = old.slots[i];
    tl_pages_free(old.pages);
    return true;
}

static bool is_full(const tl_segment_cache *cache)
{
    return cache->count == cache->capacity / 8 * FULL_EIGHTHS ||
           cache->step_count + TL_SEGMENT_RANGES + TL_STEPS_AT_ONCE >
               cache->capacity * STEPS_PER_SLOT;
}

static bool grow(tl_segment_cache *cache)
{
    uint32_t capacity = cache->capacity * (cache->capacity < LARGE_CAPACITY ? 4 : 2);
    bool pays = cache->capacity <= LARGE_CAPACITY || cache->uses / USES_PER_SLOT >= cache->capacity;
    return pays && cache->capacity < cache->most &&
           resize(cache, capacity < cache->most ? capacity : cache->most);
}

/* The segment that each one displaces stays in its own cluster. */
static void bring_home(tl_segment_cache *cache)
{
    for (; cache->displaced_count; cache->displaced_count--) {
        tl_cached_segment *slot = cache->displaced[cache->displaced_count - 1];
        tl_cached_segment found = *slot;
        tl_cached_segment *home = home_of(cache, found.given.start, found.key);
        *slot = *home;
        *home = found;
    }
}

bool tl_segment_cache_prepare(tl_segment_cache *cache, const tl_graph *graph)
{
    bring_home(cache);
    bool is_current = cache->graph_epoch == graph->epoch;
    /* Segments that share a home and are both in use keep displacing each other. */
    if (is_current && cache->capacity < LARGE_CAPACITY &&
        cache->detours > (size_t)DETOURS_PER_SLOT * cache->capacity)
        grow(cache);
    if (cache->capacity && is_current && (!is_full(cache) || grow(cache)))
        return true;
    /* A table that was hardly used goes back to being small, which keeps frequent changes of the
     * code cheap. */
    uint32_t capacity = cache->most < FIRST_CAPACITY ? cache->most : FIRST_CAPACITY;
    bool keeps_size =
        cache->capacity == capacity || cache->count > cache->capacity / TL_HARDLY_USED;
    cache->count = 0;
    cache->step_count = 1;
    cache->graph_epoch = graph->epoch;
    cache->epoch++;
    if (keeps_size || !resize(cache, capacity))
        empty_slots(cache);
    return cache->capacity;
}

bool tl_segment_cache_rests(tl_segment_cache *cache)
{
    if (cache->made >= TL_MIN(TRIAL_SEGMENTS, cache->most)) {
        bool has_failed = cache->uses - cache->trial_start < TRIAL_USES * cache->made;
        size_t longer = TL_MIN(REST_GROWTH * TL_MAX(cache->last_rest, cache->made), GREATEST_REST);
        cache->rest = cache->last_rest = has_failed ? longer : 0;
        cache->trial_start = cache->uses;
        cache->made = 0;
    }
    return cache->rest;
}

__attribute__((noinline)) static const tl_cached_segment *note_displaced(tl_segment_cache *cache,
                                                                         tl_cached_segment *slot)
{
    for (unsigned i = 0; i < cache->displaced_count; i++)
        if (cache->displaced[i] == slot)
            return slot;
    if (cache->displaced_count < TL_MOST_DISPLACED)
        cache->displaced[cache->displaced_count++] = slot;
    return slot;
}

__attribute__((noinline)) static const tl_cached_segment *
add(tl_segment_cache *cache, tl_graph *graph, uint64_t pc, uint64_t key, tl_cached_segment *slot)
{
    tl_cached_segment made = {{pc, .number = cache->step_count}, .key = key};
    bool is_usual = tl_pc_is_known(pc) && tl_code_address(graph->code, pc) == (pc & ~UINT64_C(1));
    if (!is_usual || is_full(cache) ||
        !tl_segment_make(&made, graph, cache->headers, cache->steps + cache->step_count))
        return &stuck;
    cache->step_count += made.given.ranges == TL_SEGMENT_STUCK ? 0 : made.given.ranges;
    cache->count++;
    cache->made++;
    *slot = made;
    return slot;
}

const tl_cached_segment *tl_segment_find(tl_segment_cache *cache, tl_graph *graph, uint64_t pc,
                                         uint64_t key)
{
    tl_cached_segment *slot = locate(cache, pc, key);
    if (!slot->key)
        return add(cache, graph, pc, key, slot);
    return ++cache->detours % DETOURS_PER_MOVE ? slot : note_displaced(cache, slot);
}
