/* An analysis, as its exporters see it. */
#ifndef TRACELOOM_ANALYSIS_ANALYSIS_H
#define TRACELOOM_ANALYSIS_ANALYSIS_H

#include "analysis/reports.h"
#include "analysis/stacks.h"

enum { TL_NEEDS_STACKS = 1 << 0, TL_NEEDS_TIMELINE = 1 << 1, TL_NEEDS_COUNTS = 1 << 2 };

struct tl_analysis {
    const struct tl_format *format; /* or NULL */
    unsigned needs;
    tl_visitor visitor;
    tl_shelf shelf;
    tl_totals totals;
    tl_tree tree;
    tl_parking parking;
    tl_timeline timeline;
    tl_reports reports;
    tl_list sources;
    tl_table by_source;

    bool finished;
    tl_summary summary;
    tl_list functions; /* of tl_routine, costliest first */
    const char *time_remark;
};

/* NULL without memory. */
tl_analysis *tl_analysis_start(unsigned needs);

#endif
