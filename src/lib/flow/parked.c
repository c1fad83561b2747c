#include "flow/parked.h"

#include "flow/frames.h"

/* These bound the work of a task switch. */
enum { MOST_STACKS = 256, MOST_CANDIDATE_FRAMES = 1 << 14 };

typedef tl_parked_stack parked_stack;
typedef tl_parked_stacks parked_stacks;
typedef tl_parked parked;

static void drop_stacks(parked *self)
{
    for (size_t i = 0; i < self->stacks.count; i++)
        tl_vector_release(&self->stacks.items[i].frames);
    tl_vector_release(&self->stacks);
    self->lacks_stacks = false;
}

void tl_parked_release(tl_stack *stack)
{
    for (size_t i = 0; i < stack->parked.capacity; i++) {
        parked *each = stack->parked.slots[i].pointer;
        if (each)
            drop_stacks(each);
        free(each);
    }
    tl_table_release(&stack->parked);
}

/* Takes over the frames. */
static void add_stack(parked *self, tl_frames frames)
{
    parked_stack *unused = NULL;
    for (size_t i = 0; i < self->stacks.count; i++) {
        parked_stack *each = &self->stacks.items[i];
        if (!each->tasks) {
            unused = each;
        } else if (each->frames.count == frames.count &&
                   each->frames.items[frames.count - 1].node ==
                       frames.items[frames.count - 1].node) {
            each->tasks++;
            free(frames.items);
            return;
        }
    }
    if (!unused && self->stacks.count < MOST_STACKS &&
        tl_vector_add(&self->stacks, (parked_stack){0}))
        unused = tl_vector_last(&self->stacks);
    self->lacks_stacks |= !unused;
    free(unused ? unused->frames.items : frames.items);
    if (unused)
        *unused = (parked_stack){1, .frames = frames};
}

/* Returns the frame that a candidate would now run in, or NULL if it does not reach so far down. */
static const tl_frame *frame_of(const tl_task_choice *choice, const parked_stack *candidate)
{
    const tl_frames *frames = &candidate->frames;
    return choice->returns < frames->count ? &frames->items[frames->count - 1 - choice->returns]
                                           : NULL;
}

/* Adds the stack that the core's lowest `depth` frames make on top of a candidate, which may be
 * NULL. */
static void add_completed(tl_core_state *core, size_t depth, const parked_stack *candidate,
                          parked_stacks *to)
{
    const tl_frame *joint = candidate ? frame_of(&core->stack->choice, candidate) : NULL;
    size_t below = joint ? (size_t)(joint - candidate->frames.items) : 0;
    tl_frames frames = {0};
    if (!tl_vector_reserve(&frames, below + depth) || !frames.items || !tl_vector_reserve(to, 1)) {
        core->catalog->pool.failed = true;
        free(frames.items);
        return;
    }
    frames.count = below + depth;
    memcpy(frames.items + below, core->stack->frames.items, depth * sizeof *frames.items);
    if (below) {
        memcpy(frames.items, candidate->frames.items, below * sizeof *frames.items);
        frames.items[below].resumes_at = joint->resumes_at;
        for (tl_frame *each = frames.items + below; each < frames.items + frames.count; each++)
            each->node = tl_tree_child(core->tree, each[-1].node, each->function);
    }
    to->items[to->count++] = (parked_stack){.frames = frames};
}

void tl_parked_add(tl_core_state *core, size_t depth, uint64_t address)
{
    tl_stack *stack = core->stack;
    const parked *among = stack->choice.among;
    parked_stacks possible = {0};
    size_t size = 0;
    for (size_t i = 0; among && i < among->stacks.count; i++)
        size +=
            among->stacks.items[i].is_candidate ? among->stacks.items[i].frames.count + depth : 0;
    for (size_t i = 0; among && size <= MOST_CANDIDATE_FRAMES && i < among->stacks.count; i++)
        if (among->stacks.items[i].is_candidate)
            add_completed(core, depth, &among->stacks.items[i], &possible);
    if (!possible.count)
        add_completed(core, depth, NULL, &possible);
    tl_frames_pop_to(core, 0);

    tl_table_slot *slot = tl_table_slot_for(&stack->parked, TL_KEY(address));
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(parked));
    parked *known = slot ? slot->pointer : NULL;
    core->catalog->pool.failed |= !known;
    if (known && !known->tasks++)
        drop_stacks(known);
    for (size_t i = 0; i < possible.count; i++) {
        if (known)
            add_stack(known, possible.items[i].frames);
        else
            free(possible.items[i].frames.items);
    }
    tl_vector_release(&possible);
}

bool tl_parked_has(const tl_core_state *core, uint64_t address)
{
    const parked *known = tl_table_get(&core->stack->parked, TL_KEY(address));
    return known && known->tasks;
}

/* Restores the stack if all the candidates agree on it. Returns whether they did. */
static bool restore(tl_core_state *core)
{
    tl_task_choice *choice = &core->stack->choice;
    parked_stack *found = NULL;
    const tl_frame *top = NULL;
    size_t count = 0;
    for (size_t i = 0; i < choice->among->stacks.count; i++) {
        parked_stack *each = &choice->among->stacks.items[i];
        if (!each->is_candidate)
            continue;
        const tl_frame *frame = frame_of(choice, each);
        if (count++ && (!top || !frame || frame->node != top->node))
            return false;
        found = each;
        top = frame;
    }
    choice->among = NULL;
    if (count == 1)
        found->tasks--;
    if (!top)
        return false;
    tl_frames_pop_to(core, 0);
    for (const tl_frame *each = found->frames.items; each <= top; each++)
        tl_frames_restore(core, *each);
    return true;
}

bool tl_parked_resume(tl_core_state *core, uint64_t address)
{
    tl_stack *stack = core->stack;
    parked *known = tl_table_get(&stack->parked, TL_KEY(address));
    if (!known || !known->tasks)
        return false;
    known->tasks--;
    tl_frames_pop_to(core, 0);
    stack->choice = (tl_task_choice){.among = known};
    for (size_t i = 0; i < known->stacks.count; i++)
        known->stacks.items[i].is_candidate = known->stacks.items[i].tasks && !known->lacks_stacks;
    /* A listener of moves looks ahead to see which task it is. */
    stack->unknown_tasks += !restore(core) && !core->take_move;
    return true;
}

void tl_parked_return(tl_core_state *core, tl_function_entry *caller)
{
    tl_task_choice *choice = &core->stack->choice;
    choice->returns++;
    /* A stack that was itself incomplete may have any function further down. */
    for (size_t i = 0; i < choice->among->stacks.count; i++) {
        parked_stack *each = &choice->among->stacks.items[i];
        const tl_frame *frame = frame_of(choice, each);
        each->is_candidate &= !frame || frame->function->family == caller->family;
    }
    restore(core);
    tl_frames_replace_top(core, caller);
}
