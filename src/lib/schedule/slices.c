#include "schedule/slices.h"

#include "thumb.h"

/* Past these, the oldest handler is taken to have ended, and a return is not sought. */
enum { MOST_NESTED = 64, MOST_SEARCHED_CALLS = 64 };

#define TYPE_BIT(type) (UINT64_C(1) << (type) % 64)
#define ASKING_TYPES \
    (TYPE_BIT(TL_EXCEPTION_PENDSV) | TYPE_BIT(TL_EXCEPTION_SVCALL) | TYPE_BIT(TL_EXCEPTION_CALL))

void tl_slicer_release(tl_slicer *self)
{
    tl_vector_release(&self->turns);
    tl_vector_release(&self->slices);
    tl_vector_release(&self->addresses);
    tl_vector_release(&self->nest);
    tl_vector_release(&self->switches.marks);
}

static bool is_m_profile(const tl_slicer *self)
{
    return self->source->options.core.profile == TL_PROFILE_M;
}

static tl_task_slice *open_slice(const tl_slicer *self)
{
    return self->is_in_slice ? tl_vector_last(&self->slices) : NULL;
}

static void flag_turn(const tl_slicer *self, unsigned flag)
{
    if (self->turns.count)
        self->turns.items[self->turns.count - 1].flags |= (uint8_t)flag;
}

static void end_turn(tl_slicer *self)
{
    tl_task_slice *slice = open_slice(self);
    if (self->is_in_turn && slice && !self->nest.count) {
        slice->instructions += self->position - self->turn_position;
        if (self->stamp.is_known && self->stamp.position >= self->slice_position) {
            slice->ticks = self->stamp.ticks;
            slice->has_ticks = true;
        }
    }
    self->is_in_turn = false;
}

static void begin_turn(tl_slicer *self, const tl_clue *clue, uint32_t thread, unsigned flags)
{
    flags |= clue->kind == TL_CLUE_EXCEPTION ? TL_TURN_AT_EXCEPTION : 0;
    tl_vector_add(&self->turns, tl_turn_make(clue->offset, thread, flags));
    self->turn_position = self->position;
    self->is_in_turn = true;
}

static void begin_slice(tl_slicer *self, uint64_t address)
{
    self->epochs += !self->is_in_slice;
    tl_vector_add(&self->slices,
                  (tl_task_slice){address, .first_address = self->addresses.count,
                                  .first_turn = self->turns.count, .label = self->context,
                                  .switches = (uint32_t)self->switches.marks.count,
                                  .follows_loss = !self->is_in_slice,
                                  .was_asked = self->handled & ASKING_TYPES});
    self->slice_position = self->position;
    self->is_in_slice = true;
}

static void lose(tl_slicer *self)
{
    end_turn(self);
    self->nest.count = 0;
    self->handled = 0;
    self->is_in_slice = self->is_returning = self->is_leaving = self->was_off = false;
}

static void take_call(tl_slicer *self, uint64_t address)
{
    tl_task_slice *slice = self->nest.count ? NULL : open_slice(self);
    if (slice && tl_vector_add(&self->addresses, address))
        slice->calls++;
}

/* After missing code, there may have been no return at all. */
static void take_return(tl_slicer *self, uint64_t address)
{
    tl_task_slice *slice = self->nest.count ? NULL : open_slice(self);
    if (!slice)
        return;
    if (!slice->calls) {
        slice->returns += tl_vector_add(&self->addresses, address);
        return;
    }
    uint32_t left = self->is_returning;
    for (uint32_t i = TL_MIN(slice->calls, (uint32_t)MOST_SEARCHED_CALLS); i > 0; i--)
        left = self->addresses.items[self->addresses.count - i] == address ? i : left;
    slice->calls -= left;
    self->addresses.count -= left;
}

/* Returns whether the handlers that have just run may have changed the task. */
static bool may_have_switched(tl_slicer *self, const tl_task_slice *slice, uint64_t address)
{
    uint64_t switchers = self->switchers | (is_m_profile(self) ? ASKING_TYPES : UINT64_MAX);
    if (!slice->stops_at || !address || tl_address_is_near(slice->stops_at, address))
        return self->handled & switchers;
    /* A fault's handler may send its task elsewhere, which is no sign of a scheduler. */
    uint64_t routine = ASKING_TYPES | TYPE_BIT(TL_EXCEPTION_SYSTICK) | TYPE_BIT(TL_EXCEPTION_IRQ) |
                       TYPE_BIT(TL_EXCEPTION_FIQ) | TYPE_BIT(TL_EXCEPTION_INTERRUPT) |
                       TYPE_BIT(TL_EXCEPTION_OTHER);
    self->has_switched |= (self->handled & routine) != 0;
    if (!(self->handled & switchers))
        self->switchers |= self->handled & routine;
    return true;
}

