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
    TL_VECTOR(tl_piece) pieces;
    unsigned last_id; /* the ID in force at its end, if the chunk itself tells; or TL_ID_COUNT */
    tl_deformatter *deformatter;
    uint32_t *places; /* of pieces that were copied */
} tl_chunk;

/* How far one buffer has been handed out. */
typedef struct tl_buffer_cursor {
    size_t extent;
    uint64_t done;               /* This counts bytes of that extent. */
    uint64_t rank;               /* This is that of the first slice in its next chunk. */
    tl_deformatter *deformatter; /* This is for frames that do not start where chunks do. */
    unsigned id;                 /* This is in force after the latest chunk that has inherited. */
} tl_buffer_cursor;

/* It hands out a capture's chunks in order. */
typedef struct tl_chunk_iterator {
    TL_VECTOR(tl_buffer_cursor) cursors; /* There is one for each buffer. */
    size_t first_unfinished;
    bool long_chunks;   /* There are fewer joins then, for a consumer that keeps little of each. */
    bool follows_ranks; /* The buffers take turns in the order of their sources' slices. */
} tl_chunk_iterator;

/* Also zeroes the capture's counters, for a new reading. Returns false without memory. */
bool tl_chunk_iterator_start(tl_chunk_iterator *iterator, tl_capture *capture);
void tl_chunk_iterator_release(tl_chunk_iterator *iterator);

/* Returns 1 with the next chunk, 0 at the end, or a negative tl_status. It does only the part of
 * loading that has to be done in order. */
int tl_chunk_iterator_next(tl_chunk_iterator *iterator, tl_capture *capture, tl_chunk *chunk,
                           tl_error *error);

/* Does the rest, on any thread. Returns a tl_status. */
int tl_chunk_load(tl_chunk *chunk, tl_error *error);

/* Gives the bytes before the chunk's first ID to the ID in force before it. Call it in order. */
void tl_chunk_inherit_id(tl_chunk *chunk, tl_chunk_iterator *iterator);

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
