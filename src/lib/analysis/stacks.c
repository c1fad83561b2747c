#include "analysis/stacks.h"

void tl_parking_release(tl_parking *parking)
{
    for (size_t i = 0; i < parking->count; i++)
        free(parking->stacks[i]);
}

static tl_routine *routine_at(const tl_stacks *self, size_t index)
{
    return self->now.frames[index].routine;
}

static bool is_entry(const tl_routine *routine, uint64_t linked)
{
    return routine->symbol && routine->symbol->start == linked;
}

static void mark(tl_stacks *self, tl_mark_kind kind, tl_routine *routine)
{
    if (routine && !routine->name_index)
        routine->name_index = tl_timeline_name(self->timeline, routine->function.name);
    if (routine)
        tl_timeline_add(self->timeline, self->track, kind, self->position, routine->name_index, 0);
}

static inline void pop_to(tl_stacks *self, size_t depth)
{
    for (size_t i = self->now.depth; self->timeline && i > depth; i--)
        mark(self, TL_MARK_END, routine_at(self, i - 1));
    self->now.depth = depth;
}

static inline uint32_t top_node(const tl_stacks *self)
{
    return self->now.depth ? self->now.frames[self->now.depth - 1].node : 0;
}

static inline void push_node(tl_stacks *self, tl_frame frame)
{
    if (self->now.depth == TL_MOST_FRAMES)
        pop_to(self, TL_MOST_FRAMES - 1);
    self->now.frames[self->now.depth++] = frame;
    if (self->timeline)
        mark(self, TL_MARK_BEGIN, frame.routine);
}

static void push(tl_stacks *self, tl_routine *routine, uint64_t resumes_at, bool is_handler)
{
    push_node(self, (tl_frame){resumes_at, routine,
                               tl_tree_child(self->tree, top_node(self), routine), is_handler});
}

static void replace_top(tl_stacks *self, tl_routine *routine)
{
    tl_frame old = self->now.depth ? self->now.frames[self->now.depth - 1] : (tl_frame){0};
    if (self->now.depth && routine_at(self, self->now.depth - 1) == routine)
        return;
    pop_to(self, self->now.depth - (self->now.depth > 0));
    push(self, routine, old.resumes_at, old.is_handler);
}

static inline bool return_to(tl_stacks *self, uint64_t address, tl_routine *routine)
{
    for (size_t i = self->now.depth; i-- > 1;) {
        if (self->now.frames[i].resumes_at == address) {
            pop_to(self, i);
            if (routine_at(self, i - 1) != routine)
                replace_top(self, routine);
            return true;
        }
    }
    return false;
}

/* Returns the depth at which the function is on top, or 0. */
static size_t find_frame(const tl_stacks *self, const tl_routine *routine)
{
    size_t depth = self->now.depth;
    while (depth && routine_at(self, depth - 1) != routine)
        depth--;
    return depth;
}

static bool unwind_to(tl_stacks *self, const tl_routine *routine)
{
    size_t depth = find_frame(self, routine);
    if (depth)
        pop_to(self, depth);
    return depth;
}

static void copy_stack(tl_stack *to, const tl_stack *from)
{
    memcpy(to, from, offsetof(tl_stack, frames) + from->depth * sizeof *from->frames);
}

static tl_stack *take_parked(tl_parking *parking, size_t index)
{
    tl_stack *taken = parking->stacks[index];
    for (parking->count--; index < parking->count; index++)
        parking->stacks[index] = parking->stacks[index + 1];
    return taken;
}

static void park(tl_stacks *self, size_t depth, uint64_t resumes_at)
{
    tl_parking *parking = self->parking;
    tl_stack *place = !depth                             ? NULL
                      : parking->count == TL_MOST_PARKED ? take_parked(parking, 0)
                                                         : malloc(sizeof *place);
    self->tree->failed |= depth && !place;
    if (place) {
        copy_stack(place, &self->now);
        place->depth = depth;
        place->resumes_at = resumes_at;
        place->owner = self;
        parking->stacks[parking->count++] = place;
    }
    pop_to(self, 0);
}

/* Takes the thread's latest stack that stopped at this address, or that stopped in mid-run here. */
static bool unpark(tl_stacks *self, uint64_t address)
{
    for (size_t i = self->parking->count; i-- > 0;) {
        const tl_stack *found = self->parking->stacks[i];
        bool same_thread =
            found->thread == self->now.thread && (found->thread || found->owner == self);
        if (!same_thread ||
            (found->resumes_at != address && (found->resumes_at || !self->switched)))
            continue;
        pop_to(self, 0);
        for (size_t k = 0; k < found->depth; k++)
            push_node(self, found->frames[k]);
        self->now.call_returns_to = found->call_returns_to;
        free(take_parked(self->parking, i));
        return true;
    }
    return false;
}

