/* Decoding a capture without its code, and dividing each source into slices and passages. */
#include "error.h"
#include "outline/draft.h"
#include "read/scheduler.h"

typedef struct stretch {
    TL_VECTOR(tl_element) elements;
    const tl_extent *extent;
} stretch;

/* How far one source has been divided. */
typedef struct divider {
    tl_draft_source *source;
    const tl_tasks *tasks;
    const tl_extent *extent;
    tl_context context;
    bool is_broken; /* Trace was lost, and the next slice has not begun. */
    uint64_t last_offset;
    bool ends_in_code;

    bool has_ticks;
    uint64_t ticks;
    uint64_t ticks_offset;
    bool has_code_since_ticks;
    size_t dated_slices; /* These have had a timestamp in them or after them. */
    size_t dated_passages;

    bool divides_at_contexts;
    uint64_t next_change; /* From this time on, the passage's thread may see other code. */
} divider;

typedef struct gathering {
    divider *dividers; /* A source that appears meanwhile has none. */
    size_t count;
} gathering;

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    const uint32_t wanted = 1U << TL_ELEMENT_UNTRACED | 1U << TL_ELEMENT_GAP |
                            1U << TL_ELEMENT_TRACE_ON | 1U << TL_ELEMENT_CONTEXT |
                            1U << TL_ELEMENT_EXCEPTION | 1U << TL_ELEMENT_TIMESTAMP |
                            1U << TL_ELEMENT_SYNC;
    stretch *self = state;
    (void)user;
    self->extent = tl_origin_detail_of(origin).extent;
    for (size_t i = 0; i < count; i++)
        if (wanted >> elements[i].kind & 1)
            tl_vector_add(&self->elements, elements[i]);
    return self->elements.failed ? TL_ERROR_MEMORY : 0;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_vector_release(&((stretch *)state)->elements);
}

static uint64_t time_of(const divider *self, uint64_t ticks)
{
    return (uint64_t)tl_source_time(&self->source->entry->source, ticks);
}

/* Returns the earliest time that the trace can have reached. */
static uint64_t earliest_time(const divider *self)
{
    return self->has_ticks && self->source->entry->has_task_time ? time_of(self, self->ticks) : 0;
}

/* Works out where the present passage has to end, for the scope of each to be as narrow as can be.
 * Timestamps on the clock of the tasks divide it best. Without them, every context does. */
static void plan_passage(divider *self)
{
    const tl_source_entry *entry = self->source->entry;
    const tl_tasks *tasks = self->tasks;
    if (!tasks)
        return;
    uint64_t now = earliest_time(self);
    bool is_timed = self->has_ticks && entry->has_task_time;
    tl_scope scope = tl_context_scope(entry, &self->context, self->extent, now,
                                      is_timed ? now : self->extent->end_time);
    self->next_change = UINT64_MAX;
    self->divides_at_contexts = entry->thread_field == TL_THREAD_IN_VMID;
    for (tl_layer layer = 0; layer < TL_LAYERS; layer++) {
        const tl_history *history = tl_scope_history(tasks, &scope, layer);
        self->next_change = TL_MIN(self->next_change, tl_history_next_change(history, now));
        self->divides_at_contexts |= scope.spans[layer].first != scope.spans[layer].last;
    }
}

/* Code that a timestamp has followed cannot have run later, however long the next one takes. */
static void end_passages(divider *self)
{
    if (self->has_ticks && self->source->entry->has_task_time && !self->has_code_since_ticks)
        for (; self->dated_passages < self->source->passages.count; self->dated_passages++)
            self->source->passages.items[self->dated_passages].time.latest = earliest_time(self);
}

static void start_passage(divider *self, uint64_t offset)
{
    end_passages(self);
    tl_vector_add(&self->source->passages,
                  (tl_draft_passage){.passage.offset = offset,
                                     .context = self->context,
                                     .time = {earliest_time(self), UINT64_MAX}});
    plan_passage(self);
}

