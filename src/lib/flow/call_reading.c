#include "flow/call_reading.h"

#include "error.h"
#include "model/inputs.h"

typedef struct tl_read_core {
    const tl_read_thread *last_thread;
    bool is_open; /* It has lost trace, in which any thread may have run unseen. */
    bool was_off; /* Tracing has been turned on while the core had no thread. */
    bool has_ended;
    uint64_t end_time;
} read_core;

static void fail(tl_call_reading *self)
{
    self->flow.catalog.pool.failed = true;
}

static void add(tl_call_reading *self, tl_read_thread *thread, const tl_move *move)
{
    const tl_call_reading_options *options = &self->options;
    if (tl_flow_failed(&self->flow) || self->stop)
        return;
    if (move->kind != TL_MOVE_MOMENT &&
        !tl_followed_thread_move(&thread->followed, &options->consumer, move))
        fail(self);
    else if (options->take_mark &&
             (move->kind == TL_MOVE_MOMENT || move->kind == TL_MOVE_EXCEPTION))
        options->take_mark(options->consumer.user, thread, move);
}

/* Returns NULL without memory. */
static tl_read_thread *thread_of(tl_call_reading *self, const tl_core_state *core)
{
    tl_read_thread *thread = core->stack->track;
    if (thread || !(thread = tl_pool_add_new(&self->flow.catalog.pool, &self->threads)))
        return thread;
    *thread =
        (tl_read_thread){{.stack = core->stack}, core->runner.thread, .first_core = core->index};
    return core->stack->track = thread;
}

/* Returns whether the core has lost trace since the thread stopped running. */
static bool has_lost_since(tl_call_reading *self, const tl_core_state *core,
                           const tl_read_thread *thread, const tl_move *move)
{
    read_core *loss = core->index < self->cores.count ? &self->cores.items[core->index] : NULL;
    if (!loss || (move->kind != TL_MOVE_ATTACH && move->kind != TL_MOVE_ARRIVE))
        return false;
    bool was_open = loss->is_open;
    if (was_open)
        *loss = (read_core){.has_ended = true, .end_time = move->at.time};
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
    if (core->index >= self->cores.count)
        return false;
    read_core *loss = &self->cores.items[core->index];
    bool found = loss->was_off && !loss->is_open;
    loss->was_off = false;
    return found;
}

/* A handler that follows another at once has stopped what that one had. */
static void note_thread(tl_call_reading *self, const tl_core_state *core, tl_read_thread *thread)
{
    if (!tl_vector_extend(&self->cores, core->index + 1)) {
        fail(self);
        return;
    }
    const tl_read_thread *last = self->cores.items[core->index].last_thread;
    self->cores.items[core->index].last_thread = thread;
    if (!core->stack->thread->group.is_handler || !(core->runner.turn->flags & TL_TURN_BEGINS))
        return;
    thread->interrupted = last && !last->followed.calls.count ? last->interrupted : last;
    /* After a loss, those may be handlers that have long ended. */
    for (const tl_read_thread *at = thread->interrupted; at; at = at->interrupted)
        if (at == thread)
            thread->interrupted = NULL;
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
    if (move->kind == TL_MOVE_ATTACH && core->runner.turn)
        note_thread(self, core, thread);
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

static void take_side(void *user, tl_core_state *core, const tl_side_element *sides, size_t count)
{
    tl_call_reading *self = user;
    (void)count;
    bool is_loss = tl_element_is_loss(&sides->element);
    if (!is_loss && (sides->element.kind != TL_ELEMENT_TRACE_ON || core->stack))
        return;
    if (!tl_vector_extend(&self->cores, core->index + 1))
        fail(self);
    else if (is_loss)
        self->cores.items[core->index].is_open = true;
    else
        self->cores.items[core->index].was_off = true;
}

static int merge(void *user, void *state, const tl_source *source)
{
    tl_flow *flow = user;
    const tl_call_reading *self = flow->options.observer.user;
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
    if (tl_flow_failed(&self->flow))
        return;
    for (size_t i = 0; options->take_end && i < self->threads.count; i++)
        options->take_end(options->consumer.user, self->threads.items[i]);
    for (size_t i = 0; i < self->threads.count && !self->stop; i++)
        tl_followed_thread_end(&self->threads.items[i]->followed, &options->consumer);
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
                                        {self, take_side, .move = take_move},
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
    for (size_t i = 0; i < self->threads.count; i++)
        tl_vector_release(&self->threads.items[i]->followed.calls);
    tl_vector_release(&self->cores);
    tl_flow_release(&self->flow);
}
