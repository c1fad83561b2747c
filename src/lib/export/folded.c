/* Folded stacks, which flame graph tools read. */
#include "export/exporter.h"

static const char *write_folded(const tl_export *to)
{
    const tl_call_tree *calls = &to->analysis->calls;
    TL_VECTOR(const tl_call_node *) path = {0};
    for (size_t i = 0; i < calls->count && !path.failed; i++) {
        const tl_call_node *node = &calls->items[i].node;
        uint64_t weight = tl_export_weight(to, node->own, node->samples);
        while (path.count && path.items[path.count - 1] != node->caller)
            path.count--;
        tl_vector_add(&path, node);
        for (size_t k = 0; weight && k < path.count; k++) {
            tl_export_name(to, path.items[k]->name, ";");
            tl_text_add(to->text, k + 1 < path.count ? ";" : " ");
        }
        if (weight)
            tl_text_format(to->text, "%" PRIu64 "\n", weight);
        tl_output_drain(to->output);
    }
    to->text->failed |= path.failed;
    tl_vector_release(&path);
    return tl_export_why_no_profile(to);
}

const tl_exporter tl_folded_exporter = {
    {"folded", .purpose = "flame graph tools"}, TL_NEEDS_STACKS, write_folded};
