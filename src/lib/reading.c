/* The public ways to read a capture's elements. Each first has any schedule and outline made,
 * then applies the filters, and keeps the tallies that the capture's health is judged by. */
#include "error.h"
#include "health/review.h"
#include "model/counts.h"
#include "model/inputs.h"
#include "options.h"
#include "outline/outline.h"
#include "read/merger.h"
#include "read/probe.h"
#include "read/reader.h"
#include "read/scheduler.h"
#include "read/seek.h"
#include "schedule/schedule.h"

#include <traceloom/segments.h>

static int prepare(tl_capture *capture, unsigned visit_flags)
{
    if (capture->counts)
        return tl_counts_refuse(capture, "trace, call stacks or times", &capture->error);
    tl_review_drop_warnings(capture);
    capture->follows_stacks = visit_flags & TL_VISIT_THREAD_ORDER;
    capture->follows_schedule = false;
    int status = tl_seek_plan(capture, visit_flags & TL_VISIT_UNSELECTED);
    status = status
                 ? status
                 : tl_schedule_prepare(capture, capture->follows_stacks || capture->has_row_reader);
    status = status ? status : tl_outline_prepare(capture, visit_flags & TL_VISIT_THREAD_ORDER);
    return status ? tl_capture_check_inputs(capture, status, &capture->error)
                  : tl_review_start(capture, &capture->error);
}

ptrdiff_t tl_capture_read_packets(tl_capture *capture, tl_packet *packets, size_t capacity,
                                  const tl_source **source)
{
    if (capture->counts)
        return tl_counts_refuse(capture, "packets", &capture->error);
    ptrdiff_t count = tl_reader_packets(capture, packets, capacity, source);
    return count ? count : tl_review_finish_packets(capture);
}

static void note_passed_time(tl_source_entry *source, const tl_element *elements, size_t count)
{
    const tl_element *last = &elements[count - 1];
    const tl_segments *segments = last->kind == TL_ELEMENT_SEGMENTS ? last->segments.list : NULL;
    bool is_found = false;
    for (size_t i = segments ? segments->time_count : 0; !is_found && i-- > 0;)
        is_found = tl_element_time(&segments->times[i], &source->passed_ticks);
    for (size_t i = count; !is_found && i-- > 0;)
        is_found = tl_element_time(&elements[i], &source->passed_ticks);
    source->has_passed_time |= is_found;
}

/* Gives the next batch that passes the filters. It may end in segments. */
static ptrdiff_t read_selected(tl_capture *capture, bool by_time, tl_element *elements,
                               size_t capacity, const tl_origin **origin)
{
    for (;;) {
        const tl_origin *from = NULL;
        ptrdiff_t count = by_time ? tl_merger_read(capture->merger, elements, capacity, &from)
                                  : tl_reader_elements(capture, elements, capacity, &from);
        if (count <= 0 && tl_capture_check_inputs(capture, TL_OK, &capture->error) != TL_OK)
            return capture->error.status;
        if (count <= 0 || !from)
            return count || capture->review->is_finished ? count : tl_review_finish(capture);
        if (!tl_review_tally_all(capture))
            return tl_fail_memory(&capture->error);
        tl_tally_add(&capture->review->tallies.items[from->source->index], from, elements,
                     (size_t)count);
        *origin = from;
        if (from->is_selected)
            return count;
        note_passed_time(tl_source_entry_of(from->source), elements, (size_t)count);
    }
}

/* Segments are tallied far quicker than their elements, so they are written out only afterwards. */
ptrdiff_t tl_capture_read(tl_capture *capture, tl_element *elements, size_t capacity,
                          const tl_origin **origin)
{
    if (!capture->readers[true]) {
        int status = prepare(capture, 0);
        if (status != TL_OK)
            return status;
    }
    tl_pulled *last = &capture->pulled;
    ptrdiff_t count = 0;
    if (last->segments && elements && capacity &&
        !(count = (ptrdiff_t)tl_segments_read(last->segments, elements, capacity)))
        last->segments = NULL;
    if (!count && (count = read_selected(capture, false, elements, capacity, &last->origin)) > 0 &&
        elements && elements[count - 1].kind == TL_ELEMENT_SEGMENTS) {
        last->segments = elements[--count].segments.list;
        count +=
            (ptrdiff_t)tl_segments_read(last->segments, elements + count, capacity - (size_t)count);
    }
    if (origin && count > 0)
        *origin = last->origin;
    return count;
}

/* Each source is read by itself, so all of them must be known first. */
static int start_merging(tl_capture *capture)
{
    if (capture->follower)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT,
                       "%s: a log that is followed cannot be read in order of time", capture->path);
    int status = tl_capture_keep_streams(capture);
    bool may_gain_sources = false;
    for (size_t i = 0; i < capture->buffers.count; i++)
        may_gain_sources |= capture->buffers.items[i]->find_source != NULL;
    status = status || !may_gain_sources ? status : tl_capture_count(capture);
    status = status ? status : tl_probe_first_times(capture);
    status = status ? status : prepare(capture, 0);
    if (status == TL_OK && !(capture->merger = tl_merger_new(capture)))
        return tl_fail_memory(&capture->error);
    return status;
}

