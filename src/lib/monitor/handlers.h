/* A monitor's exceptions: how often each is taken, and how long its handler runs. */
#ifndef TRACELOOM_MONITOR_HANDLERS_H
#define TRACELOOM_MONITOR_HANDLERS_H

#include "monitor/count.h"
#include "support/pool.h"
#include "table.h"

typedef struct tl_live_handler {
    tl_monitor_handler shown;
    tl_monitor_handler running;
    const struct tl_live_core *core;
    const char *long_name; /* This has the trace ID too. */
    bool has_start;
    uint64_t start;
    uint64_t breaks; /* Its core had had so many at the start. */
} tl_live_handler;

/* It starts zeroed, but for the pool. */
typedef struct tl_live_handlers {
    tl_pool *pool;
    TL_VECTOR(tl_live_handler *) rows;
    TL_VECTOR(struct tl_live_core *) cores;
    tl_table index;
    struct tl_live_core *latest;
} tl_live_handlers;

/* Takes any element. */
void tl_live_handlers_add(tl_live_handlers *handlers, const tl_source *source,
                          const tl_element *element);

/* Puts the rows in order, and returns how many of them to show. */
size_t tl_live_handlers_end_period(tl_live_handlers *handlers);

#endif
