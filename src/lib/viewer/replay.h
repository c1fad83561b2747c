/* A section, decoded: what each thread did in it, and where each instruction lies on the axis. */
#ifndef TRACELOOM_VIEWER_REPLAY_H
#define TRACELOOM_VIEWER_REPLAY_H

#include "viewer/index.h"
#include "viewer/knots.h"

/* A frame is entered or left. */
typedef struct tl_frame_event {
    uint64_t position;
    double place;
    tl_function_entry *function;
    uint32_t node; /* This is the top of the stack afterwards. */
    uint32_t row;
    bool is_entry;
    bool is_call;
    bool is_jump; /* It takes the place of a frame that has just been left. */
    bool starts_function;
    bool is_unseen;  /* It is left because of the filters or a gap, and not by any return. */
    bool is_unwound; /* It is left with no return, as by a longjmp or while trace was off. */
    bool is_counted; /* A profile counts it as a call. */
    bool is_handler;
} tl_frame_event;

/* A thread runs with no break. */
typedef struct tl_turn {
    const tl_thread_visit *visit;
    uint64_t start_position;
    uint64_t end_position;
    double from;
    double to;
    size_t
        depth; /* These three are of the stack at its start. Only the frames with rows are kept. */
    uint32_t node;
    size_t first_frame;
    size_t first_event;
    size_t end_event;
} tl_turn;

typedef struct tl_placed_range {
    uint64_t position;
    uint64_t start;
    const tl_placement *placement; /* This may be NULL. */
    uint32_t instructions;
    uint8_t isa;
} tl_placed_range;

typedef struct tl_replay {
    tl_section *section;
    tl_knots knots;
    TL_VECTOR(tl_turn) turns;
    TL_VECTOR(tl_frame) frames;
    TL_VECTOR(tl_frame_event) events;
    bool has_ranges;
    TL_VECTOR(tl_placed_range) ranges;
} tl_replay;

/* Fills a zeroed replay, which must be released either way. Returns a tl_status. */
int tl_replay_make(tl_replay *replay, tl_index *index, tl_section *section, bool has_ranges,
                   tl_code_cache *cache, tl_error *error);
void tl_replay_release(tl_replay *replay);
size_t tl_replay_size(const tl_replay *replay);

#endif
