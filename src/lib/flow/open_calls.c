#include "flow/open_calls.h"

#include "flow/threads.h"

/* Past this, a tail call takes the place of the one before. */
enum { MOST_TAIL_CALLS = 16 };

/* A move that is being taken. */
typedef struct taking {
    tl_followed_thread *thread;
    const tl_call_consumer *consumer;
    const tl_move *move;
} taking;

tl_call_thread tl_followed_thread_name(const tl_followed_thread *self)
{
    const tl_group *group = &self->stack->thread->group;
    const char *name = *group->name ? group->name : group->id ? "thread" : self->now.source->name;
    const tl_firmware_thread *firmware = self->stack->thread->firmware;
    return (tl_call_thread){name, group->id, group->process, firmware && firmware->is_unique};
}

tl_call tl_open_call_describe(const tl_followed_thread *self, const tl_open_call *open,
                              tl_call_exit exit)
{
    const tl_moment *began = &open->began;
    const tl_moment *now = &self->now;
    bool has_time = began->has_time && now->has_time;
    tl_call call = {&open->function->function,
                    began->source,
                    open->address,
                    tl_followed_thread_name(self),
                    (uint32_t)(open - self->calls.items) + 1,
                    open->entry,
                    (uint8_t)exit,
                    open->exception,
                    has_time ? tl_moment_unit(began) : TL_TIME_INSTRUCTIONS,
                    .start = has_time ? began->time : began->position,
                    .own = tl_cost_since(self->own, open->own),
                    .elapsed = tl_cost_since(self->elapsed, open->elapsed),
                    .has_cycles = began->has_cycles && now->has_cycles,
                    .time_resolution = TL_MAX(began->time_resolution, now->time_resolution),
                    .cycle_resolution = TL_MAX(began->cycle_resolution, now->cycle_resolution),
                    .is_extrapolated = has_time && (began->is_extrapolated || now->is_extrapolated),
                    .spans_loss = self->doubts.losses != open->doubts.losses,
                    .is_partial = self->doubts.unread != open->doubts.unread,
                    .has_moved = self->doubts.moves != open->doubts.moves,
                    .is_guessed = self->doubts.guesses != open->doubts.guesses};
    if (has_time) {
        call.end = now->time;
        call.from = began->stamp;
        call.to = TL_MAX(call.end, TL_MAX(call.from, now->stamp));
    } else {
        call.own.time = call.elapsed.time = 0;
        call.end = call.start + call.elapsed.instructions;
        call.from = call.start;
        call.to = call.end - (call.end > call.start);
    }
    return call;
}

static bool enter(const taking *self, tl_open_call added)
{
    tl_followed_thread *thread = self->thread;
    const tl_open_call *below = tl_vector_last(&thread->calls);
    added.function = self->move->function;
    added.address = self->move->transfer.address;
    added.began = thread->now;
    added.own = thread->own;
    added.elapsed = thread->elapsed;
    added.doubts = thread->doubts;
    added.is_selected = self->move->transfer.is_selected;
    added.note = below ? below->note : NULL;
    if (!tl_vector_add(&thread->calls, added))
        return false;
    thread->handlers += tl_open_call_is_handler(&added);
    if (self->consumer->enter)
        self->consumer->enter(self->consumer->user, thread, tl_vector_last(&thread->calls));
    return true;
}

static void leave_to(const taking *self, size_t depth, tl_call_exit exit)
{
    tl_followed_thread *thread = self->thread;
    for (; thread->calls.items && thread->calls.count > depth; thread->calls.count--) {
        tl_open_call *open = &thread->calls.items[thread->calls.count - 1];
        if (self->consumer->leave && !open->has_ended)
            self->consumer->leave(self->consumer->user, thread, open, exit,
                                  self->move && self->move->from.is_selected);
        if (open->entry == TL_ENTRY_INTERRUPT)
            thread->own = open->own;
        thread->handlers -= tl_open_call_is_handler(open);
    }
}

/* Returns the call that made the top frame, or NULL. */
static const tl_open_call *top_frame(const tl_followed_thread *thread)
{
    size_t depth = tl_frame_base(thread, thread->calls.count);
    return depth ? &thread->calls.items[depth - 1] : NULL;
}

static void leave_frame(const taking *self, tl_call_exit exit)
{
    const tl_followed_thread *thread = self->thread;
    if (thread->calls.count)
        leave_to(self, tl_frame_base(thread, thread->calls.count) - 1, exit);
}

