/* The block graph: code is classified once, and then an atom costs one load.
 *
 * A block runs from a position to the next waypoint, and links to its two successors once they have
 * been reached. Blocks belong to a view, which is all the contexts that see the same code.
 */
#ifndef TRACELOOM_WALK_GRAPH_H
#define TRACELOOM_WALK_GRAPH_H

#include "base/pages.h"
#include "walk/code.h"

enum { TL_MOST_BLOCKS = 1 << 18 };

/* With more slots than this for each entry, emptying a table costs more than growing it again. */
enum { TL_HARDLY_USED = 32 };

/* The byte offset of a block's first edge, with the kind of link in the low bits. 0 is no link. */
typedef uint32_t tl_link;

enum {
    TL_LINK_BLOCK,      /* a block that gives one range and nothing else */
    TL_LINK_RARE_BLOCK, /* a block with a fault or an exception return */
    TL_LINK_AFTER,      /* whatever follows the block in memory, not yet looked up */
    TL_LINK_TARGET,     /* the target of the block's branch, likewise */
    /* These name no block. */
    TL_LINK_POSITION, /* a position that is kept beside the link */
    TL_LINK_RETURN,   /* an indirect branch's target: the next address, or else a return */
    TL_LINK_UNKNOWN,
    TL_LINK_KIND = 7,
    TL_LINK_TAKEN = 8, /* from a block's first edge to its second */
};

/* Each block has two: not taken, and taken. They are apart from its ranges, so that the loads which
 * wait for each other stay in the first-level cache. A link's low bits go to its kind, which leaves
 * room in each for some of what following links does not need. */
typedef struct tl_edge {
    tl_link next;
    union {
        struct {
            uint8_t it_left_before;
            uint8_t it_left_after;
            uint8_t fault;
        } detail;         /* The first edge has this. */
        int32_t distance; /* The second has this, from the block's end to a direct branch's pc. */
    };
} tl_edge;

typedef struct tl_slot {
    uint64_t key;
    uint32_t tag;   /* a view and an IT state; 0 in an empty slot */
    uint32_t value; /* a link, or the tag of a view */
} tl_slot;

typedef struct tl_graph {
    /* The walker that is using the graph sets these two, and then selects its view. */
    const tl_code *code;
    tl_link indirect;   /* where taken indirect branches lead */
    tl_pages pages;     /* The next three lie in these. */
    tl_element *ranges; /* one for each edge, ready but for its offset */
    tl_edge *edges;
    tl_slot *slots;
    uint32_t count; /* of blocks, among them the unused first */
    uint32_t views;
    uint32_t capacity; /* for blocks and views together */
    uint32_t most;     /* the capacity that the budget allows */
    unsigned slot_shift;
    uint32_t view;
    uint64_t epoch; /* links are good only within one */
} tl_graph;

/* Returns false without memory. Release the graph either way. */
bool tl_graph_init(tl_graph *graph, size_t budget);
void tl_graph_release(tl_graph *graph);

/* Forgets every block, which makes every link void. */
void tl_graph_clear(tl_graph *graph);

/* Makes room for one more block or view. If it returns false, the graph has to be cleared. */
bool tl_graph_reserve(tl_graph *graph);

/* Whether a core in `context` sees the current view. */
bool tl_graph_shares_view(const tl_graph *graph, const tl_context *context);

/* Switches to the view of its code. It needs room. */
void tl_graph_select_view(tl_graph *graph);

/* Gives the block that a link with a position leads to, and links the edge that it came from.
 * `position` is that of TL_LINK_POSITION. It returns 0 if there is no room. */
tl_link tl_graph_enter(tl_graph *graph, tl_link link, tl_position position);

/* The twin of tl_graph_enter(), which remembers nothing: each block replaces the one before. */
tl_link tl_graph_build_anew(tl_graph *graph, tl_position position);

/* The position that a link with a block stands for. */
tl_position tl_graph_position(const tl_graph *graph, tl_link link);

static inline bool tl_link_names_block(tl_link link)
{
    return (link & TL_LINK_KIND) < TL_LINK_POSITION;
}

static inline size_t tl_link_block(tl_link link)
{
    return link / (2 * sizeof(tl_edge));
}

static inline tl_edge *tl_graph_edge(const tl_graph *graph, tl_link link, bool taken)
{
    return &graph->edges[2 * tl_link_block(link) + taken];
}

static inline const tl_range *tl_graph_range(const tl_graph *graph, tl_link link, bool taken)
{
    return &graph->ranges[2 * tl_link_block(link) + taken].range;
}

static inline size_t tl_graph_home(const tl_graph *graph, uint64_t key, uint32_t tag)
{
    /* Neighbours in the code are often met together, and then share a cache line or two. */
    uint64_t group = (key / 128 + ((uint64_t)tag << 32)) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(group >> graph->slot_shift ^ key / 16 % 8);
}

/* One probe for the block at `pc`, which succeeds if tl_graph_enter() has lately been asked for it.
 * Otherwise it gives TL_LINK_POSITION. */
static inline tl_link tl_graph_probe(const tl_graph *graph, uint64_t pc)
{
    uint64_t key = pc & tl_code_pc_mask(graph->code);
    const tl_slot *slot = &graph->slots[tl_graph_home(graph, key, graph->view)];
    if (__builtin_expect(slot->key != key, 0) || __builtin_expect(slot->tag != graph->view, 0))
        return TL_LINK_POSITION;
    return slot->value;
}

#endif
