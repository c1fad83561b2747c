#include "flow/threads.h"

#include "flow/moves.h"

enum { KEY_TOTAL = 1, KEY_FIRMWARE, KEY_STACK };

static const char idle_name[] = "swapper";

void tl_threads_release(tl_threads *self)
{
    for (size_t i = 0; i < self->stacks.count; i++)
        tl_stack_release(self->stacks.items[i]);
    tl_table_release(&self->index);
}

static const tl_capture *capture_of(const tl_core_state *core)
{
    return tl_source_entry_of(core->source)->capture;
}

static const tl_firmware_thread *firmware_of(const tl_core_state *core)
{
    return tl_turn_thread(&tl_source_entry_of(core->source)->schedule, core->runner.turn);
}

/* Linux writes no record of its idle tasks. */
static bool is_idle(const tl_core_state *core)
{
    return capture_of(core)->tasks && !core->runner.id && core->runner.is_kernel &&
           core->runner.thread_name == NULL;
}

tl_thread_total *tl_threads_total(tl_threads *self, const tl_core_state *core)
{
    const tl_runner *runner = &core->runner;
    const tl_capture *capture = capture_of(core);
    tl_key key = TL_KEY(KEY_TOTAL, runner->thread ? (uintptr_t)runner->thread : (uintptr_t)capture,
                        runner->id);
    /* A context ID may be the same as another core's, or as a handler's ID. */
    if (runner->turn)
        key = TL_TEXT_KEY(firmware_of(core)->name, KEY_FIRMWARE, (uintptr_t)capture, runner->id);
    tl_pool *pool = &core->catalog->pool;
    tl_thread_total *total = tl_table_get(&self->index, key);
    if (total || !(total = tl_pool_add_new(pool, &self->totals)))
        return total;
    const char *fallback = is_idle(core)                ? idle_name
                           : runner->id == TL_NO_THREAD ? "[unknown]"
                                                        : "";
    const char *name = tl_thread_name(runner->thread, UINT64_MAX);
    const char *process =
        tl_thread_name(runner->thread ? runner->thread->leader : NULL, UINT64_MAX);
    *total = (tl_thread_total){{name ? name : fallback, runner->id, .process = runner->process},
                               process ? process : fallback,
                               capture,
                               runner->thread ? runner->thread->use : 0,
                               .process_use = runner->thread ? runner->thread->leader->use : 0};
    if ((total->firmware = firmware_of(core))) {
        total->group.name = total->firmware->name;
        total->group.function = total->firmware->function;
        total->group.is_handler = total->firmware->is_handler;
        total->group.is_task = !total->firmware->is_handler;
    }
    pool->failed |= !tl_table_put(&self->index, key, total);
    return total;
}

static uint32_t root_named(const tl_core_state *core, const char *name)
{
    tl_function_entry *root = tl_catalog_process_root(core->catalog, name);
    return root ? tl_tree_child(core->tree, 0, root) : 0;
}

uint32_t tl_core_root(const tl_core_state *core)
{
    const char *name = core->runner.process_name;
    const tl_firmware_thread *firmware = firmware_of(core);
    if (firmware && firmware->is_named)
        return root_named(core, firmware->name);
    if (!capture_of(core)->tasks)
        return 0;
    /* Where it is not settled which program runs, a thread's stack starts in its first. */
    if (!core->runner.program && core->runner.thread &&
        tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS))
        name = tl_thread_name(core->runner.thread->leader, 0);
    if (!name)
        name = is_idle(core) ? idle_name : "[unknown]";
    return root_named(core, name);
}

/* Where the trace before a window is not read, a stack's outer frames are missing. */
static uint32_t first_root(const tl_core_state *core)
{
    uint32_t root = tl_core_root(core);
    const tl_firmware_thread *firmware = firmware_of(core);
    tl_function_entry *unknown =
        capture_of(core)->lacks_history && !(firmware && firmware->is_handler)
            ? tl_catalog_unknown_callers(core->catalog)
            : NULL;
    return unknown ? tl_tree_child(core->tree, root, unknown) : root;
}

void tl_core_follow_program(tl_core_state *core)
{
    tl_stack *stack = core->stack;
    const tl_program *program = core->runner.program;
    if (!program || program == stack->program || (stack->program && core->runner.is_kernel))
        return;
    if (stack->program) {
        stack->has_execed = true;
        stack->next_root = tl_core_root(core);
    } else {
        uint32_t node = stack->root = first_root(core);
        for (size_t i = 0; i < stack->frames.count; i++)
            node = stack->frames.items[i].node =
                tl_tree_child(core->tree, node, stack->frames.items[i].function);
    }
    stack->program = program;
}

void tl_threads_attach(tl_threads *self, tl_core_state *core, const tl_slice *slice)
{
    tl_pool *pool = &core->catalog->pool;
    const tl_firmware_thread *firmware = firmware_of(core);
    slice = firmware ? NULL : slice;
    bool is_shared = slice && slice->shares_stack;
    tl_thread_total *total = firmware ? NULL : tl_threads_total(self, core);
    tl_key key = TL_KEY(KEY_STACK, firmware ? (uintptr_t)firmware : (uintptr_t)total,
                        is_shared ? 0 : (uintptr_t)core);
    tl_stack *stack = tl_table_get(&self->index, key);
    total = firmware && !stack ? tl_threads_total(self, core) : total;
    if (!stack && total && (stack = tl_pool_add_new(pool, &self->stacks))) {
        *stack = (tl_stack){total, .root = first_root(core), .is_linux = capture_of(core)->tasks,
                            .is_shared = is_shared, .pause = TL_PAUSE_LOST};
        pool->failed |= !tl_table_put(&self->index, key, stack);
    }
    if (!(core->stack = stack))
        return;
    stack->may_be_stale |= (slice && slice->is_unordered) || core->runner.id == TL_NO_THREAD;
    tl_core_follow_program(core);
    core->is_arriving = true;
    if (core->observer.event)
        tl_core_tell(core, &(tl_flow_event){.kind = TL_FLOW_SWITCH});
    if (core->observer.move) {
        stack->last_core = core;
        tl_core_move(core,
                     &(tl_move){TL_MOVE_ATTACH, .exception = firmware ? firmware->exception : 0});
    }
    if (core->observer.attach)
        core->observer.attach(core->observer.user, core);
}

void tl_core_detach(tl_core_state *core)
{
    tl_stack *stack = core->stack;
    if (!stack)
        return;
    if (core->observer.event)
        tl_core_tell(core, &(tl_flow_event){.kind = TL_FLOW_STOP});
    if (core->observer.move)
        tl_core_move(core, &(tl_move){.kind = TL_MOVE_DETACH});
    tl_cost_add(&stack->thread->group.own, core->spent);
    stack->pause = stack->pause ? stack->pause : TL_PAUSE_LOST;
    core->spent = (tl_cost){0};
    core->stack = NULL;
}

static void warn_of_limit(const tl_stack *stack)
{
    if (stack->has_passed_limit)
        tl_capture_lose(
            (tl_capture *)stack->thread->capture, "stack_limit",
            "a call stack has more frames, or more open setjmp calls, than are kept, so "
            "the deepest stacks and their inclusive costs are not exact");
}

void tl_threads_end(tl_threads *self)
{
    for (size_t i = 0; i < self->stacks.count; i++) {
        tl_core_state *core = self->stacks.items[i]->last_core;
        warn_of_limit(self->stacks.items[i]);
        if (!core)
            continue;
        core->has_ended = true;
        core->stack = self->stacks.items[i];
        tl_core_show(core, false);
        core->stack = NULL;
    }
}