static void name_slice(const divider *self, tl_draft_slice *slice)
{
    slice->names_thread = tl_context_thread(self->source->entry, &self->context, &slice->thread);
    if (self->tasks && !slice->thread && tl_context_is_user(&self->context))
        slice->names_thread = false;
}

static void mark_break(divider *self)
{
    end_passages(self);
    tl_draft_slice *slice = tl_vector_last(&self->source->slices);
    if (slice && !self->ends_in_code && !self->is_broken)
        slice->slice.break_offset = self->last_offset;
}

static void start_slice(divider *self, uint64_t offset)
{
    tl_draft_source *source = self->source;
    tl_draft_slice slice = {.slice = {offset, .break_offset = UINT64_MAX},
                            .source = source,
                            .extent = self->extent,
                            .after_loss = self->is_broken,
                            .first_passage = source->passages.count,
                            .ticks = {self->has_ticks ? self->ticks : 0, UINT64_MAX},
                            .time = {self->extent->start_time, self->extent->end_time}};
    name_slice(self, &slice);
    self->is_broken = false;
    tl_vector_add(&source->slices, slice);
    start_passage(self, offset);
}

static void take_context(divider *self, const tl_element *element)
{
    tl_draft_slice *slice = self->is_broken ? NULL : tl_vector_last(&self->source->slices);
    tl_draft_passage *passage = tl_vector_last(&self->source->passages);
    bool changes_level = self->context.level != element->context.level;
    self->context = element->context;
    tl_draft_slice named = {0};
    name_slice(self, &named);
    if (slice && !slice->has_code && passage) {
        name_slice(self, slice);
        passage->context = self->context;
        plan_passage(self);
    } else if (!slice || named.thread != slice->thread ||
               named.names_thread != slice->names_thread ||
               (self->tasks && !named.names_thread && changes_level)) {
        start_slice(self, element->offset);
    } else if (self->divides_at_contexts && passage && passage->has_code) {
        start_passage(self, element->offset);
    }
}

static void take_code(divider *self)
{
    tl_draft_slice *slice = tl_vector_last(&self->source->slices);
    tl_draft_passage *passage = tl_vector_last(&self->source->passages);
    if (!slice || !passage)
        return;
    if (!passage->has_code)
        passage->context = self->context;
    passage->is_mixed |= passage->context.level != self->context.level;
    passage->has_inner_call |= passage->call_return != 0;
    passage->call_return = 0;
    slice->has_code = passage->has_code = self->has_code_since_ticks = true;
    slice->time.latest = self->extent->end_time;
}

/* The code changes between the last timestamp and this one, so what lies between them becomes a
 * passage of its own. */
static void set_apart(divider *self)
{
    tl_draft_passage *before = tl_vector_last(&self->source->passages);
    if (!before || !self->has_ticks || before->passage.offset >= self->ticks_offset)
        return;
    before->time.latest = earliest_time(self);
    tl_draft_passage between = *before;
    between.passage.offset = self->ticks_offset;
    between.time = (tl_window){before->time.latest, UINT64_MAX};
    between.has_code = self->has_code_since_ticks;
    before->has_inner_call |= before->call_return != 0;
    before->call_return = 0;
    self->dated_passages = self->source->passages.count;
    tl_vector_add(&self->source->passages, between);
}

