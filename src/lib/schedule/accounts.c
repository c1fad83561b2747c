#include "schedule/accounts.h"

/* What an account pays for each unlikely event. */
enum {
    COST_UNKNOWN_CALLER = 1, /* A task returns below its known frames. */
    COST_NEAR = 1,           /* It goes on beside the instruction at which it stopped. */
    COST_UNKNOWN_STOP = 2,
    COST_OTHER_LABEL = 2, /* A watch can be late, or lose a write unnoticed. */
    COST_START = 2,       /* A task starts. */
    COST_UNSEEN = 3,      /* One goes on that stopped before the epoch began. */
    COST_WRONG_RETURN = 6,
    COST_STRANGER = 8, /* One goes on that cannot have stopped unseen. */
    COST_NEVER = 1 << 16,
};

/* These bound the work. An unseen task is suspected where another fits only early in an epoch. */
enum { MOST_EXCESS = 3, MOST_BEHIND = 32, MOST_CHOICES = 1 << 14, SUSPECTED_SLICES = 64 };
enum { MOST_SEARCHED_FRAMES = 64, NEW_TASK = TL_MOST_WAITING };

/* A way to go on with an account. */
typedef struct tl_account_offer {
    uint32_t cost;
    uint32_t account;
    uint32_t task;
    uint32_t stack; /* This is what is left after the slice's returns. */
    uint64_t outermost;
} offer;

static tl_pool *pool_of(const tl_accounts *self)
{
    return self->slicer->roster->pool;
}

void tl_accounts_release(tl_accounts *self)
{
    tl_table_release(&self->link_index);
    tl_vector_release(&self->choices);
    tl_vector_release(&self->offers);
    free(self->now);
    free(self->next);
}

static uint32_t push(tl_accounts *self, uint32_t below, uint64_t address)
{
    tl_table_slot *slot = tl_table_slot_for(&self->link_index, TL_KEY(below, address));
    pool_of(self)->failed |= !slot;
    if (slot && !slot->number &&
        tl_pool_add(pool_of(self), &self->paths->links, (tl_stack_link){address, below, 0}))
        slot->number = self->paths->links.count - 1;
    return slot ? (uint32_t)slot->number : 0;
}

/* Follows a slice's returns, and adds their cost. A return that fits no frame leaves one. */
static void take_returns(const tl_accounts *self, const tl_task_slice *slice, offer *to)
{
    const tl_stack_link *links = self->paths->links.items;
    const uint64_t *returns = self->slicer->addresses.items;
    uint32_t cost = 0;
    for (size_t i = slice->first_address, end = i + slice->returns; i < end; i++) {
        if (!to->stack) {
            to->outermost = returns[end - 1];
            cost = TL_MAX(cost, (uint32_t)COST_UNKNOWN_CALLER);
            break;
        }
        uint32_t at = to->stack;
        for (size_t k = 0; at && links[at].address != returns[i]; k++)
            at = k < MOST_SEARCHED_FRAMES ? links[at].below : 0;
        cost = at == to->stack ? cost : COST_WRONG_RETURN;
        to->stack = links[at ? at : to->stack].below;
    }
    to->cost += cost;
}

static uint32_t cost_of_resuming(const tl_accounts *self, const tl_task_slice *slice,
                                 tl_waiting_task task, bool ran_last)
{
    uint64_t stop = self->paths->links.items[task.stack].address;
    bool is_other = task.label && slice->label && task.label != slice->label;
    uint32_t cost = !is_other ? 0 : slice->label & TL_LABEL_CONTEXT ? COST_NEVER : COST_OTHER_LABEL;
    if (stop == slice->resumes_at || (!stop && ran_last))
        return cost;
    if (!stop)
        return cost + COST_UNKNOWN_STOP;
    return ran_last && tl_address_is_near(stop, slice->resumes_at) ? cost + COST_NEAR : COST_NEVER;
}

static bool starts_function(const tl_accounts *self, const tl_task_slice *slice)
{
    return tl_roster_function(self->slicer->roster, slice->resumes_at) == slice->resumes_at;
}

