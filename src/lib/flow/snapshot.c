/* Each struct is copied as it is, and is followed by the items of its vectors. */
#include "flow/snapshot.h"

#include "flow/parked.h"

typedef struct parked_head {
    uint64_t address;
    bool is_chosen_among;
    tl_parked parked;
} parked_head;

#define ADD_ITEMS(to, vector) \
    tl_text_add_bytes(to, (vector)->items, (vector)->count * sizeof *(vector)->items)

void tl_snapshot_take(tl_text *to, const tl_stack *stack)
{
    tl_stack head = *stack;
    head.parked.count = 0;
    for (size_t i = 0; i < stack->parked.capacity; i++)
        head.parked.count += stack->parked.slots[i].pointer != NULL;
    tl_text_add_bytes(to, &head, sizeof head);
    ADD_ITEMS(to, &stack->frames);
    ADD_ITEMS(to, &stack->jump_targets);
    for (size_t i = 0; i < stack->parked.capacity; i++) {
        const tl_table_slot *slot = &stack->parked.slots[i];
        const tl_parked *parked = slot->pointer;
        if (!parked)
            continue;
        parked_head each = {slot->key.words[0], parked == stack->choice.among, *parked};
        tl_text_add_bytes(to, &each, sizeof each);
        for (size_t k = 0; k < parked->stacks.count; k++) {
            tl_text_add_bytes(to, &parked->stacks.items[k], sizeof(tl_parked_stack));
            ADD_ITEMS(to, &parked->stacks.items[k].frames);
        }
    }
}

static void take(const char **from, void *to, size_t size)
{
    if (to && size)
        memcpy(to, *from, size);
    *from += size;
}

/* The frames have the count of the copy, and its stale pointer. */
static bool take_frames(const char **from, tl_frames *frames)
{
    size_t count = frames->count;
    *frames = (tl_frames){0};
    if (!tl_vector_extend(frames, count))
        return false;
    take(from, frames->items, count * sizeof(tl_frame));
    return true;
}

static bool take_parked(const char **from, tl_stack *stack)
{
    parked_head head;
    take(from, &head, sizeof head);
    tl_parked *parked = calloc(1, sizeof *parked);
    if (!parked || !tl_table_put(&stack->parked, TL_KEY(head.address), parked)) {
        free(parked);
        return false;
    }
    *parked = (tl_parked){head.parked.tasks, .lacks_stacks = head.parked.lacks_stacks};
    stack->choice.among = head.is_chosen_among ? parked : stack->choice.among;
    if (!tl_vector_extend(&parked->stacks, head.parked.stacks.count))
        return false;
    for (size_t i = 0; i < parked->stacks.count; i++) {
        take(from, &parked->stacks.items[i], sizeof(tl_parked_stack));
        if (!take_frames(from, &parked->stacks.items[i].frames))
            return false;
    }
    return true;
}

bool tl_snapshot_restore(tl_stack *stack, const char *bytes)
{
    tl_stack_release(stack);
    take(&bytes, stack, sizeof *stack);
    size_t target_count = stack->jump_targets.count;
    size_t parked_count = stack->parked.count;
    memset(&stack->jump_targets, 0, sizeof stack->jump_targets);
    stack->parked = (tl_table){0};
    stack->choice.among = NULL;
    if (!take_frames(&bytes, &stack->frames) ||
        !tl_vector_extend(&stack->jump_targets, target_count))
        return false;
    take(&bytes, stack->jump_targets.items, target_count * sizeof(tl_jump_target));
    for (size_t i = 0; i < parked_count; i++)
        if (!take_parked(&bytes, stack))
            return false;
    return true;
}
