/* Stepping through a function's calls, and finding its slowest. */
#include "viewer/item_store.h"
#include "viewer/stay.h"

#include <math.h>

/* Returns the number of the name that is asked about, or 0 if no function that ran has it. */
static uint32_t number_of_name(const tl_inquiry *inquiry)
{
    const tl_index *index = &inquiry->viewer->index;
    const tl_function_entries *functions = &index->analysis->flow.catalog.functions;
    for (size_t i = 0; i < functions->count; i++)
        if (functions->items[i]->timeline_name &&
            !strcmp(functions->items[i]->function.name, inquiry->question.name))
            return functions->items[i]->timeline_name;
    return 0;
}

/* A frame that is left at once has no place to show. */
static bool begins_call(const tl_replay *replay, const tl_turn *turn, size_t at, uint32_t name)
{
    const tl_frame_event *event = &replay->events.items[at];
    if (!event->is_entry || event->function->timeline_name != name)
        return false;
    for (size_t i = at + 1; i < turn->end_event && replay->events.items[i].place <= event->place;
         i++)
        if (replay->events.items[i].row == event->row)
            return false;
    return true;
}

/* A call that is made last in a section runs only in the next. */
static bool may_enter(const tl_section *section, uint32_t name)
{
    return tl_section_may_run(section, name) ||
           (section->next && tl_section_may_run(section->next, name));
}

/* `sign` is 1 for the next call and -1 for the previous one. */
static void look_for_neighbour(const tl_replay *replay, uint32_t name, double from, double sign,
                               tl_stay *best)
{
    for (const tl_turn *turn = replay->turns.items;
         turn < replay->turns.items + replay->turns.count; turn++) {
        for (size_t i = turn->first_event; i < turn->end_event; i++) {
            double place = sign * replay->events.items[i].place;
            if (place > sign * from && (!best->function || place < sign * best->call.from) &&
                begins_call(replay, turn, i, name))
                *best = tl_stay_of_entry(turn->visit, replay, i);
        }
    }
}

void tl_answer_neighbour(tl_inquiry *inquiry)
{
    const tl_viewer *viewer = inquiry->viewer;
    const tl_question *question = &inquiry->question;
    uint32_t name = number_of_name(inquiry);
    bool is_next = question->kind == TL_ASK_NEXT;
    size_t count = viewer->sections.count;
    tl_stay best = {0};
    for (size_t i = 0; name && i < count; i++) {
        tl_section *section = viewer->sections.items[is_next ? i : count - 1 - i];
        double from = is_next ? question->from : best.function ? best.call.from : -1;
        double to = !is_next        ? question->from
                    : best.function ? best.call.from
                                    : viewer->index.tracks.axis.length;
        if (tl_section_to(section) < from || tl_section_from(section) > to ||
            !may_enter(section, name))
            continue;
        const tl_replay *replay = tl_inquiry_goes_on(inquiry, i, count)
                                      ? tl_inquiry_replay(inquiry, section, false)
                                      : NULL;
        if (!replay)
            return;
        if (replay->turns.count)
            look_for_neighbour(replay, name, question->from, is_next ? 1 : -1, &best);
    }
    if (best.function)
        tl_stay_find_end(inquiry, &best);
    inquiry->draft->call = best.call;
}

typedef TL_VECTOR(tl_stay) stays;

typedef struct loss {
    double from;
    double to;
} loss;

/* Where a source has lost trace, in order. */
typedef TL_VECTOR(loss) losses;

typedef struct contest {
    tl_inquiry *inquiry;
    uint32_t name;
    stays open;
    TL_VECTOR(losses) lost; /* These go by the source's index. */
} contest;

static void note_loss(void *user, tl_track_entry *track, const tl_item *item)
{
    contest *self = user;
    if (item->flags & TL_BOX_LOST)
        self->inquiry->draft->pool.failed |=
            !tl_vector_extend(&self->lost, track->ruler->index + 1) ||
            !tl_vector_add(&self->lost.items[track->ruler->index],
                           (loss){tl_ruler_place(track->ruler, item->from),
                                  tl_ruler_place(track->ruler, item->to)});
}

/* Returns whether a core that the thread ran on lost trace meanwhile. The stay's two ends may then
 * not be of one call. */
