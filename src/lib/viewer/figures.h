/* Turning the costs of call stacks into a table of functions and a flame graph. */
#ifndef TRACELOOM_VIEWER_FIGURES_H
#define TRACELOOM_VIEWER_FIGURES_H

#include "analysis/analysis.h"
#include "viewer/answer.h"

typedef struct tl_node_cost {
    uint64_t instructions;
    uint64_t calls;
    uint64_t samples;
    double length;
} tl_node_cost;

/* These go by the tree's nodes, of which later ones may have none. */
typedef TL_VECTOR(tl_node_cost) tl_node_costs;

void tl_figures_add(tl_draft_answer *draft, const tl_tree *tree, const tl_node_costs *costs);
void tl_figures_rank(tl_draft_answer *draft);

/* Adds the figures of a finished analysis. `unit` is that of its axis. */
void tl_figures_add_whole(tl_draft_answer *draft, const tl_analysis *analysis, const char *unit);

#endif
