#include "analysis/profile.h"

#include "flow/turns.h"
#include "names.h"

#include <inttypes.h>

void tl_profile_attribute_runs(tl_catalog *catalog)
{
    for (size_t i = 0; i < catalog->binaries.count; i++) {
        const tl_binary_entry *binary = catalog->binaries.items[i];
        for (size_t k = 0; k < binary->runs.count; k++) {
            const tl_run_total *run = binary->runs.items[k];
            for (const tl_run_part *part = run->parts; part < run->parts + run->part_count; part++)
                part->function->function.own.instructions += run->count * part->instructions;
            if (tl_run_total_calls(run))
                run->next_function->function.calls += run->arrivals;
        }
    }
}

static int by_cost(const void *one, const void *other)
{
    const tl_function_entry *first = *(tl_function_entry *const *)one;
    const tl_function_entry *second = *(tl_function_entry *const *)other;
    const tl_function *a = &first->function;
    const tl_function *b = &second->function;
    if (a->own.instructions != b->own.instructions)
        return TL_COMPARE(b->own.instructions, a->own.instructions);
    if (a->samples != b->samples)
        return TL_COMPARE(b->samples, a->samples);
    int order = strcmp(a->name, b->name);
    if (order || a->address != b->address)
        return order ? order : TL_COMPARE(a->address, b->address);
    return TL_COMPARE(first->index, second->index);
}

static int by_group_cost(const void *one, const void *other)
{
    const tl_group *a = *(tl_group *const *)one;
    const tl_group *b = *(tl_group *const *)other;
    if (a->own.instructions != b->own.instructions)
        return TL_COMPARE(b->own.instructions, a->own.instructions);
    if (a->samples != b->samples)
        return TL_COMPARE(b->samples, a->samples);
    if (!a->own.instructions && a->own.time != b->own.time)
        return TL_COMPARE(b->own.time, a->own.time);
    if (a->id != b->id || a->process != b->process)
        return a->id != b->id ? TL_COMPARE(a->id, b->id) : TL_COMPARE(a->process, b->process);
    int order = strcmp(a->name, b->name);
    return order || !a->build_id || !b->build_id ? order : strcmp(a->build_id, b->build_id);
}

typedef struct grouper {
    tl_profile_rows *profile;
    tl_pool *pool;
    tl_table index;
} grouper;

static void add_to_group(grouper *self, tl_group_kind kind, tl_group more, uint64_t uses)
{
    /* A firmware thread's ID holds only within its capture. */
    uint64_t id = more.is_task || more.is_handler ? 0 : (uint64_t)more.process << 32 | more.id;
    tl_key key = TL_TEXT_KEY(more.name, kind, id, uses);
    if (!tl_group_has_figures(&more))
        return;
    tl_group *group = tl_table_get(&self->index, key);
    if (group) {
        tl_cost_add(&group->own, more.own);
        group->samples += more.samples;
        group->turns += more.turns;
        group->guessed += more.guessed;
        tl_cost_add(&group->asleep, more.asleep);
        /* Captures may disagree on these, and their order must not matter. */
        group->id = TL_MIN(group->id, more.id);
        group->function = tl_later_name(group->function, more.function);
        group->build_id = tl_later_name(group->build_id, more.build_id);
    } else if ((group = tl_pool_add_new(self->pool, &self->profile->groups[kind]))) {
        *group = more;
        self->pool->failed |= !tl_table_put(&self->index, key, group);
    }
}

static void drop_idle_groups(tl_profile_rows *self, tl_group_kind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->groups[kind].count; i++) {
        tl_group *group = self->groups[kind].items[i];
        if (group->own.instructions || group->samples || (group->own.time && group->turns))
            self->groups[kind].items[kept++] = group;
    }
    self->groups[kind].count = kept;
}

/* Returns 0 for code that is no build of anything, such as what a kernel makes as it runs. */
static uint64_t build_number(const tl_binary_entry *binary)
{
    return *binary->build.id      ? tl_hash_text(binary->build.id)
           : binary->build.is_elf ? binary->index + 1
                                  : 0;
}

