#include "bytes.h"
#include "flow/frames.h"
#include "flow/moves.h"
#include "flow/threads.h"

enum { FREE_SEARCHES = 1 << 16, SEARCHES_AN_INSTRUCTION = 4, MOST_JUMP_TARGETS = 256 };

/* Where execution goes on. */
typedef struct target {
    uint64_t address;
    uint64_t linked;
    tl_function_entry *function;
    bool is_64_bit;
} target;

typedef bool frame_test(const tl_frame *frame, const target *to);

/* Returns the depth of the highest frame up to `from` that passes, or 0. Calls that never return
 * can make a stack so deep that failing searches would take quadratic time, so these have a budget.
 */
static inline size_t search(tl_core_state *core, size_t from, frame_test *passes, const target *to)
{
    uint64_t budget = FREE_SEARCHES + SEARCHES_AN_INSTRUCTION * core->position - core->searched;
    size_t lowest = from > budget ? from - (size_t)budget : 0;
    for (size_t depth = from; depth > lowest; depth--)
        if (passes(&core->stack->frames.items[depth - 1], to))
            return depth;
    core->searched += from - lowest;
    return 0;
}

static bool resumes_there(const tl_frame *frame, const target *to)
{
    return frame->resumes_at == to->address;
}

static bool is_of_family(const tl_frame *frame, const target *to)
{
    return frame->function->family == to->function->family;
}

static bool is_handler(const tl_frame *frame, const target *to)
{
    (void)to;
    return tl_frame_is_handler(frame);
}

static bool ends_unwinding(const tl_frame *frame, const target *to)
{
    return frame->function->role == TL_ROLE_RESUMES_UNWIND || is_of_family(frame, to);
}

static bool is_signal_from_there(const tl_frame *frame, const target *to)
{
    return frame->kind == TL_FRAME_SIGNAL && tl_address_is_near(to->address, frame->resumes_at);
}

static size_t depth_of(const tl_core_state *core)
{
    return core->stack->frames.count;
}

static void go_on_at_depth(tl_core_state *core, size_t depth, const target *to)
{
    tl_frames_pop_to(core, depth);
    tl_frames_replace_top(core, to->function);
}

static bool return_to(tl_core_state *core, const target *to)
{
    size_t depth = search(core, depth_of(core), resumes_there, to);
    if (depth)
        go_on_at_depth(core, depth - 1, to);
    return depth;
}

static void add_jump_target(tl_core_state *core, uint64_t address)
{
    tl_stack *stack = core->stack;
    tl_jump_target added = {address, depth_of(core), tl_frames_top(core)->node};
    size_t kept = 0;
    for (size_t i = 0; i < stack->jump_targets.count; i++) {
        tl_jump_target known = stack->jump_targets.items[i];
        if (known.depth < added.depth || (known.depth == added.depth && known.address != address))
            stack->jump_targets.items[kept++] = known;
    }
    stack->jump_targets.count = kept;
    if (kept == MOST_JUMP_TARGETS) {
        stack->has_passed_limit = true;
        tl_vector_remove(&stack->jump_targets, 0, 1);
    }
    core->catalog->pool.failed |= !tl_vector_add(&stack->jump_targets, added);
}

/* Returns the depth of the frame that a longjmp, a C++ exception or a gap has led to, or 0. */
static size_t find_unwound(tl_core_state *core, const target *to)
{
    const tl_stack *stack = core->stack;
    for (size_t i = stack->jump_targets.count; i-- > 0;) {
        const tl_jump_target *known = &stack->jump_targets.items[i];
        if (known->address == to->address && known->depth <= depth_of(core) &&
            stack->frames.items[known->depth - 1].node == known->node)
            return known->depth;
    }
    size_t depth = search(core, depth_of(core), ends_unwinding, to);
    if (depth && !is_of_family(&stack->frames.items[depth - 1], to))
        depth = search(core, depth > 2 ? depth - 2 : 0, is_of_family, to);
    return depth;
}

static bool starts_program(const target *to)
{
    const tl_binary *binary = to->function->binary->binary;
    return binary && binary->elf && to->linked == (binary->entry & ~UINT64_C(1));
}

static void start_program(tl_core_state *core, const target *to)
{
    tl_stack *stack = core->stack;
    tl_frames_pop_to(core, 0);
    stack->root = stack->has_execed ? stack->next_root : stack->root;
    stack->has_execed = false;
    stack->jump_targets.count = 0;
    tl_frames_replace_top(core, to->function);
}