static void take_timestamp(divider *self, const tl_element *element)
{
    tl_draft_source *source = self->source;
    uint64_t ticks = element->timestamp.value;
    bool is_timed = source->entry->has_task_time && source->passages.count && !self->is_broken;
    uint64_t time = source->entry->has_task_time ? time_of(self, ticks) : UINT64_MAX;
    /* The first timestamp also ends the need to divide at contexts. */
    bool divides = is_timed && (time >= self->next_change || !self->has_ticks);
    if (divides)
        set_apart(self);
    size_t open = !self->is_broken && source->slices.count;
    for (; self->dated_slices + open < source->slices.count; self->dated_slices++)
        if (!source->slices.items[self->dated_slices].has_ticks)
            source->slices.items[self->dated_slices].ticks.latest = ticks;
    if (open) {
        tl_draft_slice *slice = tl_vector_last(&source->slices);
        slice->ticks = (tl_window){slice->has_ticks ? slice->ticks.earliest : ticks, ticks};
        slice->has_ticks = true;
    }
    source->has_ticks = self->has_ticks = true;
    self->ticks = ticks;
    self->ticks_offset = element->offset;
    self->has_code_since_ticks = false;
    if (divides)
        start_passage(self, element->offset);
    for (; self->dated_passages + open < source->passages.count; self->dated_passages++)
        source->passages.items[self->dated_passages].time.latest = time;
}

static void take_element(divider *self, const tl_element *element)
{
    bool is_code = element->kind == TL_ELEMENT_UNTRACED ||
                   (element->kind == TL_ELEMENT_GAP && element->gap.reason >= TL_GAP_MISSING_CODE);
    tl_draft_passage *passage = tl_vector_last(&self->source->passages);
    if (element->kind == TL_ELEMENT_SYNC) {
        tl_vector_add(&self->source->syncs, element->offset);
        return;
    }
    if (is_code) {
        if (self->is_broken || !passage)
            start_slice(self, element->offset);
        take_code(self);
    } else if (element->kind == TL_ELEMENT_GAP) {
        mark_break(self);
        self->is_broken = true;
    } else if (element->kind == TL_ELEMENT_TRACE_ON) {
        mark_break(self);
        start_slice(self, element->offset);
    } else if (element->kind == TL_ELEMENT_CONTEXT) {
        take_context(self, element);
    } else if (element->kind == TL_ELEMENT_TIMESTAMP) {
        take_timestamp(self, element);
    } else if (passage && element->exception.type == TL_EXCEPTION_CALL) {
        passage->call_return = element->exception.return_address | 1;
    }
    self->ends_in_code = is_code;
    self->last_offset = element->offset;
}

static int merge(void *user, void *state, const tl_source *source)
{
    const gathering *all = user;
    if (source->index >= all->count)
        return 0;
    divider *self = &all->dividers[source->index];
    const stretch *from = state;
    /* A slice may go on into an extent that continues the last, and then its eras may change. */
    bool is_new_extent = self->extent != from->extent;
    self->extent = from->extent;
    if (is_new_extent && self->source->passages.count)
        plan_passage(self);
    for (size_t i = 0; i < from->elements.count; i++)
        take_element(self, &from->elements.items[i]);
    return self->source->slices.failed || self->source->passages.failed ||
                   self->source->syncs.failed
               ? TL_ERROR_MEMORY
               : 0;
}

int tl_draft_gather(tl_draft *draft)
{
    tl_capture *capture = draft->capture;
    divider *dividers = tl_pool_new(&draft->pool, capture->sources.count * sizeof *dividers);
    if (!dividers)
        return tl_fail_memory(&capture->error);
    for (size_t i = 0; i < capture->sources.count; i++)
        dividers[i] = (divider){&draft->sources[i], .tasks = capture->tasks};
    gathering all = {dividers, draft->source_count};
    tl_visitor visitor = {sizeof visitor, &all,  sizeof(stretch), 0,
                          visit,          merge, release,         .flags = 0};
    int status = tl_scheduler_run(capture, &visitor, TL_DECODE_OUTLINE);
    for (size_t i = 0; i < all.count; i++) {
        /* Where a window cuts the reading short, what follows the last timestamp is not wanted. */
        if (capture->outline_is_partial &&
            tl_source_reach(&draft->sources[i].entry->source).to != UINT64_MAX)
            dividers[i].has_code_since_ticks = false;
        mark_break(&dividers[i]);
    }
    return status;
}
