/* Every thread's stack at one moment. Which fault is the last shows only at the end, so the stacks
 * at a fault take a second reading. */
#include "analysis/fault_status.h"
#include "analysis/last_fault.h"
#include "analysis/target_stacks.h"
#include "error.h"
#include "flow/call_reading.h"

struct tl_backtrace {
    tl_call_reading reading;
    bool has_moment;
    tl_fault_search search;
    tl_backtrace_summary summary;
    tl_stack_list list;
    tl_crash_story story;
    tl_fault_status status;
};

/* A handler that is a thread of its own shows only while it runs, on top of what it has stopped. */
static void add_stack(tl_backtrace *self, const tl_read_thread *thread, tl_code_address place,
                      tl_thread_state state)
{
    const tl_followed_thread *followed = &thread->followed;
    const tl_firmware_thread *firmware = followed->stack->thread->firmware;
    bool is_handler = firmware && firmware->is_handler;
    tl_time time = {followed->now.time, tl_moment_unit(&followed->now)};
    size_t first = self->list.frames.count;
    if (!followed->calls.count || (!thread->is_selected && !place.is_selected) ||
        (is_handler && state > TL_THREAD_RUNNING))
        return;
    const tl_taken_branch *leap = tl_crash_story_leap(&self->story);
    if (leap && state == TL_THREAD_FAULTED)
        tl_stack_frames_add_wild(&self->list.frames, followed, leap);
    else
        tl_stack_frames_add(&self->list.frames, followed, place);
    for (const tl_read_thread *at = thread->interrupted; at; at = at->interrupted)
        tl_stack_frames_add(&self->list.frames, &at->followed, at->last_place);
    tl_vector_add(&self->list.stacks,
                  (tl_found_stack){
                      {tl_followed_thread_name(followed), state, followed->now.source,
                       state <= TL_THREAD_RUNNING && self->has_moment ? self->summary.time : time,
                       .frame_count = self->list.frames.count - first},
                      first,
                      thread->first_core,
                      firmware ? firmware->block : 0,
                      is_handler});
}

/* Moves a mark from a run's start to the instruction that ran so far into its time. */
static void advance_mark(tl_move *mark, uint64_t passed, uint64_t length)
{
    uint64_t skipped = (uint64_t)((double)passed / (double)length * (double)mark->count + 1e-6);
    for (skipped = TL_MIN(skipped, mark->count - 1); skipped; skipped--)
        mark->from.address +=
            tl_instruction_size_at(mark->from.placement, mark->isa, mark->from.address);
}

/* Takes a move at the fault's position. The flow can make no sense of a wild branch, so that stack
 * is taken from just before it. */
static bool is_fault_move(const tl_backtrace *self, const tl_move *move)
{
    if (tl_crash_story_leap(&self->story))
        return move->kind != TL_MOVE_RUN;
    return move->kind == TL_MOVE_EXCEPTION && move->exception == self->search.last.exception;
}

/* A mark's count becomes the thread's state. */
static bool find_mark(void *user, const tl_move *move, tl_move *mark)
{
    const tl_backtrace *self = user;
    const tl_moment *faulted = &self->search.last.at;
    tl_time moment = self->summary.time;
    uint64_t time = move->at.time;
    uint64_t since = move->since;
    if (faulted->source == move->at.source && move->at.position == faulted->position &&
        is_fault_move(self, move)) {
        mark->count = TL_THREAD_FAULTED;
        return true;
    }
    bool is_counted =
        faulted->source ? faulted->source == move->at.source : moment.unit == TL_TIME_INSTRUCTIONS;
    if (is_counted) {
        moment.value = faulted->source ? faulted->position : moment.value;
        time = move->at.position;
        since = time - move->count;
    } else if (moment.unit == TL_TIME_INSTRUCTIONS || !move->at.has_time) {
        return false;
    }
    if (time <= moment.value)
        return false;
    bool is_running =
        move->kind == TL_MOVE_RUN && since <= moment.value && faulted->source != move->at.source;
    if (is_running)
        advance_mark(mark, moment.value - since, time - since);
    mark->count = is_running ? TL_THREAD_RUNNING : TL_THREAD_WAITING;
    return true;
}

