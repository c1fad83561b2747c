/* The calls that are open in each thread, and what each has cost. It follows the
 * flow's moves, and tells a consumer as each call begins and ends. */
#ifndef TRACELOOM_FLOW_OPEN_CALLS_H
#define TRACELOOM_FLOW_OPEN_CALLS_H

#include "flow/moves.h"

#include <traceloom/calls.h>

/* Each of these counts something that casts doubt on the calls which are open meanwhile. */
typedef struct tl_doubts {
    uint32_t losses;
    uint32_t unread;
    uint32_t guesses;
    uint32_t moves;
} tl_doubts;

typedef struct tl_open_call {
    tl_function_entry *function;
    uint64_t address;
    uint64_t resumes_at;
    tl_code_address left_at; /* It made its latest call there, or was interrupted. */
    tl_moment began;
    tl_cost own; /* These three are the thread's figures when it began. */
    tl_cost elapsed;
    tl_doubts doubts;
    uint8_t entry;      /* a tl_call_entry */
    uint8_t exception;  /* a tl_exception_type */
    bool shares_frame;  /* A jump led here from the call below. */
    bool lacks_callers; /* Frames that are not known lie just below it. */
    bool is_selected;
    bool has_ended; /* The consumer has been told so, though the flow still has its frame. */
    void *note;     /* This is the consumer's. It starts as that of the call below. */
} tl_open_call;

/* One of the flow's stacks. It starts zeroed, but for that. */
typedef struct tl_followed_thread {
    const tl_stack *stack;
    TL_VECTOR(tl_open_call) calls;
    uint32_t handlers; /* So many of the calls are handlers. */
    tl_cost own;       /* When an interrupt ends, this goes back to what it was before. */
    tl_moment now;
    tl_cost elapsed;
    tl_doubts doubts;
    bool is_returning; /* The last instruction was a return, whose frame is still there. */
    bool was_off;      /* Tracing was off before the code that now arrives, and nothing was lost. */
    bool was_lost;
    uint8_t exception; /* This is the type of the latest. */
} tl_followed_thread;

/* The call is the last of the thread's. `enter` and `leave` may be NULL. */
typedef struct tl_call_consumer {
    void (*enter)(void *user, tl_followed_thread *thread, tl_open_call *open);
    void (*leave)(void *user, tl_followed_thread *thread, tl_open_call *open, tl_call_exit exit,
                  bool is_selected);
    void *user;
} tl_call_consumer;

/* Returns false without memory. */
bool tl_followed_thread_move(tl_followed_thread *thread, const tl_call_consumer *consumer,
                             const tl_move *move);

/* Leaves the calls that are still open. */
void tl_followed_thread_end(tl_followed_thread *thread, const tl_call_consumer *consumer);

tl_call_thread tl_followed_thread_name(const tl_followed_thread *thread);

/* Describes a call as it is now. */
tl_call tl_open_call_describe(const tl_followed_thread *thread, const tl_open_call *open,
                              tl_call_exit exit);

static inline tl_time_unit tl_moment_unit(const tl_moment *at)
{
    return !at->has_time              ? TL_TIME_INSTRUCTIONS
           : at->source->clock->hertz ? TL_TIME_NANOSECONDS
                                      : TL_TIME_TICKS;
}

static inline bool tl_open_call_is_handler(const tl_open_call *open)
{
    return open->entry == TL_ENTRY_INTERRUPT || open->entry == TL_ENTRY_SYSTEM_CALL;
}

/* Returns the depth of the call that made the frame which the call at `depth` runs in. */
static inline size_t tl_frame_base(const tl_followed_thread *thread, size_t depth)
{
    while (depth > 1 && thread->calls.items[depth - 1].shares_frame)
        depth--;
    return depth;
}

#endif