static void resume_task(tl_slicer *self, const tl_clue *clue)
{
    tl_task_slice *slice = open_slice(self);
    if (!slice || (self->handled && may_have_switched(self, slice, clue->value)) ||
        slice->label != self->context)
        begin_slice(self, clue->value);
    else
        slice->stops_at = 0;
    self->handled = 0;
    begin_turn(self, clue, TL_ANY_TASK, 0);
}

static void resume_handler(tl_slicer *self, const tl_clue *clue, tl_open_handler *handler)
{
    unsigned flags = 0;
    if (!handler->thread) {
        unsigned level = 0;
        for (const tl_open_handler *below = self->nest.items; below < handler; below++)
            level +=
                below->exception.number == handler->exception.number && below->exception.number;
        size_t known = self->roster->entries.count;
        handler->thread = tl_roster_handler(self->roster, handler->exception, clue->value, level);
        handler->entry_position = self->position;
        handler->gives_entry = self->roster->entries.count > known && !is_m_profile(self);
        flags = TL_TURN_BEGINS | (handler->is_chained ? TL_TURN_CHAINED : 0);
    }
    begin_turn(self, clue, handler->thread, flags);
}

/* A return from an exception that was not seen ends a handler in which the trace began. Outside M
 * profile it may also be how a kernel starts its first task, or only change the mode. */
static void leave_unseen(tl_slicer *self, uint64_t address)
{
    tl_task_slice *slice = open_slice(self);
    if (!slice)
        return;
    bool starts_task = !is_m_profile(self) && tl_roster_function(self->roster, address) == address;
    if (starts_task) {
        end_turn(self);
        slice->stops_at = UINT64_MAX;
        begin_slice(self, address);
    } else if (slice->follows_loss && !tl_roster_is_reset(self->roster, slice->resumes_at)) {
        flag_turn(self, TL_TURN_ENDS);
        slice->is_handler = true;
        self->epochs--;
        lose(self);
    }
}

/* Returns the handler that has ended, or one that is all zero. */
static tl_open_handler leave(tl_slicer *self, uint64_t address)
{
    self->is_leaving = self->is_returning = false;
    const tl_open_handler *top = tl_vector_last(&self->nest);
    if (!top) {
        leave_unseen(self, address);
        return (tl_open_handler){0};
    }
    tl_open_handler ended = *top;
    if (self->is_in_turn)
        flag_turn(self, TL_TURN_ENDS);
    self->handlers += self->is_in_turn;
    end_turn(self);
    self->nest.count--;
    return ended;
}

/* Execution is at the clue's address, whether or not the instruction there then runs. */
static void arrive(tl_slicer *self, const tl_clue *clue)
{
    uint64_t address = clue->value;
    if (self->was_off && address != self->expected)
        lose(self);
    tl_open_handler *handler = tl_vector_last(&self->nest);
    /* Its code, or only its return, was not traced or could not be read. */
    if (handler && (!handler->thread || self->is_unread) && clue->kind == TL_CLUE_CODE &&
        address == handler->exception.return_address)
        self->is_leaving = true;
    if (self->is_leaving)
        leave(self, address);
    else if (self->is_returning || (self->is_unread && clue->kind == TL_CLUE_CODE))
        take_return(self, address);
    self->is_returning = self->is_unread = self->was_off = false;

    handler = tl_vector_last(&self->nest);
    tl_task_slice *slice = open_slice(self);
    if (self->is_in_turn && !handler && slice && slice->label != self->context) {
        slice->stops_at = address;
        end_turn(self);
    }
    if (!self->is_in_turn && handler)
        resume_handler(self, clue, handler);
    else if (!self->is_in_turn)
        resume_task(self, clue);
    else if (handler && handler->gives_entry && self->position == handler->entry_position + 1)
        self->roster->entries.items[handler->thread].entry = address;
}

