/* One reading of captures for their open calls. It runs a flow, and gives each thread its moves. */
#ifndef TRACELOOM_FLOW_CALL_READING_H
#define TRACELOOM_FLOW_CALL_READING_H

#include "flow/flow.h"
#include "flow/open_calls.h"

typedef struct tl_read_thread {
    tl_followed_thread followed;
    const tl_thread *recorded; /* This may be NULL. */
    size_t first_core;         /* This is the index of the first that ran it. */
    /* A handler that is a thread of its own has stopped this one last. It may be NULL. */
    const struct tl_read_thread *interrupted;
    tl_moment first;
    tl_moment detached; /* It last stopped running then. */
    tl_code_address last_place;
    bool is_selected; /* The filters select some of it. */
    bool is_marked;
    void *note; /* This is the consumer's. */
} tl_read_thread;

typedef struct tl_call_reading_options {
    tl_call_consumer consumer;
    /* Optional: sees each move as it comes. By returning true it puts `mark`, which starts as a
     * copy of the move, before it. It is not asked again for that thread. */
    bool (*find_mark)(void *user, const tl_move *move, tl_move *mark);
    /* Optional: takes a mark or an exception, when the thread's calls are as they were then. */
    void (*take_mark)(void *user, tl_read_thread *thread, const tl_move *move);
    /* Optional: follows a thread's last move, while its calls are still open. */
    void (*take_end)(void *user, tl_read_thread *thread);
    const tl_time *sought; /* Optional: `find_mark` also sees the runs around this moment. */
    bool keeps_order; /* How the sources take turns must not depend on the number of threads. */
} tl_call_reading_options;

/* It starts zeroed, and must not move. */
typedef struct tl_call_reading {
    tl_call_reading_options options;
    tl_flow flow;
    TL_VECTOR(tl_read_thread *) threads;
    TL_VECTOR(struct tl_read_core) cores; /* These go by the core's index. */
    TL_VECTOR(uint64_t) loss_ends;        /* Trace with timestamps went on at these times. */
    int stop; /* A consumer sets this to end the reading with that result. */
} tl_call_reading;

/* Returns 0, `stop`, or a negative tl_status, as it does if no instruction ran. Release the reading
 * either way; functions and names last until then. */
int tl_call_reading_run(tl_call_reading *reading, tl_capture *const *captures, size_t count,
                        tl_call_reading_options options, tl_error *error);
void tl_call_reading_release(tl_call_reading *reading);

#endif
