#include "viewer/stay.h"

tl_stay tl_stay_of_entry(const tl_thread_visit *visit, const tl_replay *replay, size_t event)
{
    const tl_frame_event *entry = &replay->events.items[event];
    return (tl_stay){{entry->function->function.name, tl_binary_name_of(entry->function),
                      visit->thread->track->track.number, entry->row, entry->place, entry->place,
                      .has_start = entry->is_call || entry->is_handler ||
                                   (entry->is_jump && entry->starts_function)},
                     entry->function,
                     .start = {visit, event + 1}};
}

void tl_stay_take_exit(tl_stay *stay, const tl_replay *replay, const tl_turn *turn, size_t event)
{
    const tl_frame_event *exit = &replay->events.items[event];
    stay->end = (tl_point){turn->visit, event};
    stay->call.to = TL_MAX(exit->place, stay->call.from);
    stay->is_unwound = exit->is_unwound;
    stay->call.has_end = !exit->is_unseen;
    stay->call.ends_in_jump = event + 1 < turn->end_event && exit[1].is_jump;
}

/* Only the visits in which the stack sank below the frame need decoding. */
static bool may_change(const tl_thread_visit *visit, uint32_t row)
{
    return visit->lowest <= row;
}

void tl_stay_find_start(tl_inquiry *inquiry, tl_stay *stay)
{
    const tl_indexed_thread *thread = stay->start.visit->thread;
    size_t before = stay->start.event;
    for (size_t i = stay->start.visit->index + 1; i-- > 0; before = SIZE_MAX) {
        const tl_thread_visit *visit = thread->visits.items[i];
        const tl_replay *replay = may_change(visit, stay->call.row)
                                      ? tl_inquiry_replay(inquiry, visit->section, false)
                                      : NULL;
        for (size_t k = replay ? replay->turns.count : 0; k-- > 0;) {
            const tl_turn *turn = &replay->turns.items[k];
            for (size_t at = TL_MIN(turn->end_event, before);
                 turn->visit == visit && at-- > turn->first_event;) {
                if (replay->events.items[at].row == stay->call.row) {
                    *stay = tl_stay_of_entry(visit, replay, at);
                    return;
                }
            }
        }
    }
}

void tl_stay_find_end(tl_inquiry *inquiry, tl_stay *stay)
{
    const tl_indexed_thread *thread = stay->start.visit->thread;
    size_t first = stay->start.event;
    for (size_t i = stay->start.visit->index; i < thread->visits.count; i++, first = 0) {
        const tl_thread_visit *visit = thread->visits.items[i];
        const tl_replay *replay = may_change(visit, stay->call.row) || i + 1 == thread->visits.count
                                      ? tl_inquiry_replay(inquiry, visit->section, false)
                                      : NULL;
        for (size_t k = 0; replay && k < replay->turns.count; k++) {
            const tl_turn *turn = &replay->turns.items[k];
            if (turn->visit != visit)
                continue;
            for (size_t at = TL_MAX(turn->first_event, first); at < turn->end_event; at++) {
                if (replay->events.items[at].row == stay->call.row) {
                    tl_stay_take_exit(stay, replay, turn, at);
                    return;
                }
            }
            stay->end = (tl_point){visit, turn->end_event};
            stay->call.to = TL_MAX(turn->to, stay->call.from);
            stay->call.has_end = stay->call.ends_in_jump = false;
        }
    }
}
