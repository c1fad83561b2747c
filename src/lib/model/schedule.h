/* A firmware source's schedule: which task or handler ran in each part of its trace. It is worked
 * out before the first reading that needs it. */
#ifndef TRACELOOM_MODEL_SCHEDULE_H
#define TRACELOOM_MODEL_SCHEDULE_H

#include "vector.h"

#include <traceloom/element.h>

/* A task or a handler. */
typedef struct tl_firmware_thread {
    uint32_t id;
    const char *name;
    const char *function; /* This is its entry or its outermost known function, or NULL. */
    uint64_t block;       /* This is the address of a task's control block, or 0. */
    uint16_t number;      /* These two are of a handler's exception. */
    uint8_t exception;
    bool is_handler;
    bool is_named;   /* The target has given the name. */
    bool is_unique;  /* No other thread of its core has the name. */
    bool is_unknown; /* It stands for any task. */
    bool is_selected;
} tl_firmware_thread;

enum {
    TL_TURN_AT_EXCEPTION = 1 << 0, /* It starts with an exception, and not with code. */
    TL_TURN_BEGINS = 1 << 1,       /* It starts with the thread's first instruction. */
    TL_TURN_UNSEEN = 1 << 2,       /* The thread may have run unseen since its last turn. */
    TL_TURN_CHAINED = 1 << 3,      /* Its handler follows another's return at once. */
    TL_TURN_ENDS = 1 << 4,         /* It ends with its handler's return. */
    TL_TURN_SLEEPS = 1 << 5,       /* It waits for an interrupt or an event. */
    TL_TURN_GUESSED = 1 << 6,      /* The calls that are open at its start may be another task's. */
    TL_TURN_UNSURE = 1 << 7,       /* The whole of it may be another task's. */
};

enum { TL_TURN_OFFSET_BITS = 42, TL_TURN_THREAD_BITS = 14 };

/* A thread runs with no break. There are two for most exceptions, so it is small. */
typedef struct tl_scheduled_turn {
    uint64_t offset : TL_TURN_OFFSET_BITS; /* This is that of its first element. */
    uint64_t thread : TL_TURN_THREAD_BITS;
    uint64_t flags : 8;
} tl_scheduled_turn;

typedef TL_VECTOR(tl_scheduled_turn) tl_scheduled_turns;

typedef struct tl_schedule {
    tl_scheduled_turns turns;
    /* These live in the capture's pool. An ITM shares them with its core's instruction trace. */
    const tl_firmware_thread *threads;
    size_t thread_count;
    bool shares_threads; /* It is such an ITM. */
    /* Another source shows the same handlers, or the same time, and that one's are counted. */
    bool repeats_handlers;
    bool repeats_time;
    bool has_task_watch;
    uint8_t task_watch; /* This comparator watches the pointer to the task that runs. */
} tl_schedule;

/* A handler may restart the instruction before, as Linux does a system call, or skip one. */
static inline bool tl_address_is_near(uint64_t address, uint64_t resumes_at)
{
    enum { LONGEST_INSTRUCTION = 4 };
    return address - resumes_at + LONGEST_INSTRUCTION <= (uint64_t)2 * LONGEST_INSTRUCTION;
}

static inline tl_scheduled_turn tl_turn_make(uint64_t offset, uint32_t thread, unsigned flags)
{
    return (tl_scheduled_turn){offset & ((UINT64_C(1) << TL_TURN_OFFSET_BITS) - 1),
                               thread & ((1U << TL_TURN_THREAD_BITS) - 1), (uint8_t)flags};
}

static inline const tl_firmware_thread *tl_turn_thread(const tl_schedule *schedule,
                                                       const tl_scheduled_turn *turn)
{
    return turn ? &schedule->threads[turn->thread] : NULL;
}

#endif
