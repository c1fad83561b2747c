#include "schedule/tasks.h"

#include "model/target.h"
#include "schedule/names.h"
#include "schedule/paths.h"

enum { KEY_EPOCH = 1, KEY_FUNCTION, KEY_STACK, KEY_CALLED, KEY_VOTES };

typedef struct matcher {
    tl_slicer *slicer;
    tl_roster *roster;
    tl_task_paths paths;
    tl_table facts; /* These say in which epochs, functions and stacks each task has been seen. */
} matcher;

static bool knows(const matcher *self, unsigned kind, uint32_t task, uint64_t value)
{
    return tl_table_find(&self->facts, TL_KEY(kind, task, value));
}

static void note(matcher *self, unsigned kind, uint32_t task, uint64_t value)
{
    self->roster->pool->failed |= !tl_table_slot_for(&self->facts, TL_KEY(kind, task, value));
}

static uint64_t function_of(const matcher *self, uint64_t address)
{
    uint64_t start = tl_roster_function(self->roster, address);
    return start ? start : address;
}

/* Some kernels start every task in one function of their own, which then calls the task's entry. */
static void pass_first_function(matcher *self)
{
    const tl_capture *capture = self->slicer->source->capture;
    tl_task_path *paths = self->paths.list.items;
    size_t count = self->paths.list.count;
    bool is_shared = false;
    for (size_t i = 2; i < count; i++)
        is_shared |= paths[i].outermost == paths[i - 1].outermost;
    tl_rtos rtos = capture->target ? capture->target->rtos : (tl_rtos){0};
    if (!capture->target && is_shared)
        tl_capture_find_rtos(capture, &rtos);
    for (size_t i = 0; rtos.first_function && i < count; i++) {
        const tl_stack_link *links = self->paths.links.items;
        if (paths[i].outermost != rtos.first_function)
            continue;
        for (uint32_t at = paths[i].stack; links[at].below; at = links[at].below)
            if (!links[links[at].below].below && links[at].address)
                paths[i].outermost = function_of(self, links[at].address);
    }
}

/* Returns the first task with no path in this one's epoch that has the same outermost function; or
 * with `is_inner`, that has been seen in that function, unless different kinds of task have. */
static uint32_t find_task(const matcher *self, tl_task_path *path, bool is_inner)
{
    const tl_roster_entry *entries = self->roster->entries.items;
    uint32_t found = TL_ANY_TASK;
    size_t alike = 0;
    for (uint32_t i = 1; i < self->roster->entries.count; i++) {
        if (entries[i].thread.is_handler ||
            !(is_inner ? knows(self, KEY_FUNCTION, i, path->outermost)
                       : entries[i].entry == path->outermost))
            continue;
        alike++;
        if (knows(self, KEY_EPOCH, i, path->epoch))
            continue;
        if (found && entries[found].entry != entries[i].entry) {
            path->is_unsure = true;
            return TL_ANY_TASK;
        }
        found = found ? found : i;
    }
    path->is_unsure = found && alike > 1;
    return found;
}

static uint32_t task_of(matcher *self, tl_task_path *path)
{
    if (path->label)
        return tl_roster_task(self->roster, path->label);
    uint32_t task = find_task(self, path, false);
    if (!task && !path->is_from_start)
        task = find_task(self, path, true);
    /* A scrap of trace between two losses shows too little to found a task. */
    bool is_scrap = !path->is_from_start && self->slicer->epochs > 1 && self->roster->task_count &&
                    (path->slice_count == 1 || path->is_inner || path->is_unsure);
    return task || is_scrap ? task : tl_roster_task(self->roster, 0);
}

static void give_task(matcher *self, tl_task_path *path, uint32_t task)
{
    const tl_stack_link *links = self->paths.links.items;
    tl_roster_entry *entry = &self->roster->entries.items[task];
    path->thread = task;
    if (!task)
        return;
    entry->may_be_several |= !path->is_from_start && !path->label && path->slice_count > 1;
    entry->knows_entry |= path->is_from_start;
    entry->entry = entry->entry ? entry->entry : path->outermost;
    note(self, KEY_EPOCH, task, path->epoch);
    for (size_t i = 0; i < path->stacks.count; i++) {
        for (uint32_t at = path->stacks.items[i]; at && !knows(self, KEY_STACK, task, at);
             at = links[at].below) {
            note(self, KEY_STACK, task, at);
            note(self, KEY_FUNCTION, task, function_of(self, links[at].address));
        }
    }
}

static void vote(matcher *self, uint64_t function, int64_t change)
{
    tl_table_slot *slot = tl_table_slot_for(&self->facts, TL_KEY(KEY_VOTES, function));
    self->roster->pool->failed |= !slot;
    if (slot)
        slot->number += (uint64_t)change;
}

/* Damage can put any function above another, so each path has one vote on each. */
static void find_inner_paths(matcher *self)
{
    const tl_stack_link *links = self->paths.links.items;
    for (uint32_t i = 0; i < self->paths.list.count; i++) {
        const tl_task_path *path = &self->paths.list.items[i];
        vote(self, path->outermost, -1);
        for (size_t k = 0; k < path->stacks.count; k++) {
            for (uint32_t at = path->stacks.items[k]; links[at].below; at = links[at].below) {
                uint64_t function = function_of(self, links[at].address);
                if (function != path->outermost && !knows(self, KEY_CALLED, i, function))
                    vote(self, function, 1);
                note(self, KEY_CALLED, i, function);
            }
        }
    }
    for (size_t i = 0; i < self->paths.list.count; i++) {
        tl_task_path *path = &self->paths.list.items[i];
        path->is_inner =
            !path->is_from_start &&
            (int64_t)tl_table_number(&self->facts, TL_KEY(KEY_VOTES, path->outermost)) >= 0;
    }
}

