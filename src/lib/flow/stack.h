/* Following one thread's call stack. docs/answers.md gives the rules. */
#ifndef TRACELOOM_FLOW_STACK_H
#define TRACELOOM_FLOW_STACK_H

#include "flow/meter.h"
#include "flow/observer.h"
#include "flow/tree.h"

#include <traceloom/timing.h>

/* This is twice what fits in a Linux thread's 8 MiB. Only calls that never return reach it. */
enum { TL_MOST_FRAMES = 1 << 20 };

typedef enum tl_frame_kind {
    TL_FRAME_CALL,
    TL_FRAME_HANDLER,
    TL_FRAME_SYSTEM,   /* This is a handler that Linux entered from user mode. */
    TL_FRAME_SIGNAL,   /* A signal's handler returns to this. */
    TL_FRAME_DETACHED, /* Code that could not be read lies between it and the frame below. */
} tl_frame_kind;

typedef struct tl_frame {
    uint64_t resumes_at; /* This lies in the frame below. */
    tl_function_entry *function;
    uint32_t node;
    uint8_t kind; /* a tl_frame_kind */
} tl_frame;

typedef TL_VECTOR(tl_frame) tl_frames;

/* A call of setjmp, and the frame that made it. */
typedef struct tl_jump_target {
    uint64_t address;
    size_t depth;
    uint32_t node;
} tl_jump_target;

/* Why the last run does not say how the next one is reached. */
typedef enum tl_pause {
    TL_PAUSE_NONE,
    TL_PAUSE_LOST,
    TL_PAUSE_UNREAD,       /* It went into code that could not be read. */
    TL_PAUSE_STOPPED,      /* It stopped between two instructions, just before `goes_on_at`. */
    TL_PAUSE_CALLED,       /* It made a call, which returns to `goes_on_at`. */
    TL_PAUSE_RETURNED,     /* It made a return. */
    TL_PAUSE_LEFT_HANDLER, /* It made an exception return. */
    TL_PAUSE_INTERRUPTED,  /* It took an exception, which returns to `goes_on_at`. */
    TL_PAUSE_STARTING,     /* A firmware task or handler is about to run its first instruction. */
} tl_pause;

/* How execution came to the next instruction. */
typedef enum tl_transfer_kind {
    TL_TRANSFER_JUMP, /* This is a call, too. */
    TL_TRANSFER_RETURN,
    TL_TRANSFER_UNSEEN,
} tl_transfer_kind;

typedef struct tl_transfer {
    uint64_t address;
    uint8_t kind; /* a tl_transfer_kind */
    bool is_selected;
    bool starts_function;
    bool starts_program; /* This is also set where a firmware task starts. */
} tl_transfer;

/* Returns whether a transfer that takes so many frames off makes the lowest of them return. */
static inline bool tl_transfer_returns(const tl_transfer *transfer, uint64_t resumes_at,
                                       uint64_t count, bool is_handler)
{
    return resumes_at == transfer->address ||
           (transfer->kind == TL_TRANSFER_RETURN && (count == 1 || is_handler));
}

static inline bool tl_frame_is_handler(const tl_frame *frame)
{
    return frame->kind == TL_FRAME_HANDLER || frame->kind == TL_FRAME_SYSTEM;
}

typedef struct tl_stack {
    struct tl_thread_total *thread;
    tl_frames frames;
    uint32_t root;      /* This is the node of its process, or 0. */
    uint32_t next_root; /* After an exec, this is the new program's. */
    bool has_execed;
    const tl_program *program;
    bool is_linux;
    bool is_shared; /* It is not one source's alone. */

    uint8_t pause;         /* a tl_pause */
    bool was_in_user_mode; /* It was interrupted there. */
    bool may_be_stale;     /* The thread may have run elsewhere since these frames. */
    uint64_t goes_on_at;
    uint64_t callee; /* This is the address that it called, or 0. */
    TL_VECTOR(tl_jump_target) jump_targets;
    bool has_passed_limit; /* A frame or a setjmp target was dropped. */

    size_t lowest; /* It has had as few frames as this, since an observer last set it. */

    bool is_shown; /* The observer has been told of its frames. */
    struct tl_core_state *last_core;
    int64_t last_time;
    tl_code_address last_place; /* This is kept only for moves. */
    void *track;                /* The observer may keep something here. */
} tl_stack;

/* What a core carries from one turn of its schedule to the next. */
typedef struct tl_turn_costs {
    tl_cost start;
    tl_cost awake; /* This sums the turns that do not sleep. */
    const struct tl_thread_total *last_task;
    uint32_t last_node;
    bool is_exception_selected;
} tl_turn_costs;

/* What one source is running, and how far it has come. */
typedef struct tl_core_state {
    const tl_source *source;
    size_t index; /* This counts the sources of all captures. */
    tl_catalog *catalog;
    tl_tree *tree;
    tl_observer observer;

    tl_runner runner;
    tl_stack *stack; /* This is NULL between threads. */
    uint64_t position;
    tl_meter cycles;
    tl_meter time;
    int64_t untimed_shift; /* Without timestamps, this keeps a thread's time from going back. */
    bool is_arriving;      /* Events now come after whatever wait lies at this position. */
    bool has_ended;
    bool is_unwinding; /* Events now are of frames that are left with no return. */
    tl_cost spent;     /* The thread's total does not have this yet. */
    uint64_t searched; /* So many frames were looked at in vain. */
    tl_turn_costs turns;

    /* These are kept for moves. */
    const tl_time *sought; /* This is as in the flow's options. */
    bool is_chained;       /* The latest exception took the place of a handler's return. */
    uint64_t entry_cycles; /* The source had counted so many when it last entered a handler. */
    tl_transfer transfer;
} tl_core_state;

/* Returns all that the core has run so far. */
static inline tl_cost tl_core_cost(const tl_core_state *core)
{
    return (tl_cost){core->position, core->cycles.given, core->time.given};
}

void tl_stack_release(tl_stack *stack);

/* These act on the core's stack. A run comes with the instructions of the same function that came
 * just before it. */
void tl_core_run(tl_core_state *core, const tl_run *run, uint64_t instructions);
tl_cost tl_core_spend(tl_core_state *core, uint64_t instructions, bool is_selected);
void tl_core_exception(tl_core_state *core, const tl_side_element *side);
void tl_core_break(tl_core_state *core, const tl_element *element);

/* Tells the observer that all the frames are entered, or left, unless it has been told so. */
void tl_core_show(tl_core_state *core, bool is_shown);

/* Fills in who and when, and gives the event to the observer. */
void tl_core_tell(tl_core_state *core, tl_flow_event *event);

static inline bool tl_function_starts_at(const tl_function_entry *function, uint64_t linked)
{
    return function->symbol && function->symbol->start == linked;
}

#endif
