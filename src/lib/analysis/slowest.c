#include "analysis/slowest.h"

/* The costs of a class have this many leading bits in common. */
enum { CLASS_BITS = 6 };

/* The sum of one cause over a class. That of a function's own code also counts the class's calls.
 */
typedef struct tl_class_share {
    uint64_t class;
    tl_cause cause;
} class_share;

void tl_slowest_release(tl_slowest *self)
{
    for (size_t i = 0; i < self->count; i++)
        tl_vector_release(&self->calls[i].causes);
    tl_vector_release(&self->sums);
    tl_vector_release(&self->latest);
    tl_table_release(&self->by_class);
}

static uint64_t class_of(uint64_t cost)
{
    int dropped = 64 - __builtin_clzll(cost | 1) - CLASS_BITS;
    return dropped > 0 ? cost >> dropped << dropped : cost;
}

static tl_key key_of(uint64_t class, const tl_cause *cause)
{
    return TL_KEY(class, (uintptr_t)cause->function, (uint64_t)cause->kind << 8 | cause->exception);
}

/* What the shares leave of the call's own cost is its code's, and the rest is a wait. */
static void list_causes(tl_slowest *self, const tl_call *call, const tl_call_shares *shares)
{
    uint64_t own = tl_cost_in(call->own, self->unit);
    uint64_t other = tl_cost_in(call->elapsed, self->unit) - own;
    self->latest.count = 0;
    for (size_t i = 0; i < shares->count; i++) {
        const tl_call_share *share = &shares->items[i];
        uint64_t *left = share->kind == TL_CAUSE_INTERRUPT ? &other : &own;
        uint64_t cost = TL_MIN(tl_cost_in(share->cost, self->unit), *left);
        *left -= cost;
        tl_vector_add(&self->latest, (tl_cause){share->kind, share->function, share->exception,
                                                share->calls, .cost = cost});
    }
    tl_vector_add(&self->latest, (tl_cause){TL_CAUSE_SELF, .calls = 1, .cost = own});
    if (other)
        tl_vector_add(&self->latest, (tl_cause){TL_CAUSE_WAIT, .cost = other});
}

static bool add_to_class(tl_slowest *self, uint64_t class, const tl_cause *cause)
{
    tl_table_slot *slot = tl_table_slot_for(&self->by_class, key_of(class, cause));
    if (slot && slot->number) {
        self->sums.items[slot->number - 1].cause.calls += cause->calls;
        self->sums.items[slot->number - 1].cause.cost += cause->cost;
    } else if (slot && tl_vector_add(&self->sums, (class_share){class, *cause})) {
        slot->number = self->sums.count;
    }
    return slot && slot->number;
}

static bool is_slower(const tl_slowest *self, const tl_call *call, size_t order,
                      const tl_slow_call *than)
{
    uint64_t own = tl_cost_in(call->elapsed, self->unit);
    uint64_t other = tl_cost_in(than->call.elapsed, self->unit);
    if (own != other)
        return own > other;
    if (call->start != than->call.start)
        return call->start < than->call.start;
    return order != than->order ? order < than->order : call->depth < than->call.depth;
}

bool tl_slowest_add(tl_slowest *self, const tl_call *call, size_t order,
                    const tl_call_shares *shares)
{
    uint64_t class = class_of(tl_cost_in(call->elapsed, self->unit));
    list_causes(self, call, shares);
    if (self->latest.failed)
        return false;
    for (size_t i = 0; i < self->latest.count; i++)
        if (!add_to_class(self, class, &self->latest.items[i]))
            return false;
    size_t place = self->count;
    while (place && is_slower(self, call, order, &self->calls[place - 1]))
        place--;
    if (place == TL_SLOWEST_CALLS)
        return true;
    self->count += self->count < TL_SLOWEST_CALLS;
    tl_causes spare = self->calls[self->count - 1].causes;
    memmove(self->calls + place + 1, self->calls + place,
            (self->count - 1 - place) * sizeof *self->calls);
    self->calls[place] = (tl_slow_call){*call, order, self->latest};
    self->latest = spare;
    return true;
}

static int by_excess(const void *one, const void *other)
{
    const tl_cause *a = one;
    const tl_cause *b = other;
    int order = TL_COMPARE((int64_t)(b->cost - b->usual_cost), (int64_t)(a->cost - a->usual_cost));
    order = order ? order : TL_COMPARE(b->cost, a->cost);
    order = order ? order : TL_COMPARE(a->kind, b->kind);
    order = order ? order : TL_COMPARE(a->exception, b->exception);
    if (order || !a->function || !b->function)
        return order;
    order = strcmp(a->function->name, b->function->name);
    return order ? order : TL_COMPARE(a->function->address, b->function->address);
}

static void add_usual(tl_causes *causes, const tl_cause *sum, uint64_t calls)
{
    size_t i = 0;
    while (i < causes->count &&
           (causes->items[i].function != sum->function || causes->items[i].kind != sum->kind ||
            causes->items[i].exception != sum->exception))
        i++;
    if (i == causes->count &&
        !tl_vector_add(causes, (tl_cause){sum->kind, sum->function, .exception = sum->exception}))
        return;
    causes->items[i].usual_calls = (double)sum->calls / (double)calls;
    causes->items[i].usual_cost = (sum->cost + calls / 2) / calls;
}

bool tl_slowest_finish(tl_slowest *self, uint64_t median)
{
    uint64_t class = class_of(median);
    uint64_t own =
        tl_table_number(&self->by_class, key_of(class, &(tl_cause){.kind = TL_CAUSE_SELF}));
    for (size_t i = 0; own && i < self->count; i++) {
        tl_causes *causes = &self->calls[i].causes;
        for (size_t k = 0; k < self->sums.count; k++)
            if (self->sums.items[k].class == class)
                add_usual(causes, &self->sums.items[k].cause,
                          self->sums.items[own - 1].cause.calls);
        tl_vector_sort(causes, by_excess);
        if (causes->failed)
            return false;
    }
    return true;
}
