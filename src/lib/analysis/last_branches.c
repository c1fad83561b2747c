#include "analysis/last_branches.h"

#include "array.h"

enum { LONGEST_LOOP = 8 };

static tl_taken_branch *latest(tl_last_branches *self, uint64_t age)
{
    return &self->ring[(self->count - 1 - age) % TL_KEPT_BRANCHES];
}

static bool is_same(const tl_taken_branch *one, const tl_taken_branch *other)
{
    return one->from.address == other->from.address && one->to.address == other->to.address &&
           one->kind == other->kind && one->exception == other->exception;
}

static void append(tl_last_branches *self, tl_taken_branch branch)
{
    branch.loop_length = 0;
    branch.turns = 0;
    self->ring[self->count++ % TL_KEPT_BRANCHES] = branch;
    self->unfolded++;
}

/* The turn that was begun is no whole one, so its branches follow the loop. */
static void leave_loop(tl_last_branches *self)
{
    unsigned length = latest(self, 0)->loop_length;
    for (; self->matched; self->matched--)
        append(self, *latest(self, length - 1));
}

static void fold(tl_last_branches *self)
{
    for (unsigned length = 1; length <= LONGEST_LOOP && length <= self->unfolded / 2; length++) {
        unsigned age = 0;
        while (age < length && is_same(latest(self, age), latest(self, age + length)))
            age++;
        if (age < length)
            continue;
        self->count -= length;
        self->unfolded = 0;
        latest(self, 0)->loop_length = length;
        latest(self, 0)->turns = 2;
    }
}

static void add_branch(tl_last_branches *self, tl_taken_branch branch)
{
    tl_taken_branch *last = latest(self, 0);
    if (last->loop_length &&
        is_same(&branch, latest(self, last->loop_length - 1 - self->matched))) {
        self->matched = (self->matched + 1) % last->loop_length;
        last->turns += !self->matched;
        return;
    }
    leave_loop(self);
    append(self, branch);
    fold(self);
}

static void add_gap(tl_last_branches *self)
{
    if (!self->count || self->matched || latest(self, 0)->kind != TL_BRANCH_GAP)
        add_branch(self, (tl_taken_branch){.kind = TL_BRANCH_GAP});
}

/* Execution has come to a place, which may not be known. */
static void arrive(tl_last_branches *self, tl_code_point place)
{
    self->pending.to = place;
    if (self->has_pending)
        add_branch(self, self->pending);
    if (self->missing.is_known && self->missing.address != place.address)
        add_gap(self);
    self->has_pending = self->missing.is_known = false;
}

static tl_code_point point_at(const tl_origin *origin, uint64_t address)
{
    return (tl_code_point){address, tl_origin_code_file(origin, address), true};
}

static void add_range(tl_last_branches *self, const tl_origin *origin, const tl_range *range)
{
    if (self->has_pending || self->missing.is_known)
        arrive(self, point_at(origin, range->start));
    self->isa = range->isa;
    self->has_pending = range->flags & TL_RANGE_TAKEN && (range->waypoint == TL_WAYPOINT_DIRECT ||
                                                          range->waypoint == TL_WAYPOINT_INDIRECT);
    uint8_t size = range->flags & TL_INSTRUCTION_NARROW ? 2 : 4;
    if (self->has_pending)
        self->pending = (tl_taken_branch){range->flags & TL_INSTRUCTION_CALL     ? TL_BRANCH_CALL
                                          : range->flags & TL_INSTRUCTION_RETURN ? TL_BRANCH_RETURN
                                                                                 : TL_BRANCH_JUMP,
                                          point_at(origin, range->end - size), .size = size};
}

static void add_exception(tl_last_branches *self, const tl_origin *origin,
                          const tl_exception *exception)
{
    const uint64_t tail_chain = 0xfffffffe;
    tl_code_point from = {0};
    bool follows_return = self->has_pending && self->pending.kind == TL_BRANCH_EXCEPTION_RETURN;
    if (exception->flags & TL_EXCEPTION_HAS_RETURN &&
        !(follows_return && exception->return_address == tail_chain))
        from = point_at(origin, exception->return_address);
    /* In a tail chain, one handler's return leads straight into the next. */
    if (follows_return && !from.is_known)
        from = self->pending.from;
    else
        arrive(self, from);
    self->has_pending = exception->type != TL_EXCEPTION_DEBUG_HALT;
    self->pending = (tl_taken_branch){TL_BRANCH_EXCEPTION, from, .exception = exception->type,
                                      .interrupt = exception->interrupt};
}

void tl_last_branches_add(tl_last_branches *self, const tl_origin *origin,
                          const tl_element *element)
{
    if (element->kind == TL_ELEMENT_RANGE) {
        add_range(self, origin, &element->range);
    } else if (element->kind == TL_ELEMENT_EXCEPTION) {
        add_exception(self, origin, &element->exception);
    } else if (element->kind == TL_ELEMENT_EXCEPTION_RETURN) {
        self->pending.kind = TL_BRANCH_EXCEPTION_RETURN;
    } else if (element->kind == TL_ELEMENT_GAP && element->gap.reason == TL_GAP_MISSING_CODE) {
        tl_code_point place = point_at(origin, element->gap.address);
        arrive(self, place);
        self->missing = place;
    } else if (element->kind == TL_ELEMENT_GAP || element->kind == TL_ELEMENT_TRACE_ON ||
               element->kind == TL_ELEMENT_UNTRACED) {
        arrive(self, (tl_code_point){0});
        if (self->count)
            add_gap(self);
    }
}

size_t tl_last_branches_copy(const tl_last_branches *branches,
                             tl_taken_branch copy[TL_SHOWN_BRANCHES])
{
    tl_last_branches self = *branches;
    leave_loop(&self);
    size_t count = 0;
    while (count < self.count) {
        size_t length = TL_MAX(latest(&self, count)->loop_length, 1);
        if (count + length > TL_SHOWN_BRANCHES)
            break;
        count += length;
    }
    for (size_t i = 0; i < count; i++)
        copy[i] = *latest(&self, count - 1 - i);
    return count;
}
