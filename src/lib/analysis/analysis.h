/* An analysis: one flow, and the consumers that it feeds. */
#ifndef TRACELOOM_ANALYSIS_ANALYSIS_H
#define TRACELOOM_ANALYSIS_ANALYSIS_H

#include "analysis/call_tree.h"
#include "analysis/coverage.h"
#include "analysis/edges.h"
#include "analysis/handlers.h"
#include "analysis/profile.h"
#include "analysis/reports.h"
#include "analysis/sites.h"
#include "analysis/stored.h"

enum {
    TL_NEEDS_STACKS = 1 << 0,
    TL_NEEDS_TIMELINE = 1 << 1,
    TL_NEEDS_EDGES = 1 << 2,
    TL_NEEDS_COVERAGE = 1 << 3,
    TL_NEEDS_ONLY_SUMS = 1 << 4, /* Of the stacks, it needs what they add up to and no tree. */
    TL_NEEDS_SITES = 1 << 5,
};

struct tl_analysis {
    const struct tl_exporter *exporter; /* This may be NULL. */
    unsigned needs;
    tl_analysis_options options;
    tl_flow flow;
    tl_timeline timeline;
    tl_reports reports;
    tl_handler_totals handlers;
    tl_sites sites;
    tl_stored stored;
    TL_VECTOR(struct tl_source_consumers *) consumers; /* These go by the core's index. */

    bool is_finished;
    size_t source_count;
    tl_summary summary;
    tl_profile_rows profile;
    tl_call_tree calls;
    tl_edges edges;
    tl_coverage_rows coverage;
};

/* Returns NULL without memory. */
tl_analysis *tl_analysis_start(const tl_analysis_options *options, unsigned needs);

#endif
