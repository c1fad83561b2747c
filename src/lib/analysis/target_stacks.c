#include "analysis/target_stacks.h"

#include <inttypes.h>

typedef struct joiner {
    tl_stack_list *list;
    tl_capture *capture;
    const tl_source *source;
    tl_time_unit unit;
    tl_unwinder unwinder;
    tl_stack_frames traced;   /* These are of the stack in hand. */
    TL_VECTOR(bool) is_shown; /* This goes by the target's tasks. */
    bool failed;
} joiner;

static tl_traced_frames traced_frames(joiner *self, const tl_found_stack *stack)
{
    const tl_stack_frame *frames = self->list->frames.items + stack->first_frame;
    self->traced.count = 0;
    for (size_t i = 0; i < stack->shown.frame_count; i++)
        if (!frames[i].is_inlined)
            tl_vector_add(&self->traced, frames[i]);
    return (tl_traced_frames){self->traced.items, self->traced.failed ? 0 : self->traced.count};
}

static void release_joined(joiner *self, tl_joined_stack *joined)
{
    self->failed |= joined->frames.failed;
    tl_vector_release(&joined->frames);
}

static void replace_frames(joiner *self, tl_found_stack *stack, const tl_joined_stack *joined)
{
    tl_stack_frames *frames = &self->list->frames;
    stack->first_frame = frames->count;
    for (size_t i = 0; i < joined->frames.count; i++)
        tl_stack_frames_add_one(frames, joined->frames.items[i]);
    stack->shown.frame_count = frames->count - stack->first_frame;
}

static void warn_of_dispute(const joiner *self, const tl_found_stack *stack,
                            const tl_joined_stack *joined)
{
    for (size_t i = 1; i < joined->frames.count; i++) {
        const tl_stack_frame *frame = &joined->frames.items[i];
        if (!frame->is_disputed)
            continue;
        tl_capture_warn(self->capture, "memory_disagrees",
                        "the trace and the memory disagree in %s: the trace has %s return to %s at "
                        "0x%" PRIx64 ", and the stack does not; it was overwritten, or the memory "
                        "is of another run",
                        stack->shown.thread.name, frame[-1].function, frame->function,
                        frame->return_address ? frame->return_address : frame->address);
        return;
    }
}

/* Returns NULL if it has no name, and no first function is known. */
static const char *name_of(const joiner *self, const tl_rtos_task *task,
                           const tl_joined_stack *joined)
{
    if (*task->name)
        return task->name;
    if (task->entry)
        return tl_program_function(&self->unwinder.code, task->entry).function;
    return joined->frames.count ? joined->frames.items[joined->frames.count - 1].function : NULL;
}

static void name_stack(joiner *self, tl_found_stack *stack, size_t index,
                       const tl_joined_stack *joined)
{
    const tl_rtos_task *task = &self->capture->target->tasks.items[index];
    const char *name = name_of(self, task, joined);
    if (name && !stack->block)
        stack->shown.thread.name = name;
    self->is_shown.items[index] = true;
}

/* A kernel chooses its first task while the core is still in its start-up, and another core may run
 * another program. */
static bool may_be_task(const joiner *self, const tl_joined_stack *joined)
{
    bool is_in_program = false;
    for (size_t i = 0; i < joined->frames.count; i++) {
        const tl_stack_frame *frame = &joined->frames.items[i];
        if (!frame->file)
            continue;
        if (tl_unwinder_is_reset(&self->unwinder, frame->address))
            return false;
        is_in_program |=
            tl_placement_of(frame->file)->binary == self->capture->target->rtos.program;
    }
    return is_in_program || joined->frames.items->is_wild;
}

static void warn_of_no_frame(const joiner *self, uint64_t address)
{
    if (self->unwinder.code.core.profile == TL_PROFILE_M)
        tl_capture_warn(self->capture, "memory_disagrees",
                        "the memory has no exception frame for the fault at 0x%" PRIx64
                        "; it lacks that stack or is of another run, or the stack overflowed",
                        address);
    else
        tl_capture_warn(self->capture, "no_registers",
                        "the stack is not unwound, since no core file has the registers at the "
                        "fault at 0x%" PRIx64,
                        address);
}

static void join_stopped(joiner *self, tl_stop_kind kind, tl_arm_registers *registers)
{
    const tl_target *target = self->capture->target;
    tl_found_stack *stack = self->list->stacks.items;
    tl_traced_frames traced = traced_frames(self, stack);
    if (!traced.count)
        return;
    tl_joined_stack joined = tl_join_stopped_stack(&self->unwinder, target, traced, kind);
    *registers = joined.registers;
    for (size_t i = 0; i < target->tasks.count; i++) {
        const tl_rtos_task *task = &target->tasks.items[i];
        bool is_own = stack->block
                          ? stack->block == task->block
                          : task->is_current && joined.frames.count && may_be_task(self, &joined);
        if (is_own && !stack->is_handler)
            name_stack(self, stack, i, &joined);
    }
    if (!registers->known && kind != TL_STOP_HALT)
        warn_of_no_frame(self, traced.items->address);
    warn_of_dispute(self, stack, &joined);
    replace_frames(self, stack, &joined);
    release_joined(self, &joined);
}

