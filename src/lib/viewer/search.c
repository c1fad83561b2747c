/* Stepping through a function's calls, and finding its slowest. */
#include "viewer/stay.h"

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

/* A frame that is left at once, as some are on the way to a task's stack, has no place to show. */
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

static void compare(tl_draft_answer *draft, const tl_viewer_call *call)
{
    const tl_viewer_call *best = &draft->call;
    if (!call->has_start || !call->has_end)
        return;
    draft->answer.calls_compared++;
    double lead = (call->to - call->from) - (best->to - best->from);
    if (!best->name || lead > 0 || (lead == 0 && call->from < best->from))
        draft->call = *call;
}

/* Compares the calls that end in the turn, and adds the others to those that are open. */
static void compare_turn(tl_draft_answer *draft, const tl_replay *replay, const tl_turn *turn,
                         uint32_t name, stays *open)
{
    size_t earlier = open->count;
    for (size_t i = turn->first_event; i < turn->end_event; i++) {
        const tl_frame_event *event = &replay->events.items[i];
        tl_stay *last = open->count > earlier ? tl_vector_last(open) : NULL;
        if (last && last->call.row == event->row) {
            last->call.to = event->place;
            last->call.has_end = true;
            compare(draft, &last->call);
            open->count--;
        } else if (begins_call(replay, turn, i, name)) {
            tl_vector_add(open, tl_stay_of_entry(turn->visit, replay, i));
        }
    }
}

void tl_answer_slowest(tl_inquiry *inquiry)
{
    const tl_viewer *viewer = inquiry->viewer;
    uint32_t name = number_of_name(inquiry);
    stays open = {0};
    for (size_t i = 0; name && i < viewer->sections.count; i++) {
        tl_section *section = viewer->sections.items[i];
        if (!may_enter(section, name))
            continue;
        const tl_replay *replay = tl_inquiry_goes_on(inquiry, i, viewer->sections.count)
                                      ? tl_inquiry_replay(inquiry, section, false)
                                      : NULL;
        if (!replay)
            break;
        open.count = 0;
        for (size_t k = 0; k < replay->turns.count; k++)
            compare_turn(inquiry->draft, replay, &replay->turns.items[k], name, &open);
        for (size_t k = 0; k < open.count; k++) {
            tl_stay_find_end(inquiry, &open.items[k]);
            compare(inquiry->draft, &open.items[k].call);
        }
    }
    inquiry->draft->pool.failed |= open.failed;
    tl_vector_release(&open);
}
