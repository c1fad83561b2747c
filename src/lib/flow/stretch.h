/* What a worker makes of one stretch: it counts runs, and lists what must be taken in order. */
#ifndef TRACELOOM_FLOW_STRETCH_H
#define TRACELOOM_FLOW_STRETCH_H

#include "flow/readings.h"
#include "flow/runs.h"
#include "model/origin.h"

/* In place of a run's number, these stand for the stretch's first run, and for the side element
 * whose index is in `instructions`. */
#define TL_CHANGE_FIRST UINT32_MAX
#define TL_CHANGE_SIDE (UINT32_MAX - 1)

/* Who ran a batch. */
typedef struct tl_runner {
    const tl_thread *thread; /* This and the next three may be NULL. */
    const tl_program *program;
    const char *thread_name;
    const char *process_name;
    uint32_t id;
    uint32_t process;
    bool is_kernel;
    bool is_user;
    bool is_turn_new;              /* The turn has had no stack yet. */
    const tl_scheduled_turn *turn; /* This is NULL unless a schedule is followed. */
} tl_runner;

static inline bool tl_runner_goes_on(const tl_runner *last, const tl_runner *next)
{
    return last->id == next->id && last->thread == next->thread && last->turn == next->turn;
}

/* An element that is not part of a run. A context stands for a change of runner, and a range for
 * the start of code after a stop. */
typedef struct tl_side_element {
    tl_element element;
    uint64_t position; /* This counts the stretch's instructions before it. */
    union {
        tl_code_address at; /* This is a sample's or a caller's, or where an exception returns. */
        size_t runner;      /* This is a context's index among the runners. */
    };
    bool is_selected;
} tl_side_element;

/* It starts zeroed, but for the first two fields, which say in what detail it gathers. */
typedef struct tl_stretch {
    tl_dictionary *dictionary;
    bool lists_times;    /* Timestamps within running code are side elements as well as readings. */
    tl_run_index *index; /* This is that of the thread that gathers it, which holds its counts. */
    tl_stretch_counts *counts; /* tl_stretch_finish() moves them here, with TL_DETAIL_COUNTS. */
    TL_VECTOR(tl_stack_change) changes;
    TL_VECTOR(tl_side_element) sides;
    TL_VECTOR(tl_runner) runners;
    tl_readings readings[TL_QUANTITIES]; /* These are gathered only with TL_DETAIL_CHANGES. */
    /* The first run may have begun in the stretch before, and the open one may go on in the next.
     */
    tl_run first;
    tl_run open;
    bool has_first;
    uint64_t instructions;
    uint32_t unlisted; /* These instructions come after the last change, and before `open`. */
    uint64_t open_tag; /* This is the tag of the view in which `open` began. */
    /* These are of its first and last element. */
    uint64_t first_offset;
    uint64_t last_offset;
    bool lacked_memory;
} tl_stretch;

/* Returns false without memory. */
bool tl_stretch_add(tl_stretch *stretch, const tl_origin *origin, const tl_element *elements,
                    size_t count);

/* Completes the counts, on the thread that added the batches. Returns false without memory. */
bool tl_stretch_finish(tl_stretch *stretch);
void tl_stretch_release(tl_stretch *stretch);

#endif
