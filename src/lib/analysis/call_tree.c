#include "analysis/call_tree.h"

typedef struct node_work {
    tl_cost inclusive;
    uint64_t inclusive_samples;
    bool is_used;
    uint32_t first_child;
    uint32_t next_sibling;
    const tl_call_node *listed;
} node_work;

typedef struct builder {
    const tl_node *nodes;
    node_work *work;
    uint32_t *active; /* This counts each function's frames on the way to a node. */
    tl_call_tree *calls;
    bool shows_processes;
} builder;

static int by_function(const void *one, const void *other)
{
    return TL_COMPARE((*(const tl_node *const *)one)->function->index,
                      (*(const tl_node *const *)other)->function->index);
}

/* Sums the costs, and links the nodes that have any to their parents. Returns how many do. */
static size_t link_nodes(builder *self, size_t count, const tl_node **used)
{
    size_t used_count = 0;
    size_t processes = 0;
    for (size_t i = count; i-- > 1;) {
        const tl_node *node = &self->nodes[i];
        node_work *own = &self->work[i];
        node_work *parent = &self->work[node->parent];
        if (!own->is_used && !node->own.instructions && !node->samples && !node->calls)
            continue;
        tl_cost_add(&own->inclusive, node->own);
        own->inclusive_samples += node->samples;
        tl_cost_add(&parent->inclusive, own->inclusive);
        parent->inclusive_samples += own->inclusive_samples;
        parent->is_used = true;
        processes += node->function->role == TL_ROLE_PROCESS;
        used[used_count++] = node;
    }
    self->shows_processes = processes > 1;
    tl_sort((void *)used, used_count, sizeof(tl_node *), by_function);
    for (size_t i = used_count; i-- > 0;) {
        uint32_t index = (uint32_t)(used[i] - self->nodes);
        self->work[index].next_sibling = self->work[used[i]->parent].first_child;
        self->work[used[i]->parent].first_child = index;
    }
    return used_count;
}

static void list_node(builder *self, uint32_t index)
{
    const tl_node *node = &self->nodes[index];
    node_work *work = &self->work[index];
    tl_function *function = &node->function->function;
    bool is_process = node->function->role == TL_ROLE_PROCESS;
    bool is_recursive = self->active[node->function->index]++;
    if (is_process && !self->shows_processes)
        return;
    tl_call_entry *entry = &self->calls->items[self->calls->count++];
    *entry = (tl_call_entry){{function->name, is_process ? NULL : function,
                              self->work[node->parent].listed, node->calls, node->own,
                              work->inclusive, node->samples, work->inclusive_samples},
                             is_recursive};
    work->listed = &entry->node;
    tl_cost_add(&function->own, node->own);
    function->calls += node->calls;
    function->samples += node->samples;
    if (!is_recursive) {
        tl_cost_add(&function->inclusive, work->inclusive);
        function->inclusive_samples += work->inclusive_samples;
    }
}

/* It walks with no recursion, since a stack may be very deep. */
static void list_nodes(builder *self)
{
    for (uint32_t at = self->work->first_child; at;) {
        list_node(self, at);
        uint32_t next = self->work[at].first_child;
        for (; !next && at; at = self->nodes[at].parent) {
            self->active[self->nodes[at].function->index]--;
            next = self->work[at].next_sibling;
        }
        at = next;
    }
}

void tl_call_tree_build(tl_call_tree *calls, const tl_tree *tree, tl_catalog *catalog)
{
    size_t count = tree->nodes.count;
    builder self = {tree->nodes.items, calloc(count, sizeof *self.work),
                    calloc(catalog->functions.count + 1, sizeof *self.active), calls, false};
    const tl_node **used = (const tl_node **)calloc(count, sizeof(tl_node *));
    size_t used_count = self.work && used ? link_nodes(&self, count, used) : 0;
    if (self.work && used && self.active && tl_vector_reserve(calls, used_count))
        list_nodes(&self);
    else
        catalog->pool.failed = true;
    free((void *)used);
    free(self.work);
    free(self.active);
}
