/* A chunk: a few hundred kilobytes of one buffer, read and split by source. Where chunks begin
 * does not depend on the threads, and fixes the order in which sources take turns. */
#ifndef TRACELOOM_READ_CHUNK_H
#define TRACELOOM_READ_CHUNK_H

#include "read/late.h"
#include "read/splitter.h"

#include <stdatomic.h>

enum { TL_SMALL_BUFFER = 256 << 10 }; /* not worth another thread */

/* How far one buffer has been read. Each group of fields belongs to one step. */
typedef struct tl_buffer_cursor {
    tl_known_ids known; /* These are the sources that it had when the reading began. */

    size_t extent;
    uint64_t done;         /* This counts bytes of that extent. */
    uint64_t end;          /* Unless this is 0, no chunk starts at it or after it. */
    uint64_t rank;         /* This is that of the first slice in its next chunk. */
    tl_splitter *splitter; /* This is for frames that have to be split in order. */
    bool is_in_order;
    bool is_after_hole; /* It has just passed a hole in the extent's file. */

    /* These two hold after the latest chunk that has inherited. */
    unsigned id;
    _Atomic uint64_t next_frame;

    tl_late late;
} tl_buffer_cursor;

typedef struct tl_chunk {
    tl_buffer_entry *buffer;
    tl_buffer_cursor *cursor;
    const tl_extent *extent;
    tl_input input;
    bool is_final; /* It is the buffer's last. */
    uint8_t *bytes;
    size_t capacity;
    size_t size; /* This many bytes were read, with some that follow the input. */
    bool loaded;
    tl_split split;

    /* Memory frames are split on any thread, on a guess of where the first one starts. */
    tl_deformatter *deformatter;
    uint64_t first_frame;
    uint64_t next_frame;
    bool is_suspect;
} tl_chunk;

/* It hands out a capture's chunks in order. */
typedef struct tl_chunk_iterator {
    TL_VECTOR(tl_buffer_cursor) cursors; /* There is one for each buffer. */
    tl_buffer_entry *only;               /* Unless this is NULL, there is just one, for this. */
    size_t size;                         /* Unless this is 0, it is the size of a chunk. */
    size_t first_unfinished;
    bool long_chunks;   /* There are fewer joins then, for a consumer that keeps little of each. */
    bool follows_ranks; /* The buffers take turns in the order of their sources' slices. */
} tl_chunk_iterator;

/* Forgets what the last reading has counted. */
void tl_capture_zero_counters(tl_capture *capture);

/* Also zeroes the capture's counters, for a new reading. Returns false without memory. */
bool tl_chunk_iterator_start(tl_chunk_iterator *iterator, tl_capture *capture);

/* Passes over the chunks that no source's reach touches. Call it before the first chunk. */
void tl_chunk_iterator_limit(tl_chunk_iterator *iterator, const tl_capture *capture);

/* Starts on a part of one buffer, in chunks of a size, and leaves the counters alone. The iterator
 * is zeroed, or has been started in this way before. Returns false without memory. */
bool tl_chunk_iterator_start_part(tl_chunk_iterator *iterator, tl_buffer_entry *buffer,
                                  tl_part part, size_t size);

/* Returns the part of a buffer that holds the reaches of all its sources. */
tl_part tl_buffer_reach(const tl_buffer_entry *buffer);

void tl_chunk_iterator_release(tl_chunk_iterator *iterator);

/* Returns 1 with the next chunk, 0 at the end, or a negative tl_status. It does only the part of
 * loading that has to be done in order. */
int tl_chunk_iterator_next(tl_chunk_iterator *iterator, tl_capture *capture, tl_chunk *chunk,
                           tl_error *error);

/* Does the rest, on any thread. Returns a tl_status. */
int tl_chunk_load(tl_chunk *chunk, tl_error *error);

/* Completes it with what the chunks before it have shown: where its frames start, and which ID is
 * in force there. Call it in order. Returns a tl_status. */
int tl_chunk_inherit(tl_chunk *chunk, tl_error *error);

/* Adds the chunk's bytes and slips to the capture's counters. Returns a tl_status. */
int tl_chunk_count(const tl_chunk *chunk, tl_error *error);

/* Whether the present reading decodes a source in this chunk. */
static inline bool tl_chunk_is_in_reach(const tl_chunk *chunk, const tl_source_entry *source)
{
    return !source->is_limited || (chunk->input.offset < source->reach.to &&
                                   chunk->input.offset + chunk->input.left > source->reach.from);
}

void tl_chunk_release(tl_chunk *chunk);

/* A place in one source's bytes of a chunk. It starts zeroed, before the first piece. */
typedef struct tl_feed {
    size_t next_piece;
    tl_input input; /* what is left of the current piece */
} tl_feed;

/* Moves to the source's next piece, and returns whether there is one. */
bool tl_feed_advance(tl_feed *feed, const tl_chunk *chunk, unsigned id);

#endif
