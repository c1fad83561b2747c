#include "flow/call_reading.h"

#include "error.h"
#include "flow/next_task.h"
#include "model/inputs.h"

/* Where a source last lost trace, any thread may have run unseen. */
typedef struct tl_source_loss {
    bool is_open;
    bool was_off; /* Tracing has been turned on while the core had no thread. */
    bool has_ended;
    uint64_t end_time;
} source_loss;

static void fail(tl_call_reading *self)
{
    self->flow.catalog.pool.failed = true;
}

static void take(tl_call_reading *self, tl_read_thread *thread, const tl_move *moves, size_t count)
{
    const tl_call_reading_options *options = &self->options;
    if (tl_flow_failed(&self->flow) || self->stop)
        return;
    if (moves->kind != TL_MOVE_MOMENT &&
        !tl_followed_thread_move(&thread->followed, &options->consumer, moves, count))
        fail(self);
    else if (options->take_mark &&
             (moves->kind == TL_MOVE_MOMENT || moves->kind == TL_MOVE_EXCEPTION))
        options->take_mark(options->consumer.user, thread, moves);
}

static void take_held(tl_call_reading *self, tl_read_thread *thread, bool has_all)
{
    for (; thread->taken < thread->held.count; thread->taken++) {
        const tl_move *next = &thread->held.items[thread->taken];
        size_t left = thread->held.count - thread->taken;
        if (next->kind == TL_MOVE_TASK && left < TL_LOOK_AHEAD && !has_all)
            break;
        take(self, thread, next, left);
    }
    if (thread->taken >= thread->held.count - thread->taken) {
        tl_vector_remove(&thread->held, 0, thread->taken);
        thread->taken = 0;
    }
}

static void add(tl_call_reading *self, tl_read_thread *thread, const tl_move *move)
{
    if (!thread->held.count && move->kind != TL_MOVE_TASK)
        take(self, thread, move, 1);
    else if (tl_vector_add(&thread->held, *move))
        take_held(self, thread, false);
    else
        fail(self);
}

/* Returns NULL without memory. */
static tl_read_thread *thread_of(tl_call_reading *self, const tl_core_state *core)
{
    tl_read_thread *thread = core->stack->track;
    if (thread || !(thread = tl_pool_add_new(&self->flow.catalog.pool, &self->threads)))
        return thread;
    *thread =
        (tl_read_thread){{.stack = core->stack}, core->runner.thread, .first_core = core->index};
    if (!tl_followed_thread_start(&thread->followed))
        fail(self);
    return core->stack->track = thread;
}

/* Returns whether the core has lost trace since the thread stopped running. */
static bool has_lost_since(tl_call_reading *self, const tl_core_state *core,
                           const tl_read_thread *thread, const tl_move *move)
{
    source_loss *loss = core->index < self->losses.count ? &self->losses.items[core->index] : NULL;
    if (!loss || (move->kind != TL_MOVE_ATTACH && move->kind != TL_MOVE_ARRIVE))
        return false;
    bool was_open = loss->is_open;
    if (was_open)
        *loss = (source_loss){.has_ended = true, .end_time = move->at.time};
    if (was_open && move->at.has_time)
        tl_pool_add(&self->flow.catalog.pool, &self->loss_ends, move->at.time);
    const tl_moment *since = &thread->detached;
    bool are_related = since->source == move->at.source || (since->has_time && move->at.has_time);
    return move->kind == TL_MOVE_ATTACH && since->source && loss->has_ended && are_related &&
           (was_open || loss->end_time > since->time);
}

/* Returns, once, whether the core's trace has been turned on with nothing lost. */
static bool was_off(tl_call_reading *self, const tl_core_state *core)
{
    if (core->index >= self->losses.count)
        return false;
    source_loss *loss = &self->losses.items[core->index];
    bool found = loss->was_off && !loss->is_open;
    loss->was_off = false;
    return found;
}

static void take_move(void *user, tl_core_state *core, const tl_move *move)
{
    tl_call_reading *self = user;
    const tl_call_reading_options *options = &self->options;
    tl_read_thread *thread = thread_of(self, core);
    if (!thread || tl_flow_failed(&self->flow))
        return;
    if (!thread->first.source)
        thread->first = move->at;
    if (options->find_mark && !thread->is_marked) {
        tl_move mark = *move;
        mark.kind = TL_MOVE_MOMENT;
        if ((thread->is_marked = options->find_mark(options->consumer.user, move, &mark)))
            add(self, thread, &mark);
    }
    thread->is_selected |= move->from.is_selected;
    if (move->kind == TL_MOVE_RUN)
        return;
    thread->last_place = move->from;
    add(self, thread, move);
    if (move->kind == TL_MOVE_ATTACH && was_off(self, core))
        add(self, thread, &(tl_move){TL_MOVE_TRACE_ON, .from = move->from, .at = move->at});
    if (has_lost_since(self, core, thread, move))
        add(self, thread, &(tl_move){TL_MOVE_LOSS, .at = move->at});
    if (move->kind == TL_MOVE_DETACH)
        thread->detached = move->at;
}

