#include "viewer/index.h"

#include "analysis/calls.h"
#include "error.h"
#include "flow/moves.h"
#include "flow/snapshot.h"
#include "viewer/item_store.h"

/* A section has at least so many bytes, and no fewer than its snapshot would take. */
enum { LEAST_SECTION_BYTES = 32 << 10 };
/* Past this the pass sums by function, as a profile does, and the tree has only a part. */
enum { MOST_NODES = 400000 };

/* Where one source's gaps go, and what time it is for them. */
typedef struct tl_gap_marker {
    tl_track *track;
    uint64_t time;
    bool has_time;
    uint64_t position;
} gap_marker;

static int64_t moment_on(const tl_indexed_source *source, const tl_meter *time,
                         const tl_meter *cycles, uint64_t position, bool is_after)
{
    if (source->ruler->unit == TL_RULER_TIME)
        return (int64_t)tl_meter_value(time, position, is_after);
    return (int64_t)(source->ruler->unit == TL_RULER_CYCLES ? cycles->given : position);
}

static int64_t moment_of(const tl_indexed_source *source, bool is_after)
{
    const tl_core_state *core = source->core;
    return moment_on(source, &core->time, &core->cycles, core->position, is_after);
}

/* The position may lie ahead of the core's. */
static int64_t moment_at(const tl_indexed_source *source, uint64_t position)
{
    tl_meter cycles = source->core->cycles;
    tl_meter time = source->core->time;
    tl_meter_advance(&cycles, NULL, position);
    tl_meter_advance(&time, &cycles, position);
    return moment_on(source, &time, &cycles, position, false);
}

static tl_indexed_source *source_of(const tl_index *self, const tl_core_state *core)
{
    return self->pool->failed ? NULL : tl_vector_at(&self->sources, core->index);
}

static tl_indexed_source *add_source(tl_index *self, tl_core_state *core)
{
    const tl_source_entry *entry = tl_source_entry_of(core->source);
    tl_ruler *ruler = tl_tracks_ruler(&self->tracks, core->source, core->index);
    tl_indexed_source *source = tl_pool_new(self->pool, sizeof *source);
    self->pool->failed |= !tl_vector_extend(&self->sources, core->index + 1);
    if (self->pool->failed)
        return NULL;
    /* The flow has waited for the first timestamp, as far as that could date this trace. */
    ruler->unit = core->time.has_readings     ? TL_RULER_TIME
                  : core->cycles.has_readings ? TL_RULER_CYCLES
                                              : TL_RULER_INSTRUCTIONS;
    tl_track_group group = tl_ruler_group(ruler);
    *source = (tl_indexed_source){
        core, ruler, tl_tracks_add(&self->tracks, ruler, group, TL_TRACK_CORE, "running"),
        .handler_track = tl_tracks_add(&self->tracks, ruler, group, TL_TRACK_HANDLERS, "handlers")};
    if (self->pool->failed)
        return NULL;
    source->core_track->is_hidden = source->handler_track->is_hidden = true;
    for (size_t i = 0; i < entry->buffer->extents.count; i++)
        source->is_stream |= entry->buffer->extents.items[i].file->is_stream;
    tl_overview_init(&source->overview, entry->buffer->buffer.length,
                     entry->capture->sources.count);
    return self->sources.items[core->index] = source;
}

static void end_visit(const tl_indexed_thread *thread)
{
    if (thread->visits.count)
        thread->visits.items[thread->visits.count - 1]->lowest = (uint32_t)thread->stack->lowest;
}

