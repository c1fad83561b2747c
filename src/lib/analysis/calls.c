#include "analysis/calls.h"

#include "flow/threads.h"
#include "paths.h"

/* A thread that moves between cores is shown with its process, and not under one of them. */
tl_track_group tl_thread_track_group(tl_pool *pool, const tl_core_state *core, tl_track_group own)
{
    const tl_thread_total *thread = core->stack->thread;
    if (!core->stack->is_shared && !(thread->capture->tasks && thread->group.process))
        return own;
    uint64_t last_source = core->index - core->source->index + thread->capture->sources.count - 1;
    uint64_t order = last_source << TL_LANE_ORDER_SHIFT | UINT64_C(1) << (TL_LANE_ORDER_SHIFT - 1);
    if (!thread->group.process)
        return (tl_track_group){
            tl_pool_format(pool, "threads (%s)", tl_base_name(thread->capture->path)), order};
    /* Linux's IDs have 22 bits. Processes that had one in turn are groups of their own. */
    order |= (uint32_t)(thread->process_use << 22);
    return (tl_track_group){tl_pool_format(pool, "%s %u",
                                           *thread->process_name ? thread->process_name : "process",
                                           thread->group.process),
                            order | thread->group.process};
}

const char *tl_thread_track_name(tl_pool *pool, const tl_stack *stack)
{
    const tl_group *thread = &stack->thread->group;
    const char *name = *thread->name ? thread->name : thread->id ? "thread" : "code";
    if (thread->is_handler)
        return thread->function && strcmp(thread->function, name) != 0
                   ? tl_pool_format(pool, "%s (%s)", thread->function, name)
                   : name;
    bool has_id = thread->id && thread->id != TL_NO_THREAD &&
                  !(stack->thread->firmware && stack->thread->firmware->is_unique);
    return has_id ? tl_pool_format(pool, "%s %u", name, thread->id) : name;
}

static tl_track *track_of(const tl_call_marker *self, const tl_core_state *core)
{
    tl_stack *stack = core->stack;
    tl_pool *pool = self->timeline->pool;
    if (stack->track)
        return stack->track;
    tl_track *track = tl_timeline_add_track(
        self->timeline, tl_thread_track_group(pool, core, tl_lane_group(self->lane)), self->lane,
        tl_thread_track_name(pool, stack));
    if (track)
        track->is_handler = stack->thread->group.is_handler;
    return stack->track = track;
}

/* A core that is in no recording and runs one thread needs no track to say so. */
static void mark_turn(tl_call_marker *self, const tl_core_state *core, tl_mark mark,
                      tl_track *track)
{
    if (!self->core_track) {
        self->core_track =
            tl_timeline_add_track(self->timeline, tl_lane_group(self->lane), self->lane, "running");
        if (!self->core_track)
            return;
        self->core_track->subject = TL_MARKS_TURNS;
        self->core_track->is_hidden = !core->stack->is_linux;
    }
    self->core_track->is_hidden &= !self->last_stack || self->last_stack == core->stack;
    self->last_stack = core->stack;
    mark.name = tl_timeline_name(self->timeline, track->name);
    tl_timeline_add(self->timeline, self->core_track, mark);
    mark.kind = mark.kind == TL_MARK_BEGIN ? TL_MARK_WAKE : TL_MARK_SLEEP;
    if (core->stack->is_shown)
        tl_timeline_add(self->timeline, track, mark);
}

void tl_call_marker_add(tl_call_marker *self, tl_core_state *core, const tl_flow_event *event)
{
    tl_track *track = track_of(self, core);
    bool begins = event->kind == TL_FLOW_ENTER || event->kind == TL_FLOW_SWITCH;
    uint32_t kind = begins ? TL_MARK_BEGIN : TL_MARK_END;
    uint32_t name;
    if (event->kind == TL_FLOW_SWITCH || event->kind == TL_FLOW_STOP) {
        if (track)
            mark_turn(self, core, (tl_mark){(uint64_t)event->time, .kind = kind}, track);
        return;
    }
    if (event->kind == TL_FLOW_EXCEPTION) {
        kind = TL_MARK_INSTANT;
        name = tl_timeline_name(self->timeline, tl_exception_type_name(event->exception));
    } else {
        tl_function_entry *function = (tl_function_entry *)tl_function_entry_of(event->function);
        if (!function->timeline_name)
            function->timeline_name = tl_timeline_name(self->timeline, function->function.name);
        name = function->timeline_name;
    }
    tl_timeline_add(self->timeline, track, (tl_mark){(uint64_t)event->time, 0, name, kind});
}
