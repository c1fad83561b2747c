#include "flow/threads.h"

#include <inttypes.h>

enum { KEY_TOTAL = 1, KEY_STACK };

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
                               runner->thread ? runner->thread->leader->use : 0};
    pool->failed |= !tl_table_put(&self->index, key, total);
    return total;
}

uint32_t tl_core_root(const tl_core_state *core)
{
    const char *name = core->runner.process_name;
    if (!capture_of(core)->tasks)
        return 0;
    /* Where it is not settled which program runs, a thread's stack starts in its first. */
    if (!core->runner.program && core->runner.thread &&
        tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS))
        name = tl_thread_name(core->runner.thread->leader, 0);
    if (!name)
        name = is_idle(core) ? idle_name : "[unknown]";
    tl_function_entry *root = tl_catalog_process_root(core->catalog, name);
    return root ? tl_tree_child(core->tree, 0, root) : 0;
}

/* Where the trace before a window is not read, a stack's outer frames are missing. */
static uint32_t first_root(const tl_core_state *core)
{
    uint32_t root = tl_core_root(core);
    tl_function_entry *unknown =
        capture_of(core)->lacks_history ? tl_catalog_unknown_callers(core->catalog) : NULL;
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
    tl_thread_total *total = tl_threads_total(self, core);
    bool is_shared = slice && slice->shares_stack;
    tl_key key = TL_KEY(KEY_STACK, (uintptr_t)total, is_shared ? 0 : (uintptr_t)core);
    tl_stack *stack = tl_table_get(&self->index, key);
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
    if (core->listen)
        tl_core_tell(core, &(tl_flow_event){.kind = TL_FLOW_SWITCH});
}

void tl_core_detach(tl_core_state *core)
{
    tl_stack *stack = core->stack;
    if (!stack)
        return;
    if (core->listen)
        tl_core_tell(core, &(tl_flow_event){.kind = TL_FLOW_STOP});
    tl_cost_add(&stack->thread->group.own, core->spent);
    stack->pause = stack->pause ? stack->pause : TL_PAUSE_LOST;
    core->spent = (tl_cost){0};
    core->stack = NULL;
}

static void warn_of_unknown_tasks(const tl_stack *stack)
{
    if (stack->unknown_tasks)
        tl_capture_warn(
            (tl_capture *)stack->thread->capture, "unknown_task",
            "%" PRIu64
            " times, a task went on at an address where several had stopped; until its returns "
            "showed which it was, its stack and the inclusive costs lack its outer frames",
            stack->unknown_tasks);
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
        warn_of_unknown_tasks(self->stacks.items[i]);
        warn_of_limit(self->stacks.items[i]);
        if (!core)
            continue;
        core->has_ended = true;
        core->stack = self->stacks.items[i];
        tl_core_show(core, false);
        core->stack = NULL;
    }
}
