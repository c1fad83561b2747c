/* The flow: elements become runs, each thread's stack, and events. Workers reduce their stretches,
 * and this joins them, in the order in which each thread ran. */
#ifndef TRACELOOM_FLOW_FLOW_H
#define TRACELOOM_FLOW_FLOW_H

#include "flow/summary.h"
#include "flow/threads.h"

typedef struct tl_flow_options {
    tl_detail detail;
    tl_observer observer; /* This may be changed until the first visit. */
    bool omits_tree; /* The tree then has only a part of the costs, and the functions the rest. */
    /* Unless this is NULL, the runs around this moment are moves. That needs TL_DETAIL_BOTH. */
    const tl_time *sought;
} tl_flow_options;

typedef struct tl_flow {
    tl_flow_options options;
    tl_visitor visitor;
    tl_dictionary_cache dictionaries;
    TL_VECTOR(tl_dictionary *) counted; /* These hold counts which the catalog lacks. */
    tl_summarizers summarizers;
    pthread_mutex_t capture_lock; /* The first worker to finish a stretch adds its capture. */
    tl_catalog catalog;
    tl_tree tree;
    tl_threads threads;
    TL_VECTOR(struct tl_flow_source *) sources;
    tl_table by_source;
    bool has_ticks; /* Some time is on a clock whose rate is not known. */
    bool is_finished;
} tl_flow;

/* The flow must be zeroed, and must not move. Returns false without memory. */
bool tl_flow_init(tl_flow *flow, tl_flow_options options);
void tl_flow_release(tl_flow *flow);

/* Takes what still waits, and ends all stacks. */
void tl_flow_finish(tl_flow *flow);

/* Takes a stretch again, once the flow is finished. It starts at a join of the core, whose stack
 * the caller has restored. It ends just before the open run of a later join, or with NULL at the
 * source's end. There are no cycles and no time. */
void tl_flow_replay(tl_flow *flow, tl_core_state *core, const tl_join *from,
                    const tl_stretch *stretch, const tl_join *to);

static inline bool tl_flow_failed(const tl_flow *flow)
{
    return flow->catalog.pool.failed || flow->tree.nodes.failed;
}

#endif
