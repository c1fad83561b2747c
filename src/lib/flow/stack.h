/* Following one thread's call stack. docs/answers.md gives the rules. */
#ifndef TRACELOOM_FLOW_STACK_H
#define TRACELOOM_FLOW_STACK_H

#include "flow/meter.h"
#include "flow/stretch.h"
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
    bool starts_program;
} tl_transfer;

/* The parked stacks of which one is the running task's. */
typedef struct tl_task_choice {
    struct tl_parked *among; /* This is NULL if there is no choice to make. */
    size_t returns;          /* The task has left so many of its frames since it went on. */
} tl_task_choice;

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
    tl_table parked; /* This has the stacks of other tasks, by where each goes on. */
    tl_task_choice choice;
    uint64_t unknown_tasks; /* So many times it was not known which task went on. */
    bool has_passed_limit;  /* A frame or a setjmp target was dropped. */

    size_t lowest; /* It has had as few frames as this, since a watcher last set it. */

    bool is_shown; /* The listener has been told of its frames. */
    struct tl_core_state *last_core;
    int64_t last_time;
    tl_code_address last_place; /* This is kept only for moves. */
    void *track;                /* The listener may keep something here. */
} tl_stack;

typedef void tl_flow_listener(void *user, struct tl_core_state *core, const tl_flow_event *event);

struct tl_move;
typedef void tl_move_listener(void *user, struct tl_core_state *core, const struct tl_move *move);

/* Takes each part of each run, which has just cost so much in the core's top frame. */
typedef void tl_part_listener(void *user, struct tl_core_state *core, const tl_run *run,
                              size_t part, tl_cost cost);

/* What one source is running, and how far it has come. */
typedef struct tl_core_state {
    const tl_source *source;
    size_t index; /* This counts the sources of all captures. */
    tl_catalog *catalog;
    tl_tree *tree;
    tl_flow_listener *listen; /* This may be NULL. */
    void *user;

    tl_runner runner;
    tl_stack *stack; /* This is NULL between threads. */
    uint64_t position;
    tl_meter cycles;
    tl_meter time;
    int64_t untimed_shift; /* Without timestamps, this keeps a thread's time from going back. */
    bool is_arriving;      /* Events now come after whatever wait lies at this position. */
    bool has_ended;
    tl_cost spent;                    /* The thread's total does not have this yet. */
    uint64_t searched;                /* So many frames were looked at in vain. */
    const struct tl_watcher *watcher; /* This may be NULL. */

    /* Unless this is NULL, it takes moves, and `listen` gets no frames. See moves.h. */
    tl_move_listener *take_move;
    const tl_time *sought; /* This is as in the flow's options. */
    bool is_changing_task; /* One move stands for all that this does to the frames. */
    bool is_chained;       /* The latest exception took the place of a handler's return. */
    uint64_t entry_cycles; /* The source had counted so many when it last entered a handler. */
    tl_transfer transfer;
    tl_part_listener *take_part; /* This may be NULL. */
} tl_core_state;

void tl_stack_release(tl_stack *stack);

/* These act on the core's stack. A run comes with the instructions of the same function that came
 * just before it. */
void tl_core_run(tl_core_state *core, const tl_run *run, uint64_t instructions);
tl_cost tl_core_spend(tl_core_state *core, uint64_t instructions, bool is_selected);
void tl_core_exception(tl_core_state *core, const tl_side_element *side);
void tl_core_break(tl_core_state *core, const tl_element *element);

/* Tells the listener that all the frames are entered, or left, unless it has been told so. */
void tl_core_show(tl_core_state *core, bool is_shown);

/* Fills in who and when, and gives the event to the listener. */
void tl_core_tell(tl_core_state *core, tl_flow_event *event);

/* A handler may restart the instruction before, as Linux does a system call, or skip one. */
static inline bool tl_address_is_near(uint64_t address, uint64_t resumes_at)
{
    enum { LONGEST_INSTRUCTION = 4 };
    return address - resumes_at + LONGEST_INSTRUCTION <= (uint64_t)2 * LONGEST_INSTRUCTION;
}

static inline bool tl_function_starts_at(const tl_function_entry *function, uint64_t linked)
{
    return function->symbol && function->symbol->start == linked;
}

#endif
