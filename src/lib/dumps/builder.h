/* Gathering the bytes of a dump's lines, and joining them into pieces. */
#ifndef TRACELOOM_DUMPS_BUILDER_H
#define TRACELOOM_DUMPS_BUILDER_H

#include "dumps/dump.h"
#include "dumps/text_lines.h"

/* The bytes of a line, or of several that have no addresses. */
typedef struct tl_dump_row {
    tl_dump_piece piece; /* It has no bytes until they have all come. */
    size_t offset;       /* This is their place among the builder's. */
} tl_dump_row;

typedef struct tl_dump_builder {
    tl_dump *dump;
    tl_pool *pool;
    uint64_t line;
    const char *refusal; /* This says why the text cannot be used, or is NULL. */
    TL_VECTOR(tl_dump_row) rows;
    tl_text bytes;
    bool has_fault;         /* There has been one since the last row. */
    uint64_t doubtful_line; /* This is the first such line since then, or 0. */
    uint64_t end;           /* Bytes that have no address go here. */
} tl_dump_builder;

/* A form uses one of these two. The first takes a piece's address, bytes, size and traits. */
void tl_dump_place(tl_dump_builder *builder, tl_dump_piece piece);
void tl_dump_append(tl_dump_builder *builder, const uint8_t *bytes, size_t size);

/* Says that the present line is bad. With no addresses, `size` is how many bytes it stood for, or 0
 * if that is not known. `cause` must last as long as the pool. */
void tl_dump_lose(tl_dump_builder *builder, size_t size, const char *cause);

/* Says that the present line is bad if bytes come both before and after it. */
void tl_dump_doubt(tl_dump_builder *builder);

/* Takes back the last bytes, which must all have come in one call. */
void tl_dump_retract(tl_dump_builder *builder, size_t size);

/* Fills in the dump or the refusal, and frees the rest. Returns false without memory. */
bool tl_dump_builder_finish(tl_dump_builder *builder);

#endif
