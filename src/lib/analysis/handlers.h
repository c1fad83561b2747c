/* Timing each run of firmware's handlers, from instruction trace or from an ITM. */
#ifndef TRACELOOM_ANALYSIS_HANDLERS_H
#define TRACELOOM_ANALYSIS_HANDLERS_H

#include "analysis/distribution.h"
#include "analysis/spans.h"
#include "flow/stack.h"

typedef struct tl_handler_entry {
    tl_handler_total total;
    tl_distribution own[TL_TIME_UNITS];
    tl_distribution elapsed[TL_TIME_UNITS];
} tl_handler_entry;

/* What the sources share. It starts zeroed, but for the pool. */
typedef struct tl_handler_totals {
    tl_pool *pool;
    TL_VECTOR(tl_handler_entry *) entries;
    tl_table index;
} tl_handler_totals;

/* A moment, or a cost, in each tl_time_unit that has its bit. */
typedef struct tl_measure {
    uint64_t values[TL_TIME_UNITS];
    unsigned known;
} tl_measure;

typedef struct tl_handler_run {
    const tl_firmware_thread *thread;
    tl_handler_entry *entry; /* This is NULL if the filters leave it out. */
    tl_measure start;
    tl_measure nested; /* The handlers that interrupted it took so long. */
    bool is_preempted;
} tl_handler_run;

/* One source's. It starts zeroed, but for the first. */
typedef struct tl_handler_timer {
    tl_handler_totals *shared;
    TL_VECTOR(tl_handler_run) open;
    bool has_left; /* An ITM has told of a handler's end, and of nothing that went on. */
} tl_handler_timer;

/* Returns the entry of a name, which is made if it is new; or NULL without memory. The strings must
 * last, and `function` may be NULL. */
tl_handler_entry *tl_handler_entry_for(tl_handler_totals *totals, const char *name,
                                       const char *function, unsigned number);

/* These take what the flow's observer does. */
void tl_handler_timer_turn(tl_handler_timer *timer, const tl_core_state *core,
                           const tl_scheduled_turn *next, bool is_selected);
void tl_handler_timer_side(tl_handler_timer *timer, const tl_core_state *core,
                           const tl_side_element *side);

/* Works out the figures, puts the handlers in order of number, and adds them to the spans. */
void tl_handler_totals_finish(tl_handler_totals *totals, tl_span_totals *spans);
void tl_handler_totals_release(tl_handler_totals *totals);

#endif
