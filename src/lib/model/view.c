#include "model/view.h"

#include <string.h>

enum { PAGE = 4096, ASID_BITS = 8 };

static const tl_source_entry *source_of(const tl_view *view)
{
    return (const tl_source_entry *)view->origin.source;
}

static bool has_thread(const tl_view *view)
{
    return view->origin.context.flags &
           (source_of(view)->thread_field == TL_THREAD_IN_VMID ? TL_CONTEXT_HAS_VMID
                                                               : TL_CONTEXT_HAS_ID);
}

static uint32_t thread_id(const tl_view *view)
{
    const tl_context *context = &view->origin.context;
    unsigned field = source_of(view)->thread_field;
    if (!has_thread(view))
        return view->running;
    if (field == TL_THREAD_IN_VMID)
        return context->vmid;
    bool shifted = field == TL_THREAD_ABOVE_ASID && view->tasks &&
                   !tl_table_get(&view->tasks->threads, context->id);
    return context->id >> (shifted ? ASID_BITS : 0);
}

static void identify(tl_view *view)
{
    view->origin.thread = thread_id(view);
    if (!view->tasks)
        return;
    const tl_thread *thread = tl_tasks_thread(view->tasks, view->origin.thread, view->end_time);
    /* In a PID namespace the trace has IDs that the records do not. */
    bool foreign = !thread && view->origin.thread;
    const tl_context *context = &view->origin.context;
    view->relied_on_running |= foreign || (context->kind && !has_thread(view));
    if (foreign && view->running)
        thread = tl_tasks_thread(view->tasks, view->running, view->end_time);
    view->process = thread ? thread->process : NULL;
    view->origin.process = thread ? thread->process->id : 0;
    view->origin.thread_name = thread ? thread->name : NULL;
}

bool tl_view_enter(tl_view *view, const tl_extent *extent)
{
    const tl_tasks *tasks = view->tasks;
    bool changed =
        tasks &&
        ((view->relied_on_running && view->running != extent->thread) ||
         tl_tasks_epoch(tasks, view->start_time) != tl_tasks_epoch(tasks, extent->start_time) ||
         tl_tasks_epoch(tasks, view->end_time) != tl_tasks_epoch(tasks, extent->end_time));
    view->start_time = extent->start_time;
    view->end_time = extent->end_time;
    view->running = extent->thread;
    identify(view);
    return changed;
}

void tl_view_set_context(tl_view *view, const tl_context *context)
{
    view->origin.context = *context;
    identify(view);
}

const tl_mapping *tl_view_mapping(const tl_view *view, uint64_t address)
{
    if (view->tasks)
        return tl_tasks_mapping(view->tasks, view->process, view->start_time, view->end_time,
                                address);
    const tl_context *context = &view->origin.context;
    unsigned spaces = context->kind ? tl_context_spaces(context) : TL_SPACE_ANY;
    const tl_list *mappings = &source_of(view)->mappings;
    const tl_mapping *found = NULL;
    for (size_t i = mappings->count; i-- > 0 && !(found && found->module->elf);) {
        const tl_mapping *mapping = mappings->items[i];
        if (tl_mapping_covers(mapping, address) && mapping->part.spaces & spaces &&
            (!found || mapping->module->elf))
            found = mapping;
    }
    return found;
}

size_t tl_view_read_tasks(const tl_view *view, uint64_t address, void *bytes, size_t size)
{
    const tl_mapping *mapping = tl_view_mapping(view, address);
    uint64_t offset = mapping ? tl_mapping_offset(mapping, address) : 0;
    if (!mapping || offset >= mapping->module->size)
        return 0;
    /* A newer mapping can begin at the next page. */
    const uint64_t limits[] = {PAGE - address % PAGE, mapping->module->size - offset,
                               mapping->part.length - (address - mapping->part.address)};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        size = limits[i] < size ? (size_t)limits[i] : size;
    memcpy(bytes, mapping->module->bytes + offset, size);
    return size;
}

const tl_code_file *tl_origin_code_file(const tl_origin *origin, uint64_t address)
{
    return (const tl_code_file *)tl_view_mapping((const tl_view *)origin, address);
}