static void begin_visit(tl_index *self, tl_indexed_source *source, bool is_attached)
{
    tl_stack *stack = source->core->stack;
    tl_indexed_thread *thread = stack->track;
    tl_section *section = source->last;
    end_visit(thread);
    stack->lowest = thread->is_shown ? stack->frames.count : 0;
    tl_stack copy = *stack;
    copy.is_shown = thread->is_shown;
    self->snapshot.size = 0;
    tl_snapshot_take(&self->snapshot, &copy);
    self->pool->failed |= self->snapshot.failed;
    tl_thread_visit *visit = tl_pool_add_new(self->pool, &thread->visits);
    if (!visit || !tl_pool_add(self->pool, &section->visits, visit))
        return;
    *visit = (tl_thread_visit){
        thread,
        section,
        tl_timeline_store(&self->analysis->timeline, self->snapshot.bytes, self->snapshot.size),
        moment_of(source, is_attached),
        (uint32_t)self->snapshot.size,
        section->attachments,
        .index = (uint32_t)thread->visits.count - 1};
}

static void cover(tl_section *section, int64_t moment)
{
    section->least = TL_MIN(section->least, moment);
    section->most = TL_MAX(section->most, moment);
}

static void end_section(tl_indexed_source *source)
{
    tl_section *section = source->last;
    section->end_position = source->core->position;
    section->end = moment_of(source, false);
    section->end_cycles = source->core->cycles.given;
    cover(section, section->end);
}

static void begin_section(tl_index *self, tl_indexed_source *source, const tl_join *join,
                          uint64_t offset)
{
    tl_section *section = tl_pool_new(self->pool, sizeof *section);
    if (!section)
        return;
    if (source->last)
        end_section(source);
    int64_t start = moment_of(source, !source->last);
    *section = (tl_section){source,
                            .join = *join,
                            .offset = offset,
                            .start = start,
                            .least = start,
                            .most = start,
                            .start_cycles = source->core->cycles.given,
                            .first_cycles = TL_MAX(source->core->cycles.place.after.shared,
                                                   source->core->cycles.given)};
    const tl_meter *time = &source->core->time;
    section->starts_unweighted =
        time->is_weighed && !time->is_weighted && time->place.after.position > join->position;
    *(source->last ? &source->last->next : &source->first) = section;
    source->last = section;
    if (source->core->stack)
        begin_visit(self, source, false);
}

static void take_join(void *user, tl_core_state *core, const tl_join *join, const tl_stretch *next)
{
    tl_index *self = user;
    if (self->pool->failed || !tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS))
        return;
    tl_indexed_source *source = source_of(self, core);
    if (!source && !(source = add_source(self, core)))
        return;
    if (core->tree->nodes.count > MOST_NODES)
        self->analysis->flow.summarizers.makes_rows = true;
    size_t frames = core->stack ? core->stack->frames.count : 0;
    /* A section is found again by its first element's offset, which no earlier one may have. */
    if (!source->last || (next->first_offset > source->last_offset &&
                          next->first_offset - source->last->offset >=
                              TL_MAX((size_t)LEAST_SECTION_BYTES, frames * sizeof(tl_frame))))
        begin_section(self, source, join, next->first_offset);
    source->last_offset = next->last_offset;
}

static tl_indexed_thread *add_thread(tl_index *self, const tl_indexed_source *source)
{
    tl_stack *stack = source->core->stack;
    tl_indexed_thread *thread = tl_pool_add_new(self->pool, &self->threads);
    tl_track_entry *track = tl_tracks_add(
        &self->tracks, source->ruler,
        tl_thread_track_group(self->pool, source->core, tl_ruler_group(source->ruler)),
        TL_TRACK_CALLS, tl_thread_track_name(self->pool, stack));
    if (!thread || !track)
        return NULL;
    *thread = (tl_indexed_thread){track, .stack = stack};
    track->content = thread;
    track->is_handler = stack->thread->group.is_handler;
    track->is_hidden = true;
    return stack->track = thread;
}

static void take_attach(void *user, tl_core_state *core)
{
    tl_index *self = user;
    tl_indexed_source *source = source_of(self, core);
    tl_indexed_thread *thread = core->stack->track;
    if (!source || (!thread && !(thread = add_thread(self, source))))
        return;
    source->last->attachments++;
    /* A core that is in no recording and runs one thread needs no track to say so. */
    if (core->stack->is_linux || (source->last_stack && source->last_stack != core->stack))
        source->core_track->is_hidden = false;
    source->last_stack = core->stack;
    if (!thread->visits.count ||
        thread->visits.items[thread->visits.count - 1]->section != source->last)
        begin_visit(self, source, true);
}

