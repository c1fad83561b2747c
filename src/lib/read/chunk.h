/* A chunk: a few hundred kilobytes of one buffer, read and split by source. Where chunks begin
 * does not depend on the threads, and fixes the order in which sources take turns. */
#ifndef TRACELOOM_READ_CHUNK_H
#define TRACELOOM_READ_CHUNK_H

#include "model/capture.h"

enum { TL_SMALL_BUFFER = 256 << 10 }; /* not worth another thread */

typedef struct tl_chunk {
    tl_buffer_entry *buffer;
    const tl_extent *extent;
    tl_input input;
    uint8_t *bytes;
    size_t capacity;
    bool loaded;
    tl_piece *pieces;
    size_t piece_count;
    size_t piece_capacity;
    unsigned last_id; /* the ID in force at its end, if the chunk itself tells; or TL_ID_COUNT */
    tl_deformatter *deformatter;
    uint32_t *places; /* of pieces that were copied */
} tl_chunk;

/* Hands out a capture's chunks in order. It starts zeroed. */
typedef struct tl_chunk_iterator {
    size_t buffer;
    size_t extent;
    uint64_t done;               /* of that extent */
    tl_deformatter *deformatter; /* for frames that do not start where chunks do */
    bool long_chunks;            /* fewer joins, for a consumer that keeps little of each */
} tl_chunk_iterator;

/* Zeroes the capture's counters, for a new reading. */
void tl_chunk_iterator_start(tl_chunk_iterator *iterator, tl_capture *capture);
void tl_chunk_iterator_release(tl_chunk_iterator *iterator);

/* Returns 1 with the next chunk, 0 at the end, or a negative tl_status. It does only the part of
 * loading that has to be done in order. */
int tl_chunk_iterator_next(tl_chunk_iterator *iterator, tl_capture *capture, tl_chunk *chunk,
                      tl_error *error);

/* Does the rest, on any thread. Returns a tl_status. */
int tl_chunk_load(tl_chunk *chunk, tl_error *error);

/* Gives the bytes before the chunk's first ID to the ID in force before it, and returns the ID in
 * force after it. */
unsigned tl_chunk_inherit_id(tl_chunk *chunk, unsigned id);

/* Adds the chunk's bytes to the capture's counters. */
void tl_chunk_count(const tl_chunk *chunk);

void tl_chunk_release(tl_chunk *chunk);

/* A place in one source's bytes of a chunk. It starts zeroed, before the first piece. */
typedef struct tl_feed {
    size_t next_piece;
    tl_input input; /* what is left of the current piece */
} tl_feed;

/* Moves to the source's next piece, and returns whether there is one. */
bool tl_feed_advance(tl_feed *feed, const tl_chunk *chunk, unsigned id);

#endif
