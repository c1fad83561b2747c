/* Following one source's call stack. docs/answers.md gives the rules. */
#ifndef TRACELOOM_ANALYSIS_STACKS_H
#define TRACELOOM_ANALYSIS_STACKS_H

#include "analysis/timeline.h"

enum { TL_MOST_FRAMES = 512, TL_MOST_PARKED = 256 };

typedef struct tl_frame {
    uint64_t resumes_at; /* in the frame below */
    tl_routine *routine; /* of its node */
    uint32_t node;
    bool is_handler;
} tl_frame;

typedef struct tl_stack {
    uint32_t thread;
    uint64_t resumes_at;      /* while it is parked or interrupted */
    uint64_t call_returns_to; /* if it ended at a call that the trace did not follow */
    const struct tl_stacks *owner;
    size_t depth;
    tl_frame frames[TL_MOST_FRAMES];
} tl_stack;

/* What the sources share, since threads move between cores. It starts zeroed. */
typedef struct tl_parking {
    tl_stack *stacks[TL_MOST_PARKED];
    size_t count;
} tl_parking;

/* It starts zeroed, but for the first four. */
typedef struct tl_stacks {
    tl_tree *tree;
    tl_parking *parking;
    tl_timeline *timeline; /* or NULL */
    tl_lane_clock *lane;
    tl_track *track;
    tl_meter cycles;
    tl_meter time;
    uint64_t position; /* instructions so far */
    bool adrift;       /* it is not known how the next run is reached */
    bool interrupted;
    bool switched;
    tl_stack now;
} tl_stacks;

typedef enum tl_step_kind { TL_STEP_CALL, TL_STEP_RETURN, TL_STEP_JUMP } tl_step_kind;

/* A node of the call tree, and its child for a step's next_routine. */
typedef struct tl_step_link {
    uint32_t parent;
    uint32_t child;
} tl_step_link;

/* All that a plain call, return or jump needs of its run, in one place. */
typedef struct tl_step {
    tl_routine *routine; /* NULL for any other run */
    tl_routine *next_routine;
    uint64_t resumes_at;
    tl_step_link cached[2];
    tl_step_kind kind;
    bool calls;
} tl_step;

tl_step tl_step_of(const tl_run *run);

void tl_parking_release(tl_parking *parking);

/* Takes a run, and the instructions of the same function that came just before it as well. */
void tl_stacks_run(tl_stacks *stacks, const tl_run *run, uint64_t instructions);
/* A short cut through turns, for as long as they are plain. Returns the first that it leaves. */
const tl_turn *tl_stacks_steps(tl_stacks *stacks, tl_step *steps, const tl_turn *turn,
                               const tl_turn *end);

/* Takes more instructions of the function that it is in. */
void tl_stacks_stay(tl_stacks *stacks, uint64_t instructions);

void tl_stacks_exception(tl_stacks *stacks, const tl_exception *exception);
void tl_stacks_switch(tl_stacks *stacks, uint32_t thread, const char *name);

/* Ends the open slices on the timeline. */
void tl_stacks_end(tl_stacks *stacks);

#endif