/* The paths that show most of their task come first. */
static int by_evidence(const void *one, const void *other)
{
    const tl_task_path *a = *(tl_task_path *const *)one;
    const tl_task_path *b = *(tl_task_path *const *)other;
    int order = TL_COMPARE(!a->label, !b->label);
    order = order ? order : TL_COMPARE(b->is_from_start, a->is_from_start);
    order = order ? order : TL_COMPARE(a->is_inner, b->is_inner);
    if (!order && !a->is_from_start)
        order = TL_COMPARE(b->slice_count, a->slice_count);
    return order ? order : TL_COMPARE(a->first_slice, b->first_slice);
}

static void match_paths(matcher *self)
{
    TL_VECTOR(tl_task_path *) ordered = {0};
    bool has_labels = false;
    for (size_t i = 0; i < self->paths.list.count; i++) {
        tl_task_path *path = &self->paths.list.items[i];
        path->outermost = function_of(self, path->outermost);
        has_labels |= path->label != 0;
        tl_pool_add(self->roster->pool, &ordered, path);
    }
    pass_first_function(self);
    find_inner_paths(self);
    tl_vector_sort(&ordered, by_evidence);
    bool has_tasks = self->slicer->has_switched || has_labels;
    uint32_t only = has_tasks || !ordered.count ? TL_ANY_TASK : tl_roster_task(self->roster, 0);
    for (size_t i = 0; i < ordered.count && !self->roster->pool->failed; i++)
        give_task(self, ordered.items[i], has_tasks ? task_of(self, ordered.items[i]) : only);
    for (size_t i = 0; !has_tasks && i < self->slicer->slices.count; i++)
        self->slicer->slices.items[i].is_guessed = self->slicer->slices.items[i].is_unsure = false;
}

/* Memory shows each task as it last stopped. */
static void note_last_stacks(matcher *self)
{
    const tl_stack_link *links = self->paths.links.items;
    const tl_task_slice *last = tl_vector_last(&self->slicer->slices);
    for (size_t i = 0; i < self->paths.list.count; i++) {
        const tl_task_path *path = &self->paths.list.items[i];
        tl_roster_entry *entry = &self->roster->entries.items[path->thread];
        if (!path->thread || path->epoch != self->slicer->epochs)
            continue;
        entry->last_stack.count = 0;
        entry->is_current |= last && !last->is_handler && last->path == i;
        for (uint32_t at = path->stack; at; at = links[at].below)
            tl_pool_add(self->roster->pool, &entry->last_stack, links[at].address);
    }
}

/* Returns the handler that the trace began in, or TL_ANY_TASK if the slice is a task's. */
static uint32_t handler_of(const matcher *self, const tl_task_slice *slice)
{
    const uint64_t *returns = self->slicer->addresses.items;
    uint32_t handler = tl_roster_handler_at(
        self->roster,
        slice->returns ? returns[slice->first_address + slice->returns - 1] : slice->resumes_at);
    return handler || !slice->is_handler ? handler
                                         : tl_roster_handler(self->roster, (tl_exception){0}, 0, 0);
}

/* A handler that never returns, as a fault's does not, may fill the whole buffer. */
static void find_endless_handler(matcher *self)
{
    tl_task_slice *last = tl_vector_last(&self->slicer->slices);
    if (last && last->follows_loss && !last->is_handler && handler_of(self, last)) {
        last->is_handler = true;
        self->slicer->epochs--;
    }
}

static void give_turns(matcher *self, size_t index)
{
    const tl_slicer *slicer = self->slicer;
    const tl_task_slice *slice = &slicer->slices.items[index];
    const tl_task_path *path = slice->is_handler ? NULL : &self->paths.list.items[slice->path];
    uint32_t thread = path ? path->thread : handler_of(self, slice);
    unsigned first = slice->is_guessed ? TL_TURN_GUESSED : 0;
    if (!path || !thread || path->first_slice == index)
        first |= path && thread && path->is_from_start ? TL_TURN_BEGINS : TL_TURN_UNSEEN;
    bool is_unsure = path && thread &&
                     (slice->is_unsure || path->is_unsure ||
                      self->roster->entries.items[thread].has_guessed_name);
    size_t end = index + 1 < slicer->slices.count ? slice[1].first_turn : slicer->turns.count;
    for (size_t i = slice->first_turn; i < end; i++) {
        tl_scheduled_turn *turn = &slicer->turns.items[i];
        if (turn->thread)
            continue;
        *turn = tl_turn_make(turn->offset, thread,
                             turn->flags | first | (is_unsure ? TL_TURN_UNSURE : 0U));
        first = 0;
    }
}

void tl_slicer_find_tasks(tl_slicer *slicer)
{
    matcher self = {slicer, .roster = slicer->roster};
    const tl_pool *pool = self.roster->pool;
    find_endless_handler(&self);
    tl_task_paths_find(&self.paths, slicer);
    if (!pool->failed)
        match_paths(&self);
    for (size_t i = 0; !pool->failed && i < self.paths.list.count; i++)
        tl_roster_rank(self.roster, self.paths.list.items[i].thread);
    if (!pool->failed && slicer->source->capture->target) {
        note_last_stacks(&self);
        tl_roster_find_blocks(self.roster);
    }
    for (size_t i = 0; !pool->failed && i < slicer->slices.count; i++)
        give_turns(&self, i);
    tl_table_release(&self.facts);
}
