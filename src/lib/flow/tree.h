/* One node for each call stack that was seen, with what was spent there. Node 0 is the empty stack,
 * and a node comes after its parent. */
#ifndef TRACELOOM_FLOW_TREE_H
#define TRACELOOM_FLOW_TREE_H

#include "flow/catalog.h"

typedef struct tl_node {
    tl_function_entry *function;
    uint32_t parent;
    uint64_t calls;
    uint64_t samples;
    tl_cost own;
} tl_node;

/* It starts zeroed. */
typedef struct tl_tree {
    TL_VECTOR(tl_node) nodes;
    /* Calls pass through this table, so its slots are a third as large as a tl_table's. */
    struct tl_tree_slot *slots;
    size_t slot_count;
} tl_tree;

/* Returns false without memory. */
bool tl_tree_init(tl_tree *tree);
void tl_tree_release(tl_tree *tree);

/* Without memory this returns 0, and the nodes are marked as failed. */
uint32_t tl_tree_child(tl_tree *tree, uint32_t parent, tl_function_entry *function);

static inline void tl_cost_add(tl_cost *to, tl_cost more)
{
    to->instructions += more.instructions;
    to->cycles += more.cycles;
    to->time += more.time;
}

#endif
