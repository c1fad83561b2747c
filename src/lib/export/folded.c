/* Folded stacks, which flame graph tools read. */
#include "export/exporter.h"

/* A frame of the stack that is being written. */
typedef struct frame {
    const tl_call_node *node;
    size_t end; /* This is where the text of the stack up to it ends. */
} frame;

static const char *write_folded(const tl_export *to)
{
    const tl_call_tree *calls = &to->analysis->calls;
    TL_VECTOR(frame) path = {0};
    tl_text stack = {0};
    tl_export to_stack = {.text = &stack};
    for (size_t i = 0; i < calls->count && !path.failed && !stack.failed; i++) {
        const tl_call_node *node = &calls->items[i].node;
        uint64_t weight = tl_export_weight(to, node->own, node->samples);
        while (path.count && path.items[path.count - 1].node != node->caller)
            path.count--;
        stack.size = path.count ? path.items[path.count - 1].end : 0;
        tl_text_add(&stack, path.count ? ";" : "");
        tl_export_name(&to_stack, node->name, ";");
        tl_vector_add(&path, (frame){node, stack.size});
        if (!weight)
            continue;
        tl_text_add_bytes(to->text, stack.bytes, stack.size);
        tl_text_add(to->text, " ");
        tl_text_add_decimal(to->text, weight);
        tl_text_add(to->text, "\n");
        tl_output_drain(to->output);
    }
    to->text->failed |= path.failed || stack.failed;
    tl_vector_release(&path);
    tl_text_release(&stack);
    return tl_export_why_no_profile(to);
}

const tl_exporter tl_folded_exporter = {
    {"folded", .purpose = "flame graph tools"}, TL_NEEDS_STACKS, .write = write_folded};
