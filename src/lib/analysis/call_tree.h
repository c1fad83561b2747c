/* The call tree as users see it: in a fixed order, with inclusive costs. */
#ifndef TRACELOOM_ANALYSIS_CALL_TREE_H
#define TRACELOOM_ANALYSIS_CALL_TREE_H

#include "flow/tree.h"

typedef struct tl_listed_node {
    tl_call_node node;
    tl_cost uninterrupted; /* This is the inclusive cost, less that of M-profile handlers. */
    bool is_handler;       /* It is such a handler. */
    bool is_recursive;     /* Its function is also further up, with no such handler in between. */
} tl_listed_node;

typedef TL_VECTOR(tl_listed_node) tl_call_tree;

/* Lists the nodes in which something ran, depth first, and adds their costs to their functions.
 * Processes are roots only if there are several. The catalog must be sorted. `calls` may be NULL.
 */
void tl_call_tree_build(tl_call_tree *calls, const tl_tree *tree, tl_catalog *catalog);

#endif
