#include "analysis/tree.h"

enum { DEEPEST = 256, MOST_NODES = 1 << 21, FIRST_CAPACITY = 64, SPARSENESS = 2 };

/* It has the whole key, so that a search does not read the nodes. */
typedef struct tl_tree_place {
    const tl_routine *routine;
    uint32_t parent;
    uint32_t node;
} place;

static place *place_of(const tl_tree *tree, uint32_t parent, const tl_routine *routine)
{
    size_t mask = SPARSENESS * tree->capacity - 1;
    for (size_t at = (size_t)tl_hash(parent, (uintptr_t)routine);; at++) {
        place *found = &tree->places[at & mask];
        if (!found->node || (found->parent == parent && found->routine == routine))
            return found;
    }
}

static bool resize(tl_tree *tree, size_t capacity)
{
    tl_node *nodes = realloc(tree->nodes, capacity * sizeof *nodes);
    place *places = nodes ? calloc(SPARSENESS * capacity, sizeof *places) : NULL;
    tree->nodes = nodes ? nodes : tree->nodes;
    if (!places)
        return false;
    free(tree->places);
    tree->places = places;
    tree->capacity = capacity;
    for (uint32_t i = 1; i < tree->count; i++)
        *place_of(tree, nodes[i].parent, nodes[i].routine) =
            (place){nodes[i].routine, nodes[i].parent, i};
    return true;
}

bool tl_tree_init(tl_tree *tree)
{
    if (!resize(tree, FIRST_CAPACITY))
        return false;
    tree->nodes[tree->count++] = (tl_node){0};
    return true;
}

void tl_tree_release(tl_tree *tree)
{
    free(tree->nodes);
    free(tree->places);
}

uint32_t tl_tree_child(tl_tree *tree, uint32_t parent, tl_routine *routine)
{
    uint32_t child = place_of(tree, parent, routine)->node;
    if (child)
        return child;
    if (tree->nodes[parent].depth == DEEPEST)
        parent = tree->nodes[parent].parent;
    if ((child = place_of(tree, parent, routine)->node))
        return child;
    parent = tree->count < MOST_NODES ? parent : 0;
    tree->failed |= tree->count == tree->capacity && !resize(tree, 2 * tree->capacity);
    place *found = place_of(tree, parent, routine);
    if (!found->node && !tree->failed) {
        *found = (place){routine, parent, (uint32_t)tree->count++};
        tree->nodes[found->node] =
            (tl_node){routine, parent, .depth = tree->nodes[parent].depth + 1};
    }
    return found->node;
}

static void add_cost(tl_cost *to, const tl_cost *more)
{
    to->instructions += more->instructions;
    to->cycles += more->cycles;
    to->time += more->time;
}

void tl_tree_sum(tl_tree *tree)
{
    for (size_t i = tree->count; i-- > 1;) {
        tl_node *node = &tree->nodes[i];
        tl_function *function = &node->routine->function;
        add_cost(&node->total, &node->own);
        add_cost(&tree->nodes[node->parent].total, &node->total);
        add_cost(&function->own, &node->own);
        function->calls += node->calls;
        for (uint32_t above = node->parent; above && !node->recursive;
             above = tree->nodes[above].parent)
            node->recursive = tree->nodes[above].routine == node->routine;
        if (!node->recursive)
            add_cost(&function->inclusive, &node->total);
    }
}