static bool returns_from_top(const taking *self)
{
    const tl_open_call *top = top_frame(self->thread);
    const tl_transfer *transfer = &self->move->transfer;
    return top && transfer->kind == TL_TRANSFER_RETURN && top->resumes_at == transfer->address;
}

/* Where the trace stops at a return, the call has ended although nothing shows its caller. */
static void end_returning(const taking *self)
{
    tl_followed_thread *thread = self->thread;
    size_t count = thread->calls.count;
    if (!thread->is_returning)
        return;
    thread->is_returning = false;
    leave_frame(self, TL_EXIT_RETURNED);
    for (tl_open_call *ended = thread->calls.items + thread->calls.count;
         thread->calls.count < count; ended++) {
        ended->has_ended = true;
        ended->entry = TL_ENTRY_UNSEEN;
        ended->note = thread->calls.count++ ? ended[-1].note : NULL;
    }
}

/* Where there are no symbols, only a call shows that a function starts. */
static bool starts_symbol(const tl_move *move)
{
    return move->function->symbol && move->transfer.starts_function;
}

/* Trace that is turned on for a function shows each call from its first instruction. */
static tl_call_entry entry_from_nowhere(const taking *self)
{
    const tl_move *move = self->move;
    return starts_symbol(move) && self->thread->was_off && !self->thread->was_lost
               ? TL_ENTRY_CALL
               : TL_ENTRY_UNSEEN;
}

/* The flow keeps a frame in which the trace goes on, even if that has returned. */
static bool arrive(const taking *self)
{
    const tl_move *move = self->move;
    const tl_followed_thread *thread = self->thread;
    const tl_open_call *top = tl_vector_last(&thread->calls);
    if (!top || !top->has_ended || top->resumes_at == move->transfer.address ||
        top->function->family != move->function->family)
        return true;
    tl_open_call added = {.resumes_at = top->resumes_at,
                          .entry = (uint8_t)entry_from_nowhere(self),
                          .lacks_callers = true};
    leave_frame(self, TL_EXIT_UNSEEN);
    return enter(self, added);
}

static bool push(const taking *self)
{
    const tl_move *move = self->move;
    tl_followed_thread *thread = self->thread;
    tl_open_call *below = tl_vector_last(&thread->calls);
    tl_open_call added = {.resumes_at = move->resumes_at,
                          .entry = move->transfer.starts_function ? TL_ENTRY_CALL : TL_ENTRY_UNSEEN,
                          .lacks_callers = move->frame_kind == TL_FRAME_DETACHED || !below};
    if (move->frame_kind == TL_FRAME_HANDLER || move->frame_kind == TL_FRAME_SYSTEM) {
        added.exception = thread->exception;
        added.entry =
            thread->exception == TL_EXCEPTION_CALL ? TL_ENTRY_SYSTEM_CALL : TL_ENTRY_INTERRUPT;
        added.lacks_callers = false;
    } else if (move->frame_kind == TL_FRAME_SIGNAL) {
        added.entry = TL_ENTRY_INTERRUPT;
    }
    /* A signal or a chained handler comes straight after another, and leaves the place as it is. */
    if (below && move->from.address && move->frame_kind != TL_FRAME_SIGNAL &&
        (move->resumes_at || move->frame_kind != TL_FRAME_CALL))
        below->left_at = move->from;
    return enter(self, added);
}

static void pop(const taking *self)
{
    const tl_move *move = self->move;
    const tl_followed_thread *thread = self->thread;
    tl_call_exit otherwise =
        move->transfer.kind == TL_TRANSFER_UNSEEN ? TL_EXIT_UNSEEN : TL_EXIT_UNWOUND;
    if (move->empties && returns_from_top(self)) {
        leave_frame(self, TL_EXIT_RETURNED);
        return;
    }
    for (uint64_t i = 1; i < move->count; i++)
        leave_frame(self, otherwise);
    const tl_open_call *last = top_frame(thread);
    bool returns = last && tl_transfer_returns(&move->transfer, last->resumes_at, move->count,
                                               tl_open_call_is_handler(last));
    leave_frame(self, returns ? TL_EXIT_RETURNED : otherwise);
    if (move->empties)
        leave_to(self, 0, TL_EXIT_UNSEEN);
}

