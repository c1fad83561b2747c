/* The profile as Callgrind writes it, with costs by line and by call. */
#include "export/exporter.h"

/* A path that starts with a parenthesis would be read as a number. */
static void write_path(const tl_export *to, const char *path)
{
    tl_text_add(to->text, *path == '(' ? "./" : "");
    tl_export_name(to, path, "");
}

/* The number keeps a name that starts with a parenthesis from being read as one. */
static void write_function(const tl_export *to, const char *prefix, const tl_function_entry *entry,
                           const tl_row *row)
{
    tl_text_format(to->text, "%sob=", prefix);
    write_path(to, entry->function.path);
    tl_text_format(to->text, "\n%sfl=", prefix);
    write_path(to, row ? row->file : "???");
    tl_text_format(to->text, "\n%sfn=(%" PRIu32 ") ", prefix, entry->index + 1);
    tl_export_name(to, entry->function.name, "");
    tl_text_add(to->text, "\n");
    tl_output_drain(to->output);
}

/* A function may start with code that was inlined from another file. */
static const tl_row *first_row(const tl_function_entry *entry)
{
    const tl_symbols *symbols = entry->symbol ? tl_lines_of(entry->binary->binary) : NULL;
    const tl_row *row = symbols ? tl_row_at(symbols, entry->symbol->start) : NULL;
    const tl_row *declared = row ? tl_declaration_at(symbols, entry->symbol->start) : NULL;
    return declared && declared->file != row->file ? declared : row;
}

/* A line that was inlined from another file counts at its function's first. */
static void write_own_costs(const tl_export *to)
{
    const tl_analysis *analysis = to->analysis;
    tl_catalog *catalog = &to->analysis->flow.catalog;
    uint64_t *listed = tl_pool_new(&catalog->pool, catalog->functions.count * sizeof *listed);
    for (size_t i = 0; listed && i < analysis->coverage.count; i++) {
        const tl_coverage *line = &analysis->coverage.items[i];
        const tl_function_entry *entry = tl_function_entry_of(line->function);
        const tl_row *row = line->instructions ? first_row(entry) : NULL;
        if (!row || row->file != line->file)
            continue;
        write_function(to, "", entry, row);
        tl_text_format(to->text, "%" PRIu32 " %" PRIu64 "\n", line->line, line->instructions);
        listed[entry->index] += line->instructions;
    }
    for (size_t i = 0; listed && i < analysis->profile.functions.count; i++) {
        const tl_function_entry *entry = analysis->profile.functions.items[i];
        const tl_row *row = first_row(entry);
        uint64_t own = tl_export_weight(to, entry->function.own, entry->function.samples);
        write_function(to, "", entry, row);
        tl_text_format(to->text, "%" PRIu32 " %" PRIu64 "\n", row ? row->line : 0,
                       own - listed[entry->index]);
    }
}

typedef struct call {
    const tl_function_entry *caller;
    const tl_function_entry *callee;
    uint64_t count;
    uint64_t cost;
} call;

static void write_call(const tl_export *to, const call *each)
{
    const tl_row *from = first_row(each->caller);
    const tl_row *row = first_row(each->callee);
    write_function(to, "", each->caller, from);
    write_function(to, "c", each->callee, row);
    tl_text_format(to->text, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %" PRIu64 "\n",
                   each->count ? each->count : 1, row ? row->line : 0, from ? from->line : 0,
                   each->cost);
}

static void write_calls(const tl_export *to)
{
    const tl_call_tree *tree = &to->analysis->calls;
    tl_table index = {0};
    TL_VECTOR(call) calls = {0};
    for (size_t i = 0; i < tree->count && !calls.failed; i++) {
        const tl_call_node *node = &tree->items[i].node;
        if (!node->caller || !node->caller->function || tree->items[i].is_handler)
            continue;
        call added = {tl_function_entry_of(node->caller->function),
                      tl_function_entry_of(node->function), 0, 0};
        tl_table_slot *slot =
            tl_table_slot_for(&index, TL_KEY(added.caller->index, added.callee->index));
        if (slot && !slot->number && tl_vector_add(&calls, added))
            slot->number = calls.count;
        calls.failed |= !slot;
        if (calls.failed)
            break;
        call *sum = &calls.items[slot->number - 1];
        sum->count += node->calls;
        if (!tree->items[i].is_recursive)
            sum->cost +=
                tl_export_weight(to, tree->items[i].uninterrupted, node->inclusive_samples);
    }
    for (size_t i = 0; i < calls.count; i++)
        write_call(to, &calls.items[i]);
    to->text->failed |= calls.failed;
    tl_vector_release(&calls);
    tl_table_release(&index);
}

static const char *write_callgrind(const tl_export *to)
{
    const tl_summary *summary = &to->analysis->summary;
    bool sampled = !summary->total.instructions;
    tl_text_format(to->text,
                   "# callgrind format\nversion: 1\ncreator: traceloom\npositions: line\nevents: "
                   "%s\nsummary: %" PRIu64 "\n\n",
                   sampled ? "Samples" : "Ir",
                   sampled ? summary->samples : summary->total.instructions);
    write_own_costs(to);
    write_calls(to);
    return tl_export_why_no_profile(to);
}

const tl_exporter tl_callgrind_exporter = {{"callgrind", .purpose = "KCachegrind"},
                                           TL_NEEDS_STACKS | TL_NEEDS_COVERAGE,
                                           .write = write_callgrind};