/* A name has one row, unless several builds ran under it. */
static void add_binaries(grouper *self, const tl_function_entries *functions)
{
    const uint64_t several = UINT64_MAX;
    tl_table builds = {0};
    for (size_t i = 0; i < functions->count; i++) {
        const tl_function_entry *entry = functions->items[i];
        uint64_t number = build_number(entry->binary);
        if (!number || !(entry->function.own.instructions | entry->function.samples))
            continue;
        tl_table_slot *slot = tl_table_slot_for(&builds, TL_TEXT_KEY(entry->binary->name, 0));
        self->pool->failed |= !slot;
        if (slot)
            slot->number = !slot->number || slot->number == number ? number : several;
    }
    for (size_t i = 0; i < functions->count; i++) {
        const tl_function *function = &functions->items[i]->function;
        bool has_several = tl_table_number(&builds, TL_TEXT_KEY(function->binary, 0)) == several;
        add_to_group(self, TL_BY_BINARY,
                     (tl_group){function->binary, 0, 0, function->own, function->samples,
                                .build_id = function->build_id},
                     has_several ? build_number(functions->items[i]->binary) : 0);
    }
    tl_table_release(&builds);
}

/* Returns how many of the capture's threads with the same name have lower IDs. */
static uint32_t count_namesakes(const tl_thread_total *thread)
{
    uint32_t count = 0;
    for (size_t i = 0; i < thread->capture->sources.count; i++) {
        const tl_schedule *schedule = &thread->capture->sources.items[i]->schedule;
        for (size_t k = 0; k < schedule->thread_count && !schedule->shares_threads; k++)
            count += schedule->threads[k].id < thread->group.id &&
                     !strcmp(schedule->threads[k].name, thread->group.name);
    }
    return count;
}

/* It completes the thread's total, which is then all that a file of counts needs of it. */
static void add_thread(grouper *self, tl_thread_total *thread)
{
    tl_cost_add(&thread->group.asleep, tl_thread_asleep(thread));
    thread->use = thread->firmware ? count_namesakes(thread) : thread->use;
    tl_group own = thread->group;
    tl_cost_add(&self->profile->asleep, own.asleep);
    tl_cost_add(&self->profile->thread_total, own.own);
    add_to_group(self, TL_BY_THREAD, own, (uint64_t)thread->process_use << 32 | thread->use);
    add_to_group(
        self, TL_BY_PROCESS,
        (tl_group){thread->process_name, own.process, own.process, own.own, .samples = own.samples},
        thread->process_use);
}

static void warn_of_guesses(const tl_flow *flow)
{
    for (size_t i = 0; i < flow->catalog.captures.count; i++) {
        const tl_capture *capture = flow->catalog.captures.items[i];
        const tl_group *most = NULL;
        uint64_t guessed = 0;
        for (size_t k = 0; k < flow->threads.totals.count && capture->follows_schedule; k++) {
            const tl_thread_total *each = flow->threads.totals.items[k];
            if (each->capture != capture || !each->group.guessed)
                continue;
            guessed += each->group.guessed;
            most = most && most->guessed >= each->group.guessed ? most : &each->group;
        }
        if (!most)
            continue;
        tl_capture_warn(
            (tl_capture *)capture, "unknown_task",
            "%s: tasks such as %s stopped with stacks that are alike, so which of them ran %" PRIu64
            " instructions is a guess",
            capture->path, most->name, guessed);
        tl_capture_suggest((tl_capture *)capture, "watch_task_pointer");
    }
}

void tl_profile_build(tl_profile_rows *self, tl_flow *flow, size_t event_count)
{
    const uint64_t *no_events =
        tl_pool_new(&flow->catalog.pool, (event_count + 1) * sizeof *no_events);
    grouper groups = {self, &flow->catalog.pool, {0}};
    for (size_t i = 0; i < flow->catalog.functions.count; i++) {
        tl_function_entry *entry = flow->catalog.functions.items[i];
        tl_function *function = &entry->function;
        if (entry->events.count && !tl_vector_extend(&entry->events, event_count))
            groups.pool->failed = true;
        function->events = entry->events.count ? entry->events.items : no_events;
        tl_cost_add(&self->total, function->own);
        if (entry->role != TL_ROLE_PROCESS &&
            (function->own.instructions || function->inclusive_samples || function->calls))
            tl_pool_add(groups.pool, &self->functions, entry);
    }
    add_binaries(&groups, &self->functions);
    for (size_t i = 0; i < flow->threads.totals.count; i++)
        add_thread(&groups, flow->threads.totals.items[i]);
    warn_of_guesses(flow);
    tl_table_release(&groups.index);
    tl_vector_sort(&self->functions, by_cost);
    for (size_t kind = 0; kind < TL_COUNT(self->groups); kind++) {
        drop_idle_groups(self, (tl_group_kind)kind);
        tl_vector_sort(&self->groups[kind], by_group_cost);
    }
}
