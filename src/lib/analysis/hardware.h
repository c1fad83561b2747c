/* What a Cortex-M's DWT reports: handlers, and counters that wrap. */
#ifndef TRACELOOM_ANALYSIS_HARDWARE_H
#define TRACELOOM_ANALYSIS_HARDWARE_H

#include "analysis/spans.h"
#include "code/vectors.h"

/* What the sources share. It starts zeroed, but for the pool. */
typedef struct tl_counter_totals {
    tl_pool *pool;
    TL_VECTOR(tl_counter_total *) totals;
    tl_table index;
} tl_counter_totals;

/* One source's. It starts zeroed. */
typedef struct tl_hardware_reporter {
    /* Each core has handlers and counters of its own, so with several their names end in this. */
    char suffix[24];
    uint64_t wraps[2][32]; /* These go by tl_counter_wrap's `pmu` and the bit of its mask. */
    tl_vectors *vectors;   /* These are read at the first interrupt that goes on a timeline. */
} tl_hardware_reporter;

void tl_hardware_init(tl_hardware_reporter *reporter, const tl_source *source);

/* Begins or ends a handler's span. */
void tl_hardware_add_exception(tl_hardware_reporter *reporter, tl_open_spans *spans,
                               const tl_exception *exception, bool has_time);
void tl_hardware_add_wrap(tl_hardware_reporter *reporter, tl_counter_totals *counters,
                          const tl_pen *pen, const tl_counter_wrap *wrap);

/* Returns the total of a name, which is made if it is new; or NULL without memory. */
tl_counter_total *tl_counter_total_for(tl_counter_totals *counters, const char *name);

/* Puts them in order of name. */
void tl_counter_totals_sort(tl_counter_totals *counters);

#endif
