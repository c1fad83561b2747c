/* The figures of a range. */
#include "viewer/figures.h"
#include "viewer/inquiry.h"
#include "viewer/item_store.h"

typedef struct counter {
    tl_inquiry *inquiry;
    tl_node_costs costs;
    const tl_knots *knots;
    size_t hint;
    uint64_t from; /* These are the range's positions in the present section. */
    uint64_t to;
    tl_table names; /* This has 1 more than the index of each name's row. */
} counter;

static tl_node_cost *cost_of(counter *self, uint32_t node)
{
    return node && tl_vector_extend(&self->costs, (size_t)node + 1) ? &self->costs.items[node]
                                                                    : NULL;
}

static void spend(counter *self, uint32_t node, uint64_t from, uint64_t to)
{
    from = TL_MAX(from, self->from);
    to = TL_MIN(to, self->to);
    tl_node_cost *cost = from < to ? cost_of(self, node) : NULL;
    if (!cost)
        return;
    double start = tl_knots_place(self->knots, from, true, &self->hint);
    double end = tl_knots_place(self->knots, to, false, &self->hint);
    cost->instructions += to - from;
    cost->length += TL_MAX(end - start, 0);
}

static void count_turn(counter *self, const tl_replay *replay, const tl_turn *turn)
{
    uint64_t position = turn->start_position;
    uint32_t node = turn->node;
    const tl_question *question = &self->inquiry->question;
    for (size_t i = turn->first_event; i < turn->end_event; i++) {
        const tl_frame_event *event = &replay->events.items[i];
        spend(self, node, position, event->position);
        position = event->position;
        node = event->node;
        bool counts =
            event->is_counted && event->place >= question->from && event->place < question->to;
        tl_node_cost *cost = counts ? cost_of(self, node) : NULL;
        if (cost)
            cost->calls++;
    }
    spend(self, node, position, turn->end_position);
}

static bool is_wanted(const tl_inquiry *inquiry, const tl_section *section)
{
    const tl_track_entry *track = tl_inquiry_track(inquiry);
    bool has_thread = !track;
    for (size_t i = 0; i < section->visits.count && !has_thread; i++)
        has_thread = section->visits.items[i]->thread->track == track;
    return has_thread && tl_section_to(section) >= inquiry->question.from &&
           tl_section_from(section) <= inquiry->question.to;
}

static void count_sections(counter *self)
{
    tl_inquiry *inquiry = self->inquiry;
    const tl_viewer *viewer = inquiry->viewer;
    const tl_track_entry *track = tl_inquiry_track(inquiry);
    size_t total = 0;
    for (size_t i = 0; i < viewer->sections.count; i++)
        total += is_wanted(inquiry, viewer->sections.items[i]);
    for (size_t i = 0, done = 0; i < viewer->sections.count; i++) {
        if (!is_wanted(inquiry, viewer->sections.items[i]))
            continue;
        const tl_replay *replay = tl_inquiry_goes_on(inquiry, done++, total)
                                      ? tl_inquiry_replay(inquiry, viewer->sections.items[i], false)
                                      : NULL;
        if (!replay)
            return;
        self->knots = &replay->knots;
        self->hint = 0;
        self->from = tl_knots_position(self->knots, inquiry->question.from);
        self->to = tl_knots_position(self->knots, inquiry->question.to);
        for (size_t k = 0; k < replay->turns.count; k++)
            if (!track || replay->turns.items[k].visit->thread->track == track)
                count_turn(self, replay, &replay->turns.items[k]);
    }
}

/* Returns the slot of a name's row, or NULL without memory. */
static tl_table_slot *slot_of(counter *self, const tl_track_entry *track, const tl_item *item)
{
    tl_table_slot *slot =
        tl_table_slot_for(&self->names, TL_KEY((uintptr_t)item->name, track->track.kind,
                                               !track->ruler->source->clock->hertz));
    self->inquiry->draft->pool.failed |= !slot;
    return slot;
}

static void count_span(void *user, tl_track_entry *track, const tl_item *item)
{
    counter *self = user;
    tl_draft_answer *draft = self->inquiry->draft;
    tl_table_slot *slot = item->how & TL_PAINT_UNFINISHED ? NULL : slot_of(self, track, item);
    if (slot && !slot->number &&
        tl_vector_add(&draft->spans,
                      (tl_span_total){item->name, .least = UINT64_MAX,
                                      .in_ticks = !track->ruler->source->clock->hertz}))
        slot->number = draft->spans.count;
    if (!slot || !slot->number)
        return;
    tl_span_total *total = &draft->spans.items[slot->number - 1];
    uint64_t length = (uint64_t)item->to - (uint64_t)item->from;
    total->count++;
    total->total += length;
    total->least = TL_MIN(total->least, length);
    total->most = TL_MAX(total->most, length);
}

/* The timeline has a sample's function, but not its callers. */
static void count_sample(void *user, tl_track_entry *track, const tl_item *item)
{
    counter *self = user;
    tl_draft_answer *draft = self->inquiry->draft;
    tl_table_slot *slot = slot_of(self, track, item);
    for (size_t i = 0; slot && !slot->number && i < draft->functions.count; i++)
        slot->number = strcmp(draft->functions.items[i].name, item->name) ? 0 : i + 1;
    if (slot && !slot->number &&
        tl_vector_add(&draft->functions, (tl_figures){item->name, .binary = ""}))
        slot->number = draft->functions.count;
    if (slot && slot->number)
        draft->functions.items[slot->number - 1].samples++;
}

static void count_items(counter *self)
{
    tl_inquiry *inquiry = self->inquiry;
    tl_index *index = &inquiry->viewer->index;
    for (size_t i = 0; i < index->tracks.entries.count; i++) {
        tl_track_entry *track = index->tracks.entries.items[i];
        bool has_samples =
            track->track.kind == TL_TRACK_INSTANTS && !strcmp(track->track.name, "samples");
        bool has_spans = track->track.kind == TL_TRACK_SPANS && track->ruler->unit == TL_RULER_TIME;
        if (has_samples || has_spans)
            inquiry->draft->pool.failed |= !tl_item_store_read(
                &index->analysis->timeline, track, inquiry->question.from, inquiry->question.to,
                has_spans ? count_span : count_sample, self);
    }
}

void tl_answer_figures(tl_inquiry *inquiry)
{
    counter self = {.inquiry = inquiry};
    count_sections(&self);
    if (inquiry->status == TL_OK) {
        tl_figures_add(inquiry->draft, &inquiry->viewer->index.analysis->flow.tree, &self.costs);
        if (!tl_inquiry_track(inquiry))
            count_items(&self);
        tl_figures_rank(inquiry->draft);
    }
    tl_vector_release(&self.costs);
    tl_table_release(&self.names);
}
