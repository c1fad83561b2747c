#include "analysis/reported_turns.h"

static void mark(const tl_pen *pen, const tl_thread_total *task, tl_mark_kind kind)
{
    tl_track *track = tl_pen_track(pen, task->group.name);
    tl_pen_add(pen, track, kind, task->group.name, 0);
}

void tl_reported_turns_end(tl_reported_turns *self, const tl_pen *pen)
{
    if (self->is_shown)
        mark(pen, self->task, TL_MARK_END);
    self->is_shown = false;
}

static void take_task(tl_reported_turns *self, tl_thread_total *task, const tl_pen *pen,
                      bool is_selected)
{
    bool is_shown = is_selected && !task->firmware->is_unknown;
    if (task == self->task && is_shown == self->is_shown)
        return;
    tl_reported_turns_end(self, pen);
    task->group.turns += task != self->task && is_selected;
    self->task = task;
    if ((self->is_shown = is_shown))
        mark(pen, task, TL_MARK_BEGIN);
}

void tl_reported_turns_add(tl_reported_turns *self, tl_flow *flow, const tl_core_state *core,
                           const tl_pen *pen, const tl_side_element *side)
{
    const tl_element *element = &side->element;
    uint64_t ticks;
    if (!core->runner.turn || tl_source_has_trait(core->source, TL_PROTOCOL_INSTRUCTIONS) ||
        tl_source_entry_of(core->source)->schedule.repeats_time)
        return;
    if (element->kind == TL_ELEMENT_GAP) {
        tl_reported_turns_end(self, pen);
        self->running = NULL;
    }
    tl_thread_total *thread =
        tl_element_time(element, &ticks) ? tl_threads_total(&flow->threads, core) : NULL;
    if (!thread)
        return;
    int64_t time = tl_source_time(core->source, ticks);
    if (self->running && self->is_selected && time > self->time)
        self->running->group.own.time += (uint64_t)time - (uint64_t)self->time;
    flow->has_ticks |= !core->source->clock->hertz;
    /* What goes on after a handler shows in the timestamp that follows its end. */
    self->running = thread;
    self->is_selected = side->is_selected;
    self->time = time;
    if (thread->group.is_handler)
        thread->group.turns += element->kind == TL_ELEMENT_EXCEPTION && side->is_selected;
    else
        take_task(self, thread, pen, side->is_selected);
}