/* Linux goes back to a program that it left at `left_at`. */
static void return_to_user(tl_core_state *core, uint64_t left_at, const target *to)
{
    const tl_frame *top = tl_frames_top(core);
    bool ends_signal = top && top->kind == TL_FRAME_SIGNAL;
    size_t depth;
    if (!top || tl_address_is_near(to->address, left_at)) {
        tl_frames_replace_top(core, to->function);
    } else if ((depth = search(core, depth_of(core), is_signal_from_there, to))) {
        go_on_at_depth(core, depth - 1, to);
    } else if (starts_program(to)) {
        start_program(core, to);
    } else if (to->function->symbol && !tl_function_starts_at(to->function, to->linked)) {
        go_on_at_depth(core, find_unwound(core, to), to);
    } else {
        /* A signal that comes as another ends takes its place. */
        const tl_capture *capture = tl_source_entry_of(core->source)->capture;
        if (!ends_signal)
            tl_frames_push(
                core,
                &(tl_frame){left_at,
                            tl_catalog_signal_return(core->catalog, capture, to->is_64_bit),
                            .kind = TL_FRAME_SIGNAL},
                false);
        tl_frames_push(core, &(tl_frame){.function = to->function}, false);
    }
}

static void note_transfer(tl_core_state *core, tl_transfer_kind kind, const target *to,
                          bool is_selected)
{
    if (core->observer.move || core->observer.attach)
        core->transfer =
            (tl_transfer){to->address, (uint8_t)kind, is_selected,
                          !to->function->symbol || tl_function_starts_at(to->function, to->linked),
                          starts_program(to)};
}

/* The handler at this depth has ended. */
static void leave_handler(tl_core_state *core, size_t depth, const target *to)
{
    tl_frame handler = core->stack->frames.items[depth - 1];
    tl_frames_pop_to(core, depth - 1);
    if (handler.kind == TL_FRAME_SYSTEM) {
        return_to_user(core, handler.resumes_at, to);
        return;
    }
    /* Linux's kernel goes elsewhere to recover from a fault. Anything else does so to run a thread
     * that only a schedule could have told. */
    if (!core->stack->is_linux && !tl_address_is_near(to->address, handler.resumes_at))
        tl_frames_pop_to(core, 0);
    tl_frames_replace_top(core, to->function);
}

/* Returns the depth of the handler that has interrupted the thread on its own stack, or 0. */
static size_t find_handler(tl_core_state *core, const target *to)
{
    return core->stack->thread->firmware ? 0 : search(core, depth_of(core), is_handler, to);
}

/* Execution goes on somewhere that no frame returns to. */
static void go_elsewhere(tl_core_state *core, const target *to)
{
    size_t depth = find_unwound(core, to);
    size_t handler = core->stack->is_linux ? 0 : find_handler(core, to);
    if (handler && depth < handler)
        leave_handler(core, handler, to);
    else
        go_on_at_depth(core, depth, to);
}

static void take_exception_return(tl_core_state *core, const target *to)
{
    size_t handler = find_handler(core, to);
    if (core->stack->has_execed)
        start_program(core, to);
    else if (handler)
        leave_handler(core, handler, to);
    else if (!return_to(core, to))
        go_elsewhere(core, to);
}

static void take_return(tl_core_state *core, const target *to)
{
    const tl_frame *top = tl_frames_top(core);
    size_t depth = depth_of(core);
    bool is_linux = core->stack->is_linux;
    if (return_to(core, to))
        return;
    if (depth > 1 && top[-1].kind == TL_FRAME_SIGNAL && !top->resumes_at) {
        /* A handler returns to its signal's frame. In 32-bit code, that is in the C library. */
        go_on_at_depth(core, depth - 1, to);
    } else if (top->kind == TL_FRAME_HANDLER && !is_linux && !core->stack->thread->firmware) {
        /* On M profile, an ordinary return ends a handler. */
        leave_handler(core, depth, to);
    } else if ((top->kind == TL_FRAME_HANDLER && !is_linux) ||
               (top->kind == TL_FRAME_DETACHED && !find_unwound(core, to))) {
        /* Only its schedule ends a handler that is a thread of its own. */
        tl_frames_replace_top(core, to->function);
    } else if (is_linux) {
        /* Only an exception return leaves a handler of Linux. */
        size_t handler = search(core, depth, is_handler, to);
        size_t unwound = find_unwound(core, to);
        go_on_at_depth(core, TL_MAX(handler, unwound), to);
    } else {
        go_elsewhere(core, to);
    }
}

