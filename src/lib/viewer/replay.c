#include "viewer/replay.h"

#include "error.h"
#include "flow/snapshot.h"
#include "read/excerpt.h"

/* The lead grows until it holds a sync point. An element that lies so far past the one that is
 * sought shows that the decoder found none in time. */
enum { FIRST_LEAD = 12 << 10, LEAD_FACTOR = 8, OVERSHOOT = 64 << 10 };

typedef enum phase { IN_LEAD, IN_SECTION, AT_END, ASTRAY } phase;

/* Decodes a section into one stretch. */
typedef struct gatherer {
    tl_replay *replay;
    const tl_section *section;
    tl_stretch stretch;
    phase phase;
    uint64_t position; /* In the lead this counts from 0, and then it is the source's. */
    uint64_t earlier[TL_TIME_INSTRUCTIONS + 1]; /* These count what came before the lead. */
    bool has_lead; /* The lead had all of the run that was open at the checkpoint. */
    tl_readings readings[TL_QUANTITIES];
    bool lacked_memory;
} gatherer;

/* Follows the flow through that stretch. */
typedef struct follower {
    tl_replay *replay;
    tl_index *index;
    size_t visits_taken;
    uint32_t attachments;
    tl_table visits; /* This has each thread's latest. */
    size_t hint;
    bool is_in_turn;
    bool awaits_count; /* The last event is an entry, which may yet be counted as a call. */
    tl_text snapshot;
} follower;

void tl_replay_release(tl_replay *self)
{
    tl_vector_release(&self->knots);
    tl_vector_release(&self->turns);
    tl_vector_release(&self->frames);
    tl_vector_release(&self->events);
    tl_vector_release(&self->ranges);
}

#define BYTES_OF(vector) ((vector).capacity * sizeof *(vector).items)

size_t tl_replay_size(const tl_replay *self)
{
    return sizeof *self + BYTES_OF(self->knots) + BYTES_OF(self->turns) + BYTES_OF(self->frames) +
           BYTES_OF(self->events) + BYTES_OF(self->ranges);
}

static void add_range(gatherer *self, const tl_view *view, const tl_range *range)
{
    const tl_placement *placement = tl_view_find(view, range->start, NULL);
    tl_vector_add(&self->replay->ranges,
                  (tl_placed_range){self->position, range->start,
                                    placement && placement->binary ? placement : NULL,
                                    range->instructions, range->isa});
}

/* Takes the elements before the one at an offset, and returns how many those are. */
static size_t note_until(gatherer *self, const tl_origin *origin, const tl_element *elements,
                         size_t count, uint64_t offset)
{
    tl_view view = tl_origin_detail_of(origin).view;
    size_t i = 0;
    for (; i < count && elements[i].offset != offset; i++) {
        const tl_element *element = &elements[i];
        if (element->kind == TL_ELEMENT_RANGE) {
            if (self->replay->has_ranges)
                add_range(self, &view, &element->range);
            self->position += element->range.instructions;
        } else {
            tl_readings_take(self->readings, self->position, element);
        }
    }
    return i;
}

/* Gives what the lead has noted the source's positions. Only its end can lie in the section, as
 * the run that was open at the checkpoint. */
static void leave_lead(gatherer *self)
{
    const tl_join *join = &self->section->join;
    uint64_t shift = join->position + join->open.instructions - self->position;
    for (tl_readings *each = self->readings; each < self->readings + TL_QUANTITIES; each++) {
        for (size_t i = 0; i < each->list.count; i++)
            each->list.items[i].position += shift;
        for (size_t i = 0; i < each->gaps.count; i++)
            each->gaps.items[i].position += shift;
    }
    for (size_t i = 0; i < self->replay->ranges.count; i++)
        self->replay->ranges.items[i].position += shift;
    self->earlier[TL_TIME_INSTRUCTIONS] = shift;
    self->earlier[TL_TIME_CYCLES] = join->cycles;
    for (size_t i = 0; i < self->readings[TL_CYCLES].list.count; i++)
        self->earlier[TL_TIME_CYCLES] -= self->readings[TL_CYCLES].list.items[i].value;
    self->has_lead = self->position >= join->open.instructions;
    self->position += shift;
    self->phase = IN_SECTION;
}

/* The section's elements also hold the start of the run that is open at the next checkpoint. */
static uint64_t decoded_end(const tl_section *section)
{
    return section->end_position + (section->next ? section->next->join.open.instructions : 0);
}

/* Returns how many of the elements come before the range that passes a position. There is one. */
static size_t count_before(const tl_element *elements, uint64_t position, uint64_t end)
{
    size_t count = 0;
    for (; position <= end; count++)
        position +=
            elements[count].kind == TL_ELEMENT_RANGE ? elements[count].range.instructions : 0;
    return count - (count > 0);
}