/* Goes on in the move's function, with no new frame unless there is none. */
static bool go_on(const taking *self)
{
    const tl_move *move = self->move;
    const tl_followed_thread *thread = self->thread;
    size_t count = thread->calls.count;
    bool is_first = move->transfer.starts_program;
    if (!count)
        return enter(self, (tl_open_call){.entry = (uint8_t)(is_first ? TL_ENTRY_CALL
                                                                      : entry_from_nowhere(self)),
                                          .lacks_callers = !is_first});
    size_t base = tl_frame_base(thread, count);
    for (size_t depth = count; depth >= base; depth--) {
        if (thread->calls.items[depth - 1].function->family == move->function->family) {
            leave_to(self, depth, TL_EXIT_RETURNED);
            return true;
        }
    }
    tl_open_call added = {.resumes_at = thread->calls.items[base - 1].resumes_at,
                          .entry = starts_symbol(move) ? TL_ENTRY_JUMP : TL_ENTRY_UNSEEN,
                          .shares_frame = true};
    if (count - base == MOST_TAIL_CALLS)
        leave_to(self, count - 1, TL_EXIT_RETURNED);
    return enter(self, added);
}

/* A return that replaces the top frame leads into the code which lay unknown below it. */
static bool replace(const taking *self)
{
    const tl_open_call *top = top_frame(self->thread);
    if (!top || self->move->transfer.kind != TL_TRANSFER_RETURN || !top->lacks_callers)
        return go_on(self);
    tl_open_call added = {
        .resumes_at = top->resumes_at, .entry = TL_ENTRY_UNSEEN, .lacks_callers = true};
    leave_frame(self, TL_EXIT_RETURNED);
    return enter(self, added);
}

/* Adds what was spent since the last move. Sources count instructions and cycles each for itself.
 */
static void advance(tl_followed_thread *self, const tl_move *move)
{
    const tl_moment *last = &self->now;
    const tl_moment *at = &move->at;
    tl_cost passed = {0};
    uint64_t time = at->time;
    if (last->source == at->source)
        passed = (tl_cost){at->position - last->position, at->cycles - last->cycles, 0};
    else if (last->source)
        self->doubts.moves++;
    if (last->has_time && at->has_time) {
        /* Cores' timestamps are sparse, so two estimates for one thread may be out of order. */
        time = (int64_t)(time - last->time) < 0 ? last->time : time;
        passed.time = time - last->time;
    }
    tl_cost_add(&self->elapsed, passed);
    if (move->kind == TL_MOVE_ARRIVE)
        passed.time = move->since > last->time ? TL_MIN(move->since - last->time, passed.time) : 0;
    if (move->kind != TL_MOVE_ATTACH)
        tl_cost_add(&self->own, passed);
    self->now = *at;
    self->now.time = time;
}

bool tl_followed_thread_move(tl_followed_thread *thread, const tl_call_consumer *consumer,
                             const tl_move *move)
{
    const taking self = {thread, consumer, move};
    if (move->kind == TL_MOVE_LOSS || move->kind == TL_MOVE_TRACE_ON)
        end_returning(&self);
    if (move->at.position != thread->now.position && move->kind != TL_MOVE_ATTACH)
        thread->was_off = thread->was_lost = false;
    advance(thread, move);
    switch (move->kind) {
    case TL_MOVE_PUSH:
        return push(&self);
    case TL_MOVE_ROOT:
        return go_on(&self);
    case TL_MOVE_REPLACE:
        return replace(&self);
    case TL_MOVE_GUESS:
        thread->doubts.guesses++;
        break;
    case TL_MOVE_ARRIVE:
        thread->is_returning = false;
        return arrive(&self);
    case TL_MOVE_RETURN:
        thread->is_returning = true;
        break;
    case TL_MOVE_TRACE_ON:
        thread->was_off = true;
        break;
    case TL_MOVE_POP:
        thread->is_returning = false;
        pop(&self);
        break;
    case TL_MOVE_ATTACH:
        thread->exception = move->exception ? move->exception : thread->exception;
        break;
    case TL_MOVE_EXCEPTION:
        thread->exception = move->exception;
        break;
    case TL_MOVE_LOSS:
        thread->doubts.losses++;
        thread->was_lost = true;
        break;
    case TL_MOVE_UNREAD:
        thread->doubts.unread++;
        break;
    default:
        break;
    }
    return true;
}

void tl_followed_thread_end(tl_followed_thread *thread, const tl_call_consumer *consumer)
{
    const taking self = {thread, consumer, NULL};
    end_returning(&self);
    leave_to(&self, 0, TL_EXIT_UNSEEN);
}
