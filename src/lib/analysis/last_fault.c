#include "analysis/last_fault.h"

#include "model/faults.h"

/* The faults of one thread that may be its last. Those that a handler can mend may nest. */
typedef struct thread_faults {
    tl_fault certain;
    TL_VECTOR(tl_fault) open;
} thread_faults;

static bool is_later(const tl_fault *one, const tl_fault *other)
{
    if (!one->at.source || !other->at.source)
        return one->at.source;
    if (one->at.source == other->at.source)
        return one->at.position > other->at.position;
    bool are_timed = one->at.has_time && other->at.has_time;
    return are_timed && one->at.time != other->at.time ? one->at.time > other->at.time
                                                       : one->order > other->order;
}

static void note_fault(tl_fault_search *self, tl_read_thread *thread, const tl_move *move)
{
    tl_pool *pool = self->pool;
    tl_fault met = {move->at,           move->exception,
                    thread->first_core, thread->followed.calls.count,
                    move->from.address, thread->followed.stack->thread->group.id};
    bool is_m_profile = move->at.source->options->core.profile == TL_PROFILE_M;
    if (is_m_profile && move->exception == TL_EXCEPTION_OTHER && move->transfer.is_selected &&
        is_later(&met, &self->suspect))
        self->suspect = met;
    if (!tl_exception_is_fault(move->exception) || !move->transfer.is_selected ||
        (!thread->note && !(thread->note = tl_pool_new(pool, sizeof(thread_faults)))))
        return;
    thread_faults *faults = thread->note;
    if (is_m_profile)
        faults->certain = met;
    else
        tl_pool_add(pool, &faults->open, met);
}

/* Drops the faults that the thread has gone on from. */
void tl_fault_search_move(tl_fault_search *self, tl_read_thread *thread, const tl_move *move)
{
    thread_faults *faults = thread->note;
    const tl_followed_thread *followed = &thread->followed;
    for (const tl_fault *last; faults && (last = tl_vector_last(&faults->open));
         faults->open.count--) {
        bool is_handled = followed->calls.count > last->depth &&
                          followed->calls.items[last->depth].began.position == last->at.position &&
                          followed->calls.items[last->depth].entry == TL_ENTRY_INTERRUPT;
        bool is_untraced =
            move->at.source == last->at.source && move->at.position == last->at.position;
        if (is_handled || is_untraced)
            break;
    }
    if (move->kind == TL_MOVE_EXCEPTION)
        note_fault(self, thread, move);
}

void tl_fault_search_end(tl_fault_search *self, tl_read_thread *thread, bool lives_on)
{
    const thread_faults *faults = thread->note;
    tl_fault_search_move(self, thread, &(tl_move){TL_MOVE_MOMENT, .at = thread->followed.now});
    const tl_fault *open = faults ? tl_vector_last(&faults->open) : NULL;
    /* A Linux thread that lives on was only waiting for a page when the trace ended. */
    bool is_waiting = open && lives_on && thread->followed.calls.count > open->depth;
    if (open && !is_waiting && is_later(open, &self->last))
        self->last = *open;
    if (faults && is_later(&faults->certain, &self->last))
        self->last = faults->certain;
}

static int read_story(tl_crash_story *story, const tl_fault *met, tl_error *error)
{
    return tl_crash_story_read(
        story, (tl_crash_question){met->at.source, true, met->exception, met->address, met->thread},
        error);
}

/* Faults often share a handler with every other exception that is not expected. An exception counts
 * as a fault if the trace ends in that handler's loop. */
int tl_fault_search_settle(tl_fault_search *self, tl_crash_story *story, tl_error *error)
{
    if (is_later(&self->suspect, &self->last)) {
        int status = read_story(story, &self->suspect, error);
        if (status != TL_OK || story->shown.loop) {
            self->last = self->suspect;
            return status;
        }
        *story = (tl_crash_story){0};
    }
    return self->last.at.source ? read_story(story, &self->last, error) : TL_OK;
}
