/* Feeding one source's bytes of a chunk to a decoder, and its elements to a visitor. */
#ifndef TRACELOOM_READ_FEEDER_H
#define TRACELOOM_READ_FEEDER_H

#include "read/chunk.h"
#include "read/source_decoder.h"

/* The visitor's state of a stretch, in a list of such. */
typedef struct tl_visited tl_visited;

void tl_visited_free(const tl_visitor *visitor, tl_visited *list);

typedef struct tl_feeder {
    const tl_visitor *visitor;
    const tl_chunk *chunk;
    const tl_source_entry *source;
    tl_code_cache *cache;
    tl_source_decoder *decoder;
    tl_feed feed;
    tl_visited *open;
    size_t cost;       /* of the open stretch */
    tl_visited **kept; /* where a trial links finished stretches; NULL merges them at once */
    size_t *budget;    /* what a trial may still keep */
} tl_feeder;

bool tl_feeder_next_piece(tl_feeder *feeder);

/* The next three return 0, a negative tl_status, or what a callback returned. */

/* Decodes the current piece until `left` bytes of it remain. */
int tl_feeder_take_piece(tl_feeder *feeder, size_t left, bool visiting);

/* Visits up to `stop`, or with NULL to the end of the chunk. A spent budget stops it sooner. */
int tl_feeder_run(tl_feeder *feeder, const tl_feed *stop);

/* Also frees them. */
int tl_feeder_merge(const tl_feeder *feeder, tl_visited *list);

#endif
