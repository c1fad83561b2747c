/* The rows of a profile: functions, threads, processes and binaries, costliest first. */
#ifndef TRACELOOM_ANALYSIS_PROFILE_H
#define TRACELOOM_ANALYSIS_PROFILE_H

#include "flow/flow.h"

/* It starts zeroed. Its parts live in the catalog's pool. */
typedef struct tl_profile_rows {
    tl_function_entries functions;
    TL_VECTOR(tl_group *) groups[TL_BY_BINARY + 1];
    tl_cost total;
    tl_cost asleep;
    tl_cost thread_total;
} tl_profile_rows;

static inline bool tl_group_has_figures(const tl_group *group)
{
    return group->own.instructions | group->own.cycles | group->own.time | group->samples |
           group->turns;
}

/* Gives each function its own instructions and its calls, where no stacks were followed. */
void tl_profile_attribute_runs(tl_catalog *catalog);

/* The functions must have their costs. */
void tl_profile_build(tl_profile_rows *profile, tl_flow *flow, size_t event_count);

#endif