static bool spans_loss(const contest *self, const tl_stay *stay)
{
    const tl_indexed_thread *thread = stay->start.visit->thread;
    for (size_t i = stay->start.visit->index; self->lost.count && i <= stay->end.visit->index;
         i++) {
        size_t source = thread->visits.items[i]->section->source->ruler->index;
        const losses *lost = source < self->lost.count ? &self->lost.items[source] : &(losses){0};
        size_t before;
        TL_COUNT_WHILE(before, lost->count, k, lost->items[k].to <= stay->call.from);
        if (before < lost->count && lost->items[before].from <= stay->call.to)
            return true;
    }
    return false;
}

static void compare(const contest *self, const tl_stay *stay)
{
    tl_draft_answer *draft = self->inquiry->draft;
    const tl_viewer_call *call = &stay->call;
    const tl_viewer_call *best = &draft->call;
    if (!call->has_start || !call->has_end || stay->is_unwound || spans_loss(self, stay))
        return;
    draft->answer.calls_compared++;
    double lead = (call->to - call->from) - (best->to - best->from);
    if (!best->name || lead > 0 || (lead == 0 && call->from < best->from))
        draft->call = *call;
}

/* Compares the calls that return in the turn, and adds the others to those that are open. */
static void compare_turn(contest *self, const tl_replay *replay, const tl_turn *turn)
{
    stays *open = &self->open;
    size_t earlier = open->count;
    for (size_t i = turn->first_event; i < turn->end_event; i++) {
        const tl_frame_event *event = &replay->events.items[i];
        while (!event->is_entry && open->count > earlier &&
               open->items[open->count - 1].call.row == event->row) {
            tl_stay *last = &open->items[open->count - 1];
            tl_stay_take_exit(last, replay, turn, i);
            if (last->call.ends_in_jump)
                break;
            compare(self, last);
            open->count--;
        }
        if (begins_call(replay, turn, i, self->name))
            tl_vector_add(open, tl_stay_of_entry(turn->visit, replay, i));
    }
}

static void find_return(tl_inquiry *inquiry, tl_stay *stay)
{
    tl_stay rest = *stay;
    /* The next frame of its row is entered just after one that ends in a jump is left. */
    do {
        tl_stay_find_end(inquiry, &rest);
        rest.start = (tl_point){rest.end.visit, rest.end.event + 2};
    } while (rest.call.ends_in_jump && inquiry->status == TL_OK);
    stay->call = rest.call;
    stay->end = rest.end;
    stay->is_unwound = rest.is_unwound;
}

static void compare_sections(contest *self)
{
    tl_inquiry *inquiry = self->inquiry;
    const tl_viewer *viewer = inquiry->viewer;
    for (size_t i = 0; i < viewer->sections.count; i++) {
        tl_section *section = viewer->sections.items[i];
        if (!may_enter(section, self->name))
            continue;
        const tl_replay *replay = tl_inquiry_goes_on(inquiry, i, viewer->sections.count)
                                      ? tl_inquiry_replay(inquiry, section, false)
                                      : NULL;
        if (!replay)
            return;
        self->open.count = 0;
        for (size_t k = 0; k < replay->turns.count; k++)
            compare_turn(self, replay, &replay->turns.items[k]);
        for (size_t k = 0; k < self->open.count; k++) {
            find_return(inquiry, &self->open.items[k]);
            compare(self, &self->open.items[k]);
        }
    }
}

void tl_answer_slowest(tl_inquiry *inquiry)
{
    tl_index *index = &inquiry->viewer->index;
    contest self = {inquiry, .name = number_of_name(inquiry)};
    if (!self.name)
        return;
    for (size_t i = 0; i < index->tracks.entries.count; i++)
        if (index->tracks.entries.items[i]->track.kind == TL_TRACK_GAPS)
            inquiry->draft->pool.failed |=
                !tl_item_store_read(&index->analysis->timeline, index->tracks.entries.items[i], -1,
                                    INFINITY, note_loss, &self);
    compare_sections(&self);
    inquiry->draft->pool.failed |= self.open.failed;
    tl_vector_release(&self.open);
    for (size_t i = 0; i < self.lost.count; i++)
        tl_vector_release(&self.lost.items[i]);
    tl_vector_release(&self.lost);
}
