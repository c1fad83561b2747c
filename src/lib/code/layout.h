/* A layout: which placement lies at each address, at one moment.
 *
 * It is a search tree whose nodes are shared between copies. A change copies only the path that it
 * touches, so a fork costs nothing and a mapping costs the logarithm of their number. */
#ifndef TRACELOOM_CODE_LAYOUT_H
#define TRACELOOM_CODE_LAYOUT_H

#include "code/placement.h"

/* All the layouts of a capture share one of these. */
typedef struct tl_layout_store {
    tl_pool *pool;
    uint64_t edits; /* This counts the changes so far. */
} tl_layout_store;

typedef struct tl_layout_node {
    uint64_t first;
    uint64_t last;
    const tl_placement *placement;
    uint64_t placed; /* This is the edit that put the placement here. */
    uint64_t made;   /* This is the edit that made the node, perhaps as a copy. */
    struct tl_layout_node *left;
    struct tl_layout_node *right;
} tl_layout_node;

/* A layout starts zeroed. */
typedef struct tl_code_layout {
    tl_layout_node *root;
    uint64_t hash;        /* Layouts that give the same code have the same hash. */
    uint64_t shared_edit; /* Nodes that were made up to this edit may be in other layouts too. */
} tl_code_layout;

/* Returns a copy. Changing either of the two then leaves the other as it is. */
tl_code_layout tl_layout_copy(tl_code_layout *layout, const tl_layout_store *store);

/* Puts a placement over what lies from `first` to `last`. Without memory the pool has failed. */
void tl_layout_put(tl_code_layout *layout, tl_layout_store *store, const tl_placement *placement,
                   uint64_t first, uint64_t last);

/* Returns the node at an address, or NULL. It lowers `last` to where that answer ends. */
const tl_layout_node *tl_layout_find(const tl_code_layout *layout, uint64_t address,
                                     uint64_t *last);

typedef enum tl_overlap {
    TL_OVERLAP_SAME,     /* The layout already gives this code at all these addresses. */
    TL_OVERLAP_ADDS,     /* It gives this code or none. */
    TL_OVERLAP_REPLACES, /* It gives other code somewhere. */
} tl_overlap;

/* Says what tl_layout_put() would do. */
tl_overlap tl_layout_compare(const tl_code_layout *layout, const tl_placement *placement,
                             uint64_t first, uint64_t last);

#endif