ptrdiff_t tl_capture_read_by_time(tl_capture *capture, tl_element *elements, size_t capacity,
                                  const tl_origin **origin)
{
    if (!elements || !capacity)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT, "a batch needs room for one result");
    int status = capture->merger ? TL_OK : start_merging(capture);
    if (status != TL_OK)
        return status;
    const tl_origin *from = NULL;
    bool was_finished = capture->review->is_finished;
    ptrdiff_t count = read_selected(capture, true, elements, capacity, &from);
    if (origin && count > 0)
        *origin = from;
    const char *doubt = count || was_finished ? NULL : tl_merger_doubt(capture->merger);
    if (doubt)
        tl_review_warn(capture, (tl_warning){.code = "unrelated_clocks"}, "%s: %s", capture->path,
                       doubt);
    return count;
}

/* A tally, and then the state of the caller's visitor. */
typedef struct stretch {
    tl_tally tally;
    bool is_visited;
    max_align_t own[];
} stretch;

typedef struct visit {
    tl_capture *capture;
    tl_visitor own; /* Without callbacks, only the totals are wanted. */
} visit;

static int visit_batch(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                       size_t count)
{
    const tl_visitor *own = &((const visit *)user)->own;
    stretch *self = state;
    self->tally.has_totals = !own->visit;
    tl_tally_add(&self->tally, origin, elements, count);
    if (self->tally.faults.failed)
        return TL_ERROR_MEMORY;
    if (!own->visit || !(origin->is_selected || own->flags & TL_VISIT_UNSELECTED))
        return 0;
    self->is_visited = true;
    return own->visit(own->user, self->own, origin, elements, count);
}

static int finish(void *user, void *state, const tl_source *source)
{
    const tl_visitor *own = &((const visit *)user)->own;
    stretch *self = state;
    return own->finish && self->is_visited ? own->finish(own->user, self->own, source) : 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    const visit *shared = user;
    stretch *self = state;
    if (!tl_review_tally_all(shared->capture))
        return TL_ERROR_MEMORY;
    tl_tally *tally = &shared->capture->review->tallies.items[source->index];
    tally->has_totals = self->tally.has_totals;
    tl_tally_append(tally, &self->tally);
    return self->is_visited ? shared->own.merge(shared->own.user, self->own, source) : 0;
}

static void release(void *user, void *state)
{
    const tl_visitor *own = &((const visit *)user)->own;
    stretch *self = state;
    tl_tally_release(&self->tally);
    if (own->release && self->is_visited)
        own->release(own->user, self->own);
}

static int run(visit *self)
{
    tl_capture *capture = self->capture;
    const tl_visitor *own = &self->own;
    tl_visitor both = {sizeof both,
                       self,
                       sizeof(stretch) + own->state_size,
                       own->element_cost,
                       visit_batch,
                       merge,
                       release,
                       own->flags,
                       finish,
                       NULL};
    int status = prepare(capture, own->flags);
    unsigned flags = own->flags & TL_VISIT_SEGMENTS ? TL_DECODE_SEGMENTS : 0;
    if (!own->visit || (flags && own->flags & TL_VISIT_TOTALS))
        flags = TL_DECODE_SEGMENTS | TL_DECODE_TOTALS;
    if (status == TL_OK && capture->follower)
        status = tl_reader_visit(capture, &both);
    else if (status == TL_OK)
        status = tl_scheduler_run(capture, &both, flags);
    status = tl_capture_check_inputs(capture, status, &capture->error);
    return status ? status : tl_review_finish(capture);
}

int tl_capture_visit(tl_capture *capture, const tl_visitor *visitor)
{
    visit self = {.capture = capture};
    int status =
        tl_options_copy(&self.own, sizeof self.own, visitor, "tl_visitor", &capture->error);
    if (status != TL_OK)
        return status;
    if (!self.own.visit || !self.own.merge)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT, "a visitor needs visit and merge");
    if (self.own.flags & ~(unsigned)(TL_VISIT_UNSELECTED | TL_VISIT_THREAD_ORDER |
                                     TL_VISIT_SEGMENTS | TL_VISIT_TOTALS))
        return tl_fail(&capture->error, TL_ERROR_UNSUPPORTED,
                       "the visitor sets a flag that version %s does not have", TL_VERSION);
    if (!capture->counts || !self.own.take_counts)
        return run(&self);
    tl_review_drop_warnings(capture);
    return self.own.take_counts(self.own.user, capture, &capture->error);
}

int tl_capture_count(tl_capture *capture)
{
    return run(&(visit){.capture = capture});
}
