#include "viewer/answer.h"

bool tl_draft_answer_finish(tl_draft_answer *self)
{
    tl_answer *answer = &self->answer;
    answer->boxes = self->boxes.items;
    answer->box_count = self->boxes.count;
    answer->functions = self->functions.items;
    answer->function_count = self->functions.count;
    answer->stacks = self->stacks.items;
    answer->stack_count = self->stacks.count;
    answer->spans = self->spans.items;
    answer->span_count = self->spans.count;
    answer->call = self->call.name ? &self->call : NULL;
    answer->callers = self->callers.items;
    answer->caller_count = self->callers.count;
    answer->executed = self->executed.items;
    answer->executed_count = self->executed.count;
    return !(self->pool.failed || self->boxes.failed || self->functions.failed ||
             self->stacks.failed || self->spans.failed || self->callers.failed ||
             self->executed.failed);
}

void tl_draft_answer_release(tl_draft_answer *self)
{
    tl_vector_release(&self->boxes);
    tl_vector_release(&self->functions);
    tl_vector_release(&self->stacks);
    tl_vector_release(&self->spans);
    tl_vector_release(&self->callers);
    tl_vector_release(&self->executed);
    tl_pool_release(&self->pool);
}

void tl_answer_free(tl_answer *answer)
{
    if (answer)
        tl_draft_answer_release((tl_draft_answer *)answer);
    free(answer);
}
