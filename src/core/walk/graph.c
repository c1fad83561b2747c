#include "walk/graph.h"

#include "array.h"
#include "image/image.h"

#include <string.h>

_Static_assert(sizeof(tl_edge) == TL_LINK_TAKEN, "a link's kind lies below its edge's offset");

enum {
    SLOTS_PER_BLOCK = 2,
    BYTES_PER_BLOCK =
        2 * (sizeof(tl_edge) + sizeof(tl_element)) + SLOTS_PER_BLOCK * sizeof(tl_slot),
    LEAST_CAPACITY = 8,
    FIRST_CAPACITY = 1 << 10,
    LARGE_CAPACITY = 1 << 14, /* Up to here it grows in larger steps, which saves moves. */
    IT_STATES = 8,            /* a view's tag leaves the low bits to the IT state */
    VIEW_SLOT = 1 << 30,
    VERSION_SLOT = 1 << 29,
};

static size_t slot_count(const tl_graph *graph)
{
    return (size_t)graph->capacity * SLOTS_PER_BLOCK;
}

/* The slot with this key, or the empty one where it belongs. */
static tl_slot *locate(const tl_graph *graph, uint64_t key, uint32_t tag)
{
    size_t mask = slot_count(graph) - 1;
    for (size_t at = tl_graph_home(graph, key, tag);; at = (at + 1) & mask) {
        tl_slot *slot = &graph->slots[at];
        if (!slot->tag || (slot->key == key && slot->tag == tag))
            return slot;
    }
}

static void set_capacity(tl_graph *graph, uint32_t capacity)
{
    graph->capacity = capacity;
    graph->slot_shift = 64 - (unsigned)__builtin_ctzll(slot_count(graph));
}

static bool resize(tl_graph *graph, uint32_t capacity)
{
    tl_pages pages = tl_pages_new((size_t)capacity * BYTES_PER_BLOCK);
    if (!pages.start)
        return false;
    const tl_graph old = *graph;
    graph->pages = pages;
    graph->ranges = pages.start;
    graph->edges = (tl_edge *)(graph->ranges + 2 * (size_t)capacity);
    graph->slots = (tl_slot *)(graph->edges + 2 * (size_t)capacity);
    set_capacity(graph, capacity);
    if (!old.pages.start)
        return true;
    memcpy(graph->ranges, old.ranges, 2 * (size_t)old.count * sizeof *old.ranges);
    memcpy(graph->edges, old.edges, 2 * (size_t)old.count * sizeof *old.edges);
    for (const tl_slot *slot = old.slots; slot < old.slots + slot_count(&old); slot++)
        if (slot->tag)
            *locate(graph, slot->key, slot->tag) = *slot;
    tl_pages_free(old.pages);
    return true;
}

bool tl_graph_init(tl_graph *graph, size_t budget)
{
    *graph = (tl_graph){.count = 1, .most = LEAST_CAPACITY};
    while (graph->most < TL_MOST_BLOCKS && 2 * graph->most <= budget / BYTES_PER_BLOCK)
        graph->most *= 2;
    return resize(graph, TL_MIN(graph->most, FIRST_CAPACITY));
}

void tl_graph_release(tl_graph *graph)
{
    tl_pages_free(graph->pages);
}

void tl_graph_clear(tl_graph *graph)
{
    /* A table that was hardly used goes back to being small, which keeps frequent clearing cheap.
     */
    if (graph->count < graph->capacity / TL_HARDLY_USED)
        set_capacity(graph, TL_MIN(graph->capacity, FIRST_CAPACITY));
    memset(graph->slots, 0, slot_count(graph) * sizeof *graph->slots);
    graph->count = 1;
    graph->views = 0;
    graph->epoch++;
    tl_graph_select_view(graph);
}

bool tl_graph_reserve(tl_graph *graph)
{
    if (graph->count + graph->views < graph->capacity)
        return true;
    uint32_t capacity = graph->capacity * (graph->capacity < LARGE_CAPACITY ? 4 : 2);
    return graph->capacity < graph->most && resize(graph, TL_MIN(capacity, graph->most));
}

/* All that blocks depend on besides the bytes of the code, in 20 bits. */
static uint32_t rules_of(const tl_graph *graph)
{
    const tl_code *code = graph->code;
    return code->waypoints | (uint32_t)code->follows_it << 8 |
           (uint32_t)(graph->indirect == TL_LINK_RETURN) << 9 |
           (uint32_t)(code->core.profile == TL_PROFILE_M) << 10 |
           (uint32_t)(code->core.profile == TL_PROFILE_R) << 11 | (uint32_t)code->core.arch << 12;
}

/* All that can change what code is read in a context, as the key and tag of a slot. Only walkers
 * with a version share a graph. */
