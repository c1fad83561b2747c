#include "flow/graft.h"

#include "flow/branch_events.h"

/* Marking a deeper stack at each change of thread could take longer than grafting the nodes. */
enum { MOST_MARKED_FRAMES = 4096 };

/* A branch that is being grafted. */
typedef struct graft {
    tl_core_state *core;
    const tl_branches *all;
    const tl_branch *branch;
    tl_branch_node *nodes;
    const tl_stack_change *changes;
    uint32_t anchor;   /* This is the tree's node for the branch's node 0. */
    uint32_t *numbers; /* This has the tree's node for each of the others, or 0. */
} graft;

/* Returns NULL without memory. */
static tl_function_entry *entry_of(tl_catalog *catalog, tl_step_function *function)
{
    if (!function->entry)
        function->entry = tl_catalog_binary_function(catalog, function->binary, function->address);
    return function->entry;
}

/* Adds a node whose parent is in the tree. */
static uint32_t add_node(const graft *self, uint32_t index)
{
    const tl_branch_node *node = &self->nodes[index];
    tl_function_entry *function = entry_of(self->core->catalog, node->function);
    uint32_t parent = node->parent ? self->numbers[node->parent] : self->anchor;
    return self->numbers[index] = function ? tl_tree_child(self->core->tree, parent, function) : 0;
}

/* Returns a node's number in the tree, to which it is added with its ancestors. Without memory the
 * flow has failed, and any number may come. */
static uint32_t number_of(const graft *self, uint32_t index)
{
    uint16_t path[TL_MOST_BRANCH_NODES];
    size_t length = 0;
    for (uint32_t at = index; at && !self->numbers[at]; at = self->nodes[at].parent)
        path[length++] = (uint16_t)at;
    while (length)
        add_node(self, path[--length]);
    return self->numbers[index];
}

static void add_nodes(const graft *self)
{
    enum { AHEAD = 8 };
    tl_core_state *core = self->core;
    const tl_tree *tree = core->tree;
    size_t count = self->branch->node_count;
    uint32_t hashes[TL_MOST_BRANCH_NODES];
    hashes[0] = tree->nodes.items[self->anchor].path_hash;
    for (size_t i = 1; i < count; i++)
        hashes[i] = tl_tree_hash(hashes[self->nodes[i].parent],
                                 entry_of(core->catalog, self->nodes[i].function));
    for (uint32_t i = 1; i < count; i++) {
        /* The tree is too large for the cache, and each search reads a slot and then a node. */
        if (i + 2 * AHEAD < count) {
            __builtin_prefetch(tl_tree_first_slot(tree, hashes[i + 2 * AHEAD]));
            const tl_node *later =
                &tree->nodes.items[tl_tree_first_slot(tree, hashes[i + AHEAD])->node];
            __builtin_prefetch(later);
            __builtin_prefetch(&later->own.time);
        }
        uint32_t number = add_node(self, i);
        tl_node *total = &core->tree->nodes.items[number];
        total->calls += self->nodes[i].calls;
        tl_cost_add(&total->own, self->nodes[i].own);
        tl_cost_add(&core->spent, self->nodes[i].own);
    }
}

/* A function's inclusive cost gains all that is summed for as long as it has a mark. */
static void move_mark(tl_tree *tree, uint32_t to)
{
    const tl_cost summed = tree->summed;
    for (uint32_t left = tree->marked, entered = to; left != entered;) {
        uint32_t *later = left > entered ? &left : &entered;
        const tl_node *node = &tree->nodes.items[*later];
        tl_cost *inclusive = &node->function->function.inclusive;
        if (later == &left && !--node->function->marks)
            tl_cost_add(inclusive, summed);
        else if (later == &entered && !node->function->marks++)
            tl_cost_add(inclusive, (tl_cost){-summed.instructions, -summed.cycles, -summed.time});
        *later = node->parent;
    }
    tree->marked = to;
}

void tl_grafts_end(tl_tree *tree)
{
    move_mark(tree, 0);
}

static void add_rows(const graft *self)
{
    tl_core_state *core = self->core;
    const tl_branch_row *rows = &self->all->rows.items[self->branch->first_row];
    tl_cost sum = {0};
    move_mark(core->tree, self->anchor);
    for (size_t i = 0; i < self->branch->row_count; i++) {
        tl_function_entry *entry = entry_of(core->catalog, rows[i].function);
        if (!entry)
            return;
        entry->function.calls += rows[i].calls;
        tl_cost_add(&entry->function.own, rows[i].own);
        tl_cost_add(&sum, rows[i].own);
        if (!entry->marks)
            tl_cost_add(&entry->function.inclusive, rows[i].inclusive);
    }
    tl_cost_add(&core->tree->summed, sum);
    tl_cost_add(&core->spent, sum);
}

