/* The call tree as folded stacks and for Callgrind's viewers. */
#include "analysis/coverage.h"
#include "export/formats.h"

static const char nothing[] = "there is no instruction trace and no sample";

static void write_stack(const tl_export *to, const tl_node *nodes, uint32_t leaf)
{
    uint32_t path[TL_MOST_FRAMES];
    size_t depth = 0;
    for (; leaf; leaf = nodes[leaf].parent)
        path[depth++] = leaf;
    while (depth--) {
        tl_export_name(to, nodes[path[depth]].routine->function.name, ";");
        tl_text_add(to->text, depth ? ";" : " ");
    }
}

const char *tl_write_folded(const tl_export *to)
{
    const tl_analysis *analysis = to->analysis;
    for (uint32_t i = 1; i < analysis->tree.count; i++) {
        if (!analysis->tree.nodes[i].own.instructions)
            continue;
        write_stack(to, analysis->tree.nodes, i);
        tl_text_format(to->text, "%" PRIu64 "\n", analysis->tree.nodes[i].own.instructions);
        tl_output_drain(to->output);
    }
    for (size_t i = 0; !analysis->summary.total.instructions && i < analysis->functions.count;
         i++) {
        const tl_function *function = analysis->functions.items[i];
        tl_export_name(to, function->name, ";");
        tl_text_format(to->text, " %" PRIu64 "\n", function->samples);
    }
    return analysis->functions.count ? NULL : nothing;
}

/* The number keeps a name that starts with a parenthesis from being read as one. */
static void write_function(const tl_export *to, const char *prefix, const tl_routine *routine,
                           const tl_row *row)
{
    tl_text_format(to->text, "%sob=", prefix);
    tl_export_name(to, routine->function.path, "(");
    tl_text_format(to->text, "\n%sfl=", prefix);
    tl_export_name(to, row ? row->file : "???", "(");
    tl_text_format(to->text, "\n%sfn=(%" PRIu32 ") ", prefix, routine->index + 1);
    tl_export_name(to, routine->function.name, "");
    tl_text_add(to->text, "\n");
    tl_output_drain(to->output);
}

static const tl_row *first_row(const tl_routine *routine)
{
    return routine->symbol ? tl_row_at(tl_lines_of(routine->binary->module), routine->symbol->start)
                           : NULL;
}

/* A line that was inlined from another file counts at its function's first. */
static void write_own_costs(const tl_export *to, bool sampled)
{
    tl_totals *totals = &to->analysis->totals;
    tl_text all = tl_coverage_facts(totals);
    uint64_t *listed = tl_pool_new(&totals->pool, totals->routines.count * sizeof *listed);
    for (size_t at = 0; listed && at < all.size; at += sizeof(tl_fact)) {
        const tl_fact *fact = (const tl_fact *)(all.bytes + at);
        const tl_row *row = first_row(fact->routine);
        if (fact->kind != TL_FACT_LINE || !fact->instructions || !row || row->file != fact->file)
            continue;
        write_function(to, "", fact->routine, row);
        tl_text_format(to->text, "%" PRIu32 " %" PRIu64 "\n", fact->line, fact->instructions);
        listed[fact->routine->index] += fact->instructions;
    }
    for (size_t i = 0; listed && i < to->analysis->functions.count; i++) {
        const tl_routine *routine = to->analysis->functions.items[i];
        const tl_row *row = first_row(routine);
        uint64_t rest = sampled ? routine->function.samples
                                : routine->function.own.instructions - listed[routine->index];
        write_function(to, "", routine, row);
        tl_text_format(to->text, "%" PRIu32 " %" PRIu64 "\n", row ? row->line : 0, rest);
    }
    tl_text_release(&all);
}

typedef struct call {
    const tl_routine *caller;
    const tl_routine *callee;
    uint64_t count;
    uint64_t cost;
} call;

static void write_calls(const tl_export *to)
{
    const tl_tree *tree = &to->analysis->tree;
    tl_pool *pool = &to->analysis->totals.pool;
    tl_table index = {0};
    tl_list calls = {0};
    for (size_t i = 1; i < tree->count && !pool->failed; i++) {
        const tl_node *node = &tree->nodes[i];
        const tl_routine *caller = tree->nodes[node->parent].routine;
        tl_table_slot *slot =
            caller ? tl_table_slot_for(&index, (uint64_t)caller->index << 32 | node->routine->index)
                   : NULL;
        pool->failed |= caller && !slot;
        if (slot && !slot->pointer)
            slot->pointer = tl_list_add_new(&calls, pool, sizeof(call));
        call *sum = slot ? slot->pointer : NULL;
        if (sum)
            *sum = (call){caller, node->routine, sum->count + node->calls,
                          sum->cost + (node->recursive ? 0 : node->total.instructions)};
    }
    for (size_t i = 0; i < calls.count; i++) {
        const call *each = calls.items[i];
        const tl_row *from = first_row(each->caller);
        const tl_row *row = first_row(each->callee);
        write_function(to, "", each->caller, from);
        write_function(to, "c", each->callee, row);
        tl_text_format(to->text, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %" PRIu64 "\n",
                       each->count ? each->count : 1, row ? row->line : 0, from ? from->line : 0,
                       each->cost);
    }
    tl_table_release(&index);
}

const char *tl_write_callgrind(const tl_export *to)
{
    const tl_summary *summary = &to->analysis->summary;
    bool sampled = !summary->total.instructions;
    tl_text_format(to->text,
                   "# callgrind format\nversion: 1\ncreator: traceloom\npositions: line\nevents: "
                   "%s\nsummary: %" PRIu64 "\n\n",
                   sampled ? "Samples" : "Ir",
                   sampled ? summary->samples : summary->total.instructions);
    write_own_costs(to, sampled);
    write_calls(to);
    return to->analysis->functions.count ? NULL : nothing;
}