static void drop_worse_offers(tl_accounts *self, size_t first, uint32_t most)
{
    size_t kept = first;
    for (size_t i = first; i < self->offers.count && kept - first <= TL_MOST_ACCOUNTS; i++)
        if (self->offers.items[i].cost <= most)
            self->offers.items[kept++] = self->offers.items[i];
    self->offers.count = kept;
}

static void add_offers(tl_accounts *self, uint32_t index, const tl_task_slice *slice)
{
    const tl_account *account = &self->now[index];
    size_t first = self->offers.count;
    uint32_t least = COST_NEVER;
    for (uint32_t i = (uint32_t)account->count; i-- > 0;) {
        tl_waiting_task task = account->tasks[i];
        offer found = {cost_of_resuming(self, slice, task, i + 1 == account->count), index, i,
                       self->paths->links.items[task.stack].below, 0};
        if (found.cost >= COST_NEVER)
            continue;
        take_returns(self, slice, &found);
        least = TL_MIN(least, found.cost);
        tl_vector_add(&self->offers, found);
    }
    drop_worse_offers(self, first, least ? least + MOST_EXCESS : 0);

    size_t age = (size_t)(slice - self->slicer->slices.items) - self->epoch_start;
    if (least || (self->may_miss_tasks && age < SUSPECTED_SLICES && !slice->label)) {
        offer added = {0, index, NEW_TASK, 0, 0};
        take_returns(self, slice, &added);
        added.cost = starts_function(self, slice) && !slice->returns ? COST_START
                     : self->may_miss_tasks                          ? COST_UNSEEN
                                                                     : COST_STRANGER;
        tl_vector_add(&self->offers, added);
    }
    for (size_t i = first; i < self->offers.count; i++)
        self->offers.items[i].cost += account->cost;
}

static int by_cost(const void *one, const void *other)
{
    const offer *a = one;
    const offer *b = other;
    int order = TL_COMPARE(a->cost, b->cost);
    order = order ? order : TL_COMPARE(a->account, b->account);
    return order ? order : TL_COMPARE(a->task, b->task);
}

static uint64_t hash_of(tl_waiting_task task)
{
    return task.stack ? tl_hash(tl_hash(1, task.stack), task.label) : 0;
}

static bool are_equal(tl_waiting_task one, tl_waiting_task other)
{
    return one.stack == other.stack && one.label == other.label;
}

static void add_rival(tl_accounts *self, const tl_account *account, tl_choice rival)
{
    rival.rival = self->choices.items[account->choice - 1].rival;
    if (tl_vector_add(&self->choices, rival))
        self->choices.items[account->choice - 1].rival = (uint32_t)self->choices.count;
}

static tl_choice choice_of(tl_accounts *self, const offer *taken, size_t index)
{
    const tl_task_slice *slice = &self->slicer->slices.items[index];
    const tl_account *account = &self->now[taken->account];
    tl_waiting_task from =
        taken->task == NEW_TASK ? (tl_waiting_task){0} : account->tasks[taken->task];
    uint32_t stack = taken->stack;
    for (size_t i = 0; i < slice->calls; i++)
        stack = push(self, stack,
                     self->slicer->addresses.items[slice->first_address + slice->returns + i]);
    tl_waiting_task to = {push(self, stack, slice->stops_at),
                          from.label ? from.label : slice->label};
    return (tl_choice){index, from, to, taken->outermost, .earlier = account->choice};
}

/* Adds the account that an offer leads to, unless one of the `count` so far has the same tasks. */
static bool accept(tl_accounts *self, const offer *taken, size_t slice, size_t count)
{
    const tl_account *old = &self->now[taken->account];
    tl_choice choice = choice_of(self, taken, slice);
    size_t removed = taken->task != NEW_TASK ? taken->task : old->count < NEW_TASK ? old->count : 0;
    uint64_t hash =
        old->hash + hash_of(choice.to) - (removed < old->count ? hash_of(old->tasks[removed]) : 0);
    uint32_t cost = taken->cost - self->offers.items->cost;
    for (const tl_account *other = self->next; other < self->next + count; other++) {
        if (other->hash != hash)
            continue;
        if (other->cost == cost)
            add_rival(self, other, choice);
        return false;
    }
    if (count == TL_MOST_ACCOUNTS && !cost)
        add_rival(self, self->next, choice);
    if (count == TL_MOST_ACCOUNTS || (cost && old->behind >= MOST_BEHIND) ||
        !tl_vector_add(&self->choices, choice))
        return false;
    tl_account *added = &self->next[count];
    added->hash = hash;
    added->cost = cost;
    added->behind = cost ? old->behind + 1 : 0;
    added->choice = (uint32_t)self->choices.count;
    added->count = 0;
    for (size_t i = 0; i < old->count; i++)
        if (i != removed)
            added->tasks[added->count++] = old->tasks[i];
    added->tasks[added->count++] = choice.to;
    return true;
}