/* Counts the tasks that a waiting stack can be of, and gives the last. */
static size_t count_fitting(joiner *self, const tl_found_stack *stack, size_t *index)
{
    const tl_rtos_tasks *tasks = &self->capture->target->tasks;
    size_t count = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        const tl_rtos_task *task = &tasks->items[i];
        if (!task->registers.known ||
            (stack->block ? stack->block != task->block : self->is_shown.items[i]))
            continue;
        tl_joined_stack joined =
            tl_join_waiting_stack(&self->unwinder, traced_frames(self, stack), task->registers);
        if (stack->block || (!joined.disagrees && !joined.replaces_assumed)) {
            *index = i;
            count++;
        }
        release_joined(self, &joined);
    }
    return count;
}

static void join_waiting(joiner *self, tl_found_stack *stack, size_t index)
{
    const tl_rtos_task *task = &self->capture->target->tasks.items[index];
    tl_traced_frames traced = traced_frames(self, stack);
    tl_joined_stack joined = tl_join_waiting_stack(&self->unwinder, traced, task->registers);
    /* The task may have run since, in trace that was lost. */
    if (!joined.frames.count && traced.count && traced.items->origin == TL_ORIGIN_ASSUMED) {
        release_joined(self, &joined);
        joined = tl_join_waiting_stack(&self->unwinder, (tl_traced_frames){0}, task->registers);
    }
    name_stack(self, stack, index, &joined);
    warn_of_dispute(self, stack, &joined);
    if (joined.frames.count)
        replace_frames(self, stack, &joined);
    else if (traced.count)
        tl_capture_warn(self->capture, "memory_disagrees",
                        "the trace and the memory disagree in %s: it stopped at 0x%" PRIx64
                        " in the one, and at 0x%" PRIx32 " in the other",
                        stack->shown.thread.name, traced.items->address,
                        task->registers.values[TL_ARM_PC]);
    release_joined(self, &joined);
}

/* A stack that fits several tasks gives way to theirs, since memory has each of them whole. */
static void join_traced(joiner *self, bool have_blocks)
{
    tl_stack_list *list = self->list;
    for (size_t i = 0; i < list->stacks.count; i++) {
        tl_found_stack *stack = &list->stacks.items[i];
        size_t index;
        if (stack->shown.source != self->source || stack->shown.state != TL_THREAD_WAITING ||
            !stack->block == have_blocks)
            continue;
        size_t fitting = count_fitting(self, stack, &index);
        if (fitting == 1) {
            join_waiting(self, stack, index);
        } else if (fitting) {
            tl_vector_remove(&list->stacks, i, 1);
            i--;
        }
    }
}

static bool is_selected(const tl_filter *filter, const char *name)
{
    for (size_t i = 0; i < filter->threads.count; i++)
        if (!strcmp(filter->threads.items[i], name))
            return true;
    return !filter->threads.count;
}

static void add_untraced(joiner *self, const tl_rtos_task *task)
{
    tl_joined_stack joined = {0};
    if (task->registers.known)
        joined = tl_join_waiting_stack(&self->unwinder, (tl_traced_frames){0}, task->registers);
    else
        tl_vector_add(&joined.frames, (tl_stack_frame){.origin = TL_ORIGIN_UNKNOWN});
    const char *name = name_of(self, task, &joined);
    tl_found_stack stack = {
        {.thread = {.name = name ? name
                                 : tl_pool_format(&self->capture->pool, "task at 0x%" PRIx64,
                                                  task->block)},
         .state = TL_THREAD_WAITING,
         .source = self->source,
         .time.unit = self->unit,
         .is_untraced = true},
        .block = task->block};
    replace_frames(self, &stack, &joined);
    if (is_selected(&self->capture->filter, stack.shown.thread.name))
        tl_vector_add(&self->list->stacks, stack);
    release_joined(self, &joined);
}

static bool has_stack_of(const tl_stack_list *list, uint64_t block)
{
    for (size_t i = 0; i < list->stacks.count; i++)
        if (list->stacks.items[i].block == block)
            return true;
    return false;
}

bool tl_target_stacks_join(tl_stack_list *list, tl_stop_kind kind, tl_arm_registers *registers)
{
    const tl_source *source = list->stacks.items->shown.source;
    tl_capture *capture = tl_source_entry_of(source)->capture;
    const tl_rtos_tasks *tasks = &capture->target->tasks;
    joiner self = {list, capture, source, list->stacks.items->shown.time.unit,
                   .unwinder = tl_target_unwinder(capture->target, source)};
    if (!tl_vector_extend(&self.is_shown, tasks->count))
        return false;
    if (kind != TL_STOP_NONE)
        join_stopped(&self, kind, registers);
    /* The fault itself may have been overwritten by the trace of its handler. */
    if (kind == TL_STOP_HALT && !registers->known && capture->target->memory.registers.known)
        add_untraced(&self, &(tl_rtos_task){.name = "[core file]",
                                            .registers = capture->target->memory.registers});
    join_traced(&self, true);
    join_traced(&self, false);
    for (size_t i = 0; i < tasks->count; i++) {
        const tl_rtos_task *task = &tasks->items[i];
        if (!self.is_shown.items[i] && !task->is_current && !has_stack_of(list, task->block))
            add_untraced(&self, task);
    }
    bool has_failed = self.failed || self.traced.failed || self.unwinder.files.failed ||
                      list->stacks.failed || list->frames.failed || capture->pool.failed;
    tl_unwinder_release(&self.unwinder);
    tl_vector_release(&self.traced);
    tl_vector_release(&self.is_shown);
    return !has_failed;
}