static void note_function(const tl_index *self, tl_section *section, tl_function_entry *function)
{
    uint32_t name = function ? tl_index_name(self, function) : 0;
    section->names[name % TL_NAME_BITS / 8] |= (uint8_t)(1U << name % 8);
}

static void note_shown(tl_stack *stack, uint64_t instructions, bool is_whole, bool is_shown)
{
    tl_indexed_thread *thread = stack->track;
    thread->is_shown = is_shown;
    thread->track->track.instructions += instructions;
    thread->track->is_hidden &= !instructions;
    stack->lowest = is_whole ? stack->lowest : 0;
}

/* `node` is the top of the stack, or 0 where nothing is shown. */
static tl_sample sample_of(tl_indexed_source *source, uint32_t node, size_t depth)
{
    const tl_stack *stack = source->core->stack;
    if (!node)
        return (tl_sample){0};
    tl_indexed_thread *thread = stack->track;
    tl_sample sample = {.track = thread->track, .node = node};
    size_t kept = TL_MIN(stack->frames.count, (size_t)TL_MOST_ROWS);
    if (stack->frames.count > kept)
        sample.node = stack->frames.items[kept - 1].node;
    for (size_t i = kept; i-- > 0 && !sample.handler;)
        if (tl_frame_is_handler(&stack->frames.items[i]))
            sample.handler = stack->frames.items[i].node;
    tl_viewer_track *track = &thread->track->track;
    track->rows = TL_MAX(track->rows, (uint32_t)TL_MIN(depth, (size_t)TL_MOST_ROWS));
    return sample;
}

static void add_sample(tl_indexed_source *source, tl_sample sample)
{
    sample.position = source->overview.next;
    sample.start = moment_at(source, sample.position);
    cover(source->last, sample.start);
    const tl_sample *last = tl_vector_last(&source->overview.samples);
    source->ruler->goes_back |= last && sample.start < last->start;
    tl_overview_add(&source->overview, sample);
}

static void take_spend(void *user, tl_core_state *core, uint64_t instructions, bool is_selected)
{
    tl_index *self = user;
    tl_indexed_source *source = source_of(self, core);
    if (!source)
        return;
    tl_stack *stack = core->stack;
    const tl_frame *top = stack ? tl_vector_last(&stack->frames) : NULL;
    if (top) {
        note_function(self, source->last, top->function);
        note_shown(stack, is_selected ? instructions : 0, is_selected, is_selected);
        source->handler_track->is_hidden &= !is_selected || !tl_frame_is_handler(top);
    }
    while (source->overview.next < core->position + instructions)
        add_sample(source, top && is_selected ? sample_of(source, top->node, stack->frames.count)
                                              : (tl_sample){0});
}

static tl_sample sample_in_branch(tl_indexed_source *source, const tl_branch_node *nodes,
                                  uint32_t spender)
{
    tl_tree *tree = source->core->tree;
    const tl_frames *frames = &source->core->stack->frames;
    uint16_t path[TL_MOST_BRANCH_NODES];
    size_t length = 0;
    for (uint32_t at = spender; at; at = nodes[at].parent)
        path[length++] = (uint16_t)at;
    uint32_t node = length ? tl_tree_base(tree, frames->items[frames->count - 1].node) : 0;
    size_t depth = frames->count - 1;
    for (size_t first = depth; length && (depth < TL_MOST_ROWS || depth == first); depth++) {
        tl_function_entry *function = nodes[path[--length]].function->entry;
        node = function ? tl_tree_child(tree, node, function) : node;
    }
    return sample_of(source, node, depth);
}

