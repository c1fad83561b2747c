#include "model/origin.h"

enum { ASID_BITS = 8 };

bool tl_context_thread(const tl_source_entry *source, const tl_context *context, uint32_t *id)
{
    const tl_tasks *tasks = source->capture->tasks;
    *id = context->id;
    if (source->thread_field == TL_THREAD_IN_VMID && context->flags & TL_CONTEXT_HAS_VMID) {
        *id = context->vmid;
        return true;
    }
    if (source->thread_field == TL_THREAD_ABOVE_ASID && tasks && !tl_tasks_know(tasks, *id))
        *id >>= ASID_BITS;
    return source->thread_field != TL_THREAD_IN_VMID && context->flags & TL_CONTEXT_HAS_ID;
}

/* Gives the only thread that a CPU can have run in some time, or else TL_NO_THREAD. Returns false
 * if the switch records do not cover it. */
static bool find_turn(const tl_source_entry *source, uint64_t earliest, uint64_t latest,
                      uint32_t *id)
{
    const tl_tasks *tasks = source->capture->tasks;
    const tl_cpu *cpu = tasks->has_all_turns
                            ? tl_table_get(&tasks->cpus, TL_KEY((uint32_t)source->source.cpu))
                            : NULL;
    size_t first;
    size_t end;
    if (!cpu)
        return false;
    TL_COUNT_WHILE(first, cpu->turns.count, i, cpu->turns.items[i].to < earliest);
    TL_COUNT_WHILE(end, cpu->turns.count, i, cpu->turns.items[i].from <= latest);
    *id = end == first + 1 ? cpu->turns.items[first].thread : TL_NO_THREAD;
    return end > first;
}

tl_scope tl_context_scope(const tl_source_entry *source, const tl_context *context,
                          const tl_extent *extent, uint64_t earliest, uint64_t latest)
{
    const tl_tasks *tasks = source->capture->tasks;
    uint32_t id;
    bool is_named = tl_context_thread(source, context, &id);
    if (!tasks)
        return (tl_scope){.thread_id = is_named ? id : 0};
    uint32_t owner = extent ? extent->thread : 0;
    /* A kernel that does not write thread IDs to the register leaves it 0, which is no user task.
     */
    is_named &= id || !tl_context_is_user(context) || !(tasks->has_all_turns || owner);
    if (!is_named && !find_turn(source, earliest, latest, &id))
        id = owner;
    tl_scope scope = tl_tasks_scope(tasks, id, earliest, latest);
    if (id == TL_NO_THREAD)
        scope.kind = TL_SCOPE_UNKNOWN;
    /* In a PID namespace the trace has IDs that the records do not. Where only one thread at a time
     * is traced, the record of that trace says which it was. */
    if (!scope.thread && is_named && owner && !tasks->has_all_turns) {
        scope = tl_tasks_scope(tasks, owner, earliest, latest);
        scope.thread_id = id;
    }
    return scope;
}

tl_view tl_scope_view(const tl_source_entry *source, const tl_scope *scope,
                      const tl_context *context)
{
    const tl_tasks *tasks = source->capture->tasks;
    tl_view view = {.fixed = tasks ? &tasks->fixed : &source->code,
                    .spaces = context->kind && !tasks ? tl_context_spaces(context) : TL_SPACE_ANY};
    if (!tasks)
        return view;
    /* All threads see the same kernel, so they share what the decoder learns of it. */
    bool is_kernel = tl_context_is_kernel(context) && tasks->has_kernel;
    if (scope->kind == TL_SCOPE_GUEST || (source->thread_field == TL_THREAD_IN_VMID &&
                                          tl_context_is_kernel(context) && context->level == 1))
        view.everywhere = &tl_guest_code;
    else if (scope->kind == TL_SCOPE_UNKNOWN && tl_context_is_user(context))
        view.everywhere = &tl_unsettled_code;
    is_kernel |= scope->kind == TL_SCOPE_UNKNOWN;
    for (tl_layer layer = is_kernel ? TL_LAYER_KERNEL : 0; layer < TL_LAYERS; layer++) {
        view.histories[layer] = tl_scope_history(tasks, scope, layer);
        view.spans[layer] = scope->spans[layer];
    }
    return view;
}

tl_origin tl_origin_make(const tl_source_entry *source, const tl_scope *scope,
                         const tl_context *context, const tl_extent *extent, uint64_t time)
{
    tl_origin_detail detail = {tl_scope_view(source, scope, context),
                               0,
                               scope->thread,
                               tl_scope_program(scope),
                               extent,
                               NULL};
    detail.view_key = tl_view_key(&detail.view);
    /* Where a process ID is used again, the code that ran tells which process it was. */
    if (detail.program && detail.thread->leader == detail.thread)
        detail.thread = detail.program->leader;
    tl_scope settled = *scope;
    settled.thread = detail.thread;
    const tl_thread *leader = detail.thread ? detail.thread->leader : NULL;
    tl_origin origin = {
        .source = &source->source,
        .context = *context,
        .thread = scope->thread_id,
        .process = leader ? leader->id : 0,
        .thread_name = tl_thread_name(detail.thread, time),
        .process_name = detail.program ? detail.program->name : tl_thread_name(leader, time),
        .is_selected = tl_filter_keeps_scope(&source->capture->filter, &settled),
    };
    memcpy(origin.internal, &detail, sizeof detail);
    return origin;
}

void tl_origin_set_turn(tl_origin *origin, const tl_scheduled_turn *turn)
{
    const tl_firmware_thread *thread =
        tl_turn_thread(&tl_source_entry_of(origin->source)->schedule, turn);
    memcpy((char *)origin->internal + offsetof(tl_origin_detail, turn), (const void *)&turn,
           sizeof(const tl_scheduled_turn *));
    origin->thread = thread->id;
    origin->thread_name = thread->name;
    origin->is_selected = thread->is_selected;
}

const tl_code_file *tl_origin_code_file(const tl_origin *origin, uint64_t address)
{
    tl_origin_detail detail = tl_origin_detail_of(origin);
    const tl_placement *placement = tl_view_find(&detail.view, address, NULL);
    return placement ? &placement->file : NULL;
}