static uint64_t advance(tl_meter *meter, tl_meter *weights, uint64_t position)
{
    if (weights)
        tl_meter_advance(weights, NULL, position);
    return tl_meter_advance(meter, weights, position);
}

/* Shares out what depends on the readings of other stretches. */
static void share_out(const graft *self, tl_quantity quantity, tl_meter *meter, tl_meter *weights)
{
    const tl_change_span *all = &self->branch->changes;
    const tl_change_span *metered = &self->branch->metered[quantity];
    uint64_t position = self->core->position;
    for (size_t i = all->first; i < all->end && meter->place.block;) {
        if (i == metered->first) {
            meter->place.hint = self->branch->next_readings[quantity];
            if (weights)
                weights->place.hint = self->branch->next_readings[TL_CYCLES];
            advance(meter, weights, position += metered->end_position - metered->start_position);
            i = metered->end;
            continue;
        }
        uint64_t share = advance(meter, weights, position += self->changes[i].instructions);
        uint16_t spender = self->all->spenders[i++];
        if (!spender || !share)
            continue;
        uint32_t number =
            self->numbers[spender] ? self->numbers[spender] : number_of(self, spender);
        *tl_cost_share(&self->core->tree->nodes.items[number].own, quantity) += share;
        *tl_cost_share(&self->nodes[spender].own, quantity) += share;
        *tl_cost_share(&self->core->spent, quantity) += share;
    }
}

static void tell_runs(const graft *self)
{
    tl_core_state *core = self->core;
    const tl_branch *branch = self->branch;
    tl_run_tree tree = {
        self->nodes,        &self->all->runs.items[branch->first_node],    self->numbers,
        branch->node_count, &self->all->frames.items[branch->first_frame], branch->frame_count};
    for (size_t i = 0; i < tree.count; i++)
        if (tree.runs[i] && !tl_catalog_give_total(core->catalog, tree.runs[i]))
            return;
    core->observer.runs(core->observer.user, core, &tree);
}

static void add_frames(const graft *self)
{
    tl_core_state *core = self->core;
    tl_frames *frames = &core->stack->frames;
    const tl_branch_frame *open = &self->all->frames.items[self->branch->first_frame];
    size_t count = self->branch->frame_count;
    if (!tl_vector_reserve(frames, count)) {
        core->catalog->pool.failed = true;
        return;
    }
    tl_frame *first = &frames->items[frames->count - 1];
    for (size_t i = 0; i < count; i++) {
        tl_function_entry *function = entry_of(core->catalog, self->nodes[open[i].node].function);
        if (!function)
            return;
        if (i)
            first[i] = (tl_frame){open[i].resumes_at, .kind = TL_FRAME_CALL};
        else if (first->function == function)
            continue;
        first[i].function = function;
        first[i].node = tl_tree_child(core->tree, i ? first[i - 1].node : self->anchor, function);
    }
    frames->count += count - 1;
}

bool tl_core_graft(tl_core_state *core, tl_branches *branches, const tl_branch *branch,
                   const tl_stack_change *changes)
{
    tl_stack *stack = core->stack;
    size_t depth = stack ? stack->frames.count : 0;
    if (!depth || depth + branch->node_count > TL_MOST_FRAMES)
        return false;
    uint32_t numbers[TL_MOST_BRANCH_NODES];
    memset(numbers, 0, branch->node_count * sizeof *numbers);
    graft self = {core,    branches,
                  branch,  &branches->nodes.items[branch->first_node],
                  changes, tl_tree_base(core->tree, stack->frames.items[depth - 1].node),
                  numbers};
    if (core->observer.event &&
        !tl_core_can_tell_branch(core, entry_of(core->catalog, self.nodes[1].function)))
        return false;
    if (branch->row_count && depth <= MOST_MARKED_FRAMES &&
        !core->tree->nodes.items[self.anchor].is_in_handler)
        add_rows(&self);
    else
        add_nodes(&self);
    if (core->observer.event && !core->catalog->pool.failed)
        tl_core_tell_branch(core, branches, branch, changes);
    if (core->observer.graft)
        core->observer.graft(core->observer.user, core, branches, branch, changes);
    /* The time follows the cycles, whose meter cannot go back. */
    tl_meter cycles = core->cycles;
    share_out(&self, TL_TIME, &core->time, &cycles);
    share_out(&self, TL_CYCLES, &core->cycles, NULL);
    if (core->observer.runs)
        tell_runs(&self);
    add_frames(&self);
    core->position += branch->changes.end_position - branch->changes.start_position;
    return true;
}
