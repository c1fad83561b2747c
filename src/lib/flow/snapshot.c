/* The stack is copied as it is, and is followed by the items of its vectors. */
#include "flow/snapshot.h"

#define SIZE_OF_ITEMS(vector) ((vector)->count * sizeof *(vector)->items)

void tl_snapshot_take(tl_text *to, const tl_stack *stack)
{
    tl_text_add_bytes(to, stack, sizeof *stack);
    tl_text_add_bytes(to, stack->frames.items, SIZE_OF_ITEMS(&stack->frames));
    tl_text_add_bytes(to, stack->jump_targets.items, SIZE_OF_ITEMS(&stack->jump_targets));
}

static void take(const char **from, void *to, size_t size)
{
    if (to && size)
        memcpy(to, *from, size);
    *from += size;
}

bool tl_snapshot_restore(tl_stack *stack, const char *bytes)
{
    tl_stack_release(stack);
    take(&bytes, stack, sizeof *stack);
    size_t frame_count = stack->frames.count;
    size_t target_count = stack->jump_targets.count;
    stack->frames = (tl_frames){0};
    memset(&stack->jump_targets, 0, sizeof stack->jump_targets);
    if (!tl_vector_extend(&stack->frames, frame_count) ||
        !tl_vector_extend(&stack->jump_targets, target_count))
        return false;
    take(&bytes, stack->frames.items, SIZE_OF_ITEMS(&stack->frames));
    take(&bytes, stack->jump_targets.items, SIZE_OF_ITEMS(&stack->jump_targets));
    return true;
}