static void take_mark(void *user, tl_read_thread *thread, const tl_move *move)
{
    tl_backtrace *self = user;
    size_t first = self->list.stacks.count;
    if (move->kind != TL_MOVE_MOMENT)
        return;
    add_stack(self, thread, move->from, (tl_thread_state)move->count);
    if (first == self->list.stacks.count || move->count == TL_THREAD_WAITING ||
        self->summary.time.unit == TL_TIME_INSTRUCTIONS)
        return;
    self->list.stacks.items[first].shown.resolution = move->at.time_resolution;
    self->list.stacks.items[first].shown.is_extrapolated = move->at.is_extrapolated;
}

/* A record's time says where it lies in the trace only if that is in nanoseconds too. */
static bool has_exited(const tl_backtrace *self, const tl_read_thread *thread)
{
    uint64_t until = thread->recorded ? thread->recorded->until : UINT64_MAX;
    uint64_t shift = (uint64_t)thread->followed.now.source->clock->shift;
    tl_time moment = self->summary.time;
    return until != UINT64_MAX && (!self->has_moment || (moment.unit == TL_TIME_NANOSECONDS &&
                                                         until + shift <= moment.value));
}

/* Takes a thread that runs no more after the moment. */
static void take_end(void *user, tl_read_thread *thread)
{
    tl_backtrace *self = user;
    const tl_moment *last = &thread->followed.now;
    const tl_core_state *core = thread->followed.stack->last_core;
    if (thread->is_marked || !last->source)
        return;
    if (core && core->position == last->position &&
        (!self->has_moment || self->summary.time.value == last->time))
        add_stack(self, thread, thread->last_place, TL_THREAD_RUNNING);
    else if (!has_exited(self, thread))
        add_stack(self, thread, thread->last_place, TL_THREAD_WAITING);
    else if (!self->has_moment)
        add_stack(self, thread, thread->last_place, TL_THREAD_EXITED);
}

/* A thread may have run in trace that any core has lost since it last did. */
static void mark_stale_stacks(tl_backtrace *self)
{
    tl_time moment = self->summary.time;
    uint64_t latest = 0;
    for (size_t i = 0; moment.unit != TL_TIME_INSTRUCTIONS && i < self->reading.loss_ends.count;
         i++)
        if (self->reading.loss_ends.items[i] <= moment.value)
            latest = TL_MAX(latest, self->reading.loss_ends.items[i]);
    for (size_t i = 0; i < self->list.stacks.count; i++) {
        const tl_found_stack *stack = &self->list.stacks.items[i];
        if (stack->shown.state != TL_THREAD_WAITING || stack->shown.time.value >= latest)
            continue;
        tl_stack_frame *frames = self->list.frames.items + stack->first_frame;
        for (size_t k = 0; k < stack->shown.frame_count; k++)
            if (frames[k].origin == TL_ORIGIN_TRACE)
                frames[k].origin = TL_ORIGIN_ASSUMED;
    }
}

static void take_exception(void *user, tl_read_thread *thread, const tl_move *move)
{
    tl_fault_search_move(&((tl_backtrace *)user)->search, thread, move);
}

static void take_last_fault(void *user, tl_read_thread *thread)
{
    tl_backtrace *self = user;
    tl_fault_search_end(&self->search, thread,
                        thread->recorded && thread->followed.now.source &&
                            !has_exited(self, thread));
    take_end(user, thread);
}

static int by_state(const void *one, const void *other)
{
    const tl_found_stack *first = one;
    const tl_found_stack *second = other;
    const tl_thread_stack *a = &first->shown;
    const tl_thread_stack *b = &second->shown;
    int order = TL_COMPARE(a->state, b->state);
    /* An idle task has the ID 0. */
    order = order ? order : TL_COMPARE(!a->thread.id, !b->thread.id);
    order = order ? order : TL_COMPARE(b->time.value, a->time.value);
    order = order ? order : TL_COMPARE(a->source->index, b->source->index);
    order = order ? order : TL_COMPARE(first->order, second->order);
    return order ? order : TL_COMPARE(a->thread.id, b->thread.id);
}

/* Returns whether a window ends before the trace does. Its end is then the moment. */
static bool find_window_end(tl_backtrace *self, const tl_capture *capture)
{
    const tl_filter *filter = &capture->filter;
    bool is_counted = filter->unit == TL_TIME_INSTRUCTIONS;
    if (!filter->has_times || filter->unit == TL_TIME_CYCLES)
        return false;
    for (size_t i = 0; i < self->reading.threads.count; i++) {
        const tl_moment *last = &self->reading.threads.items[i]->followed.now;
        if (is_counted ? last->position > filter->to : last->has_time && last->time > filter->to) {
            self->summary.time =
                (tl_time){filter->to, is_counted ? filter->unit : tl_moment_unit(last)};
            return true;
        }
    }
    return false;
}

