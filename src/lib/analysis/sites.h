/* Costs by thread, call site and address: a finer tree than that of functions.
 *
 * Recursion from two sites would give it a node for nearly every call. So a call site that is on a
 * stack already appears further up without its address. Each line's inclusive cost stays exact. */
#ifndef TRACELOOM_ANALYSIS_SITES_H
#define TRACELOOM_ANALYSIS_SITES_H

#include "flow/flow.h"

#define TL_NO_ADDRESS UINT64_MAX

typedef enum tl_site_kind {
    TL_SITE_PART,   /* A part of a run ran under the parent. */
    TL_SITE_SAMPLE, /* Samples of one event fell on an address. */
    TL_SITE_CALLER,
    TL_SITE_THREAD, /* Its parent is site 0, which is nothing else. */
} tl_site_kind;

typedef struct tl_site {
    uint32_t parent;
    uint8_t kind; /* a tl_site_kind */
    uint8_t isa;  /* This is a part's. */
    tl_function_entry *function;
    uint64_t
        address; /* This is as linked. Traced code that has no lines is not told apart by it. */
    union {
        struct {
            const tl_run_part *part; /* With no address this is NULL, and stands for them all. */
            tl_cost cost;
        };
        struct {
            size_t event; /* This is 1 more than its index, or 0 for samples of the PC. */
            uint64_t samples;
            uint64_t period;
        };
        uint32_t addressed; /* This is the nearest caller with an address, from this one down. */
        const tl_thread_total *thread;
    };
} tl_site;

/* It starts zeroed, but for the flow. */
typedef struct tl_sites {
    tl_flow *flow;
    TL_VECTOR(tl_site) all; /* A site comes after its parent. */
    tl_table index;
    struct tl_site_stack *latest;
    TL_VECTOR(struct tl_site_frame) run_frames; /* These go by the node of a tl_run_tree. */
} tl_sites;

void tl_sites_release(tl_sites *sites);

/* Takes a part that has run in the core's top frame. */
void tl_sites_add_part(tl_sites *sites, tl_core_state *core, const tl_run *run, size_t part,
                       tl_cost cost);

/* Does the same for all the runs of a tree that starts in the stack's top frame. */
void tl_sites_add_runs(tl_sites *sites, tl_stack *stack, const tl_run_tree *tree);

/* Takes a sample in sides[0], whose callers are the others. `event` is as in its site. */
void tl_sites_add_sample(tl_sites *sites, const tl_thread_total *thread,
                         tl_function_entry *function, const tl_side_element *sides, size_t count,
                         size_t event);

#endif
