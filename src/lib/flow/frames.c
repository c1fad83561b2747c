#include "flow/frames.h"

#include "flow/moves.h"
#include "flow/threads.h"

void tl_stack_release(tl_stack *stack)
{
    tl_vector_release(&stack->frames);
    tl_vector_release(&stack->jump_targets);
}

void tl_core_tell(tl_core_state *core, tl_flow_event *event)
{
    tl_stack *stack = core->stack;
    const tl_meter *time = &core->time;
    event->source = core->source;
    event->thread = stack->thread->group.id;
    event->thread_name = stack->thread->group.name;
    event->process = stack->thread->group.process;
    event->has_time = tl_meter_has_value(time, core->position);
    if (event->kind == TL_FLOW_SWITCH && !event->has_time)
        core->untimed_shift =
            TL_MAX(core->untimed_shift, stack->last_time - (int64_t)core->position);
    if (core->has_ended)
        event->time = stack->last_time;
    else if (event->has_time)
        event->time = (int64_t)tl_meter_value(time, core->position, core->is_arriving);
    else
        event->time = (int64_t)(core->position + (uint64_t)core->untimed_shift);
    /* Cores' timestamps are sparse, so two estimates for one thread may be out of order. */
    if (stack->last_core)
        event->time = TL_MAX(event->time, stack->last_time);
    stack->last_core = core;
    stack->last_time = event->time;
    core->observer.event(core->observer.user, core, event);
}

static void tell_frame(tl_core_state *core, tl_flow_kind kind, size_t depth, bool is_call)
{
    const tl_frame *frames = core->stack->frames.items;
    const tl_function *function = frames ? &frames[depth - 1].function->function : NULL;
    tl_core_tell(core, &(tl_flow_event){kind, .function = function, .depth = (uint32_t)depth,
                                        .is_call = is_call});
}

void tl_core_show(tl_core_state *core, bool is_shown)
{
    tl_stack *stack = core->stack;
    if (!core->observer.event || stack->is_shown == is_shown)
        return;
    stack->is_shown = is_shown;
    for (size_t i = 0, depth = stack->frames.count; i < depth; i++)
        tell_frame(core, is_shown ? TL_FLOW_ENTER : TL_FLOW_LEAVE, is_shown ? i + 1 : depth - i,
                   false);
}

static void pop_to(tl_core_state *core, size_t depth)
{
    tl_stack *stack = core->stack;
    for (size_t i = stack->frames.count; stack->is_shown && i > depth; i--)
        tell_frame(core, TL_FLOW_LEAVE, i, false);
    stack->frames.count = depth;
    stack->lowest = TL_MIN(stack->lowest, depth);
}

static void tell_pop(tl_core_state *core, size_t depth)
{
    size_t count = core->stack->frames.count - depth;
    if (!count || !core->observer.move)
        return;
    tl_core_move(core, &(tl_move){TL_MOVE_POP, .empties = !depth, .count = count});
    /* Whatever else the transfer does is no second return. */
    if (core->transfer.kind == TL_TRANSFER_RETURN)
        core->transfer.kind = TL_TRANSFER_JUMP;
}

static void unwind(tl_core_state *core, size_t depth)
{
    const tl_frames *frames = &core->stack->frames;
    if (!frames->items || frames->count <= depth)
        return;
    const tl_frame *lowest = &frames->items[depth];
    bool returns = tl_transfer_returns(&core->transfer, lowest->resumes_at, frames->count - depth,
                                       tl_frame_is_handler(lowest));
    core->is_unwinding = true;
    pop_to(core, depth + returns);
    core->is_unwinding = false;
}

void tl_frames_pop_to(tl_core_state *core, size_t depth)
{
    tell_pop(core, depth);
    if (core->stack->is_shown)
        unwind(core, depth);
    pop_to(core, depth);
}

/* The fields are copied one by one, since a wider load would wait for the stores that made them. */
static inline __attribute__((always_inline)) void add(tl_core_state *core, const tl_frame *frame,
                                                      uint32_t node, bool is_call)
{
    tl_stack *stack = core->stack;
    if (!frame->function || !tl_vector_reserve(&stack->frames, 1)) {
        core->catalog->pool.failed = true;
        return;
    }
    tl_frame *added = &stack->frames.items[stack->frames.count++];
    added->resumes_at = frame->resumes_at;
    added->node = node;
    added->function = frame->function;
    added->kind = frame->kind;
    if (stack->is_shown)
        tell_frame(core, TL_FLOW_ENTER, stack->frames.count, is_call);
}

void tl_frames_push(tl_core_state *core, const tl_frame *frame, bool is_call)
{
    tl_stack *stack = core->stack;
    if (stack->frames.count == TL_MOST_FRAMES) {
        stack->has_passed_limit = true;
        tl_frames_pop_to(core, TL_MOST_FRAMES - 1);
    }
    const tl_frame *top = tl_frames_top(core);
    uint32_t parent = top ? top->node : stack->root;
    bool is_apart =
        frame->kind == TL_FRAME_HANDLER &&
        (stack->thread->firmware || core->source->options->core.profile == TL_PROFILE_M);
    uint32_t node = !frame->function ? 0
                    : is_apart       ? tl_tree_handler(core->tree, parent, frame->function)
                                     : tl_tree_child(core->tree, parent, frame->function);
    if (core->observer.move && frame->function)
        tl_core_move(core,
                     &(tl_move){top || is_apart ? TL_MOVE_PUSH : TL_MOVE_ROOT, frame->kind,
                                .function = frame->function, .resumes_at = frame->resumes_at});
    add(core, frame, node, is_call);
}

void tl_frames_replace_top(tl_core_state *core, tl_function_entry *function)
{
    const tl_frame *top = tl_frames_top(core);
    if (!top) {
        tl_frames_push(core, &(tl_frame){.function = function}, false);
    } else if (top->function != function) {
        tl_frame frame = {top->resumes_at, function,
                          tl_tree_child(core->tree, tl_tree_base(core->tree, top->node), function),
                          top->kind};
        if (core->observer.move && function)
            tl_core_move(core, &(tl_move){TL_MOVE_REPLACE, .function = function});
        pop_to(core, core->stack->frames.count - 1);
        add(core, &frame, frame.node, false);
    }
}
