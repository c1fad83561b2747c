/* What a worker knows of each run, so that it can follow calls without the catalog. */
#ifndef TRACELOOM_FLOW_STEPS_H
#define TRACELOOM_FLOW_STEPS_H

#include "flow/catalog.h"

/* A function as a worker knows it. */
typedef struct tl_step_function {
    tl_binary *binary; /* This may be NULL. */
    uint64_t address;  /* This lies in it, as linked. */
    uint32_t number;
    tl_function_entry *entry; /* The merge fills this in. */
} tl_step_function;

/* A run is plain if it lies in one function and ends in an ordinary call, return or jump. */
typedef struct tl_step {
    uint64_t resumes_at; /* A call will return here, or a return leads here. */
    uint32_t function;   /* This is 0 if the run is not plain, or not yet described. */
    uint32_t next_function;
    int16_t move;      /* This is 1 for a call and -1 for a return. */
    uint16_t selected; /* All bits are set if it passed the filters. */
    bool calls;        /* It counts as a call of the next function. */
    bool is_described;
    bool has_next;  /* It is known where the run led. */
    bool has_lines; /* This is set only if lines are sought. */
} tl_step;

/* It starts zeroed, and one thread uses it at a time. */
typedef struct tl_steps {
    tl_dictionary *dictionary;
    bool seeks_lines;
    bool needs_selected;     /* A run is plain only if both of its ends pass the filters. */
    TL_VECTOR(tl_step) list; /* These go by the run's number. */
    TL_VECTOR(tl_step_function *) functions; /* These go by their number less 1. */
    tl_table function_numbers;
    tl_pool pool;
} tl_steps;

void tl_steps_release(tl_steps *steps);

/* Makes room for all the runs that a dictionary has now. Returns false without memory. */
bool tl_steps_prepare(tl_steps *steps, tl_dictionary *dictionary);

/* Without memory the pool is marked as failed. */
void tl_steps_describe(tl_steps *steps, const tl_catalog *catalog, uint32_t number);

#endif