static void take_event(void *user, tl_core_state *core, const tl_flow_event *event)
{
    (void)user;
    if (event->kind == TL_FLOW_SWITCH || event->kind == TL_FLOW_STOP)
        tl_core_move(core, &(tl_move){.kind = event->kind == TL_FLOW_SWITCH ? TL_MOVE_ATTACH
                                                                            : TL_MOVE_DETACH});
}

static void take_side(void *user, tl_core_state *core, const tl_side_element *sides, size_t count)
{
    tl_call_reading *self = user;
    (void)count;
    bool is_loss = tl_element_is_loss(&sides->element);
    if (!is_loss && (sides->element.kind != TL_ELEMENT_TRACE_ON || core->stack))
        return;
    if (!tl_vector_extend(&self->losses, core->index + 1))
        fail(self);
    else if (is_loss)
        self->losses.items[core->index].is_open = true;
    else
        self->losses.items[core->index].was_off = true;
}

static int merge(void *user, void *state, const tl_source *source)
{
    tl_flow *flow = user;
    const tl_call_reading *self = flow->options.user;
    int status = flow->visitor.merge(flow, state, source);
    return status ? status : self->stop != 0;
}

/* The order in which threads were first met depends on how the sources took turns. */
static int by_identity(const void *one, const void *other)
{
    const tl_read_thread *a = *(tl_read_thread *const *)one;
    const tl_read_thread *b = *(tl_read_thread *const *)other;
    const tl_thread_total *first = a->followed.stack->thread;
    const tl_thread_total *second = b->followed.stack->thread;
    if (a->first_core != b->first_core)
        return TL_COMPARE(a->first_core, b->first_core);
    return first->group.id != second->group.id ? TL_COMPARE(first->group.id, second->group.id)
                                               : TL_COMPARE(first->use, second->use);
}

static void finish(tl_call_reading *self)
{
    const tl_call_reading_options *options = &self->options;
    tl_flow_finish(&self->flow);
    tl_vector_sort(&self->threads, by_identity);
    for (size_t i = 0; i < self->threads.count; i++) {
        tl_read_thread *thread = self->threads.items[i];
        take_held(self, thread, true);
        if (tl_flow_failed(&self->flow) || self->stop)
            return;
        if (options->take_end)
            options->take_end(options->consumer.user, thread);
        tl_followed_thread_end(&thread->followed, &options->consumer);
    }
    tl_catalog_sort(&self->flow.catalog);
}

/* Workers divide the stretches elsewhere than one thread does, and the flow may then take them in
 * another order. */
static int visit(const tl_call_reading *self, tl_capture *capture, const tl_visitor *visitor)
{
    unsigned threads = capture->options.threads;
    if (self->options.keeps_order && capture->sources.count > 1)
        capture->options.threads = 1;
    int status = tl_capture_visit(capture, visitor);
    capture->options.threads = threads;
    return status;
}

static int check_code_ran(const tl_call_reading *self, tl_error *error)
{
    for (size_t i = 0; i < self->threads.count; i++)
        if (self->threads.items[i]->followed.now.position)
            return TL_OK;
    if (!self->threads.count)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "there is no instruction trace, which calls come from");
    tl_fail(error, TL_ERROR_FORMAT, "no instruction could be decoded, so there are no calls");
    return tl_suggest(error, "place_code", TL_ERROR_FORMAT);
}

int tl_call_reading_run(tl_call_reading *self, tl_capture *const *captures, size_t count,
                        tl_call_reading_options options, tl_error *error)
{
    self->options = options;
    if (!tl_flow_init(&self->flow,
                      (tl_flow_options){options.sought ? TL_DETAIL_BOTH : TL_DETAIL_CHANGES,
                                        take_event, take_side, self, .take_move = take_move,
                                        .sought = options.sought}))
        return tl_fail_memory(error);
    tl_visitor visitor = self->flow.visitor;
    visitor.merge = merge;
    for (size_t i = 0; i < count && !self->stop; i++) {
        int status = visit(self, captures[i], &visitor);
        if (status == TL_ERROR_MEMORY)
            return tl_fail_memory(error);
        if (status < 0 && error)
            *error = *tl_capture_error(captures[i]);
        if (status < 0)
            return status;
    }
    if (!self->stop)
        finish(self);
    for (size_t i = 0; i < count && !self->stop; i++) {
        int status = tl_capture_check_inputs(captures[i], TL_OK, error);
        if (status != TL_OK)
            return status;
    }
    if (tl_flow_failed(&self->flow) || tl_catalog_failed(&self->flow.catalog))
        return tl_fail_memory(error);
    return self->stop ? self->stop : check_code_ran(self, error);
}

void tl_call_reading_release(tl_call_reading *self)
{
    for (size_t i = 0; i < self->threads.count; i++) {
        tl_followed_thread_release(&self->threads.items[i]->followed);
        tl_vector_release(&self->threads.items[i]->held);
    }
    tl_vector_release(&self->losses);
    tl_flow_release(&self->flow);
}
