/* Decoding a passage with each layout that its eras have, to see which the trace agrees with. */
#ifndef TRACELOOM_OUTLINE_TRIALS_H
#define TRACELOOM_OUTLINE_TRIALS_H

#include "outline/draft.h"

/* Past either limit a passage is not tried, and the code that is in question stays a gap. */
enum { TL_MOST_LAYOUTS = 16, TL_MOST_ERAS = 4096 };

typedef struct tl_trial_outcome {
    uint32_t era;     /* This is the first that has the layout. */
    bool is_possible; /* Trials leave this to their caller. */
    uint64_t layout_hash;
    uint64_t digest; /* This covers the path, and the binaries that it lies in. */
    uint64_t ranges;
    uint64_t mismatches;
    uint64_t stray_returns; /* So many did not go back to their call, as after a longjmp. */
    uint64_t unmapped;      /* The trace led to so many addresses that have no placement. */
    uint64_t unread;        /* It led to so many that have one without bytes. */
} tl_trial_outcome;

typedef struct tl_trial_result {
    bool has_begun; /* Decoding was in step with the trace from the passage's start. */
    size_t count;
    tl_trial_outcome outcomes[];
} tl_trial_result;

/* Returns whether a passage's code depends on which era of a layer it ran in. */
bool tl_passage_is_open(const tl_draft_source *source, const tl_draft_passage *passage,
                        tl_layer layer);

/* Sets the results of each of a source's passages, or leaves NULL. Returns a tl_status. */
int tl_trials_run(tl_draft *draft, tl_draft_source *source, tl_layer layer);

#endif
