#include "analysis/crash.h"

#include "code/symbols.h"
#include "error.h"
#include "model/capture.h"
#include "model/faults.h"

#include <traceloom/symbols.h>

typedef struct batch {
    tl_origin origin;
    size_t count;
} batch;

typedef struct stretch {
    TL_VECTOR(batch) batches;
    TL_VECTOR(tl_element) elements;
} stretch;

typedef struct reader {
    tl_crash_story *story;
    tl_crash_question question;
    tl_last_branches branches;
    tl_loop_finder *loops;
    uint64_t fault_depth;
} reader;

/* A loop may span any number of stretches, so the workers only keep the elements. */
static int keep(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                size_t count)
{
    const reader *self = user;
    stretch *kept = state;
    if (origin->source != self->question.source || !count)
        return 0;
    if (!tl_vector_reserve(&kept->elements, count) ||
        !tl_vector_add(&kept->batches, (batch){*origin, count}))
        return TL_ERROR_MEMORY;
    memcpy(kept->elements.items + kept->elements.count, elements, count * sizeof *elements);
    kept->elements.count += count;
    return 0;
}

static void release(void *user, void *state)
{
    stretch *kept = state;
    (void)user;
    tl_vector_release(&kept->batches);
    tl_vector_release(&kept->elements);
}

/* Of the exceptions that pass this test, the last is the fault. */
static bool may_be_fault(const reader *self, const tl_origin *origin, const tl_element *element)
{
    const tl_exception *exception = &element->exception;
    if (element->kind != TL_ELEMENT_EXCEPTION || !self->question.is_fault ||
        exception->type != self->question.exception || !origin->is_selected)
        return false;
    if (origin->source->options->core.profile == TL_PROFILE_M)
        return true;
    return (!origin->process || origin->thread == self->question.thread) &&
           (!(exception->flags & TL_EXCEPTION_HAS_RETURN) ||
            exception->return_address == self->question.address);
}

static char marker_at(tl_code_point point)
{
    const tl_placement *placement = tl_placement_of(point.file);
    if (!placement)
        return 0;
    return tl_marker_at(tl_symbols_of(placement->binary),
                        tl_placement_linked(placement, point.address));
}

/* Where flash starts at 0, a null pointer leads into the vector table. */
static bool lacks_code(tl_code_point point)
{
    return !point.file || marker_at(point) == 'd' ||
           (!point.address && !tl_code_file_locate(point.file, 0, false).function);
}

static void take_fault(reader *self, const tl_origin *origin, const tl_exception *exception)
{
    tl_crash_story *story = self->story;
    tl_code_point place = {self->question.address,
                           tl_origin_code_file(origin, self->question.address), true};
    if (!place.address && !(exception->flags & TL_EXCEPTION_HAS_RETURN))
        place = (tl_code_point){0};
    char marker = marker_at(place);
    story->is_found = true;
    story->branch_count = tl_last_branches_copy(&self->branches, story->branches);
    story->shown = (tl_crash){place, .isa = marker == 't'   ? TL_ISA_T32
                                            : marker == 'a' ? TL_ISA_A32
                                                            : self->branches.isa};
    self->fault_depth = 1;
}

static int follow(void *user, void *state, const tl_source *source)
{
    reader *self = user;
    const stretch *kept = state;
    const tl_element *element = kept->elements.items;
    (void)source;
    for (size_t i = 0; i < kept->batches.count; i++) {
        const tl_origin *origin = &kept->batches.items[i].origin;
        for (size_t k = 0; k < kept->batches.items[i].count; k++, element++) {
            tl_last_branches_add(&self->branches, origin, element);
            tl_loop_finder_add(self->loops, origin, element);
            self->fault_depth = tl_fault_depth_after(self->fault_depth, element);
            if (may_be_fault(self, origin, element))
                take_fault(self, origin, &element->exception);
        }
    }
    return 0;
}

/* The code may have run on through data for a while before it faulted. */
static const tl_taken_branch *find_wild_branch(const tl_crash_story *story)
{
    size_t count = story->branch_count;
    count -= count && story->branches[count - 1].kind == TL_BRANCH_GAP;
    const tl_taken_branch *last = count ? &story->branches[count - 1] : NULL;
    return last && last->from.is_known && last->to.is_known && lacks_code(last->to) &&
                   lacks_code(story->shown.instruction)
               ? last
               : NULL;
}

static void finish(reader *self)
{
    tl_crash_story *story = self->story;
    const tl_loop *loop = tl_loop_finder_loop(self->loops);
    story->has_gone_on = story->is_found && !self->fault_depth;
    story->shown.wild = story->is_found ? find_wild_branch(story) : NULL;
    /* ETMv3 has no address for an exception in code that is missing. */
    if (story->shown.wild && !story->shown.instruction.is_known)
        story->shown.instruction = story->shown.wild->to;
    if (loop && !self->question.is_fault) {
        story->is_found = true;
        story->branch_count = tl_last_branches_copy(&self->branches, story->branches);
    }
    if (loop && !story->has_gone_on) {
        story->loop = *loop;
        story->shown.loop = &story->loop;
    }
}

int tl_crash_story_read(tl_crash_story *story, tl_crash_question question, tl_error *error)
{
    tl_capture *capture = tl_source_entry_of(question.source)->capture;
    reader self = {story, question, .loops = tl_loop_finder_new()};
    *story = (tl_crash_story){0};
    tl_visitor visitor = {.size = sizeof visitor,
                          .user = &self,
                          .state_size = sizeof(stretch),
                          .element_cost = sizeof(tl_element),
                          .visit = keep,
                          .merge = follow,
                          .release = release,
                          .flags = TL_VISIT_UNSELECTED};
    int status = self.loops ? tl_capture_visit(capture, &visitor) : TL_ERROR_MEMORY;
    if (status == TL_OK)
        finish(&self);
    else if (status == TL_ERROR_MEMORY)
        tl_fail_memory(error);
    else if (error)
        *error = *tl_capture_error(capture);
    tl_loop_finder_free(self.loops);
    return status;
}

const tl_taken_branch *tl_crash_story_leap(const tl_crash_story *story)
{
    const tl_taken_branch *wild = story->shown.wild;
    return wild && wild->kind <= TL_BRANCH_RETURN &&
                   wild->to.address == story->shown.instruction.address
               ? wild
               : NULL;
}
