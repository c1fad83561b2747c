#include "schedule/accounts.h"

typedef struct finder {
    tl_task_paths *paths;
    tl_slicer *slicer;
    tl_pool *pool;
    uint32_t epoch;
    TL_VECTOR(uint32_t) waiting; /* These are the epoch's paths, and the last to run comes last. */
    tl_table turns_taken; /* This has the slice at which each path last went on from each stack. */
} finder;

/* Paths that stopped with the same stack wait for the same kind of work, and whatever hands that
 * out mostly serves them in turn. An interrupt, though, mostly returns to what it interrupted. */
static size_t guess(finder *self, const tl_choice *choice, const size_t *tied, size_t count)
{
    size_t chosen = tied[0];
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = self->waiting.items[tied[i]];
        uint64_t last = tl_table_number(&self->turns_taken, TL_KEY(index, choice->from.stack));
        self->paths->list.items[index].is_doubted = self->paths->list.items[index].has_twin = true;
        chosen = last < earliest ? tied[i] : chosen;
        earliest = TL_MIN(earliest, last);
    }
    if (tied[count - 1] + 1 == self->waiting.count &&
        !self->slicer->slices.items[choice->slice].was_asked)
        return tied[count - 1];
    return chosen;
}

/* Returns the place among those that wait of the path that goes on, or SIZE_MAX for a new one. */
static size_t find_waiting(finder *self, const tl_choice *choice)
{
    size_t tied[TL_MOST_WAITING];
    size_t count = 0;
    for (size_t i = 0; choice->from.stack && i < self->waiting.count; i++) {
        const tl_task_path *path = &self->paths->list.items[self->waiting.items[i]];
        if (path->stack == choice->from.stack && path->label == choice->from.label)
            tied[count++] = i;
    }
    return !count ? SIZE_MAX : count == 1 ? tied[0] : guess(self, choice, tied, count);
}

static bool add_path(finder *self, const tl_choice *choice)
{
    const tl_task_slice *slice = &self->slicer->slices.items[choice->slice];
    const tl_roster *roster = self->slicer->roster;
    bool is_from_start =
        slice->follows_loss
            ? tl_roster_is_reset(roster, slice->resumes_at)
            : !slice->returns && tl_roster_function(roster, slice->resumes_at) == slice->resumes_at;
    if (self->waiting.count == TL_MOST_WAITING)
        tl_vector_remove(&self->waiting, 0, 1);
    return tl_pool_add(self->pool, &self->paths->list,
                       (tl_task_path){choice->slice, .epoch = self->epoch,
                                      .outermost = slice->resumes_at,
                                      .is_from_start = is_from_start});
}

static void note_turn(finder *self, uint32_t path, const tl_choice *choice)
{
    tl_table_slot *slot = tl_table_slot_for(&self->turns_taken, TL_KEY(path, choice->from.stack));
    self->pool->failed |= !slot;
    if (slot)
        slot->number = choice->slice + 1;
}

static void settle(void *user, const tl_choice *choice)
{
    finder *self = user;
    tl_task_slice *slice = &self->slicer->slices.items[choice->slice];
    if (slice->follows_loss) {
        self->epoch++;
        self->waiting.count = 0;
    }
    size_t place = find_waiting(self, choice);
    slice->path =
        place == SIZE_MAX ? (uint32_t)self->paths->list.count : self->waiting.items[place];
    if (place != SIZE_MAX)
        tl_vector_remove(&self->waiting, place, 1);
    else if (!add_path(self, choice))
        return;
    tl_pool_add(self->pool, &self->waiting, slice->path);
    note_turn(self, slice->path, choice);

    tl_task_path *path = &self->paths->list.items[slice->path];
    slice->is_guessed = choice->is_guessed || path->is_doubted;
    slice->is_unsure = choice->is_guessed || path->has_twin;
    /* The frames that a guessed slice leaves open are in doubt as well. */
    path->is_doubted = choice->is_guessed;
    path->stack = choice->to.stack;
    path->label = choice->to.label;
    path->outermost = choice->outermost ? choice->outermost : path->outermost;
    path->instructions += slice->instructions;
    path->slice_count++;
    tl_stack_link *link = &self->paths->links.items[path->stack];
    if (self->slicer->epochs > 1 && link->last_path != slice->path + 1)
        tl_pool_add(self->pool, &path->stacks, path->stack);
    link->last_path = slice->path + 1;
}

void tl_task_paths_find(tl_task_paths *paths, tl_slicer *slicer)
{
    finder self = {paths, slicer, .pool = slicer->roster->pool};
    tl_accounts accounts = {slicer, paths, settle, .user = &self};
    for (size_t i = 0; i < slicer->slices.count && !self.pool->failed; i++)
        if (!slicer->slices.items[i].is_handler)
            tl_accounts_add(&accounts, i);
    tl_accounts_settle(&accounts);
    tl_accounts_release(&accounts);
    tl_table_release(&self.turns_taken);
}
