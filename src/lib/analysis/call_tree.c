#include "analysis/call_tree.h"

typedef struct node_work {
    tl_cost inclusive;
    tl_cost uninterrupted;
    uint64_t inclusive_samples;
    uint32_t first_child;
    uint32_t next;          /* This is a node of the same function at first, and then a sibling. */
    uint32_t entry;         /* This is 1 more than its place in the list, or 0. */
    uint32_t earlier_level; /* This is what its function had before it. */
    bool is_used;
} node_work;

typedef struct builder {
    const tl_node *nodes;
    node_work *work;
    /* A level is 1 more than the handlers on the way to a node. Each function has that of its
     * latest frame on the way to the present node, or 0. */
    uint32_t level;
    uint32_t *levels;
    tl_call_tree *calls;
    bool shows_processes;
} builder;

/* Sums the costs, and links the nodes that have any to their parents in the order of their
 * functions. Returns how many do. */
static size_t link_nodes(builder *self, size_t count, size_t function_count)
{
    uint32_t *first_of_function = self->levels;
    size_t used_count = 0;
    size_t processes = 0;
    for (uint32_t i = (uint32_t)count; i-- > 1;) {
        const tl_node *node = &self->nodes[i];
        node_work *own = &self->work[i];
        node_work *parent = &self->work[node->parent];
        if (!own->is_used && !(node->own.instructions | node->own.cycles | node->own.time |
                               node->samples | node->calls))
            continue;
        tl_cost_add(&own->inclusive, node->own);
        own->inclusive_samples += node->samples;
        tl_cost_add(&parent->inclusive, own->inclusive);
        parent->inclusive_samples += own->inclusive_samples;
        tl_cost_add(&own->uninterrupted, node->own);
        if (!node->is_handler)
            tl_cost_add(&parent->uninterrupted, own->uninterrupted);
        parent->is_used = true;
        processes += node->function->role == TL_ROLE_PROCESS;
        own->next = first_of_function[node->function->index];
        first_of_function[node->function->index] = i;
        used_count++;
    }
    self->shows_processes = processes > 1;
    for (size_t i = function_count; i-- > 0;) {
        for (uint32_t at; (at = first_of_function[i]);) {
            node_work *parent = &self->work[self->nodes[at].parent];
            first_of_function[i] = self->work[at].next;
            self->work[at].next = parent->first_child;
            parent->first_child = at;
        }
    }
    return used_count;
}

static void list_node(builder *self, uint32_t index)
{
    const tl_node *node = &self->nodes[index];
    node_work *work = &self->work[index];
    tl_function *function = &node->function->function;
    bool is_process = node->function->role == TL_ROLE_PROCESS;
    self->level += node->is_handler;
    work->earlier_level = self->levels[node->function->index];
    self->levels[node->function->index] = self->level;
    bool is_recursive = work->earlier_level == self->level;
    if (is_process && !self->shows_processes)
        return;
    if (self->calls) {
        tl_listed_node *entries = self->calls->items;
        uint32_t caller = self->work[node->parent].entry;
        entries[self->calls->count++] =
            (tl_listed_node){{function->name, is_process ? NULL : function,
                              caller ? &entries[caller - 1].node : NULL, node->calls, node->own,
                              work->inclusive, node->samples, work->inclusive_samples},
                             work->uninterrupted,
                             node->is_handler,
                             is_recursive};
        work->entry = (uint32_t)self->calls->count;
    }
    tl_cost_add(&function->own, node->own);
    function->calls += node->calls;
    function->samples += node->samples;
    if (!is_recursive) {
        tl_cost_add(&function->inclusive, work->uninterrupted);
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
            self->levels[self->nodes[at].function->index] = self->work[at].earlier_level;
            self->level -= self->nodes[at].is_handler;
            next = self->work[at].next;
        }
        at = next;
    }
}

void tl_call_tree_build(tl_call_tree *calls, const tl_tree *tree, tl_catalog *catalog)
{
    size_t count = tree->nodes.count;
    builder self = {tree->nodes.items,
                    calloc(count, sizeof *self.work),
                    1,
                    calloc(catalog->functions.count + 1, sizeof *self.levels),
                    calls,
                    false};
    bool has_memory = self.work && self.levels;
    size_t used_count = has_memory ? link_nodes(&self, count, catalog->functions.count) : 0;
    if (has_memory && (!calls || tl_vector_reserve(calls, used_count)))
        list_nodes(&self);
    else
        catalog->pool.failed = true;
    free(self.work);
    free(self.levels);
}
