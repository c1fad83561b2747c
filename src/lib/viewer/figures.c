#include "viewer/figures.h"

typedef struct node_work {
    tl_node_cost inclusive;
    tl_node_cost uninterrupted; /* This leaves out M-profile handlers, as a profile does. */
    uint32_t first_child;
    uint32_t sibling;
    uint32_t entry;         /* This is 1 more than its place among the stacks, or 0. */
    uint32_t earlier_level; /* This is what its function had before it. */
    bool is_used;
} node_work;

/* A level is 1 more than the handlers on the way to a node. A function has that of its latest frame
 * on the way to the present node, which tells whether the node is a recursion. */
typedef struct function_work {
    uint32_t level;
    uint32_t entry;
} function_work;

typedef struct lister {
    tl_draft_answer *draft;
    const tl_node *nodes;
    const tl_node_cost *costs;
    node_work *work;
    tl_table functions;
    uint32_t level;
    size_t process_count;
} lister;

static void add_cost(tl_node_cost *to, const tl_node_cost *more)
{
    to->instructions += more->instructions;
    to->samples += more->samples;
    to->length += more->length;
}

/* Siblings go in the order of their functions, since that of the nodes depends on the threads. */
static void link_nodes(lister *self, size_t count)
{
    TL_VECTOR(uint32_t) first_of_function = {0};
    for (uint32_t i = (uint32_t)count; i-- > 1;) {
        const tl_node_cost *cost = &self->costs[i];
        node_work *own = &self->work[i];
        node_work *parent = &self->work[self->nodes[i].parent];
        if (!own->is_used && !(cost->instructions | cost->calls | cost->samples))
            continue;
        add_cost(&own->inclusive, cost);
        add_cost(&own->uninterrupted, cost);
        add_cost(&parent->inclusive, &own->inclusive);
        if (!self->nodes[i].is_handler)
            add_cost(&parent->uninterrupted, &own->uninterrupted);
        parent->is_used = true;
        const tl_function_entry *function = self->nodes[i].function;
        self->process_count += function->role == TL_ROLE_PROCESS;
        if (!tl_vector_extend(&first_of_function, (size_t)function->index + 1))
            break;
        own->sibling = first_of_function.items[function->index];
        first_of_function.items[function->index] = i;
    }
    for (size_t i = first_of_function.count; i-- > 0;) {
        for (uint32_t at; (at = first_of_function.items[i]);) {
            node_work *parent = &self->work[self->nodes[at].parent];
            first_of_function.items[i] = self->work[at].sibling;
            self->work[at].sibling = parent->first_child;
            parent->first_child = at;
        }
    }
    self->draft->pool.failed |= first_of_function.failed;
    tl_vector_release(&first_of_function);
}

static tl_figures named_after(const tl_function_entry *function)
{
    return (tl_figures){function->function.name, .binary = tl_binary_name_of(function)};
}

static void add_figures(tl_figures *to, const tl_node_cost *own, const tl_node_cost *inclusive)
{
    to->calls += own->calls;
    to->instructions += own->instructions;
    to->samples += own->samples;
    to->length += own->length;
    to->inclusive_instructions += inclusive->instructions;
    to->inclusive_samples += inclusive->samples;
    to->inclusive_length += inclusive->length;
}

static function_work *work_of(lister *self, const tl_function_entry *function)
{
    tl_draft_answer *draft = self->draft;
    tl_key key = TL_KEY((uintptr_t)function);
    function_work *found = tl_table_get(&self->functions, key);
    if (found)
        return found;
    if (!(found = tl_pool_new(&draft->pool, sizeof *found)) ||
        !tl_table_put(&self->functions, key, found) ||
        !tl_vector_add(&draft->functions, named_after(function))) {
        draft->pool.failed = true;
        return NULL;
    }
    found->entry = (uint32_t)draft->functions.count;
    return found;
}

