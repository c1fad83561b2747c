/* The segments and times that a protocol has followed in one go, and their way into a batch. */
#ifndef TRACELOOM_WALK_SEGMENT_LIST_H
#define TRACELOOM_WALK_SEGMENT_LIST_H

#include "walk/words.h"

enum {
    TL_LIST_TIMES = TL_SEGMENTS_MOST,
    TL_LIST_BYTES = (1 << TL_STEP_SHIFT) - TL_WORD_PACKETS, /* the most input that it comes from */
    TL_STEPS_LISTED = 256,
};

/* It need not start zeroed. */
typedef struct tl_segment_list {
    size_t count;
    size_t range_count;
    size_t time_count;
    size_t omitted_count;
    tl_segments given;
    tl_words words; /* These are the next to be added. */
    /* This is a return stack, with room below it and for all that the segments can push. */
    uint64_t returns[2 * TL_RETURN_DEPTH + (TL_SEGMENTS_MOST + 1) * TL_SEGMENT_PUSHES];

    /* These are for writing it out. */
    tl_input input;
    size_t next_item;
    size_t next_time;
    size_t next_step;
    size_t step_count;
    size_t first_time; /* The times from this one up to the next have steps. */
    size_t listed_times;
    uint32_t steps[TL_STEPS_LISTED + TL_STEPS_AT_ONCE];
    uint16_t time_steps[TL_STEPS_LISTED];

    /* These are copies, since looking into the cache again would miss the TLB again. */
    _Alignas(TL_CACHE_LINE) tl_segment items[TL_SEGMENTS_MOST + 1];
    uint16_t ends[TL_SEGMENTS_MOST];     /* Each one's word ends before this index of the input. */
    uint16_t time_places[TL_LIST_TIMES]; /* So many segments come before each time. */
    tl_element times[TL_LIST_TIMES];
} tl_segment_list;

/* Returns the empty list of the walker's cache, or NULL without memory. */
tl_segment_list *tl_segment_list_start(tl_walker *walker);

/* Adds its ranges and times, for which there must be room. A walker that gives segments may add one
 * element that stands for them, and end the batch. That needs room for TL_PROTOCOL_ROOM. */
void tl_segment_list_add(tl_segment_list *list, const tl_walker *walker, const tl_input *input,
                         tl_batch *batch);

/* Adds that one element, however short the list is. It must not be empty. */
void tl_segment_list_add_whole(tl_segment_list *list, const tl_walker *walker,
                               const tl_input *input, tl_batch *batch);

#endif
