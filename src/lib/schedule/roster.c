#include "schedule/roster.h"

#include "model/target.h"
#include "numbers.h"

#include <inttypes.h>
#include <traceloom/symbols.h>

enum { KEY_HANDLER = 1, KEY_TASK, KEY_NAME };
enum { FIRST_HANDLER_ID = 1000, FIRST_UNNUMBERED_ID = 2100, IDS_A_CORE = 100000 };

static uint32_t add(tl_roster *self, tl_roster_entry entry)
{
    bool has_room = self->entries.count < 1U << TL_TURN_THREAD_BITS;
    return has_room && tl_pool_add(self->pool, &self->entries, entry)
               ? (uint32_t)self->entries.count - 1
               : TL_ANY_TASK;
}

void tl_roster_init(tl_roster *self, tl_pool *pool, const tl_source_entry *source)
{
    *self = (tl_roster){pool, source, .vectors = tl_pool_new(pool, sizeof *self->vectors)};
    add(self, (tl_roster_entry){.thread.is_unknown = true});
    if (self->vectors && (source->options.core.profile == TL_PROFILE_M ||
                          !tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS)))
        tl_vectors_read(self->vectors, &source->code);
}

void tl_roster_release(tl_roster *self)
{
    tl_table_release(&self->index);
}

static tl_place locate(const tl_roster *self, uint64_t address)
{
    const tl_placement *placement = tl_placements_at(&self->source->code, address);
    return tl_code_file_locate(placement ? &placement->file : NULL, address, false);
}

uint64_t tl_roster_function(const tl_roster *self, uint64_t address)
{
    tl_place place = locate(self, address);
    return place.function ? place.start : 0;
}

bool tl_roster_is_reset(const tl_roster *self, uint64_t address)
{
    const tl_placement *placement = tl_placements_at(&self->source->code, address);
    const tl_binary *binary = placement ? placement->binary : NULL;
    return binary && binary->elf &&
           tl_placement_linked(placement, address) == (binary->entry & ~UINT64_C(1));
}

uint32_t tl_roster_handler(tl_roster *self, tl_exception exception, uint64_t entry, unsigned level)
{
    /* Exceptions that have no number can be told apart only by their handlers. */
    bool is_numbered = exception.number || exception.type != TL_EXCEPTION_OTHER;
    uint64_t sort = (uint64_t)level << 32 | (uint64_t)exception.type << 16 | exception.number;
    tl_table_slot *slot =
        tl_table_slot_for(&self->index, TL_KEY(KEY_HANDLER, sort, is_numbered ? 0 : entry));
    self->pool->failed |= !slot;
    if (!slot)
        return TL_ANY_TASK;
    if (!slot->number)
        slot->number = add(self, (tl_roster_entry){.thread = {.number = exception.number,
                                                              .exception = exception.type,
                                                              .is_handler = true}});
    if (slot->number && !self->entries.items[slot->number].entry)
        self->entries.items[slot->number].entry = entry;
    return (uint32_t)slot->number;
}

uint32_t tl_roster_handler_at(tl_roster *self, uint64_t address)
{
    uint64_t function = tl_roster_function(self, address);
    for (uint32_t i = 0; function && i < self->entries.count; i++)
        if (self->entries.items[i].thread.is_handler && self->entries.items[i].entry == function)
            return i;
    for (size_t i = TL_FIRST_HANDLER_VECTOR; function && self->vectors && i < TL_VECTOR_COUNT; i++)
        if (self->vectors->addresses[i] == function)
            return tl_roster_handler(self, (tl_exception){0}, function, 0);
    return TL_ANY_TASK;
}

uint32_t tl_roster_task(tl_roster *self, uint64_t label)
{
    uint32_t task = label ? (uint32_t)tl_table_number(&self->index, TL_KEY(KEY_TASK, label)) : 0;
    if (task || self->task_count == TL_MOST_TASKS)
        return task;
    /* Some kernels use the control block's address as the context ID. */
    uint32_t block = (uint32_t)label;
    bool has_block =
        !(label & TL_LABEL_CONTEXT) || tl_target_task(self->source->capture->target, block);
    task = add(self, (tl_roster_entry){.thread.block = has_block ? block : 0, .label = label});
    tl_table_slot *slot = tl_table_slot_for(&self->index, TL_KEY(KEY_TASK, label));
    self->pool->failed |= !slot;
    if (slot)
        slot->number = task;
    self->task_count++;
    return task;
}

void tl_roster_rank(tl_roster *self, uint32_t task)
{
    tl_roster_entry *entry = &self->entries.items[task];
    if (task && !entry->rank && !entry->thread.is_handler)
        entry->rank = ++self->ranked_count;
}

