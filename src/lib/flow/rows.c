#include "flow/rows.h"

#include "flow/tree.h"

typedef struct tl_row_node {
    tl_cost inclusive;
    uint16_t descendants;
    uint16_t next_place; /* Its next child comes here in a depth-first order. */
    uint16_t in_order;   /* This is the node that has this place in that order. */
} row_node;

typedef struct tl_row_function {
    uint32_t row;           /* This is 1 more than its index, or 0. */
    uint32_t covered_until; /* The places before this lie below a node of the function. */
} row_function;

void tl_row_maker_release(tl_row_maker *self)
{
    tl_vector_release(&self->nodes);
    tl_vector_release(&self->functions);
}

/* Sums what lies below each node, and puts the nodes in a depth-first order. */
static void arrange(row_node *sums, const tl_branch_node *nodes, size_t count)
{
    memset(sums, 0, count * sizeof *sums);
    for (size_t i = count; i-- > 1;) {
        row_node *parent = &sums[nodes[i].parent];
        tl_cost_add(&sums[i].inclusive, nodes[i].own);
        tl_cost_add(&parent->inclusive, sums[i].inclusive);
        parent->descendants = (uint16_t)(parent->descendants + sums[i].descendants + 1);
    }
    sums->next_place = 1;
    for (size_t i = 1; i < count; i++) {
        row_node *parent = &sums[nodes[i].parent];
        uint16_t place = parent->next_place;
        parent->next_place = (uint16_t)(place + sums[i].descendants + 1);
        sums[i].next_place = (uint16_t)(place + 1);
        sums[place].in_order = (uint16_t)i;
    }
}

static size_t fill_rows(tl_row_maker *self, const tl_branch_node *nodes, size_t count,
                        tl_branch_row *rows)
{
    row_node *sums = self->nodes.items;
    uint32_t row_count = 0;
    arrange(sums, nodes, count);
    for (uint32_t place = 1; place < count; place++) {
        const tl_branch_node *node = &nodes[sums[place].in_order];
        const row_node *sum = &sums[sums[place].in_order];
        row_function *function = &self->functions.items[node->function->number];
        if (!function->row) {
            rows[row_count] = (tl_branch_row){.function = node->function};
            function->row = ++row_count;
        }
        tl_branch_row *row = &rows[function->row - 1];
        row->calls += node->calls;
        tl_cost_add(&row->own, node->own);
        if (place >= function->covered_until) {
            tl_cost_add(&row->inclusive, sum->inclusive);
            function->covered_until = place + sum->descendants + 1;
        }
    }
    for (size_t i = 0; i < row_count; i++)
        self->functions.items[rows[i].function->number] = (row_function){0};
    return row_count;
}

bool tl_rows_make(tl_row_maker *self, size_t function_count, tl_branches *branches)
{
    size_t most_rows = 0;
    for (size_t i = 0; i < branches->list.count; i++)
        most_rows += TL_MIN(branches->list.items[i].node_count, function_count);
    if (!tl_vector_extend(&self->functions, function_count + 1) ||
        !tl_vector_reserve(&branches->rows, most_rows))
        return false;
    for (size_t i = 0; i < branches->list.count; i++) {
        tl_branch *branch = &branches->list.items[i];
        if (!tl_vector_extend(&self->nodes, branch->node_count))
            return false;
        branch->first_row = branches->rows.count;
        branch->row_count = fill_rows(self, &branches->nodes.items[branch->first_node],
                                      branch->node_count, &branches->rows.items[branch->first_row]);
        branches->rows.count += branch->row_count;
    }
    tl_vector_trim(&branches->rows);
    return true;
}
