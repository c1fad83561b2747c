/* The tree is a treap. A node's priority is a hash of its address, which keeps it balanced. */
#include "code/layout.h"

#include "table.h"

typedef struct editor {
    tl_layout_store *store;
    uint64_t shared_edit;
} editor;

static uint64_t scramble(uint64_t value)
{
    return tl_hash(tl_hash(1, value), 1);
}

/* A range's share of the layout's hash is the sum of its parts' shares, however it is divided. */
static uint64_t share_of(const tl_placement *placement, uint64_t first, uint64_t last)
{
    return (tl_placement_hash(placement) | 1) * (scramble(last + 1) - scramble(first));
}

static tl_layout_node *new_node(const editor *self, tl_layout_node content)
{
    tl_layout_node *node = tl_pool_new(self->store->pool, sizeof *node);
    content.made = self->store->edits;
    if (node)
        *node = content;
    return node;
}

/* Returns the node itself if no other layout has it, or else a copy. */
static tl_layout_node *changeable(const editor *self, tl_layout_node *node)
{
    return node->made > self->shared_edit ? node : new_node(self, *node);
}

/* Parts the nodes that start below an address from the others. */
static void split(const editor *self, tl_layout_node *tree, uint64_t address,
                  tl_layout_node **below, tl_layout_node **others)
{
    while (tree && (tree = changeable(self, tree))) {
        if (tree->first < address) {
            *below = tree;
            below = &tree->right;
            tree = tree->right;
        } else {
            *others = tree;
            others = &tree->left;
            tree = tree->left;
        }
    }
    *below = *others = NULL;
}

/* All of `low` lies below all of `high`. */
static tl_layout_node *join(const editor *self, tl_layout_node *low, tl_layout_node *high)
{
    tl_layout_node *root = NULL;
    tl_layout_node **place = &root;
    while (low && high) {
        bool low_is_on_top = scramble(low->first) > scramble(high->first);
        tl_layout_node *top = *place = changeable(self, low_is_on_top ? low : high);
        if (!top)
            return root;
        place = low_is_on_top ? &top->right : &top->left;
        *(low_is_on_top ? &low : &high) = *place;
    }
    *place = low ? low : high;
    return root;
}

tl_code_layout tl_layout_copy(tl_code_layout *layout, const tl_layout_store *store)
{
    layout->shared_edit = store->edits;
    return *layout;
}

const tl_layout_node *tl_layout_find(const tl_code_layout *layout, uint64_t address, uint64_t *last)
{
    const tl_layout_node *node = layout->root;
    while (node && (address < node->first || address > node->last)) {
        if (address < node->first)
            *last = TL_MIN(*last, node->first - 1);
        node = address < node->first ? node->left : node->right;
    }
    if (node)
        *last = TL_MIN(*last, node->last);
    return node;
}

tl_overlap tl_layout_compare(const tl_code_layout *layout, const tl_placement *placement,
                             uint64_t first, uint64_t last)
{
    tl_overlap overlap = TL_OVERLAP_SAME;
    for (uint64_t at = first;;) {
        uint64_t until = last;
        const tl_layout_node *node = tl_layout_find(layout, at, &until);
        if (node && !tl_placement_agrees(node->placement, placement))
            return TL_OVERLAP_REPLACES;
        overlap = node ? overlap : TL_OVERLAP_ADDS;
        if (until == last)
            return overlap;
        at = until + 1;
    }
}

static tl_layout_node *append(const editor *self, tl_layout_node *tree, const tl_layout_node *like,
                              uint64_t first, uint64_t last)
{
    return join(
        self, tree,
        new_node(self, (tl_layout_node){first, last, like->placement, .placed = like->placed}));
}

void tl_layout_put(tl_code_layout *layout, tl_layout_store *store, const tl_placement *placement,
                   uint64_t first, uint64_t last)
{
    /* The nodes at the two ends may reach past the range, and then keep what lies outside it. */
    tl_layout_node head = {.first = first};
    tl_layout_node tail = {.last = last};
    for (uint64_t at = first;;) {
        uint64_t until = last;
        const tl_layout_node *node = tl_layout_find(layout, at, &until);
        if (node) {
            layout->hash -= share_of(node->placement, at, until);
            head = at == first ? *node : head;
            tail = until == last ? *node : tail;
        }
        if (until == last)
            break;
        at = until + 1;
    }
    layout->hash += share_of(placement, first, last);

    const editor self = {store, layout->shared_edit};
    tl_layout_node added = {.placement = placement, .placed = ++store->edits};
    tl_layout_node *low;
    tl_layout_node *hidden;
    tl_layout_node *high = NULL;
    split(&self, layout->root, head.first, &low, &hidden);
    if (last < UINT64_MAX)
        split(&self, hidden, last + 1, &hidden, &high);
    if (head.first < first)
        low = append(&self, low, &head, head.first, first - 1);
    low = append(&self, low, &added, first, last);
    if (tail.last > last)
        low = append(&self, low, &tail, last + 1, tail.last);
    layout->root = join(&self, low, high);
}
