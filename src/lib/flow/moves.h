/* Moves: each change of a stack with its reason, for an observer that follows single calls. They
 * come whether or not the filters select them, and each counts from the stack's top, so the
 * observer may know more outer frames than the stack does. */
#ifndef TRACELOOM_FLOW_MOVES_H
#define TRACELOOM_FLOW_MOVES_H

#include "flow/stack.h"

typedef enum tl_move_kind {
    TL_MOVE_PUSH,
    TL_MOVE_ROOT, /* Code runs on an empty stack. */
    TL_MOVE_POP,
    TL_MOVE_REPLACE,
    TL_MOVE_GUESS,     /* The frames may be those of another firmware task. */
    TL_MOVE_EXCEPTION, /* Its handler is pushed later, if that is traced. */
    TL_MOVE_RETURN,    /* A return has run, and where it leads shows only when code runs again. */
    TL_MOVE_TRACE_ON,
    TL_MOVE_LOSS,
    TL_MOVE_UNREAD, /* Code ran that is missing or was not traced. */
    TL_MOVE_ARRIVE, /* Code runs again, after a wait that lasted from `since`. */
    TL_MOVE_RUN,    /* So many instructions from `from` on have run in the time from `since`. */
    TL_MOVE_ATTACH, /* For a handler that is a thread of its own, it has the exception. */
    TL_MOVE_DETACH,
    TL_MOVE_MOMENT, /* An observer adds this one, to mark a place among the others. */
} tl_move_kind;

/* How far a source had come. */
typedef struct tl_moment {
    const tl_source *source;
    uint64_t position;
    uint64_t cycles;
    uint64_t time;  /* This is the position if there are no timestamps. */
    uint64_t stamp; /* This is the time by which a window takes the next instruction. */
    uint64_t time_resolution;
    uint32_t cycle_resolution;
    bool has_time;
    bool has_cycles;
    bool is_extrapolated;
} tl_moment;

typedef struct tl_move {
    uint8_t kind;       /* a tl_move_kind */
    uint8_t frame_kind; /* a tl_frame_kind */
    uint8_t exception;  /* a tl_exception_type */
    uint8_t isa;
    bool empties; /* A pop leaves no frame. */
    tl_transfer transfer;
    tl_function_entry *function;
    uint64_t resumes_at;
    uint64_t count; /* of frames or instructions */
    uint64_t since;
    tl_code_address from; /* This is the last instruction, or the one that an exception put off. */
    tl_moment at;
} tl_move;

/* Fills in the transfer, the place and the moment, and gives the move to the core's observer. */
void tl_core_move(tl_core_state *core, tl_move *move);

/* Spends the instructions of a part of a run, and tells the observer. */
void tl_core_move_through(tl_core_state *core, const tl_run *run, size_t part,
                          uint64_t instructions);

/* Tells the observer that code runs again. */
void tl_core_move_on(tl_core_state *core, tl_function_entry *function);

/* Where only the code is missing, the trace still shows each return out of it. */
static inline bool tl_element_is_loss(const tl_element *element)
{
    if (element->kind == TL_ELEMENT_TRACE_ON)
        return element->trace_on.reason == TL_TRACE_ON_OVERFLOW;
    return element->kind == TL_ELEMENT_GAP && element->gap.reason != TL_GAP_MISSING_CODE &&
           element->gap.reason != TL_GAP_UNKNOWN_RETURN;
}

#endif