static void enter(lister *self, uint32_t index)
{
    const tl_node *node = &self->nodes[index];
    node_work *work = &self->work[index];
    tl_draft_answer *draft = self->draft;
    bool is_process = node->function->role == TL_ROLE_PROCESS;
    self->level += node->is_handler;
    if ((!is_process || self->process_count > 1) &&
        tl_vector_add(&draft->stacks, named_after(node->function))) {
        work->entry = (uint32_t)draft->stacks.count;
        draft->stacks.items[work->entry - 1].caller = self->work[node->parent].entry;
        add_figures(&draft->stacks.items[work->entry - 1], &self->costs[index], &work->inclusive);
    }
    function_work *function = is_process ? NULL : work_of(self, node->function);
    if (!function || !function->entry)
        return;
    work->earlier_level = function->level;
    add_figures(&draft->functions.items[function->entry - 1], &self->costs[index],
                function->level == self->level ? &(tl_node_cost){0} : &work->uninterrupted);
    function->level = self->level;
}

static void leave(lister *self, uint32_t index)
{
    function_work *function =
        tl_table_get(&self->functions, TL_KEY((uintptr_t)self->nodes[index].function));
    if (function)
        function->level = self->work[index].earlier_level;
    self->level -= self->nodes[index].is_handler;
}

void tl_figures_add(tl_draft_answer *draft, const tl_tree *tree, const tl_node_costs *costs)
{
    lister self = {draft, tree->nodes.items, costs->items,
                   calloc(costs->count + 1, sizeof *self.work), .level = 1};
    draft->pool.failed |= !self.work || costs->failed;
    if (self.work)
        link_nodes(&self, costs->count);
    /* It walks with no recursion, since a stack may be very deep. */
    for (uint32_t at = self.work ? self.work->first_child : 0; at && !draft->pool.failed;) {
        enter(&self, at);
        uint32_t next = self.work[at].first_child;
        for (; !next && at; at = self.nodes[at].parent) {
            leave(&self, at);
            next = self.work[at].sibling;
        }
        at = next;
    }
    tl_table_release(&self.functions);
    free(self.work);
}

static int by_cost(const void *one, const void *other)
{
    const tl_figures *a = one;
    const tl_figures *b = other;
    int order = TL_COMPARE(b->instructions, a->instructions);
    order = order ? order : TL_COMPARE(b->samples, a->samples);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->binary, b->binary);
    order = order ? order : TL_COMPARE(b->inclusive_instructions, a->inclusive_instructions);
    return order ? order : TL_COMPARE(b->calls, a->calls);
}

static int by_total(const void *one, const void *other)
{
    const tl_span_total *a = one;
    const tl_span_total *b = other;
    return a->total != b->total ? TL_COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

void tl_figures_rank(tl_draft_answer *draft)
{
    tl_vector_sort(&draft->functions, by_cost);
    tl_vector_sort(&draft->spans, by_total);
}

static double length_of(tl_cost cost, bool counts_cycles)
{
    return (double)(counts_cycles ? cost.cycles : cost.time);
}

void tl_figures_add_whole(tl_draft_answer *draft, const tl_analysis *analysis, const char *unit)
{
    const tl_tree *tree = &analysis->flow.tree;
    bool counts_cycles = !strcmp(unit, "cycles");
    bool lacks_stacks = draft->answer.lacks_stacks = analysis->flow.summarizers.makes_rows;
    const tl_function *each;
    for (size_t i = 0; lacks_stacks && (each = tl_analysis_function(analysis, i)); i++) {
        tl_figures row = named_after(tl_function_entry_of(each));
        add_figures(&row,
                    &(tl_node_cost){each->own.instructions, each->calls, each->samples,
                                    length_of(each->own, counts_cycles)},
                    &(tl_node_cost){each->inclusive.instructions, 0, each->inclusive_samples,
                                    length_of(each->inclusive, counts_cycles)});
        tl_vector_add(&draft->functions, row);
    }
    tl_node_costs costs = {0};
    for (size_t i = 0;
         !lacks_stacks && i < tree->nodes.count && tl_vector_extend(&costs, tree->nodes.count);
         i++) {
        const tl_node *node = &tree->nodes.items[i];
        costs.items[i] = (tl_node_cost){node->own.instructions, node->calls, node->samples,
                                        length_of(node->own, counts_cycles)};
    }
    tl_figures_add(draft, tree, &costs);
    tl_vector_release(&costs);
    const tl_span_total *span;
    for (size_t i = 0; (span = tl_analysis_span(analysis, i)); i++)
        tl_vector_add(&draft->spans, *span);
    tl_figures_rank(draft);
}