static void take_jump(tl_core_state *core, const tl_run_total *run, const target *to)
{
    bool may_unwind = run->branches && run->waypoint == TL_WAYPOINT_INDIRECT &&
                      !tl_function_starts_at(to->function, to->linked);
    if (may_unwind && return_to(core, to))
        return;
    size_t depth = may_unwind ? find_unwound(core, to) : 0;
    go_on_at_depth(core, depth ? depth : depth_of(core), to);
}

static void arrive_after_exception(tl_core_state *core, const target *to)
{
    tl_stack *stack = core->stack;
    bool from_user = stack->is_linux && stack->was_in_user_mode;
    if (stack->thread->firmware && tl_address_is_near(to->address, stack->goes_on_at))
        tl_frames_replace_top(core, to->function);
    else if (stack->thread->firmware)
        go_elsewhere(core, to);
    else if (from_user && !core->runner.is_kernel)
        return_to_user(core, stack->goes_on_at, to);
    else if (core->runner.is_user && starts_program(to))
        start_program(core, to); /* The last program has made its exit, and no handler is here. */
    else if (to->address != stack->goes_on_at && !return_to(core, to))
        tl_frames_push(core,
                       &(tl_frame){stack->goes_on_at, to->function,
                                   .kind = from_user ? TL_FRAME_SYSTEM : TL_FRAME_HANDLER},
                       false);
}

static void take_call(tl_core_state *core, uint64_t resumes_at, const target *to, bool counts)
{
    if (to->function->role == TL_ROLE_SETS_JUMP)
        add_jump_target(core, resumes_at);
    tl_frames_push(core, &(tl_frame){resumes_at, to->function, 0, TL_FRAME_CALL}, true);
    core->tree->nodes.items[tl_frames_top(core)->node].calls += counts;
}

static void arrive_after_gap(tl_core_state *core, const target *to)
{
    const tl_stack *stack = core->stack;
    bool has_called = stack->pause == TL_PAUSE_CALLED;
    if (core->observer.move)
        tl_core_move(core, &(tl_move){.kind = TL_MOVE_UNREAD});
    if ((has_called && to->address == stack->goes_on_at) || return_to(core, to))
        return;
    /* Code that is missing or has no symbols may call back. A return out of missing code would have
     * shown, so whatever else it leads to lies deeper. */
    bool is_called = tl_function_starts_at(to->function, to->linked) &&
                     (has_called || !tl_frames_top(core)->function->symbol);
    if (is_called || (stack->pause == TL_PAUSE_UNREAD && !find_unwound(core, to)))
        tl_frames_push(
            core,
            &(tl_frame){has_called ? stack->goes_on_at : 0, to->function, 0, TL_FRAME_DETACHED},
            false);
    else
        go_elsewhere(core, to);
}

static void start_thread(tl_core_state *core, const target *to)
{
    bool is_handler = core->stack->thread->firmware->is_handler;
    core->transfer.starts_program = true;
    tl_frames_push(core,
                   &(tl_frame){0, to->function, 0, is_handler ? TL_FRAME_HANDLER : TL_FRAME_CALL},
                   false);
}

static bool has_returned(const tl_stack *stack)
{
    return stack->pause == TL_PAUSE_LEFT_HANDLER || stack->pause == TL_PAUSE_RETURNED;
}

