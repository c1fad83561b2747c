#include "flow/tree.h"

enum { FIRST_SLOTS = 128 };

/* It has the whole key, so that a search does not read the nodes. */
typedef struct tl_tree_slot {
    const tl_function_entry *function;
    uint32_t parent;
    uint32_t node;
} slot;

static slot *find_slot(const tl_tree *tree, uint32_t parent, const tl_function_entry *function)
{
    for (size_t at = (size_t)tl_hash(parent, (uintptr_t)function);; at++) {
        slot *found = &tree->slots[at & (tree->slot_count - 1)];
        if (!found->node || (found->parent == parent && found->function == function))
            return found;
    }
}

static bool resize(tl_tree *tree, size_t slot_count)
{
    slot *slots = slot_count <= UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;
    tree->nodes.failed |= !slots;
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = slot_count;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const tl_node *node = &tree->nodes.items[i];
        *find_slot(tree, node->parent, node->function) = (slot){node->function, node->parent, i};
    }
    return true;
}

bool tl_tree_init(tl_tree *tree)
{
    return resize(tree, FIRST_SLOTS) && tl_vector_add(&tree->nodes, (tl_node){0});
}

void tl_tree_release(tl_tree *tree)
{
    tl_vector_release(&tree->nodes);
    free(tree->slots);
}

uint32_t tl_tree_child(tl_tree *tree, uint32_t parent, tl_function_entry *function)
{
    uint32_t child = find_slot(tree, parent, function)->node;
    if (child || (2 * tree->nodes.count >= tree->slot_count && !resize(tree, 2 * tree->slot_count)))
        return child;
    if (!tl_vector_add(&tree->nodes, (tl_node){function, .parent = parent}))
        return 0;
    child = (uint32_t)tree->nodes.count - 1;
    *find_slot(tree, parent, function) = (slot){function, parent, child};
    return child;
}
