/* Reducing a stretch's changes to branches, on a worker. */
#ifndef TRACELOOM_FLOW_SUMMARY_H
#define TRACELOOM_FLOW_SUMMARY_H

#include "flow/branch.h"
#include "flow/stretch.h"

/* The working memory of the threads that summarize. */
typedef struct tl_summarizers {
    const tl_catalog *catalog;
    _Atomic bool makes_rows;
    bool tells_runs_apart; /* The branches get the finer tree. */
    bool needs_selected;   /* They get no run that starts or ends outside the filters. */
    pthread_mutex_t lock;
    struct tl_summarizer *idle;
} tl_summarizers;

/* Any thread may call it. The readings must be finished. Returns false without memory. */
bool tl_summarize(tl_summarizers *summarizers, const tl_stretch *stretch, tl_branches *branches);

/* The branches point into this memory. */
void tl_summarizers_release(tl_summarizers *summarizers);

#endif
