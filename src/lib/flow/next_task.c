#include "flow/next_task.h"

enum { MOST_CANDIDATES = 256, MOST_NEW_FRAMES = 64 };

typedef struct candidate {
    uint32_t index;
    uint32_t depth; /* So many of its calls would still be open. */
} candidate;

/* What the moves so far say of the task that goes on. */
typedef struct trial {
    size_t count;
    candidate candidates[MOST_CANDIDATES];
    size_t frame_count; /* It has made so many frames since, which return to these addresses. */
    uint64_t frames[MOST_NEW_FRAMES];
    size_t old_frames; /* Of those, so many were made before it last stopped. */
} trial;

typedef enum outcome {
    SETTLED, /* No later move can tell the candidates apart. */
    STOPPED,
    REFUTED,
    UNSETTLED,
} outcome;

typedef struct search {
    tl_followed_thread *thread;
    const tl_move *first;
    const tl_move *next;
    const tl_move *end;
    bool may_switch; /* A handler has run that has changed tasks before. Most never do. */
} search;

static bool spend(const search *self, size_t steps)
{
    bool can = self->thread->budget >= steps;
    self->thread->budget -= can ? steps : 0;
    return can;
}

static const tl_task *task_of(const search *self, candidate one)
{
    return self->thread->parked.items[one.index];
}

static bool are_alike(const search *self, const trial *state)
{
    const candidate *all = state->candidates;
    for (size_t i = 1; i < state->count; i++) {
        const tl_task *tasks[] = {task_of(self, all[0]), task_of(self, all[i])};
        size_t depths[] = {all[0].depth, all[i].depth};
        while (depths[0] && depths[1] && spend(self, 1) &&
               tasks[0]->calls.items[depths[0] - 1].resumes_at ==
                   tasks[1]->calls.items[depths[1] - 1].resumes_at)
            for (size_t k = 0; k < 2; k++)
                depths[k] = tl_task_frame_base(tasks[k], depths[k]) - 1;
        if (depths[0] || depths[1])
            return false;
    }
    return true;
}

/* Keeps the candidates whose top frame returns to an address; or if there are none, those whose
 * callers are not known. Returns false, and keeps all, if that would leave none. */
static bool keep_returning(const search *self, trial *state, uint64_t address)
{
    for (int takes_unknown = 0; takes_unknown < 2; takes_unknown++) {
        size_t kept = 0;
        for (size_t i = 0; i < state->count; i++) {
            candidate each = state->candidates[i];
            const tl_task *task = task_of(self, each);
            size_t base = tl_task_frame_base(task, each.depth);
            const tl_open_call *top = base ? &task->calls.items[base - 1] : NULL;
            if (takes_unknown ? !top || top->lacks_callers : top && top->resumes_at == address)
                state->candidates[kept++] = (candidate){each.index, base ? (uint32_t)base - 1 : 0};
        }
        if (kept) {
            state->count = kept;
            return true;
        }
    }
    return false;
}

static void mark_guessed(const search *self, const trial *state)
{
    for (size_t i = 0; i < state->count; i++)
        self->thread->parked.items[state->candidates[i].index]->guesses++;
}

/* A frame from before a guess may lie under the wrong calls, and so may settle a choice wrongly. */
static bool has_guessed_top(const search *self, const trial *state)
{
    size_t guessed = 0;
    for (size_t i = 0; self->may_switch && i < state->count; i++) {
        candidate each = state->candidates[i];
        const tl_task *task = task_of(self, each);
        guessed += each.depth && task->calls.items[each.depth - 1].doubts.guesses != task->guesses;
    }
    return guessed > 1;
}

static outcome take_pop(const search *self, trial *state, const tl_move *move)
{
    bool is_return = move->count == 1 && move->transfer.kind == TL_TRANSFER_RETURN;
    if (move->count <= state->frame_count) {
        state->frame_count -= (size_t)move->count;
        bool is_old = state->frame_count < state->old_frames;
        state->old_frames = TL_MIN(state->old_frames, state->frame_count);
        return is_old && is_return && state->frames[state->frame_count] != move->transfer.address
                   ? REFUTED
                   : UNSETTLED;
    }
    if (!is_return || !spend(self, state->count))
        return SETTLED;
    trial before = *state;
    if (!keep_returning(self, state, move->transfer.address))
        return REFUTED;
    if (state->count < before.count && has_guessed_top(self, &before))
        mark_guessed(self, &before);
    return are_alike(self, state) ? SETTLED : UNSETTLED;
}

