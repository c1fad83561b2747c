/* An answer while it is put together. */
#ifndef TRACELOOM_VIEWER_ANSWER_H
#define TRACELOOM_VIEWER_ANSWER_H

#include "flow/catalog.h"

#include <traceloom/viewer.h>

typedef TL_VECTOR(tl_box) tl_boxes;
typedef TL_VECTOR(tl_figures) tl_figure_rows;

/* It starts zeroed. */
typedef struct tl_draft_answer {
    tl_answer answer;
    tl_pool pool; /* Whatever lacks memory marks this as failed. */
    tl_boxes boxes;
    tl_figure_rows functions;
    tl_figure_rows stacks;
    TL_VECTOR(tl_span_total) spans;
    TL_VECTOR(const char *) callers;
    TL_VECTOR(tl_executed) executed;
    tl_viewer_call call;
} tl_draft_answer;

/* Fills in the public part. Returns false if memory ran out at any time. */
bool tl_draft_answer_finish(tl_draft_answer *draft);
void tl_draft_answer_release(tl_draft_answer *draft);

static inline const char *tl_binary_name_of(const tl_function_entry *function)
{
    return function->binary && function->binary->name ? function->binary->name : "";
}

#endif