static tl_slot view_slot(const tl_graph *graph, const tl_context *context)
{
    tl_slot slot = {.tag =
                        VIEW_SLOT | tl_context_spaces(context) << 1 | (context->isa == TL_ISA_A64)};
    if (graph->code->has_version) {
        slot.key = graph->code->version;
        slot.tag |= VERSION_SLOT | rules_of(graph) << 9;
    } else if (tl_image_tells_contexts_apart(graph->code->image)) {
        slot.key = (uint64_t)context->vmid << 32 | context->id;
        slot.tag |= (context->level & 3U) << 9 | (context->security & 3U) << 11 |
                    (uint32_t)context->flags << 13;
    }
    return slot;
}

bool tl_graph_shares_view(const tl_graph *graph, const tl_context *context)
{
    tl_slot current = view_slot(graph, &graph->code->context);
    tl_slot other = view_slot(graph, context);
    return current.key == other.key && current.tag == other.tag;
}

void tl_graph_select_view(tl_graph *graph)
{
    tl_slot wanted = view_slot(graph, &graph->code->context);
    tl_slot *slot = locate(graph, wanted.key, wanted.tag);
    if (!slot->tag) {
        wanted.value = ++graph->views * IT_STATES;
        *slot = wanted;
    }
    graph->view = slot->value;
}

static tl_link build(tl_graph *graph, uint32_t index, tl_position position)
{
    tl_bounds bounds = {UINT64_MAX, UINT32_MAX, graph->code->waypoints};
    tl_span span = tl_code_walk(graph->code, position, bounds);
    tl_link link = index * 2 * (tl_link)sizeof(tl_edge);

    tl_link taken =
        span.range.waypoint == TL_WAYPOINT_INDIRECT ? graph->indirect : link | TL_LINK_TARGET;
    *tl_graph_edge(graph, link, false) =
        (tl_edge){link | TL_LINK_AFTER, .detail = {position.it_left, span.it_left, span.fault}};
    *tl_graph_edge(graph, link, true) =
        (tl_edge){taken, .distance = (int32_t)(span.target - span.range.end)};
    tl_element *ranges = &graph->ranges[2 * (size_t)index];
    for (size_t i = 0; i < 2; i++) {
        memcpy(&ranges[i], &span.range, sizeof span.range);
        ranges[i].offset = 0;
    }
    ranges[0].range.flags |=
        span.undefined || tl_code_must_branch(graph->code, &span) ? TL_RANGE_DOUBTFUL : 0;
    ranges[1].range.flags |= span.undefined ? TL_RANGE_DOUBTFUL | TL_RANGE_TAKEN : TL_RANGE_TAKEN;
    bool rare = span.fault || span.range.flags & TL_INSTRUCTION_EXCEPTION_RETURN;
    return link | (rare ? TL_LINK_RARE_BLOCK : TL_LINK_BLOCK);
}

static tl_link find(tl_graph *graph, tl_position position)
{
    uint64_t key = position.pc & tl_code_pc_mask(graph->code);
    uint32_t tag = graph->view + position.it_left;
    tl_slot *slot = locate(graph, key, tag);
    tl_link link = slot->tag ? slot->value : build(graph, graph->count++, position);

    /* Move it to where a single probe looks. The slot that it displaces stays in its own cluster.
     */
    tl_slot *home = &graph->slots[tl_graph_home(graph, key, tag)];
    *slot = *home;
    *home = (tl_slot){key, tag, link};
    return link;
}

tl_link tl_graph_enter(tl_graph *graph, tl_link link, tl_position position)
{
    if ((link & TL_LINK_KIND) <= TL_LINK_RARE_BLOCK)
        return link;
    if (!tl_graph_reserve(graph))
        return 0;
    if (!tl_link_names_block(link))
        return find(graph, position);
    tl_link block = find(graph, tl_graph_position(graph, link));
    return tl_graph_edge(graph, link, (link & TL_LINK_KIND) == TL_LINK_TARGET)->next = block;
}

tl_link tl_graph_build_anew(tl_graph *graph, tl_position position)
{
    return build(graph, 1, position);
}

tl_position tl_graph_position(const tl_graph *graph, tl_link link)
{
    const tl_range *range = tl_graph_range(graph, link, false);
    const tl_edge *edges = tl_graph_edge(graph, link, false);
    unsigned kind = link & TL_LINK_KIND;
    if (kind <= TL_LINK_RARE_BLOCK)
        return (tl_position){tl_pc(range->start, range->isa), edges->detail.it_left_before};
    if (kind == TL_LINK_TARGET && range->waypoint == TL_WAYPOINT_DIRECT) {
        uint64_t target = range->end + (uint64_t)(int64_t)edges[true].distance;
        return (tl_position){range->isa == TL_ISA_A64 ? target : (uint32_t)target, 0};
    }
    return (tl_position){tl_pc(range->end, range->isa), edges->detail.it_left_after};
}