static void take_exception(tl_slicer *self, const tl_clue *clue)
{
    uint64_t address = is_m_profile(self) && clue->value >= TL_FIRST_RETURN_VALUE ? 0 : clue->value;
    tl_open_handler added = {
        .exception = {.type = clue->exception, .number = clue->number, .return_address = address}};
    const tl_open_handler *last = tl_vector_last(&self->nest);
    if (last && !last->thread && (!address || address == last->exception.return_address)) {
        /* It has come so soon that it takes the other's place. */
        added.exception.return_address = last->exception.return_address;
        added.is_chained = last->is_chained;
        self->nest.count--;
    } else if (address) {
        arrive(self, clue);
    } else if (self->is_leaving) {
        added.exception.return_address = leave(self, UINT64_MAX).exception.return_address;
        added.is_chained = true;
    }
    tl_task_slice *slice = open_slice(self);
    if (slice && !self->nest.count && self->is_in_turn)
        slice->stops_at = address;
    end_turn(self);
    if (self->nest.count == MOST_NESTED)
        tl_vector_remove(&self->nest, 0, 1);
    tl_vector_add(&self->nest, added);
    self->is_returning = self->is_unread = false;
    self->handled |= TYPE_BIT(clue->exception);
    tl_switch_marks_add(&self->switches, clue);
}

static void take_clue(tl_slicer *self, const tl_clue *clue)
{
    switch (clue->kind) {
    case TL_CLUE_CODE:
        self->has_code = true;
        arrive(self, clue);
        break;
    case TL_CLUE_CALL:
        take_call(self, clue->value);
        break;
    case TL_CLUE_RETURN:
        self->is_returning = true;
        break;
    case TL_CLUE_EXCEPTION:
        if (clue->exception == TL_EXCEPTION_RESET)
            lose(self);
        else if (clue->exception != TL_EXCEPTION_DEBUG_HALT &&
                 clue->exception != TL_EXCEPTION_LAZY_FP_PUSH)
            take_exception(self, clue);
        break;
    case TL_CLUE_EXIT:
        self->is_leaving = true;
        break;
    case TL_CLUE_SLEEP:
        flag_turn(self, TL_TURN_SLEEPS);
        break;
    case TL_CLUE_UNREAD:
        if (clue->value)
            arrive(self, clue);
        self->is_unread = true;
        break;
    case TL_CLUE_TRACE_ON:
        self->was_off = true;
        self->expected = clue->value ? clue->value : self->last_end;
        /* Where the handlers are not traced, trace comes back where the exception returns. */
        if (self->nest.count && !self->is_in_turn)
            self->expected = tl_vector_last(&self->nest)->exception.return_address;
        break;
    case TL_CLUE_CONTEXT:
        self->has_contexts |= self->context && self->context != (clue->value | TL_LABEL_CONTEXT);
        if (!self->context && self->is_in_slice)
            open_slice(self)->label = clue->value | TL_LABEL_CONTEXT;
        self->context = clue->value | TL_LABEL_CONTEXT;
        break;
    default:
        lose(self);
    }
}

static bool has_failed(const tl_slicer *self)
{
    return self->turns.failed || self->slices.failed || self->addresses.failed ||
           self->nest.failed || self->switches.marks.failed || self->roster->pool->failed;
}

static void move_to(tl_slicer *self, uint64_t start, uint64_t position, tl_stamp stamp)
{
    self->position = start + position;
    if (stamp.is_known)
        self->stamp = (tl_stamp){stamp.ticks, start + stamp.position, true};
}

bool tl_slicer_add(tl_slicer *self, const tl_clues *clues)
{
    uint64_t start = self->position;
    for (size_t i = 0; i < clues->list.count && !has_failed(self); i++) {
        move_to(self, start, clues->list.items[i].position, clues->list.items[i].stamp);
        take_clue(self, &clues->list.items[i]);
    }
    move_to(self, start, clues->instructions, clues->stamp);
    self->last_end = clues->instructions ? clues->last_end : self->last_end;
    self->has_cycles |= clues->has_cycles;
    return !has_failed(self);
}

void tl_slicer_finish(tl_slicer *self)
{
    if (self->is_leaving && self->nest.count)
        leave(self, 0);
    end_turn(self);
    /* One context ID for all tells no tasks apart, but a lone task can go by it. */
    bool keeps_labels = self->has_contexts || (!self->has_switched && (uint32_t)self->context);
    for (size_t i = 0; !keeps_labels && i < self->slices.count; i++)
        self->slices.items[i].label = 0;
}