static void take_graft(void *user, tl_core_state *core, const tl_branches *branches,
                       const tl_branch *branch, const tl_stack_change *changes)
{
    tl_index *self = user;
    tl_indexed_source *source = source_of(self, core);
    if (!source)
        return;
    tl_stack *stack = core->stack;
    const tl_branch_node *nodes = &branches->nodes.items[branch->first_node];
    const tl_change_span *span = &branch->changes;
    uint64_t length = span->end_position - span->start_position;
    uint64_t selected = 0;
    for (size_t i = 1; i < branch->node_count; i++) {
        note_function(self, source->last, nodes[i].function->entry);
        selected += nodes[i].own.instructions;
        /* A jump has replaced the frame that the branch started in. */
        if (i > 1 && !nodes[i].parent)
            stack->lowest = TL_MIN(stack->lowest, stack->frames.count - 1);
    }
    note_shown(stack, selected, selected == length, branches->spenders[span->end - 1]);

    uint64_t position = core->position;
    for (size_t i = span->first; source->overview.next < core->position + length;) {
        for (; position + changes[i].instructions <= source->overview.next; i++)
            position += changes[i].instructions;
        add_sample(source, sample_in_branch(source, nodes, branches->spenders[i]));
    }
}

static gap_marker *gap_marker_of(tl_index *self, const tl_core_state *core)
{
    if (!tl_vector_extend(&self->gaps, core->index + 1)) {
        self->pool->failed = true;
        return NULL;
    }
    gap_marker **marker = &self->gaps.items[core->index];
    if (*marker || !(*marker = tl_pool_new(self->pool, sizeof **marker)))
        return *marker;
    tl_timeline *timeline = &self->analysis->timeline;
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        tl_lane *lane = timeline->lanes.items[i];
        if (lane->index == core->index)
            (*marker)->track = tl_timeline_add_track(timeline, tl_lane_group(lane), lane, "gaps");
    }
    if (!(*marker)->track)
        return NULL;
    (*marker)->track->subject = TL_MARKS_GAPS;
    (*marker)->track->is_in_ticks = !source_of(self, core);
    return *marker;
}

/* Returns NULL for an element that leaves no gap. */
static const char *gap_name(const tl_element *element, bool follows_code)
{
    if (element->kind == TL_ELEMENT_GAP)
        return tl_gap_reason_name(element->gap.reason);
    if (element->kind == TL_ELEMENT_UNTRACED)
        return "untraced";
    return element->kind == TL_ELEMENT_TRACE_ON && follows_code ? "trace_off" : NULL;
}

static bool is_loss(const tl_element *element)
{
    return tl_element_is_loss(element) &&
           (element->kind != TL_ELEMENT_GAP || element->gap.reason != TL_GAP_UNSYNCED);
}

static void note_wait(tl_indexed_source *source, bool is_gap, int64_t until)
{
    const tl_stack *stack = is_gap ? NULL : source->core->stack;
    const tl_frame *top = stack && stack->track ? tl_vector_last(&stack->frames) : NULL;
    uint64_t position = source->core->position;
    cover(source->last, until);
    if (!tl_overview_has_waited(&source->overview, position, until))
        return;
    bool is_shown = top && ((const tl_indexed_thread *)stack->track)->is_shown;
    tl_sample sample = is_shown ? sample_of(source, top->node, 1) : (tl_sample){0};
    sample.position = position;
    tl_overview_add_wait(&source->overview, sample);
}