static int read_to_end(tl_backtrace *self, tl_capture *const *captures, size_t count,
                       tl_error *error)
{
    self->search.pool = &self->reading.flow.catalog.pool;
    int status = tl_call_reading_run(&self->reading, captures, count,
                                     (tl_call_reading_options){.consumer.user = self,
                                                               .take_mark = take_exception,
                                                               .take_end = take_last_fault},
                                     error);
    if (status == TL_OK)
        status = tl_fault_search_settle(&self->search, &self->story, error);
    if (status != TL_OK)
        return status;
    if (self->search.last.at.source)
        self->summary = (tl_backtrace_summary){
            {self->search.last.at.time, tl_moment_unit(&self->search.last.at)},
            true,
            .exception = self->search.last.exception};
    else if (!find_window_end(self, captures[0]))
        return TL_OK;
    self->has_moment = true;
    self->list.stacks.count = self->list.frames.count = 0;
    tl_call_reading_release(&self->reading);
    memset(&self->reading, 0, sizeof self->reading);
    return TL_OK;
}

static int check_moment(const tl_backtrace *self, tl_error *error)
{
    tl_time moment = self->summary.time;
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (size_t i = 0; i < self->reading.threads.count; i++) {
        const tl_read_thread *thread = self->reading.threads.items[i];
        const tl_moment *ends[] = {&thread->first, &thread->followed.now};
        bool is_counted = moment.unit == TL_TIME_INSTRUCTIONS;
        if (!is_counted && !ends[1]->has_time)
            continue;
        first = TL_MIN(first, is_counted ? ends[0]->position : ends[0]->time);
        last = TL_MAX(last, is_counted ? ends[1]->position : ends[1]->time);
    }
    if (first > last)
        return tl_fail(error, TL_ERROR_FORMAT, "the instruction trace has no timestamps");
    if (moment.value >= first && moment.value <= last)
        return TL_OK;
    return tl_fail(error, TL_ERROR_FORMAT,
                   "%s is outside the instruction trace, which is from %s to %s",
                   tl_time_format(moment).text, tl_time_format((tl_time){first, moment.unit}).text,
                   tl_time_format((tl_time){last, moment.unit}).text);
}

static bool are_aligned(const tl_backtrace *self)
{
    const tl_moment *first = &self->reading.threads.items[0]->first;
    for (size_t i = 0; i < self->reading.threads.count; i++) {
        const tl_read_thread *thread = self->reading.threads.items[i];
        const tl_moment *ends[] = {&thread->first, &thread->followed.now};
        for (size_t k = 0; k < TL_COUNT(ends); k++) {
            const tl_clock *clocks[] = {first->source->clock, ends[k]->source->clock};
            int64_t shifts[TL_COUNT(clocks)];
            if (ends[k]->source != first->source &&
                (self->summary.time.unit == TL_TIME_INSTRUCTIONS || !first->has_time ||
                 !ends[k]->has_time || !tl_timeline_align(clocks, TL_COUNT(clocks), shifts)))
                return false;
        }
    }
    return true;
}

static int find_stacks(tl_backtrace *self, tl_capture *const *captures, size_t count,
                       tl_error *error)
{
    int status = self->has_moment ? TL_OK : read_to_end(self, captures, count, error);
    if (status == TL_OK && self->has_moment)
        status = tl_call_reading_run(
            &self->reading, captures, count,
            (tl_call_reading_options){
                {.user = self}, find_mark, take_mark, take_end, .sought = &self->summary.time},
            error);
    if (status == TL_OK && self->has_moment && !self->summary.is_fault)
        status = check_moment(self, error);
    if (status != TL_OK)
        return status;
    if (self->list.stacks.failed || self->list.frames.failed)
        return tl_fail_memory(error);
    if (!self->list.stacks.count)
        return tl_suggest(
            error, "check_filters",
            tl_fail(error, TL_ERROR_FORMAT, "no thread that the filters select has run by then"));
    tl_vector_sort(&self->list.stacks, by_state);
    for (size_t i = 0; !self->has_moment && i < self->list.stacks.count; i++) {
        tl_time time = self->list.stacks.items[i].shown.time;
        if (!i || (time.unit == self->summary.time.unit && time.value > self->summary.time.value))
            self->summary.time = time;
    }
    mark_stale_stacks(self);
    self->summary.is_unaligned = self->has_moment && !are_aligned(self);
    return TL_OK;
}

