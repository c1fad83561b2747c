/* The call tree: one node for each call stack that was seen. Node 0 is the empty stack. */
#ifndef TRACELOOM_ANALYSIS_TREE_H
#define TRACELOOM_ANALYSIS_TREE_H

#include "analysis/totals.h"

/* A node comes after its parent. */
typedef struct tl_node {
    tl_routine *routine;
    uint32_t parent;
    uint32_t depth;
    uint64_t calls;
    tl_cost own;
    tl_cost total;  /* once the tree is summed */
    bool recursive; /* the same: its function is also further up */
} tl_node;

/* It starts zeroed. */
typedef struct tl_tree {
    tl_node *nodes;
    size_t count;
    size_t capacity;
    struct tl_tree_place *places; /* a hash table of the nodes, by parent and function */
    bool failed;
} tl_tree;

bool tl_tree_init(tl_tree *tree);
void tl_tree_release(tl_tree *tree);

/* Past the limits of depth and size, this is a node of the function nearer to the root. */
uint32_t tl_tree_child(tl_tree *tree, uint32_t parent, tl_routine *routine);

/* Fills in the totals, and each function's own and inclusive costs. */
void tl_tree_sum(tl_tree *tree);

#endif
