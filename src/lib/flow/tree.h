/* One node for each call stack that was seen, with what was spent there. Node 0 is the empty stack,
 * and a node comes after its parent. */
#ifndef TRACELOOM_FLOW_TREE_H
#define TRACELOOM_FLOW_TREE_H

#include "flow/catalog.h"

typedef struct tl_node {
    tl_function_entry *function;
    uint32_t parent;
    uint32_t path_hash;
    bool is_handler;    /* Firmware's exception entered it, so it is no work of its parent. */
    bool is_in_handler; /* It is such a node, or lies below one. */
    uint64_t calls;
    uint64_t samples;
    tl_cost own;
} tl_node;

typedef struct tl_tree_slot {
    uint32_t path_hash;
    uint32_t node;
} tl_tree_slot;

/* It starts zeroed. */
typedef struct tl_tree {
    TL_VECTOR(tl_node) nodes;
    /* There is a slot for every stack, so these are far smaller than a tl_table's. */
    tl_tree_slot *slots;
    unsigned slot_bits;
    /* Where branches are summed by function, the last one hung below this node. */
    uint32_t marked;
    tl_cost summed; /* This is the cost of all such branches. */
} tl_tree;

/* Returns false without memory. */
bool tl_tree_init(tl_tree *tree);
void tl_tree_release(tl_tree *tree);

/* Without memory this returns 0, and the nodes are marked as failed. */
uint32_t tl_tree_child(tl_tree *tree, uint32_t parent, tl_function_entry *function);

/* The same for a handler. Its node stays when it jumps to another function, so that this does not
 * seem called by the interrupted code; and it is its own child for its own function. */
uint32_t tl_tree_handler(tl_tree *tree, uint32_t parent, tl_function_entry *function);

/* Returns the parent of the node that a jump from this one leads to. */
static inline uint32_t tl_tree_base(const tl_tree *tree, uint32_t node)
{
    return tree->nodes.items[node].is_handler ? node : tree->nodes.items[node].parent;
}

/* A node's hash needs no node's number, so a caller can prefetch the slots of a whole branch. For
 * one function it is a full-period generator, so that a deep recursion repeats no hash. */
static inline uint32_t tl_tree_hash(uint32_t parent_hash, const tl_function_entry *function)
{
    uint32_t own = (uint32_t)tl_hash(0, (uintptr_t)function);
    return parent_hash * UINT32_C(0x915f77f5) + (own | 1);
}

static inline tl_tree_slot *tl_tree_first_slot(const tl_tree *tree, uint32_t path_hash)
{
    return &tree->slots[path_hash >> (32 - tree->slot_bits)];
}

static inline tl_cost tl_cost_since(tl_cost now, tl_cost then)
{
    return (tl_cost){now.instructions - then.instructions, now.cycles - then.cycles,
                     now.time - then.time};
}

static inline void tl_cost_add(tl_cost *to, tl_cost more)
{
    to->instructions += more.instructions;
    to->cycles += more.cycles;
    to->time += more.time;
}

#endif