/* A choice is a guess if an account that costs as little has another for its slice. */
static void mark_guesses(tl_accounts *self)
{
    tl_choice *choices = self->choices.items;
    for (size_t i = 0; i < self->count && !self->now[i].cost; i++)
        choices[self->now[i].choice - 1].is_possible = true;
    uint32_t kept = self->now->choice;
    for (size_t i = self->choices.count; i-- > 0;) {
        if (choices[i].slice != choices[kept - 1].slice)
            kept = choices[kept - 1].earlier;
        for (size_t at = choices[i].is_possible ? i + 1 : 0; at; at = choices[at - 1].rival) {
            choices[kept - 1].is_guessed |=
                !are_equal(choices[kept - 1].from, choices[at - 1].from);
            if (choices[at - 1].earlier)
                choices[choices[at - 1].earlier - 1].is_possible = true;
        }
    }
}

void tl_accounts_settle(tl_accounts *self)
{
    if (!self->now || !self->choices.count || pool_of(self)->failed)
        return;
    tl_choice *choices = self->choices.items;
    mark_guesses(self);
    /* The links are turned round, so that the choices can be taken in order. */
    uint32_t first = 0;
    for (uint32_t at = self->now->choice, earlier; at; first = at, at = earlier) {
        earlier = choices[at - 1].earlier;
        choices[at - 1].earlier = first;
    }
    for (uint32_t at = first; at; at = choices[at - 1].earlier)
        self->settle(self->user, &choices[at - 1]);
    self->now->choice = 0;
    self->choices.count = 0;
    self->count = 1;
}

/* Returns false without memory. */
static bool begin_epoch(tl_accounts *self, size_t slice)
{
    tl_accounts_settle(self);
    if (!self->now) {
        self->now = malloc(TL_MOST_ACCOUNTS * sizeof *self->now);
        self->next = malloc(TL_MOST_ACCOUNTS * sizeof *self->next);
        tl_pool_add(pool_of(self), &self->paths->links, (tl_stack_link){0});
    }
    if (!self->now || !self->next || pool_of(self)->failed)
        return false;
    memset(self->now, 0, offsetof(tl_account, tasks));
    self->count = 1;
    self->epoch_start = slice;
    self->may_miss_tasks =
        !tl_roster_is_reset(self->slicer->roster, self->slicer->slices.items[slice].resumes_at);
    return true;
}

void tl_accounts_add(tl_accounts *self, size_t index)
{
    const tl_task_slice *slice = &self->slicer->slices.items[index];
    if ((slice->follows_loss || !self->now) && !begin_epoch(self, index)) {
        pool_of(self)->failed = true;
        return;
    }
    self->offers.count = 0;
    for (uint32_t i = 0; i < self->count; i++)
        add_offers(self, i, slice);
    tl_vector_sort(&self->offers, by_cost);
    size_t count = 0;
    for (size_t i = 0; i < self->offers.count && !pool_of(self)->failed &&
                       self->offers.items[i].cost <= self->offers.items->cost + MOST_EXCESS;
         i++)
        count += accept(self, &self->offers.items[i], index, count);
    pool_of(self)->failed |= self->offers.failed || self->choices.failed;
    tl_account *old = self->now;
    self->now = self->next;
    self->next = old;
    self->count = count;
    if (count == 1 || self->choices.count > MOST_CHOICES)
        tl_accounts_settle(self);
}
