/* Choosing among the eras that a passage may have run in.
 *
 * The trace rules out the layouts that it disagrees with. Time then rules out more: a thread's eras
 * never go back, and those that it begins itself can begin only at its own system calls. If what
 * remains gives one result, that is the answer. Otherwise the code in question stays a gap. */
#include "outline/trials.h"

/* Code that explains this many more ranges wins against code that cannot be read. */
enum { CONVINCING_RANGES = 32, LONGEST_REACH = 64 };

/* These sets of tl_change_cause say which eras can begin between two passages. */
enum {
    BY_OTHERS = 1 << TL_CAUSE_UNKNOWN,
    BY_MAPPING = BY_OTHERS | 1 << TL_CAUSE_MAPPING,
    BY_ANYTHING = BY_MAPPING | 1 << TL_CAUSE_EXEC,
};

/* One passage among those that are known to come one after the other. */
typedef struct step {
    tl_draft_passage *passage;
    const tl_history *history;
    tl_era_span *span;
    bool follows; /* It is known to come after the step before it. */
    unsigned causes;
} step;

typedef TL_VECTOR(step) step_vector;

static void judge(tl_trial_result *result)
{
    const tl_trial_outcome *best = NULL;
    for (size_t i = 0; i < result->count; i++) {
        const tl_trial_outcome *each = &result->outcomes[i];
        if (!each->mismatches &&
            (!best || each->unmapped < best->unmapped ||
             (each->unmapped == best->unmapped && each->ranges > best->ranges)))
            best = each;
    }
    for (size_t i = 0; i < result->count; i++) {
        tl_trial_outcome *each = &result->outcomes[i];
        each->is_possible =
            !best ||
            (!each->mismatches && each->unmapped == best->unmapped &&
             (each->unread <= best->unread || each->ranges + CONVINCING_RANGES > best->ranges));
    }
}

/* Code in which every call returns wins against code that explains no more and has some that do
 * not. */
static void prefer_returning(tl_trial_result *result)
{
    const tl_trial_outcome *clean = NULL;
    for (size_t i = 0; i < result->count; i++) {
        const tl_trial_outcome *each = &result->outcomes[i];
        if (each->is_possible && !each->mismatches && !each->stray_returns &&
            (!clean || each->unread < clean->unread))
            clean = each;
    }
    for (size_t i = 0; clean && i < result->count; i++) {
        tl_trial_outcome *each = &result->outcomes[i];
        each->is_possible &= !each->stray_returns || each->unread < clean->unread;
    }
}

/* Returns what a passage gave in an era, or NULL if it was not tried. */
static const tl_trial_outcome *outcome_in(const step *at, uint32_t era)
{
    const tl_trial_result *result = at->passage->results;
    for (size_t i = 0; result && i < result->count; i++)
        if (result->outcomes[i].layout_hash == at->history->items[era].layout.hash)
            return &result->outcomes[i];
    return NULL;
}

static bool is_possible(const step *at, uint32_t era)
{
    const tl_trial_outcome *outcome = outcome_in(at, era);
    return !outcome || outcome->is_possible;
}

/* Narrows a step to the possible eras within some bounds, unless that would leave none. */
static void limit(const step *at, uint32_t first, uint32_t last)
{
    first = TL_MAX(first, at->span->first);
    last = TL_MIN(last, at->span->last);
    while (first <= last && !is_possible(at, first))
        first++;
    while (first < last && !is_possible(at, last))
        last--;
    if (first <= last)
        *at->span = (tl_era_span){first, last};
}

static bool can_begin(const step *at, uint32_t era)
{
    const tl_change *start = &at->history->items[era].start;
    return start->thread != at->passage->passage.scope.thread_id || at->causes >> start->cause & 1;
}

/* Returns the furthest era that can be reached from one, on the way between two steps. */
static uint32_t reach(const step *later, uint32_t era, bool backwards)
{
    for (int i = 0; i < LONGEST_REACH && later->causes != BY_ANYTHING; i++) {
        uint32_t boundary = backwards ? era : era + 1;
        if (!boundary || boundary >= later->history->count || !can_begin(later, boundary))
            return era;
        era = backwards ? era - 1 : era + 1;
    }
    return backwards ? 0 : UINT32_MAX;
}

static void apply_order(const step_vector *steps)
{
    for (size_t i = 1; i < steps->count; i++) {
        const step *at = &steps->items[i];
        if (at->follows)
            limit(at, at[-1].span->first, reach(at, at[-1].span->last, false));
    }
    for (size_t i = steps->count; i-- > 1;) {
        const step *at = &steps->items[i];
        if (at->follows)
            limit(at - 1, reach(at, at->span->first, true), at->span->last);
    }
}

