/* Finding both ends of one frame's stay on a stack, which may lie many sections apart. */
#ifndef TRACELOOM_VIEWER_STAY_H
#define TRACELOOM_VIEWER_STAY_H

#include "viewer/inquiry.h"

/* A point between the events of a thread. */
typedef struct tl_point {
    const tl_thread_visit *visit;
    size_t event; /* This one of the section's comes next. */
} tl_point;

typedef struct tl_stay {
    tl_viewer_call call;
    tl_function_entry *function;
    tl_point start; /* This is just after its entry. */
    tl_point end;   /* This is just before it is left. */
    bool is_unwound;
} tl_stay;

/* Describes the stay that an entry begins, as yet with no end. */
tl_stay tl_stay_of_entry(const tl_thread_visit *visit, const tl_replay *replay, size_t event);

/* Ends a stay with the event that leaves its frame. */
void tl_stay_take_exit(tl_stay *stay, const tl_replay *replay, const tl_turn *turn, size_t event);

/* These search from the stay's start. They drop decoded sections, and may fail. */
void tl_stay_find_start(tl_inquiry *inquiry, tl_stay *stay);
void tl_stay_find_end(tl_inquiry *inquiry, tl_stay *stay);

#endif