static void take_side(void *user, tl_core_state *core, const tl_side_element *sides, size_t count)
{
    tl_index *self = user;
    const tl_element *element = &sides->element;
    self->observer.side(self->analysis, core, sides, count);
    tl_indexed_source *source = source_of(self, core);
    gap_marker *marker = self->pool->failed ? NULL : gap_marker_of(self, core);
    if (!marker)
        return;
    /* A source with no instructions goes by its latest time, or else by its count of records. */
    marker->has_time |= tl_element_time(element, &marker->time);
    marker->time += !marker->has_time;
    const char *name = gap_name(element, core->position > marker->position);
    if (source && (name || element->kind == TL_ELEMENT_EXCEPTION))
        note_wait(source, name, moment_of(source, true));
    if (!name || !sides->is_selected)
        return;
    tl_timeline *timeline = &self->analysis->timeline;
    tl_mark mark = {source ? (uint64_t)moment_of(source, !core->position) : marker->time,
                    is_loss(element), tl_timeline_name(timeline, name), TL_MARK_BEGIN};
    tl_timeline_add(timeline, marker->track, mark);
    mark.time = source ? (uint64_t)moment_of(source, true) : marker->time;
    mark.kind = TL_MARK_END;
    tl_timeline_add(timeline, marker->track, mark);
    marker->position = core->position;
}

static void take_turn(void *user, tl_core_state *core, const tl_scheduled_turn *next,
                      bool is_selected)
{
    const tl_index *self = user;
    self->observer.turn(self->analysis, core, next, is_selected);
}

bool tl_index_init(tl_index *self)
{
    tl_analysis *analysis = self->analysis =
        tl_analysis_start(&(tl_analysis_options){0}, TL_NEEDS_STACKS);
    if (!analysis)
        return false;
    tl_flow *flow = &analysis->flow;
    self->pool = self->tracks.pool = &flow->catalog.pool;
    self->observer = flow->options.observer;
    /* Logs and spans go on the timeline, but calls do not, so it takes no events. */
    analysis->reports.timeline = &analysis->timeline;
    flow->options.observer = (tl_observer){self,
                                           take_side,
                                           take_turn,
                                           .join = take_join,
                                           .attach = take_attach,
                                           .spend = take_spend,
                                           .graft = take_graft};
    /* The flow keeps the whole tree, and only the analysis's list of it is left out. */
    flow->options.omits_tree = true;
    /* This asks for short stretches, and so for joins that are close together. */
    flow->visitor.element_cost = 1;
    return true;
}

void tl_index_release(tl_index *self)
{
    for (size_t i = 0; i < self->sources.count; i++)
        if (self->sources.items[i])
            tl_vector_release(&self->sources.items[i]->overview.samples);
    tl_vector_release(&self->sources);
    tl_vector_release(&self->gaps);
    tl_text_release(&self->snapshot);
    tl_analysis_free(self->analysis);
}

static void end_source(tl_index *self, tl_indexed_source *source)
{
    end_section(source);
    self->pool->failed |= source->overview.samples.failed;
    source->core_track->is_hidden |= !source->last_stack;
    for (tl_section *section = source->first; section; section = section->next) {
        tl_ruler_cover(source->ruler, section->least);
        tl_ruler_cover(source->ruler, section->most);
    }
    tl_ruler *ruler = source->ruler;
    ruler->usual_first = ruler->first;
    ruler->usual_last = ruler->last;
    if (ruler->goes_back)
        self->pool->failed |=
            !tl_overview_find_usual(&source->overview, &ruler->usual_first, &ruler->usual_last);
}

int tl_index_finish(tl_index *self, tl_error *error)
{
    int status = tl_analysis_finish(self->analysis, error);
    if (status != TL_OK)
        return status;
    tl_timeline *timeline = &self->analysis->timeline;
    for (size_t i = 0; i < self->threads.count; i++)
        end_visit(self->threads.items[i]);
    for (size_t i = 0; i < self->sources.count; i++)
        if (self->sources.items[i])
            end_source(self, self->sources.items[i]);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        tl_lane *lane = timeline->lanes.items[i];
        lane->has_time &= !tl_source_has_trait(lane->source, TL_PROTOCOL_INSTRUCTIONS);
    }
    tl_item_store_fill(timeline, &self->tracks);
    tl_tracks_settle(&self->tracks);
    return self->pool->failed ? tl_fail_memory(error) : TL_OK;
}