/* If all the eras that remain give the same result, any of them will do. */
static void choose(const step *at)
{
    const tl_trial_outcome *first = outcome_in(at, at->span->first);
    const void *owner = at->history->items[at->span->first].owner;
    bool has_one_owner = true;
    for (uint32_t era = at->span->first; first && era <= at->span->last; era++) {
        const tl_trial_outcome *other = outcome_in(at, era);
        if (other->is_possible && (other->digest != first->digest || other->mismatches))
            return;
        has_one_owner &= !other->is_possible || at->history->items[era].owner == owner;
    }
    if (!first)
        return;
    at->span->last = at->span->first;
    at->passage->passage.scope.hides_program |= !has_one_owner;
}

/* Returns the causes that a passage's last system call allows. The numbers are those of arm64. */
static unsigned causes_after(const tl_draft_source *source, const tl_draft_passage *passage)
{
    enum { SHMAT = 196, MREMAP = 216, EXECVE = 221, MMAP = 222, MPROTECT = 226 };
    enum { REMAP_FILE_PAGES = 234, EXECVEAT = 281, PKEY_MPROTECT = 288 };
    if (passage->has_inner_call || !(passage->context.flags & TL_CONTEXT_HAS_LEVEL))
        return BY_ANYTHING;
    if (!passage->call_return)
        return BY_OTHERS;
    int number = tl_passage_call_number(source, passage);
    if (number < 0 || number == EXECVE || number == EXECVEAT)
        return BY_ANYTHING;
    return number == MMAP || number == MPROTECT || number == MREMAP || number == SHMAT ||
                   number == REMAP_FILE_PAGES || number == PKEY_MPROTECT
               ? BY_MAPPING
               : BY_OTHERS;
}

typedef struct settler {
    const tl_draft *draft;
    tl_layer layer;
    step_vector steps;
    bool follows; /* This and the causes are for the next step. */
    unsigned causes;
} settler;

static void add_steps(settler *self, const tl_draft_slice *slice)
{
    for (tl_draft_passage *at = tl_passages_start(slice); at < tl_passages_end(slice); at++) {
        tl_scope *scope = &at->passage.scope;
        const tl_history *history =
            tl_scope_history(self->draft->capture->tasks, scope, self->layer);
        bool is_in_kernel = tl_context_is_kernel(&at->context) && !at->is_mixed &&
                            self->draft->capture->tasks->has_kernel;
        if (!at->has_code || !history || history->count < 2 ||
            (is_in_kernel && self->layer != TL_LAYER_KERNEL))
            continue;
        if (at->results && !at->results->has_begun)
            at->results = NULL;
        if (at->results) {
            judge(at->results);
            prefer_returning(at->results);
        }
        const step *before = tl_vector_last(&self->steps);
        step added = {at, history, &scope->spans[self->layer],
                      self->follows && before && before->history == history,
                      at->has_inner_call ? BY_ANYTHING : self->causes};
        limit(&added, 0, UINT32_MAX);
        tl_vector_add(&self->steps, added);
        self->follows = true;
        self->causes =
            self->layer == TL_LAYER_PROCESS ? causes_after(slice->source, at) : BY_ANYTHING;
    }
}

/* All cores run one kernel, but only the passages of one core are surely in order. */
static void list_by_core(settler *self)
{
    for (size_t i = 0; i < self->draft->capture->sources.count; i++) {
        const tl_draft_source *source = &self->draft->sources[i];
        self->follows = false;
        for (size_t k = 0; k < source->slices.count; k++)
            add_steps(self, &source->slices.items[k]);
    }
}

static void list_by_thread(settler *self)
{
    tl_draft_slice *const *slices = self->draft->by_thread.items;
    for (size_t i = 0; i < self->draft->by_thread.count; i++) {
        const tl_draft_slice *slice = slices[i];
        const tl_draft_slice *before = i ? slices[i - 1] : NULL;
        self->follows &= before && before->thread == slice->thread &&
                         (before->source == slice->source || !slice->slice.is_unordered);
        /* Where trace of the thread may be missing, so may any system call. */
        if (!self->follows || slice->slice.is_unordered || slice->losses != before->losses)
            self->causes = BY_ANYTHING;
        add_steps(self, slice);
    }
}

int tl_draft_settle(tl_draft *draft, tl_layer layer)
{
    for (size_t i = 0; i < draft->capture->sources.count; i++) {
        int status = tl_trials_run(draft, &draft->sources[i], layer);
        if (status != TL_OK)
            return status;
    }
    settler self = {draft, layer, .causes = BY_ANYTHING};
    (layer == TL_LAYER_KERNEL ? list_by_core : list_by_thread)(&self);
    apply_order(&self.steps);
    apply_order(&self.steps);
    for (size_t i = 0; i < self.steps.count; i++)
        choose(&self.steps.items[i]);
    draft->pool.failed |= self.steps.failed;
    tl_vector_release(&self.steps);
    return TL_OK;
}
