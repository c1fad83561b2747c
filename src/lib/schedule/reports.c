#include "schedule/reports.h"

#include "model/target.h"

enum { MOST_NESTED = 64 };

/* A control block is aligned, and lies neither at the start of memory nor far from the pointer. */
enum { BLOCK_ALIGNMENT = 4, FIRST_BLOCK = 0x100, FARTHEST_BLOCK = 1 << 24 };

void tl_report_reader_release(tl_report_reader *self)
{
    tl_vector_release(&self->turns);
    tl_vector_release(&self->nest);
    tl_vector_release(&self->switches.marks);
    for (size_t i = 0; i < TL_COMPARATORS; i++) {
        tl_vector_release(&self->pointers[i].changes);
        tl_table_release(&self->pointers[i].values);
    }
}

/* A turn that would have no element gives way. */
static void begin_turn(tl_report_reader *self, uint64_t offset, uint32_t thread)
{
    const tl_scheduled_turn *last = tl_vector_last(&self->turns);
    self->turns.count -= last && last->offset >= offset;
    last = tl_vector_last(&self->turns);
    if (!last || last->thread != thread)
        tl_vector_add(&self->turns, tl_turn_make(offset, thread, TL_TURN_AT_EXCEPTION));
}

static void unwind(tl_report_reader *self, size_t depth, uint64_t offset)
{
    self->nest.count = depth;
    begin_turn(self, offset, depth ? self->nest.items[depth - 1].thread : TL_ANY_TASK);
}

/* Returns the depth of the open handler with a number, or 0. */
static size_t depth_of(const tl_report_reader *self, unsigned number)
{
    size_t depth = self->nest.count;
    while (depth && self->nest.items[depth - 1].exception.number != number)
        depth--;
    return depth;
}

static void enter(tl_report_reader *self, const tl_clue *clue)
{
    tl_exception exception = {.type = clue->exception, .number = clue->number};
    size_t depth = depth_of(self, clue->number);
    self->nest.count = TL_MIN(depth ? depth - 1 : self->nest.count, (size_t)MOST_NESTED);
    if (tl_vector_add(&self->nest,
                      (tl_open_handler){
                          exception, .thread = tl_roster_handler(self->roster, exception, 0, 0)}))
        unwind(self, self->nest.count, clue->offset);
}

static void add_change(const tl_report_reader *self, tl_watched_pointer *pointer,
                       const tl_clue *clue, uint32_t value, bool is_early)
{
    self->roster->pool->failed |= !tl_vector_add(
        &pointer->changes,
        (tl_pointer_change){clue->offset, clue->stamp.ticks, value,
                            (uint32_t)self->switches.marks.count, clue->stamp.is_known, is_early});
}

static void begin_switch(tl_report_reader *self, const tl_clue *clue)
{
    for (tl_watched_pointer *each = self->pointers; each < self->pointers + TL_COMPARATORS;
         each++) {
        const tl_pointer_change *last = tl_vector_last(&each->changes);
        if (last && last->is_early)
            add_change(self, each, clue, last->value, false);
    }
}

static void take_watch(tl_report_reader *self, const tl_clue *clue)
{
    tl_watched_pointer *pointer = &self->pointers[clue->number % TL_COMPARATORS];
    const tl_pointer_change *last = tl_vector_last(&pointer->changes);
    uint32_t value = (uint32_t)clue->value;
    if (pointer->is_ruled_out || value == (last ? last->value : 0))
        return;
    self->roster->pool->failed |= value && !tl_table_slot_for(&pointer->values, TL_KEY(value));
    pointer->is_ruled_out = value % BLOCK_ALIGNMENT || (value && value < FIRST_BLOCK) ||
                            pointer->values.count > TL_MOST_TASKS;
    bool is_switch =
        self->nest.count && tl_exception_may_switch(tl_vector_last(&self->nest)->exception.type);
    ++*(is_switch ? &pointer->in_switches : &pointer->elsewhere);
    if (pointer->is_ruled_out)
        tl_vector_release(&pointer->changes);
    else
        add_change(self, pointer, clue, value, !self->nest.count);
}

static void lose(tl_report_reader *self, const tl_clue *clue)
{
    unwind(self, 0, clue->offset);
    for (tl_watched_pointer *each = self->pointers; each < self->pointers + TL_COMPARATORS; each++)
        if (each->changes.count && tl_vector_last(&each->changes)->value)
            add_change(self, each, clue, 0, false);
}

static void take_clue(tl_report_reader *self, const tl_clue *clue)
{
    size_t depth = depth_of(self, clue->number);
    switch (clue->kind) {
    case TL_CLUE_EXCEPTION:
        enter(self, clue);
        tl_switch_marks_add(&self->switches, clue);
        if (tl_exception_may_switch(clue->exception))
            begin_switch(self, clue);
        break;
    case TL_CLUE_EXIT:
        self->has_exits = true;
        self->handlers += depth && clue->stamp.is_known;
        if (depth)
            unwind(self, depth - 1, clue->offset + 1);
        break;
    case TL_CLUE_RESUME:
        self->has_exits = true;
        if (clue->number && !depth)
            enter(self, clue);
        else
            unwind(self, depth, clue->offset);
        break;
    case TL_CLUE_WATCH:
        take_watch(self, clue);
        break;
    default:
        lose(self, clue);
    }
}