/* Code runs again after a pause. */
static void arrive(tl_core_state *core, const target *to, bool is_selected)
{
    tl_stack *stack = core->stack;
    bool is_expected = to->address == stack->goes_on_at;
    note_transfer(core, TL_TRANSFER_UNSEEN, to, is_selected);
    /* In the kernel all threads stop at one address, so only user code can confirm a stack. */
    if (stack->may_be_stale && !(is_expected && !core->runner.is_kernel))
        tl_frames_pop_to(core, 0);
    if (core->observer.move && stack->may_be_stale)
        tl_core_move(core, &(tl_move){.kind = TL_MOVE_UNREAD});
    core->is_arriving = true;
    if (core->observer.move)
        tl_core_move_on(core, to->function);
    if (depth_of(core) && has_returned(stack))
        core->transfer.kind = TL_TRANSFER_RETURN;
    if (stack->has_execed && !core->runner.is_kernel)
        start_program(core, to);
    else if (stack->pause == TL_PAUSE_STARTING)
        start_thread(core, to);
    else if (!depth_of(core))
        go_elsewhere(core, to);
    else if (stack->pause == TL_PAUSE_INTERRUPTED)
        arrive_after_exception(core, to);
    else if (stack->pause == TL_PAUSE_LEFT_HANDLER)
        take_exception_return(core, to);
    else if (stack->pause == TL_PAUSE_RETURNED)
        take_return(core, to);
    else if (stack->pause == TL_PAUSE_CALLED && to->address == stack->callee)
        take_call(core, stack->goes_on_at, to,
                  is_selected && tl_function_starts_at(to->function, to->linked));
    else if (stack->pause != TL_PAUSE_STOPPED || !is_expected)
        arrive_after_gap(core, to);
    stack->pause = TL_PAUSE_NONE;
    stack->may_be_stale = false;
}

tl_cost tl_core_spend(tl_core_state *core, uint64_t instructions, bool is_selected)
{
    if (!instructions)
        return (tl_cost){0};
    if (core->observer.spend)
        core->observer.spend(core->observer.user, core, instructions, is_selected);
    core->position += instructions;
    core->is_arriving = false;
    tl_cost cost = {instructions, .cycles = tl_meter_advance(&core->cycles, NULL, core->position)};
    cost.time = tl_meter_advance(&core->time, &core->cycles, core->position);
    const tl_frame *top = core->stack ? tl_frames_top(core) : NULL;
    if (is_selected && top) {
        tl_cost_add(&core->tree->nodes.items[top->node].own, cost);
        tl_cost_add(&core->spent, cost);
    }
    return cost;
}

/* Returns where a run's last instruction branches to, or 0 if its code does not say. */
static uint64_t direct_target(const tl_run *run)
{
    uint64_t size;
    uint64_t address = run->end - 4;
    const uint8_t *bytes = tl_placement_bytes(run->start.placement, address, &size);
    if (size < 4 || run->waypoint != TL_WAYPOINT_DIRECT || run->flags & TL_INSTRUCTION_NARROW)
        return 0;
    return tl_instruction_classify((tl_core){0}, run->isa, address, tl_load32(bytes)).target;
}

static void pause_after(tl_stack *stack, const tl_run *run)
{
    const tl_run_total *total = run->total;
    stack->goes_on_at = run->end;
    stack->callee = direct_target(run);
    if (total->flags & TL_INSTRUCTION_CALL)
        stack->pause = TL_PAUSE_CALLED;
    else if (total->flags & TL_INSTRUCTION_EXCEPTION_RETURN)
        stack->pause = TL_PAUSE_LEFT_HANDLER;
    else if (total->flags & TL_INSTRUCTION_RETURN)
        stack->pause = TL_PAUSE_RETURNED;
    else
        stack->pause = total->branches ? TL_PAUSE_LOST : TL_PAUSE_STOPPED;
}

static void leave(tl_core_state *core, const tl_run *run)
{
    const tl_run_total *total = run->total;
    target to = {run->next.address, total->next, total->next_function, run->isa == TL_ISA_A64};
    bool returns = total->flags & TL_STACK_FLAGS && !(total->flags & TL_INSTRUCTION_CALL);
    note_transfer(core, returns ? TL_TRANSFER_RETURN : TL_TRANSFER_JUMP, &to,
                  run->next.is_selected);
    if (total->flags & TL_INSTRUCTION_CALL) {
        take_call(core, run->end, &to, run->next.is_selected && tl_run_total_calls(total));
    } else if (total->flags & TL_INSTRUCTION_EXCEPTION_RETURN) {
        take_exception_return(core, &to);
    } else if (total->flags & TL_INSTRUCTION_RETURN) {
        take_return(core, &to);
    } else if (to.function != total->parts[total->part_count - 1].function && !tl_run_is_cut(run)) {
        take_jump(core, total, &to);
    }
    if (core->observer.move && !tl_run_is_cut(run))
        core->stack->last_place = run->next;
}