/* Execution goes on somewhere that no call or jump explains. */
static void resume(tl_stacks *self, uint64_t address, tl_routine *routine, bool at_entry)
{
    if (return_to(self, address, routine))
        return;
    /* Code with no symbols may call back. */
    bool called = at_entry && self->now.depth &&
                  (self->now.call_returns_to || !routine_at(self, self->now.depth - 1)->symbol);
    /* A handler that returns elsewhere has switched tasks. */
    for (size_t i = self->now.depth; i-- > 1 && !called;) {
        if (!self->now.frames[i].is_handler)
            continue;
        if (find_frame(self, routine) > i) {
            unwind_to(self, routine);
            return;
        }
        park(self, i, self->now.frames[i].resumes_at);
        break;
    }
    if (unpark(self, address))
        called = at_entry && self->now.call_returns_to;
    if (called) {
        push(self, routine, self->now.call_returns_to, false);
    } else if (!unwind_to(self, routine)) {
        pop_to(self, 0);
        push(self, routine, 0, false);
    }
}

static void arrive(tl_stacks *self, const tl_run *run)
{
    const tl_part *first = run->total->parts;
    uint64_t address = run->start.address;
    bool in_handler = self->interrupted && address != self->now.resumes_at && self->now.depth;
    if (in_handler && !return_to(self, address, first->routine))
        push(self, first->routine, self->now.resumes_at, true);
    else if (!in_handler && !(self->interrupted && self->now.depth))
        resume(self, address, first->routine, is_entry(first->routine, first->start));
    self->adrift = self->interrupted = self->switched = false;
}

static inline void tell_meters(tl_stacks *self, uint32_t node, uint64_t position)
{
    if (self->cycles.readings.size)
        tl_meter_visit(&self->cycles, node, position);
    if (self->time.readings.size)
        tl_meter_visit(&self->time, node, position);
}

static void spend(tl_stacks *self, uint64_t instructions)
{
    self->tree->nodes[top_node(self)].own.instructions += instructions;
    self->position += instructions;
    tell_meters(self, top_node(self), self->position);
}

static inline void leave(tl_stacks *self, const tl_run *run)
{
    const tl_run_total *total = run->total;
    tl_routine *routine = total->next_routine;
    if (total->branches && total->flags & TL_INSTRUCTION_CALL) {
        push(self, routine, run->end, false);
        self->tree->nodes[top_node(self)].calls += tl_run_total_calls(total);
    } else if (total->branches &&
               total->flags & (TL_INSTRUCTION_RETURN | TL_INSTRUCTION_EXCEPTION_RETURN)) {
        if (!return_to(self, run->next.address, routine))
            resume(self, run->next.address, routine, false);
    } else if (routine != total->parts[total->part_count - 1].routine) {
        bool may_unwind =
            total->waypoint == TL_WAYPOINT_INDIRECT && !is_entry(routine, total->next);
        if (!may_unwind ||
            !(return_to(self, run->next.address, routine) || unwind_to(self, routine)))
            replace_top(self, routine);
    }
}

void tl_stacks_run(tl_stacks *self, const tl_run *run, uint64_t instructions)
{
    const tl_run_total *total = run->total;
    if (self->adrift || !self->now.depth)
        arrive(self, run);
    if (routine_at(self, self->now.depth - 1) != total->parts->routine)
        replace_top(self, total->parts->routine);
    spend(self, instructions - run->instructions + total->parts->instructions);
    for (size_t i = 1; i < total->part_count; i++) {
        replace_top(self, total->parts[i].routine);
        spend(self, total->parts[i].instructions);
    }
    self->adrift = !total->next_routine;
    self->now.call_returns_to =
        self->adrift && total->branches && total->flags & TL_INSTRUCTION_CALL ? run->end : 0;
    if (total->next_routine)
        leave(self, run);
}

