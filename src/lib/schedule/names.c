#include "schedule/names.h"

#include "model/target.h"

enum { MOST_FRAMES = 256 };

/* A task as memory shows it. */
typedef struct stored_task {
    const tl_rtos_task *task;
    TL_VECTOR(uint64_t) stack; /* This is as a roster's entry has it. */
    uint64_t entry;
    bool is_taken;
} stored_task;

typedef struct matcher {
    tl_roster *roster;
    stored_task *stored;
    size_t count;
} matcher;

typedef bool task_test(const tl_roster_entry *traced, const stored_task *stored);

static stored_task read_task(tl_roster *roster, tl_unwinder *unwinder, const tl_rtos_task *task)
{
    stored_task stored = {task, .entry = task->entry};
    if (!tl_arm_knows(&task->registers, TL_ARM_PC))
        return stored;
    tl_unwound frame = tl_unwound_at(task->registers);
    tl_unwind_step step = TL_UNWIND_CALLER;
    for (; step == TL_UNWIND_CALLER && stored.stack.count < MOST_FRAMES;
         step = tl_unwinder_step(unwinder, &frame)) {
        uint64_t function = tl_roster_function(roster, frame.address);
        tl_pool_add(roster->pool, &stored.stack, frame.registers.values[TL_ARM_PC] & ~UINT32_C(1));
        if (!task->entry && function != unwinder->first_function)
            stored.entry = function;
    }
    return stored;
}

/* Either may lack the outer frames. */
static bool has_same_stack(const tl_roster_entry *traced, const stored_task *stored)
{
    size_t depth = TL_MIN(traced->last_stack.count, stored->stack.count);
    return depth &&
           !memcmp(traced->last_stack.items, stored->stack.items, depth * sizeof(uint64_t));
}

static bool is_running(const tl_roster_entry *traced, const stored_task *stored)
{
    return traced->is_current && stored->task->is_current;
}

static bool has_same_entry(const tl_roster_entry *traced, const stored_task *stored)
{
    return traced->entry && traced->entry == stored->entry;
}

static bool is_unmatched(const tl_roster_entry *traced)
{
    return !traced->thread.is_handler && !traced->thread.is_unknown && !traced->thread.block;
}

/* Returns how many tasks in memory pass the test with a traced one, and gives the first. It is 0
 * if they are of different kinds. */
static size_t count_stored(const matcher *self, const tl_roster_entry *traced, task_test *passes,
                           stored_task **first)
{
    size_t count = 0;
    for (stored_task *each = self->stored; each < self->stored + self->count; each++) {
        if (each->is_taken || !passes(traced, each))
            continue;
        if (!count++)
            *first = each;
        if (each->entry != (*first)->entry)
            return 0;
    }
    return count;
}

static size_t count_traced(const matcher *self, const stored_task *stored, task_test *passes)
{
    size_t count = 0;
    for (size_t i = 0; i < self->roster->entries.count; i++)
        count += is_unmatched(&self->roster->entries.items[i]) &&
                 passes(&self->roster->entries.items[i], stored);
    return count;
}

/* Tasks that are alike on both sides are paired in order, since those that were made first mostly
 * lie first in memory, and run first. */
static void match(const matcher *self, task_test *passes, bool may_guess)
{
    for (size_t i = 0; i < self->roster->entries.count; i++) {
        tl_roster_entry *traced = &self->roster->entries.items[i];
        stored_task *stored = NULL;
        size_t count = is_unmatched(traced) ? count_stored(self, traced, passes, &stored) : 0;
        if (!count || (count > 1 && !may_guess) || count_traced(self, stored, passes) != count)
            continue;
        for (size_t k = i; count > 1 && k < self->roster->entries.count; k++) {
            tl_roster_entry *other = &self->roster->entries.items[k];
            other->has_guessed_name |= is_unmatched(other) && passes(other, stored);
        }
        traced->thread.block = stored->task->block;
        traced->entry = stored->entry ? stored->entry : traced->entry;
        traced->knows_entry |= stored->entry != 0;
        stored->is_taken = true;
    }
}

/* A name is only that of the last to run, if memory has more tasks of the kind than the trace. */
static void doubt_names(const matcher *self)
{
    for (size_t i = 0; i < self->roster->entries.count; i++) {
        tl_roster_entry *traced = &self->roster->entries.items[i];
        stored_task *stored = NULL;
        traced->has_guessed_name |= traced->may_be_several && traced->thread.block &&
                                    count_stored(self, traced, has_same_entry, &stored);
    }
}

void tl_roster_find_blocks(tl_roster *roster)
{
    const tl_rtos_tasks *tasks = &roster->source->capture->target->tasks;
    matcher self = {roster, tl_pool_new(roster->pool, (tasks->count + 1) * sizeof *self.stored),
                    tasks->count};
    if (!self.stored)
        return;
    tl_unwinder unwinder =
        tl_target_unwinder(roster->source->capture->target, &roster->source->source);
    for (size_t i = 0; i < self.count; i++) {
        self.stored[i] = read_task(roster, &unwinder, &tasks->items[i]);
        for (size_t k = 0; k < roster->entries.count; k++)
            self.stored[i].is_taken |=
                roster->entries.items[k].entry &&
                roster->entries.items[k].thread.block == tasks->items[i].block;
    }
    roster->pool->failed |= unwinder.files.failed;
    tl_unwinder_release(&unwinder);
    match(&self, has_same_stack, false);
    match(&self, is_running, false);
    match(&self, has_same_stack, true);
    match(&self, has_same_entry, true);
    doubt_names(&self);
}