static tl_stop_kind stop_kind(const tl_backtrace *self)
{
    const tl_taken_branch *leap = tl_crash_story_leap(&self->story);
    return !self->summary.is_fault                  ? TL_STOP_HALT
           : leap && leap->kind == TL_BRANCH_RETURN ? TL_STOP_WILD_RETURN
                                                    : TL_STOP_FAULT;
}

/* Adds how firmware with no fault came to its end, and what the target's memory shows. */
static int explain(tl_backtrace *self, tl_error *error)
{
    const tl_found_stack *first = self->list.stacks.items;
    tl_capture *capture = tl_source_entry_of(first->shown.source)->capture;
    tl_core core = first->shown.source->options->core;
    bool is_stop = self->summary.is_fault
                       ? first->shown.state == TL_THREAD_FAULTED
                       : first->shown.state == TL_THREAD_RUNNING && !self->has_moment;
    if (is_stop && !self->summary.is_fault && core.profile != TL_PROFILE_A) {
        int status = tl_crash_story_read(&self->story,
                                         (tl_crash_question){.source = first->shown.source}, error);
        if (status != TL_OK)
            return status;
    }
    if (!capture->target)
        return TL_OK;
    if ((!is_stop && self->has_moment) || self->story.has_gone_on) {
        tl_capture_warn(capture, "memory_is_later",
                        "the memory is from the end of the run, so it adds no frame to the stacks "
                        "of this moment");
        return TL_OK;
    }
    tl_arm_registers registers = {0};
    if (!tl_target_stacks_join(&self->list, is_stop ? stop_kind(self) : TL_STOP_NONE, &registers))
        return tl_fail_memory(error);
    if (self->summary.is_fault)
        tl_fault_status_read(&self->status, &capture->pool, &capture->target->memory, &registers,
                             core);
    if (self->summary.is_fault && self->summary.exception == TL_EXCEPTION_OTHER)
        self->summary.exception = (uint8_t)tl_exception_in_hand(&capture->target->memory.registers);
    return capture->pool.failed ? tl_fail_memory(error) : TL_OK;
}

tl_backtrace *tl_backtrace_new(tl_capture *const *captures, size_t count, const tl_time *at,
                               tl_error *error)
{
    if (at && at->unit == TL_TIME_CYCLES) {
        tl_fail(
            error, TL_ERROR_ARGUMENT,
            "the moment of a backtrace is a time or a count of instructions, and not of cycles");
        return NULL;
    }
    tl_backtrace *self = calloc(1, sizeof *self);
    if (!self) {
        tl_fail_memory(error);
        return NULL;
    }
    self->has_moment = at;
    if (at)
        self->summary.time = *at;
    if (find_stacks(self, captures, count, error) == TL_OK && explain(self, error) == TL_OK)
        return self;
    tl_backtrace_free(self);
    return NULL;
}

void tl_backtrace_free(tl_backtrace *self)
{
    if (!self)
        return;
    tl_vector_release(&self->list.stacks);
    tl_vector_release(&self->list.frames);
    tl_call_reading_release(&self->reading);
    free(self);
}

const tl_backtrace_summary *tl_backtrace_summarize(const tl_backtrace *self)
{
    return &self->summary;
}

const tl_thread_stack *tl_backtrace_thread(const tl_backtrace *self, size_t index)
{
    return index < self->list.stacks.count ? &self->list.stacks.items[index].shown : NULL;
}

const tl_stack_frame *tl_backtrace_frame(const tl_backtrace *self, size_t thread, size_t index)
{
    const tl_thread_stack *stack = tl_backtrace_thread(self, thread);
    return stack && index < stack->frame_count
               ? &self->list.frames.items[self->list.stacks.items[thread].first_frame + index]
               : NULL;
}

const tl_crash *tl_backtrace_crash(const tl_backtrace *self)
{
    return self->story.is_found ? &self->story.shown : NULL;
}

const tl_taken_branch *tl_backtrace_branch(const tl_backtrace *self, size_t index)
{
    return index < self->story.branch_count ? &self->story.branches[index] : NULL;
}

const tl_crash_register *tl_backtrace_register(const tl_backtrace *self, size_t index)
{
    return index < self->status.registers.count ? &self->status.registers.items[index] : NULL;
}

const char *tl_backtrace_cause(const tl_backtrace *self, size_t index)
{
    return tl_vector_at(&self->status.causes, index);
}
