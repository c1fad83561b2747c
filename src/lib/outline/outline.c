#include "outline/outline.h"

#include "error.h"
#include "outline/draft.h"

/* Returns whether the code that a source sees cannot be told without an outline. */
static bool needs_scopes(const tl_source_entry *source)
{
    const tl_tasks *tasks = source->capture->tasks;
    return tasks && (tasks->depends_on_time || (tasks->has_all_turns && source->has_task_time) ||
                     (source->thread_field == TL_THREAD_IN_VMID && tasks->traces_kernel));
}

static bool is_needed(const tl_capture *capture, bool wants_order)
{
    size_t cores = 0;
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        if (!source->decodes || !tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS))
            continue;
        if (needs_scopes(source))
            return true;
        cores++;
    }
    return wants_order && cores > 1;
}

static bool scopes_are_equal(const tl_scope *one, const tl_scope *other)
{
    return one->thread == other->thread && one->thread_id == other->thread_id &&
           one->kind == other->kind && one->hides_program == other->hides_program &&
           !memcmp(one->spans, other->spans, sizeof one->spans);
}

/* Returns false without memory. */
static bool publish(const tl_draft_source *from)
{
    tl_outline *outline = &from->entry->outline;
    for (size_t i = 0; from->entry->capture->tasks && i < from->passages.count; i++) {
        const tl_passage *passage = &from->passages.items[i].passage;
        const tl_passage *before = tl_vector_last(&outline->passages);
        if (!before || !scopes_are_equal(&before->scope, &passage->scope))
            tl_vector_add(&outline->passages, *passage);
    }
    for (size_t i = 0; i < from->slices.count; i++)
        tl_vector_add(&outline->slices, from->slices.items[i].slice);
    return !outline->passages.failed && !outline->slices.failed;
}

static int work_out(tl_draft *draft)
{
    tl_capture *capture = draft->capture;
    int status = tl_draft_gather(draft);
    if (status != TL_OK || draft->source_count < capture->sources.count)
        return status;
    if (capture->tasks)
        tl_draft_date(draft);
    tl_draft_order(draft);
    if (capture->tasks)
        tl_draft_find_guests(draft);
    for (tl_layer layer = 0; capture->tasks && layer < TL_LAYERS && status == TL_OK; layer++)
        status = tl_draft_settle(draft, layer);
    for (size_t i = 0; i < capture->sources.count && status == TL_OK; i++)
        draft->pool.failed |= !publish(&draft->sources[i]);
    return draft->pool.failed ? tl_fail_memory(&capture->error) : status;
}

static void forget(tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_vector_release(&capture->sources.items[i]->outline.passages);
        tl_vector_release(&capture->sources.items[i]->outline.slices);
    }
    capture->has_outline = capture->outline_is_partial = false;
}

static int make_draft(tl_capture *capture)
{
    tl_draft draft = {.capture = capture, .source_count = capture->sources.count};
    draft.sources = tl_pool_new(&draft.pool, capture->sources.count * sizeof *draft.sources);
    if (!draft.sources)
        return tl_fail_memory(&capture->error);
    for (size_t i = 0; i < draft.source_count; i++)
        draft.sources[i].entry = capture->sources.items[i];
    int status = work_out(&draft);
    capture->has_outline = status == TL_OK && draft.source_count == capture->sources.count;
    for (size_t i = 0; i < draft.source_count; i++) {
        tl_draft_source *source = &draft.sources[i];
        tl_vector_release(&source->slices);
        tl_vector_release(&source->passages);
        tl_vector_release(&source->syncs);
    }
    if (!capture->has_outline)
        forget(capture);
    tl_pool_release(&draft.pool);
    return status;
}

/* Without the time of the tasks, code is dated by all the trace before it. Likewise, only the whole
 * trace shows which threads run a guest. */
static bool can_be_partial(const tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        if (tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS) &&
            needs_scopes(source) &&
            (!source->has_task_time ||
             (source->thread_field == TL_THREAD_IN_VMID && capture->tasks->traces_kernel)))
            return false;
    }
    return true;
}

/* Before all sources are read, a thread may have run where it is not seen. Its stack therefore
 * starts afresh with the first slice after that. */
static void cut_history(tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_source_entry *source = capture->sources.items[i];
        for (size_t k = 0; k < source->outline.slices.count; k++) {
            tl_slice *slice = &source->outline.slices.items[k];
            slice->shares_stack =
                slice->is_linked &&
                (!capture->lacks_history || slice->last_ticks == UINT64_MAX ||
                 tl_source_moment(&source->source, slice->last_ticks) >= capture->history_start);
        }
    }
}

static int make(tl_capture *capture)
{
    bool is_partial = false;
    for (size_t i = 0; i < capture->sources.count; i++)
        is_partial |= capture->sources.items[i]->is_limited;
    capture->outline_is_partial = is_partial && can_be_partial(capture);
    /* The trace is read twice, so a stream has to be kept. */
    int status = tl_capture_keep_streams(capture);
    /* A draft lacks any source that appeared while it was made. */
    for (is_partial = capture->outline_is_partial; status == TL_OK && !capture->has_outline;) {
        capture->outline_is_partial = is_partial;
        status = make_draft(capture);
    }
    return status;
}

int tl_outline_prepare(tl_capture *capture, bool wants_order)
{
    if (capture->outline_is_partial)
        forget(capture);
    int status = !capture->has_outline && is_needed(capture, wants_order) ? make(capture) : TL_OK;
    if (wants_order)
        cut_history(capture);
    return status;
}
