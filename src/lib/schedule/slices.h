/* Following a core's exceptions through its instruction trace. That gives every turn, and the
 * thread of each handler's. What ran in no handler is cut into *slices*, where the task may have
 * changed. */
#ifndef TRACELOOM_SCHEDULE_SLICES_H
#define TRACELOOM_SCHEDULE_SLICES_H

#include "schedule/roster.h"
#include "schedule/switches.h"

typedef struct tl_task_slice {
    uint64_t resumes_at;
    uint64_t stops_at; /* This is 0 if it is not known. */
    /* It returned to so many addresses below the frame that it resumed in. Those that its own open
     * calls return to follow them. */
    size_t first_address;
    uint32_t returns;
    uint32_t calls;
    size_t first_turn;
    uint64_t instructions;
    uint64_t label;    /* This is 0 if nothing tells the task outright. */
    uint64_t ticks;    /* It ran at this time, if `has_ticks`. */
    uint32_t switches; /* So many switches came before it. */
    uint32_t path;     /* This and the last two are filled in when the paths are found. */
    bool has_ticks;
    bool follows_loss; /* It is the first of an *epoch*, which is trace with nothing missing. */
    bool is_handler;   /* It has turned out to be the rest of a handler. */
    bool was_asked;    /* The handler before it is one that runs only if a switch is asked for. */
    bool is_guessed;   /* The frames that it resumed in may be another task's. */
    bool is_unsure;    /* It may be another task's. */
} tl_task_slice;

typedef struct tl_open_handler {
    tl_exception exception;
    uint32_t thread; /* This is 0 until its code has run. */
    uint64_t entry_position;
    bool is_chained;
    bool gives_entry; /* It is the first run, whose code names the handler. */
} tl_open_handler;

/* It starts zeroed, but for the first two. */
typedef struct tl_slicer {
    tl_roster *roster;
    const tl_source_entry *source;
    tl_scheduled_turns turns;
    TL_VECTOR(tl_task_slice) slices;
    TL_VECTOR(uint64_t) addresses;
    uint64_t handlers; /* So many have been seen from start to end. */
    tl_switch_marks switches;
    uint32_t epochs;
    bool has_switched; /* A handler has returned to another task. */
    bool has_contexts; /* There is more than one context ID. */
    bool has_cycles;
    bool has_code;

    TL_VECTOR(tl_open_handler) nest;
    uint64_t position;
    uint64_t turn_position; /* The latest turn began here. */
    uint64_t slice_position;
    uint64_t last_end;
    uint64_t expected; /* If trace has been off, it missed nothing if it goes on here. */
    uint64_t context;
    tl_stamp stamp;
    uint64_t switchers; /* These have a bit for each type of exception that may switch tasks, */
    uint64_t handled;   /* and for each that has been taken since a task last ran. */
    bool is_in_slice;
    bool is_in_turn;
    bool is_returning;
    bool is_leaving;
    bool is_unread;
    bool was_off;
} tl_slicer;

/* Takes a stretch. Returns false without memory. */
bool tl_slicer_add(tl_slicer *slicer, const tl_clues *clues);
void tl_slicer_finish(tl_slicer *slicer);
void tl_slicer_release(tl_slicer *slicer);

#endif
