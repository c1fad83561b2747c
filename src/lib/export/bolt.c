/* The pre-aggregated profile that BOLT reads. */
#include "export/compiler.h"

static void write_address(const tl_export *to, uint64_t address)
{
    if (address == TL_ELSEWHERE)
        tl_text_add(to->text, " X:0");
    else
        tl_text_format(to->text, " %" PRIx64, address);
}

static void write_pairs(const tl_export *to, tl_address_pairs pairs, const char *kind,
                        const char *end)
{
    for (size_t i = 0; i < pairs.count; i++) {
        tl_text_add(to->text, kind);
        write_address(to, pairs.items[i].from);
        write_address(to, pairs.items[i].to);
        tl_text_format(to->text, " %" PRIu64 "%s", pairs.items[i].count, end);
    }
    tl_vector_release(&pairs);
}

static const char *write_bolt(const tl_export *to)
{
    /* A branch ends with its mispredictions, which trace does not give. */
    write_pairs(to, tl_export_branches(to, true), "B", " 0\n");
    write_pairs(to, tl_export_runs(to), "F", "\n");
    return NULL;
}

const tl_exporter tl_bolt_exporter = {
    {"bolt", "perf2bolt", .is_for_each_binary = true}, TL_NEEDS_EDGES, write_bolt};