tl_step tl_step_of(const tl_run *run)
{
    const tl_run_total *total = run->total;
    tl_routine *next = total->next_routine;
    unsigned flags = total->branches ? total->flags : 0;
    tl_step_kind kind = flags & TL_INSTRUCTION_CALL ? TL_STEP_CALL
                        : flags & TL_STACK_FLAGS    ? TL_STEP_RETURN
                                                    : TL_STEP_JUMP;
    bool plain = total->part_count == 1 && next &&
                 (kind != TL_STEP_JUMP || next == total->parts->routine ||
                  total->waypoint != TL_WAYPOINT_INDIRECT || is_entry(next, total->next));
    return (tl_step){plain ? total->parts->routine : NULL,
                     next,
                     kind == TL_STEP_CALL ? run->end : run->next.address,
                     {{UINT32_MAX, 0}, {UINT32_MAX, 0}},
                     kind,
                     tl_run_total_calls(total)};
}

static inline uint32_t child_of(tl_tree *tree, tl_step *step, uint32_t parent)
{
    if (__builtin_expect(step->cached[0].parent != parent, 0)) {
        tl_step_link older = step->cached[1];
        step->cached[1] = step->cached[0];
        step->cached[0] =
            older.parent == parent
                ? older
                : (tl_step_link){parent, tl_tree_child(tree, parent, step->next_routine)};
    }
    return step->cached[0].child;
}

static inline __attribute__((always_inline)) const tl_turn *
take_steps(tl_stacks *self, tl_step *steps, const tl_turn *turn, const tl_turn *end,
           const bool metered)
{
    tl_tree *tree = self->tree;
    tl_frame *const bottom = self->now.frames;
    tl_frame *top = bottom + self->now.depth - 1;
    uint64_t position = self->position;
    for (; turn < end && turn->run < TL_TURN_NOTICE; turn++) {
        tl_step *step = &steps[turn->run];
        uint32_t node = top->node;
        if (top->routine != step->routine)
            break;
        if (step->kind == TL_STEP_RETURN) {
            if (top == bottom || top->resumes_at != step->resumes_at ||
                top[-1].routine != step->next_routine)
                break;
            top--;
        } else if (step->kind == TL_STEP_CALL) {
            if (top == bottom + TL_MOST_FRAMES - 1)
                break;
            *++top =
                (tl_frame){step->resumes_at, step->next_routine, child_of(tree, step, node), false};
            tree->nodes[top->node].calls += step->calls;
        } else if (step->next_routine != step->routine) {
            top->node = child_of(tree, step, top == bottom ? 0 : top[-1].node);
            top->routine = step->next_routine;
        }
        tree->nodes[node].own.instructions += turn->instructions;
        position += turn->instructions;
        if (metered)
            tell_meters(self, node, position);
    }
    self->now.depth = (size_t)(top + 1 - bottom);
    self->position = position;
    return turn;
}

const tl_turn *tl_stacks_steps(tl_stacks *self, tl_step *steps, const tl_turn *turn,
                               const tl_turn *end)
{
    if (self->timeline || self->adrift || !self->now.depth)
        return turn;
    return self->cycles.readings.size || self->time.readings.size
               ? take_steps(self, steps, turn, end, true)
               : take_steps(self, steps, turn, end, false);
}

void tl_stacks_stay(tl_stacks *self, uint64_t instructions)
{
    if (instructions)
        spend(self, instructions);
}

void tl_stacks_exception(tl_stacks *self, const tl_exception *exception)
{
    /* Of exceptions in a row, the first says where the interrupted code goes on. */
    if (!self->interrupted)
        self->now.resumes_at = exception->return_address;
    /* One that follows a handler's return at once, with no address, takes over that handler's
     * place. */
    if (!exception->return_address && !self->interrupted && self->now.depth > 1 &&
        self->now.frames[self->now.depth - 1].is_handler && self->adrift) {
        self->now.resumes_at = self->now.frames[self->now.depth - 1].resumes_at;
        pop_to(self, self->now.depth - 1);
    }
    self->adrift = self->interrupted = true;
    if (self->timeline)
        tl_timeline_add(self->timeline, self->track, TL_MARK_INSTANT, self->position,
                        tl_timeline_name(self->timeline, tl_exception_type_name(exception->type)),
                        0);
}

void tl_stacks_switch(tl_stacks *self, uint32_t thread, const char *name)
{
    park(self, self->now.depth, self->interrupted ? self->now.resumes_at : 0);
    self->now.thread = thread;
    self->adrift = self->switched = true;
    self->interrupted = false;
    if (!self->timeline)
        return;
    char label[96];
    snprintf(label, sizeof label, thread ? "%.60s %u" : "code", name ? name : "thread", thread);
    self->track = tl_timeline_track(self->timeline, self->lane, label, true);
}

void tl_stacks_end(tl_stacks *self)
{
    pop_to(self, 0);
}
