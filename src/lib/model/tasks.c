#include "model/tasks.h"

#include "array.h"

enum { MOST_ANCESTORS = 256 };

void tl_tasks_release(tl_tasks *tasks)
{
    if (!tasks)
        return;
    for (size_t i = 0; i < tasks->processes.count; i++)
        free(((tl_process *)tasks->processes.items[i])->mappings);
    free(tasks->kernel.mappings);
    free(tasks->changes);
    tl_table_release(&tasks->threads);
}

static void note_change(tl_tasks *tasks, uint64_t time)
{
    uint64_t *changes = tl_array_reserve(tasks->changes, &tasks->change_capacity,
                                         tasks->change_count + 1, sizeof *changes);
    tasks->pool->failed |= !changes;
    if (changes)
        (tasks->changes = changes)[tasks->change_count++] = time;
}

static tl_process *new_process(tl_tasks *tasks, tl_process content)
{
    tl_process *process = tl_list_add_new(&tasks->processes, tasks->pool, sizeof *process);
    if (process)
        *process = content;
    return process;
}

static void bind(tl_tasks *tasks, uint64_t time, uint32_t id, tl_process *process, const char *name)
{
    tl_thread *thread = process ? tl_pool_new(tasks->pool, sizeof *thread) : NULL;
    if (!thread)
        return;
    *thread = (tl_thread){time, process, name, tl_table_get(&tasks->threads, id)};
    tasks->pool->failed |= !tl_table_put(&tasks->threads, id, thread);
    note_change(tasks, time);
}

static const char *name_of(const tl_tasks *tasks, uint32_t id)
{
    const tl_thread *thread = tl_table_get(&tasks->threads, id);
    return thread ? thread->name : NULL;
}

/* A process is known by its first thread, which has the same ID. */
static tl_process *process_of(tl_tasks *tasks, uint64_t time, uint32_t id)
{
    const tl_thread *leader = tl_table_get(&tasks->threads, id);
    if (leader && leader->process->id == id)
        return leader->process;
    tl_process *process = new_process(tasks, (tl_process){.id = id, .since = time});
    bind(tasks, time, id, process, NULL);
    return process;
}

void tl_tasks_note(tl_tasks *tasks, uint64_t time, uint32_t process_id, uint32_t id)
{
    if (tl_table_get(&tasks->threads, id))
        return;
    tl_process *process = process_of(tasks, time, process_id);
    if (id != process_id)
        bind(tasks, time, id, process, name_of(tasks, process_id));
}

void tl_tasks_fork(tl_tasks *tasks, uint64_t time, uint32_t process_id, uint32_t id,
                   uint32_t parent_process, uint32_t parent_thread)
{
    /* perf makes up a fork for each task that already runs, which must not hide what is known. */
    if (!time && tl_table_get(&tasks->threads, id))
        return;
    tl_process *process = process_of(tasks, time, id == process_id ? parent_process : process_id);
    if (id == process_id && process_id != parent_process)
        process = new_process(
            tasks, (tl_process){.id = id, .since = time, .parent = time ? process : NULL});
    bind(tasks, time, id, process, name_of(tasks, parent_thread));
}

void tl_tasks_name(tl_tasks *tasks, uint64_t time, uint32_t process_id, uint32_t id,
                   const char *name, bool exec)
{
    tl_process *process = process_of(tasks, time, process_id);
    if (exec)
        process =
            new_process(tasks, (tl_process){.id = process_id, .since = time, .replaced = process});
    if (exec && id != process_id)
        bind(tasks, time, process_id, process, name);
    bind(tasks, time, id, process, name);
}

void tl_tasks_map(tl_tasks *tasks, uint64_t time, uint32_t process_id, const tl_mapping *mapping)
{
    tl_process *process = &tasks->kernel;
    if (process_id != TL_KERNEL_PROCESS && !(process = process_of(tasks, time, process_id)))
        return;
    tl_timed_mapping *mappings = tl_array_reserve(process->mappings, &process->capacity,
                                                  process->count + 1, sizeof *mappings);
    tasks->pool->failed |= !mappings;
    if (!mappings)
        return;
    process->mappings = mappings;
    mappings[process->count] = (tl_timed_mapping){mapping, time, process->count, 0};
    process->count++;
    note_change(tasks, time);
}

static int by_address(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_timed_mapping *)one)->mapping->part.address,
                      ((const tl_timed_mapping *)other)->mapping->part.address);
}

static void sort_mappings(tl_process *process)
{
    tl_sort(process->mappings, process->count, sizeof *process->mappings, by_address);
    uint64_t reach = 0;
    for (size_t i = 0; i < process->count; i++) {
        const tl_code_file *part = &process->mappings[i].mapping->part;
        uint64_t last = part->address + (part->length - 1);
        process->mappings[i].reach = reach = last > reach ? last : reach;
    }
}

void tl_tasks_finish(tl_tasks *tasks)
{
    sort_mappings(&tasks->kernel);
    for (size_t i = 0; i < tasks->processes.count; i++)
        sort_mappings(tasks->processes.items[i]);
}

size_t tl_tasks_epoch(const tl_tasks *tasks, uint64_t time)
{
    size_t count;
    TL_COUNT_WHILE(count, tasks->change_count, i, tasks->changes[i] <= time);
    return count;
}

const tl_thread *tl_tasks_thread(const tl_tasks *tasks, uint32_t id, uint64_t time)
{
    const tl_thread *thread = tl_table_get(&tasks->threads, id);
    while (thread && thread->since > time && thread->earlier)
        thread = thread->earlier;
    return thread;
}

/* The newest that there was by `time`; or, if `later`, the first that came after it. */
static const tl_mapping *own_mapping(const tl_process *process, uint64_t time, bool later,
                                     uint64_t address)
{
    size_t count;
    TL_COUNT_WHILE(count, process->count, i, process->mappings[i].mapping->part.address <= address);
    const tl_timed_mapping *best = NULL;
    for (; count && process->mappings[count - 1].reach >= address; count--) {
        const tl_timed_mapping *at = &process->mappings[count - 1];
        if (tl_mapping_covers(at->mapping, address) && (at->since > time) == later &&
            (!best || (at->order < best->order) == later))
            best = at;
    }
    return best ? best->mapping : NULL;
}

static const tl_mapping *mapping_at(const tl_process *process, uint64_t time, uint64_t address)
{
    const tl_mapping *found = NULL;
    for (int depth = 0; process && !found && depth < MOST_ANCESTORS; depth++) {
        found = own_mapping(process, time, false, address);
        time = process->since;
        process = process->parent;
    }
    return found;
}

const tl_mapping *tl_tasks_mapping(const tl_tasks *tasks, const tl_process *process,
                                   uint64_t start_time, uint64_t end_time, uint64_t address)
{
    const tl_mapping *found = mapping_at(process, end_time, address);
    if (!found)
        found = own_mapping(&tasks->kernel, UINT64_MAX, false, address);
    if (!found && process && process->since > start_time)
        found = mapping_at(process->replaced, end_time, address);
    /* Where records have no time, a mapping can be written after the trace that ran in it. */
    return found || !process ? found : own_mapping(process, end_time, true, address);
}
