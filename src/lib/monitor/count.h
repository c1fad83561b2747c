/* A count that is kept for each period and in all. */
#ifndef TRACELOOM_MONITOR_COUNT_H
#define TRACELOOM_MONITOR_COUNT_H

#include "array.h"

#include <traceloom/monitor.h>

/* Brings what is shown up to a running total. */
static inline void tl_count_end_period(tl_monitor_count *shown, uint64_t total)
{
    *shown = (tl_monitor_count){total, total - shown->total};
}

/* Puts the busiest first. */
static inline int tl_count_compare(tl_monitor_count one, tl_monitor_count other)
{
    return one.recent != other.recent ? TL_COMPARE(other.recent, one.recent)
                                      : TL_COMPARE(other.total, one.total);
}

#endif