void tl_core_run(tl_core_state *core, const tl_run *run, uint64_t instructions)
{
    const tl_run_total *total = run->total;
    const tl_run_part *first = total->parts;
    bool is_selected = run->start.is_selected;
    if (!is_selected)
        tl_core_show(core, false);
    if (core->stack->pause)
        arrive(core,
               &(target){run->start.address, first->start, first->function, run->isa == TL_ISA_A64},
               is_selected);
    for (size_t i = 0; i < total->part_count; i++) {
        const tl_run_part *part = &total->parts[i];
        uint64_t spent = part->instructions + (i ? 0 : instructions - run->instructions);
        note_transfer(core, TL_TRANSFER_JUMP,
                      &(target){run->start.address + (part->start - first->start), part->start,
                                part->function, false},
                      is_selected);
        tl_frames_replace_top(core, part->function);
        tl_core_show(core, is_selected);
        if (core->observer.move)
            tl_core_move_through(core, run, i, spent);
        else if (core->observer.part)
            core->observer.part(core->observer.user, core, run, i,
                                tl_core_spend(core, spent, is_selected));
        else
            tl_core_spend(core, spent, is_selected);
    }
    if (!total->next_function || !depth_of(core)) {
        pause_after(core->stack, run);
        if (core->observer.move && has_returned(core->stack))
            tl_core_move(core, &(tl_move){.kind = TL_MOVE_RETURN});
        return;
    }
    if (!run->next.is_selected)
        tl_core_show(core, false);
    leave(core, run);
}

static void tell_exception(tl_core_state *core, const tl_side_element *side)
{
    uint8_t type = side->element.exception.type;
    /* A system call returns to the next instruction, which may be of another line or function. */
    if (type != TL_EXCEPTION_CALL && type != TL_EXCEPTION_SVCALL &&
        core->stack->pause != TL_PAUSE_INTERRUPTED)
        core->stack->last_place = side->at;
    core->is_chained = !side->at.address;
    core->transfer.is_selected = side->is_selected;
    tl_core_move(core, &(tl_move){TL_MOVE_EXCEPTION, .exception = type});
}

void tl_core_exception(tl_core_state *core, const tl_side_element *side)
{
    tl_stack *stack = core->stack;
    const tl_frame *top = tl_frames_top(core);
    uint64_t address = side->at.address;
    tl_function_entry *function =
        address && side->at.placement && stack->pause && stack->pause != TL_PAUSE_INTERRUPTED
            ? tl_catalog_function(core->catalog, side->at)
            : NULL;
    if (function) {
        arrive(core,
               &(target){address, tl_placement_linked(side->at.placement, address), function,
                         address > UINT32_MAX},
               side->at.is_selected);
    } else if (!address && has_returned(stack) && top && is_handler(top, NULL) &&
               !stack->thread->firmware) {
        /* One that follows a handler's return at once takes over that handler's place. */
        address = top->resumes_at;
        core->transfer =
            (tl_transfer){address, TL_TRANSFER_RETURN, .is_selected = side->is_selected};
        tl_frames_pop_to(core, depth_of(core) - 1);
    }
    if (core->observer.move)
        tell_exception(core, side);
    core->turns.is_exception_selected = side->is_selected;
    /* Of exceptions in a row, the first says where the interrupted code goes on. */
    if (stack->pause != TL_PAUSE_INTERRUPTED) {
        stack->goes_on_at = address;
        stack->was_in_user_mode = !core->runner.is_kernel;
        stack->pause = TL_PAUSE_INTERRUPTED;
    }
    if (core->observer.event && (side->is_selected || stack->is_shown))
        tl_core_tell(
            core, &(tl_flow_event){TL_FLOW_EXCEPTION, .exception = side->element.exception.type});
}

void tl_core_break(tl_core_state *core, const tl_element *element)
{
    tl_stack *stack = core->stack;
    bool is_gap = element->kind == TL_ELEMENT_GAP;
    bool lacks_code = is_gap && element->gap.reason == TL_GAP_MISSING_CODE;
    if (core->observer.move)
        tl_core_move(core,
                     &(tl_move){.kind = tl_element_is_loss(element)            ? TL_MOVE_LOSS
                                        : element->kind == TL_ELEMENT_TRACE_ON ? TL_MOVE_TRACE_ON
                                                                               : TL_MOVE_UNREAD});
    /* After a loss, the next code need not be what the last run or exception led to. */
    if (lacks_code && (!stack->pause || stack->pause == TL_PAUSE_STOPPED))
        stack->pause = TL_PAUSE_UNREAD;
    else if (!stack->pause || (is_gap && !lacks_code))
        stack->pause = TL_PAUSE_LOST;
}