static const char *name_of_block(const tl_capture *capture, tl_pool *pool, uint64_t block)
{
    const tl_target *target = capture->target;
    const tl_rtos_task *listed = tl_target_task(target, block);
    tl_rtos_task read;
    if (!listed && block && target && target->rtos.kernel &&
        tl_rtos_read_task(&target->rtos, &target->memory, block, pool, &read))
        return read.name;
    return listed ? listed->name : "";
}

/* Every core has threads of such a name. */
static const char *on_its_core(const tl_roster *self, const char *name, tl_pool *pool,
                               bool is_alone)
{
    return is_alone ? name : tl_pool_format(pool, "%s (ID 0x%x)", name, self->source->source.id);
}

static void name_task(const tl_roster *self, tl_roster_entry *entry, tl_pool *pool, bool is_alone)
{
    tl_firmware_thread *task = &entry->thread;
    task->id = entry->label & TL_LABEL_CONTEXT ? (uint32_t)entry->label : task->id + entry->rank;
    task->name = name_of_block(self->source->capture, pool, task->block);
    if ((task->is_named = *task->name)) {
        task->function = entry->knows_entry ? task->function : NULL;
        return;
    }
    if (task->is_unknown)
        task->name = on_its_core(self, self->task_count ? "[unknown task]" : "[thread mode]", pool,
                                 is_alone);
    else if (task->function)
        task->name = task->function;
    else if (task->block)
        task->name = tl_pool_format(pool, "task 0x%" PRIx64, task->block);
    else
        task->name = "task";
}

static void name_handler(tl_roster *self, uint32_t index, tl_pool *pool, bool is_alone)
{
    tl_firmware_thread *handler = &self->entries.items[index].thread;
    bool is_numbered = handler->number || handler->exception != TL_EXCEPTION_OTHER;
    handler->id +=
        is_numbered ? FIRST_HANDLER_ID + (uint32_t)handler->number : FIRST_UNNUMBERED_ID + index;
    handler->name = tl_exception_type_name(handler->exception);
    if (handler->exception == TL_EXCEPTION_INTERRUPT)
        handler->name = tl_pool_format(pool, "%s %d", handler->name,
                                       handler->number - TL_FIRST_INTERRUPT_VECTOR);
    else if (!is_numbered)
        handler->name = handler->function ? handler->function : "[unknown handler]";
    handler->name = on_its_core(self, handler->name, pool, is_alone);
}

static bool is_selected(const tl_filter *filter, const tl_firmware_thread *thread)
{
    bool is_kept = !filter->threads.count;
    for (size_t i = 0; i < filter->threads.count; i++) {
        const char *word = filter->threads.items[i];
        uint64_t number;
        is_kept |= !strcmp(word, thread->name) ||
                   (thread->function && !strcmp(word, thread->function)) ||
                   (tl_parse_number(word, &number) && number == thread->id);
    }
    return is_kept && !filter->processes.count;
}

static void mark_unique(tl_roster *self, tl_firmware_thread *threads)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        tl_table_slot *slot =
            tl_table_slot_for(&self->index, TL_TEXT_KEY(threads[i].name, KEY_NAME));
        tl_firmware_thread *first = slot ? slot->pointer : NULL;
        self->pool->failed |= !slot;
        threads[i].is_unique = !first || first->id == threads[i].id;
        if (first)
            first->is_unique &= threads[i].is_unique;
        else if (slot)
            slot->pointer = &threads[i];
    }
}

const tl_firmware_thread *tl_roster_publish(tl_roster *self, unsigned core, bool is_alone)
{
    tl_capture *capture = self->source->capture;
    tl_firmware_thread *threads =
        tl_pool_new(&capture->pool, self->entries.count * sizeof *threads);
    for (uint32_t i = 0; threads && i < self->entries.count; i++) {
        tl_roster_entry *entry = &self->entries.items[i];
        tl_firmware_thread *thread = &entry->thread;
        if (thread->is_handler && !entry->entry && thread->number < TL_VECTOR_COUNT)
            entry->entry = self->vectors->addresses[thread->number];
        thread->function = entry->entry ? locate(self, entry->entry).function : NULL;
        tl_roster_rank(self, i);
        thread->id = core * IDS_A_CORE;
        if (thread->is_handler)
            name_handler(self, i, &capture->pool, is_alone);
        else
            name_task(self, entry, &capture->pool, is_alone);
        thread->is_selected = is_selected(&capture->filter, thread);
        threads[i] = *thread;
    }
    if (threads)
        mark_unique(self, threads);
    return capture->pool.failed || self->pool->failed ? NULL : threads;
}