/* Follows the task for as long as it runs. If it stops, `next` is the move that stops it. */
static outcome follow(search *self, trial *state)
{
    for (; self->next < self->end && spend(self, 1); self->next++) {
        const tl_move *move = self->next;
        outcome found = UNSETTLED;
        if (move->kind == TL_MOVE_TASK)
            return STOPPED;
        if (move->kind == TL_MOVE_LOSS)
            break;
        if (move->kind == TL_MOVE_PUSH && state->frame_count++ < MOST_NEW_FRAMES)
            state->frames[state->frame_count - 1] = move->resumes_at;
        else if (move->kind == TL_MOVE_POP)
            found = take_pop(self, state, move);
        if (found != UNSETTLED)
            return found;
    }
    return UNSETTLED;
}

/* Returns whether another task has stopped where this one now does, in a frame that returns to the
 * same place. */
static bool has_double(const search *self, const trial *state, uint64_t address)
{
    const tl_task_list *parked = &self->thread->parked;
    for (size_t i = 0; i < parked->count; i++) {
        const tl_open_call *top = tl_vector_last(&parked->items[i]->calls);
        if (!top || parked->items[i]->stopped_at != address)
            continue;
        if (state->frame_count && state->frames[state->frame_count - 1] == top->resumes_at)
            return true;
        for (size_t k = 0; !state->frame_count && k < state->count; k++) {
            candidate each = state->candidates[k];
            if (!spend(self, 1) ||
                (each.index != i && each.depth &&
                 task_of(self, each)->calls.items[each.depth - 1].resumes_at == top->resumes_at))
                return true;
        }
    }
    return false;
}

/* The task has stopped again before it was known. It is taken to go on at the first later change of
 * task which leads to that address, and whose returns fit. */
static outcome follow_again(search *self, trial *state)
{
    uint64_t address = self->next->resumes_at;
    if (state->frame_count > MOST_NEW_FRAMES)
        return UNSETTLED;
    const tl_move *stop = self->next;
    bool is_unsure = has_double(self, state, address);
    state->old_frames = state->frame_count;
    for (const tl_move *at = self->first; at < self->end && spend(self, 1); at++) {
        if (at->kind == TL_MOVE_LOSS)
            break;
        is_unsure |= at != stop && at->kind == TL_MOVE_TASK && at->resumes_at == address;
        if (at < stop || at->kind != TL_MOVE_TASK || at->transfer.address != address)
            continue;
        trial tried = *state;
        self->next = at + 1;
        outcome found = follow(self, &tried);
        if (found != REFUTED) {
            if (is_unsure && self->may_switch)
                mark_guessed(self, state);
            *state = tried;
            return found;
        }
    }
    return UNSETTLED;
}

/* Returns whether there were too many. The task that has just stopped always has a place. */
static bool list_candidates(const tl_followed_thread *thread, uint64_t address, trial *state)
{
    bool is_cut = false;
    for (size_t i = 0; i < thread->parked.count; i++) {
        const tl_task *task = thread->parked.items[i];
        if (task->stopped_at != address || !task->calls.count)
            continue;
        if (state->count + (i + 1 < thread->parked.count) < MOST_CANDIDATES)
            state->candidates[state->count++] =
                (candidate){(uint32_t)i, (uint32_t)task->calls.count};
        else
            is_cut = true;
    }
    return is_cut;
}

size_t tl_next_task(tl_followed_thread *thread, const tl_move *moves, size_t count)
{
    search self = {thread, moves + 1, moves + 1, moves + TL_MIN(count, TL_LOOK_AHEAD),
                   thread->handled_types & thread->switch_types};
    size_t last = thread->parked.count - 1;
    trial state = {0};
    bool is_cut = list_candidates(thread, moves->transfer.address, &state);
    if (!state.count)
        return tl_address_is_near(moves->transfer.address, moves->resumes_at) ? last : SIZE_MAX;
    outcome found = are_alike(&self, &state) ? SETTLED : follow(&self, &state);
    while (found == STOPPED)
        found = follow_again(&self, &state);
    if (state.candidates[state.count - 1].index == last && !self.may_switch)
        return last;
    if (state.count > 1 || is_cut)
        mark_guessed(&self, &state);
    return state.candidates[0].index;
}
