/* A monitor's instructions and samples, by function. */
#ifndef TRACELOOM_MONITOR_FUNCTIONS_H
#define TRACELOOM_MONITOR_FUNCTIONS_H

#include "monitor/count.h"
#include "support/pool.h"
#include "table.h"

typedef struct tl_live_function {
    tl_monitor_function shown;
    uint64_t instructions;
    uint64_t samples;
} tl_live_function;

/* The addresses of one function, in one version of a source's code. */
typedef struct tl_live_place {
    const tl_source *source;
    uint64_t view_key;
    uint64_t start;
    uint64_t end;
    tl_live_function *function;
} tl_live_place;

enum { TL_LIVE_PLACES = 4096 };

/* It starts zeroed, but for the pool. */
typedef struct tl_live_functions {
    tl_pool *pool;
    TL_VECTOR(tl_live_function *) rows;
    tl_table by_name;
    bool has_instructions;
    bool shows_instructions;
    tl_live_place places[TL_LIVE_PLACES]; /* This is a cache, by address. */
} tl_live_functions;

/* Takes any element. */
void tl_live_functions_add(tl_live_functions *functions, const tl_origin *origin,
                           const tl_element *element);

/* Puts the rows in order, and fills in their part of the table. */
void tl_live_functions_end_period(tl_live_functions *functions, tl_monitor_table *table);

#endif