static bool take_batch(void *user, const tl_origin *origin, const tl_element *elements,
                       size_t count)
{
    gatherer *self = user;
    const tl_section *section = self->section;
    if (self->phase == IN_LEAD) {
        size_t skipped = note_until(self, origin, elements, count, section->offset);
        uint64_t latest = elements[count - 1].offset;
        if (skipped == count) {
            if (latest > section->offset + OVERSHOOT)
                self->phase = ASTRAY;
            return self->phase == IN_LEAD;
        }
        leave_lead(self);
        elements += skipped;
        count -= skipped;
    }
    uint64_t start = self->position;
    size_t taken = note_until(self, origin, elements, count,
                              section->next ? section->next->offset : UINT64_MAX);
    size_t own = self->position <= section->end_position
                     ? taken
                     : count_before(elements, start, section->end_position);
    self->lacked_memory |= own && !tl_stretch_add(&self->stretch, origin, elements, own);
    if (taken < count)
        self->phase = AT_END;
    else if (self->position > decoded_end(section))
        self->phase = ASTRAY;
    return self->phase == IN_SECTION && !self->lacked_memory;
}

static void release_gatherer(gatherer *self)
{
    tl_stretch_release(&self->stretch);
    for (size_t i = 0; i < TL_QUANTITIES; i++)
        tl_readings_release(&self->readings[i]);
}

/* A cold decoder has to give just what the pass's decoder gave. */
static bool agrees(const gatherer *self, bool is_from_start)
{
    const tl_section *section = self->section;
    const tl_readings *stamps = &self->readings[TL_TIME];
    bool needs_time = section->source->ruler->unit == TL_RULER_TIME &&
                      tl_source_entry_of(section->source->core->source)->capture->filter.has_times;
    bool has_time = stamps->list.count && stamps->list.items->position <= section->join.position;
    return self->phase == (section->next ? AT_END : IN_SECTION) &&
           self->position == decoded_end(section) &&
           (is_from_start || section == section->source->first ||
            (self->has_lead && (has_time || !needs_time)));
}

static int gather(gatherer *self, tl_index *index, tl_code_cache *cache, tl_error *error)
{
    tl_flow *flow = &index->analysis->flow;
    const tl_section *section = self->section;
    const tl_source *source = section->source->core->source;
    tl_excerpt excerpt = {
        tl_source_entry_of(source), cache, section->offset, FIRST_LEAD, take_batch, .user = self};
    const tl_filter *filter = &excerpt.source->capture->filter;
    /* A reading since the pass may have followed no stacks. */
    excerpt.source->capture->follows_schedule = excerpt.source->capture->has_schedule;
    for (bool has_count = false;;) {
        self->stretch.dictionary = tl_dictionary_borrow(&flow->dictionaries, TL_DETAIL_CHANGES);
        int status =
            self->stretch.dictionary ? tl_excerpt_read(&excerpt, error) : tl_fail_memory(error);
        if (status != TL_OK)
            return status;
        if (self->lacked_memory || !tl_stretch_finish(&self->stretch) ||
            self->replay->ranges.failed || self->readings[TL_TIME].list.failed ||
            self->readings[TL_CYCLES].list.failed)
            return tl_fail_memory(error);
        bool is_good = agrees(self, excerpt.is_from_start);
        if (is_good && (has_count || !tl_filter_counts(filter)))
            return TL_OK;
        /* A window that counts needs a second try, once the lead's own count is known. */
        has_count = is_good;
        excerpt.count = is_good ? self->earlier[filter->unit] : 0;
        excerpt.lead *= is_good ? 1 : LEAD_FACTOR;
        if (!is_good && excerpt.is_from_start)
            return tl_fail(error, TL_ERROR_FORMAT,
                           "%s: from offset %llu, the trace of %s no longer decodes as it did",
                           source->buffer->path, (unsigned long long)section->offset, source->name);
        release_gatherer(self);
        self->replay->ranges.count = 0;
        *self = (gatherer){self->replay, .section = section};
    }
}

static double place_of(follower *self, const tl_core_state *core)
{
    const tl_replay *replay = self->replay;
    double place = tl_knots_place(&replay->knots, core->position, core->is_arriving, &self->hint);
    const tl_turn *turn = self->is_in_turn ? tl_vector_last(&replay->turns) : NULL;
    if (!turn)
        return place;
    bool has_events = replay->events.count > turn->first_event;
    return TL_MAX(place, has_events ? tl_vector_last(&replay->events)->place : turn->from);
}

/* The flow counts a call in its node, after it has told of it or before the filters show it. The
 * nodes' counts start as 0, and are taken from there. */
static void settle_count(follower *self, const tl_core_state *core)
{
    tl_frame_event *last = self->awaits_count ? tl_vector_last(&self->replay->events) : NULL;
    if (last) {
        last->is_counted = core->tree->nodes.items[last->node].calls;
        core->tree->nodes.items[last->node].calls = 0;
    }
    self->awaits_count = false;
}

