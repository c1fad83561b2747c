#include "formats/perf/sideband.h"

#include "array.h"
#include "bytes.h"
#include "model/tasks.h"

enum {
    MISC_MODE = 7,
    MODE_KERNEL = 1,
    MISC_DATA = 13,
    MISC_EXEC = 13,
    MISC_BUILD_ID = 14,
    MISC_BUILD_ID_SIZE = 15,
    PROTECTION_EXECUTE = 2
};

typedef struct tl_change {
    uint64_t time;
    size_t order;
    uint32_t type; /* of the record; 0 only pairs a thread with its process */
    uint32_t process;
    uint32_t thread;
    uint32_t parent_process;
    uint32_t parent_thread;
    bool exec;
    tl_code_file part; /* of a COMM, its path is the name */
    const char *build_id;
} change;

void tl_sideband_release(tl_sideband *self)
{
    free(self->changes);
    tl_table_release(&self->pairs);
    tl_binaries_release(&self->binaries);
}

static tl_pool *pool_of(const tl_sideband *self)
{
    return &self->binaries.capture->pool;
}

static void add(tl_sideband *self, change added)
{
    change *changes =
        tl_array_reserve(self->changes, &self->capacity, self->count + 1, sizeof *changes);
    pool_of(self)->failed |= !changes;
    added.order = self->count;
    if (changes)
        (self->changes = changes)[self->count++] = added;
}

static void note_pair(tl_sideband *self, uint64_t time, uint32_t process, uint32_t thread)
{
    if (!thread || thread == UINT32_MAX || process == TL_KERNEL_PROCESS)
        return;
    tl_table_slot *slot = tl_table_slot_for(&self->pairs, (uint64_t)process << 32 | thread);
    pool_of(self)->failed |= !slot;
    if (slot && !slot->number++)
        add(self, (change){.time = time, .process = process, .thread = thread});
}

static const char *build_id_of(tl_sideband *self, tl_fields bytes, size_t size)
{
    char text[2 * TL_BUILD_ID_SIZE + 1];
    tl_build_id_text(text, bytes.next, size < bytes.left ? size : bytes.left);
    return tl_pool_format(pool_of(self), "%s", text);
}

static void add_build_id(tl_sideband *self, const tl_perf_record *record)
{
    tl_fields path = tl_fields_from(record->body, 4);
    tl_fields id = tl_take(&path, 24);
    if (!path.ran_out)
        tl_binaries_note(&self->binaries, tl_pool_format(pool_of(self), "%.*s", TL_STRING_IN(path)),
                         build_id_of(self, id,
                                     tl_bit(record->misc, MISC_BUILD_ID_SIZE)
                                         ? id.next[TL_BUILD_ID_SIZE]
                                         : TL_BUILD_ID_SIZE));
}

static bool read_mapping(tl_sideband *self, const tl_perf_record *record, tl_fields *from,
                         change *map)
{
    tl_code_file *part = &map->part;
    part->address = tl_take64(from);
    part->length = tl_take64(from);
    part->offset = tl_take64(from);
    part->spaces = TL_SPACE_ANY;
    bool executable = !tl_bit(record->misc, MISC_DATA);
    if (record->type == TL_PERF_MMAP2) {
        tl_fields identity = tl_take(from, 24);
        uint32_t protection = tl_take32(from);
        tl_take32(from);
        executable &= !protection || tl_bit(protection, PROTECTION_EXECUTE);
        if (tl_bit(record->misc, MISC_BUILD_ID) && executable && !from->ran_out)
            map->build_id = build_id_of(self, tl_fields_from(identity, 4), identity.next[0]);
    }
    if ((record->misc & MISC_MODE) == MODE_KERNEL)
        map->process = TL_KERNEL_PROCESS;
    if (part->length && part->length - 1 > UINT64_MAX - part->address)
        part->length = UINT64_MAX - part->address + 1;
    return executable && part->length;
}

void tl_sideband_add(tl_sideband *self, const tl_perf_record *record, const tl_perf_stamp *stamp,
                     uint64_t time)
{
    tl_fields from = record->body;
    change read = {.time = time, .type = record->type, .exec = tl_bit(record->misc, MISC_EXEC)};
    read.process = tl_take32(&from);
    read.thread = tl_take32(&from);
    switch (record->type) {
    case TL_PERF_BUILD_ID:
        add_build_id(self, record);
        return;
    case TL_PERF_SAMPLE:
    case TL_PERF_AUX:
        note_pair(self, time, stamp->process, stamp->thread);
        return;
    case TL_PERF_ITRACE_START:
    case TL_PERF_SWITCH_CPU_WIDE:
        note_pair(self, time, read.process, read.thread);
        return;
    case TL_PERF_FORK:
        read.parent_process = read.thread;
        read.thread = tl_take32(&from);
        read.parent_thread = tl_take32(&from);
        break;
    case TL_PERF_MMAP:
    case TL_PERF_MMAP2:
        if (!read_mapping(self, record, &from, &read))
            return;
        break;
    case TL_PERF_COMM:
        break;
    default:
        return;
    }
    if (record->type != TL_PERF_FORK)
        read.part.path = tl_pool_format(pool_of(self), "%.*s", TL_STRING_IN(from));
    if (!from.ran_out)
        add(self, read);
}

static int by_time(const void *one, const void *other)
{
    const change *a = one;
    const change *b = other;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->order, b->order);
}

void tl_sideband_apply(tl_sideband *self)
{
    tl_tasks *tasks = self->binaries.capture->tasks;
    tl_sort(self->changes, self->count, sizeof *self->changes, by_time);
    for (size_t i = 0; i < self->count; i++) {
        const change *at = &self->changes[i];
        if (at->type == TL_PERF_FORK)
            tl_tasks_fork(tasks, at->time, at->process, at->thread, at->parent_process,
                          at->parent_thread);
        else if (at->type == TL_PERF_COMM)
            tl_tasks_name(tasks, at->time, at->process, at->thread, at->part.path, at->exec);
        else if (at->process != TL_KERNEL_PROCESS)
            tl_tasks_note(tasks, at->time, at->process, at->thread);
        if (at->type == TL_PERF_MMAP || at->type == TL_PERF_MMAP2)
            tl_binaries_map(&self->binaries, at->time, at->process, at->part, at->build_id);
    }
    tl_binaries_place_unused(&self->binaries);
    tl_tasks_finish(tasks);
}