bool tl_report_reader_add(tl_report_reader *self, const tl_clues *clues)
{
    if (!self->turns.count)
        begin_turn(self, 0, TL_ANY_TASK);
    for (size_t i = 0; i < clues->list.count; i++)
        take_clue(self, &clues->list.items[i]);
    return !self->turns.failed && !self->nest.failed && !self->switches.marks.failed &&
           !self->roster->pool->failed;
}

/* Returns how many of the values can be control blocks, as far as the program and memory show. */
static size_t count_blocks(const tl_capture *capture, const tl_table *values)
{
    tl_rtos rtos;
    size_t count = 0;
    bool has_list = capture->target && capture->target->tasks.count;
    if (!has_list && !tl_capture_find_rtos(capture, &rtos))
        return 0;
    for (size_t i = 0; i < values->capacity; i++) {
        uint64_t value = values->slots[i].key.words[0];
        count += value &&
                 (has_list ? tl_target_task(capture->target, value) != NULL
                           : value - rtos.current + FARTHEST_BLOCK < (uint64_t)2 * FARTHEST_BLOCK);
    }
    return count;
}

/* The trace does not say what a comparator watches. The task pointer changes in the handlers that
 * switch tasks, but for a write for each task that is made. */
static bool is_task_pointer(const tl_report_reader *self, const tl_watched_pointer *pointer)
{
    const tl_capture *capture = self->source->capture;
    size_t distinct = pointer->values.count;
    if (pointer->is_ruled_out || distinct < 2)
        return false;
    if (self->has_exits &&
        (!pointer->in_switches || pointer->elsewhere > distinct + 1 + pointer->in_switches / 4))
        return false;
    if (capture->target && capture->target->tasks.count)
        return 2 * count_blocks(capture, &pointer->values) > distinct;
    return self->has_exits || (pointer->changes.count >= 2 * distinct &&
                               count_blocks(capture, &pointer->values) == distinct);
}

static bool counts(const tl_report_reader *self, const tl_pointer_change *change)
{
    return !change->is_early || !self->has_exits;
}

static uint32_t task_of(const tl_report_reader *self, const tl_pointer_change *change)
{
    return change->value ? tl_roster_task(self->roster, change->value) : TL_ANY_TASK;
}

/* Where no exception is traced, each change starts a turn. */
static void give_tasks(tl_report_reader *self)
{
    const tl_pointer_change *change = self->task_pointer->changes.items;
    const tl_pointer_change *end = change + self->task_pointer->changes.count;
    uint32_t task = TL_ANY_TASK;
    for (; !self->has_exits && change < end; change++)
        begin_turn(self, change->offset, task_of(self, change));
    for (size_t i = 0; self->has_exits && i < self->turns.count; i++) {
        tl_scheduled_turn *turn = &self->turns.items[i];
        for (; change < end && change->offset <= turn->offset; change++)
            task = counts(self, change) ? task_of(self, change) : task;
        if (!turn->thread)
            *turn = tl_turn_make(turn->offset, task, turn->flags);
    }
}

void tl_report_reader_finish(tl_report_reader *self)
{
    for (const tl_watched_pointer *each = self->pointers; each < self->pointers + TL_COMPARATORS;
         each++)
        if ((!self->task_pointer || each->in_switches > self->task_pointer->in_switches) &&
            is_task_pointer(self, each))
            self->task_pointer = each;
    /* Entries alone do not say for how long a handler ran. */
    if (!self->has_exits)
        self->turns.count = 0;
    if (self->task_pointer && !self->has_exits)
        begin_turn(self, 0, TL_ANY_TASK);
    if (self->task_pointer)
        give_tasks(self);
    self->roster->pool->failed |= self->turns.failed;
}

static void label_by_time(const tl_report_reader *self, tl_slicer *slicer)
{
    const tl_pointer_change *change = self->task_pointer->changes.items;
    const tl_pointer_change *end = change + self->task_pointer->changes.count;
    uint64_t label = 0;
    uint64_t latest = 0;
    for (size_t i = 0; i < slicer->slices.count; i++) {
        tl_task_slice *slice = &slicer->slices.items[i];
        if (!slice->has_ticks || slice->ticks < latest)
            continue;
        latest = slice->ticks;
        for (; change < end && (!change->has_ticks || change->ticks < slice->ticks); change++)
            if (counts(self, change))
                label = change->has_ticks ? change->value : 0;
        slice->label = label;
    }
}

static void label_by_switches(const tl_report_reader *self, tl_slicer *slicer)
{
    const tl_pointer_change *change = self->task_pointer->changes.items;
    const tl_pointer_change *end = change + self->task_pointer->changes.count;
    tl_switch_match match = tl_switch_marks_match(&slicer->switches, &self->switches);
    uint64_t label = 0;
    for (size_t i = 0; match.is_found && i < slicer->slices.count; i++) {
        tl_task_slice *slice = &slicer->slices.items[i];
        int64_t switches = slice->switches + match.shift;
        if (slice->switches <= match.first || slice->follows_loss ||
            switches > (int64_t)self->switches.marks.count)
            continue;
        for (; change < end && change->switches <= switches; change++)
            label = counts(self, change) ? change->value : label;
        slice->label = label;
    }
}

void tl_report_reader_label(const tl_report_reader *self, tl_slicer *slicer)
{
    if (!self->task_pointer || slicer->has_contexts)
        return;
    if (self->source->local_clock.dating != TL_DATING_LOCAL)
        label_by_time(self, slicer);
    /* This is exact where it applies, while a timestamp may be late. */
    label_by_switches(self, slicer);
}