static void begin_turn(follower *self, tl_core_state *core)
{
    tl_replay *replay = self->replay;
    const tl_section *section = replay->section;
    tl_thread_visit *visit = tl_vector_at(&section->visits, self->visits_taken);
    tl_pool *pool = self->index->pool;
    if (visit && visit->attachment == self->attachments) {
        char *bytes = tl_text_room(&self->snapshot, visit->snapshot_size);
        self->visits_taken++;
        core->stack = visit->thread->stack;
        pool->failed |= !bytes ||
                        !tl_timeline_load(&self->index->analysis->timeline, visit->snapshot, bytes,
                                          visit->snapshot_size) ||
                        !tl_snapshot_restore(core->stack, bytes) ||
                        !tl_table_put(&self->visits, TL_KEY((uintptr_t)core->stack), visit);
    }
    visit = core->stack ? tl_table_get(&self->visits, TL_KEY((uintptr_t)core->stack)) : NULL;
    if (!visit || pool->failed)
        return;
    const tl_frames *frames = &core->stack->frames;
    size_t depth = core->stack->is_shown ? frames->count : 0;
    tl_turn turn = {visit,
                    core->position,
                    .from = place_of(self, core),
                    .depth = depth,
                    .node = depth ? frames->items[depth - 1].node : 0,
                    .first_frame = replay->frames.count,
                    .first_event = replay->events.count};
    for (size_t i = 0; i < TL_MIN(depth, (size_t)TL_MOST_ROWS); i++)
        tl_vector_add(&replay->frames, frames->items[i]);
    self->is_in_turn = tl_vector_add(&replay->turns, turn);
}

static void take_attach(void *user, tl_core_state *core)
{
    follower *self = user;
    self->attachments++;
    begin_turn(self, core);
}

static void take_event(void *user, tl_core_state *core, const tl_flow_event *event)
{
    follower *self = user;
    tl_replay *replay = self->replay;
    settle_count(self, core);
    if (!self->is_in_turn)
        return;
    if (event->kind == TL_FLOW_STOP) {
        const tl_frame *top = tl_vector_last(&core->stack->frames);
        /* A call out of what the filters hide has been counted, but not yet shown. */
        if (top && core->tree->nodes.items[top->node].calls)
            tl_core_show(core, true);
        settle_count(self, core);
        tl_turn *turn = &replay->turns.items[replay->turns.count - 1];
        turn->to = place_of(self, core);
        turn->end_position = core->position;
        turn->end_event = replay->events.count;
        self->is_in_turn = false;
    } else if (event->kind == TL_FLOW_ENTER || event->kind == TL_FLOW_LEAVE) {
        bool is_entry = event->kind == TL_FLOW_ENTER;
        const tl_frame *frame = &core->stack->frames.items[event->depth - 1];
        uint32_t node = is_entry ? frame->node : event->depth > 1 ? frame[-1].node : 0;
        tl_frame_event added = {core->position,
                                place_of(self, core),
                                frame->function,
                                node,
                                event->depth - 1,
                                is_entry,
                                event->is_call,
                                .starts_function = core->transfer.starts_function,
                                .is_unseen = !core->stack->is_shown || core->stack->may_be_stale ||
                                             core->stack->pause == TL_PAUSE_LOST,
                                .is_unwound = core->is_unwinding,
                                .is_handler = tl_frame_is_handler(frame)};
        const tl_frame_event *last = tl_vector_last(&replay->events);
        added.is_jump = is_entry && last && !last->is_entry && last->row == added.row &&
                        last->position == added.position &&
                        core->transfer.kind == TL_TRANSFER_JUMP && !last->is_unseen;
        self->awaits_count = tl_vector_add(&replay->events, added) && is_entry;
    }
}

static void follow(tl_replay *replay, tl_index *index, const tl_stretch *stretch)
{
    const tl_section *section = replay->section;
    tl_core_state *core = section->source->core;
    tl_flow *flow = &index->analysis->flow;
    follower self = {replay, .index = index};
    core->observer = (tl_observer){&self, .event = take_event, .attach = take_attach};
    core->position = section->join.position;
    core->is_arriving = false;
    begin_turn(&self, core);
    if (!index->pool->failed)
        tl_flow_replay(flow, core, &section->join, stretch,
                       section->next ? &section->next->join : NULL);
    core->stack = NULL;
    core->observer = (tl_observer){0};
    tl_table_release(&self.visits);
    tl_text_release(&self.snapshot);
}

/* The lead's ranges have no place in the section. */
static void drop_early_ranges(tl_replay *self)
{
    uint64_t start = self->section->join.position;
    size_t early;
    TL_COUNT_WHILE(early, self->ranges.count, i,
                   self->ranges.items[i].position + self->ranges.items[i].instructions <= start);
    tl_vector_remove(&self->ranges, 0, early);
}

int tl_replay_make(tl_replay *self, tl_index *index, tl_section *section, bool has_ranges,
                   tl_code_cache *cache, tl_error *error)
{
    self->section = section;
    self->has_ranges = has_ranges;
    gatherer gathered = {self, .section = section};
    int status = gather(&gathered, index, cache, error);
    if (status == TL_OK && tl_knots_make(&self->knots, section, gathered.readings)) {
        drop_early_ranges(self);
        follow(self, index, &gathered.stretch);
    }
    release_gatherer(&gathered);
    if (status == TL_OK && (self->knots.failed || self->turns.failed || self->frames.failed ||
                            self->events.failed || tl_flow_failed(&index->analysis->flow)))
        return tl_fail_memory(error);
    return status;
}
