/* Bytes that were written out as text: by a debugger, by a hex dump tool, as Intel HEX or
 * S-records, or as a logic analyser's table. */
#ifndef TRACELOOM_DUMPS_DUMP_H
#define TRACELOOM_DUMPS_DUMP_H

#include "support/file.h"
#include "support/pool.h"

/* Bytes with nothing missing among them. An empty piece marks where a command in the text says that
 * its output starts or ends, if the lines there are missing. */
typedef struct tl_dump_piece {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    uint64_t first_line; /* These two are the lines of its first and last bytes. */
    uint64_t last_line;
    bool starts_command; /* A prompt stands before its first line. */
    bool follows_fault;  /* A bad line does, which explains what is missing before it. */
    bool is_aside;       /* It is a short look at something else, such as a register. */
} tl_dump_piece;

typedef struct tl_dump_fault {
    uint64_t line;
    const char *cause;
    bool is_loss;
} tl_dump_fault;

enum { TL_DUMP_FAULTS_LISTED = 10, TL_DUMP_HEAD = 256 << 10 };

typedef struct tl_dump {
    const char *form;   /* This completes "the file is", or is NULL if it is not a dump. */
    bool has_addresses; /* Otherwise they count from 0, and two pieces may touch. */
    bool has_offsets;   /* They are only places in the file that was dumped. */
    bool is_sparse;     /* Its form leaves out what is not used. */
    TL_VECTOR(tl_dump_piece) pieces; /* These are in order of address, and do not overlap. */
    tl_dump_fault faults[TL_DUMP_FAULTS_LISTED];
    uint64_t fault_count; /* This counts those that are not listed too. */
} tl_dump;

/* Whether a file that starts with these bytes is a dump. Only TL_DUMP_HEAD of them matter. */
bool tl_dump_recognise(const uint8_t *head, size_t size);

/* Reads a file that is not a stream, into the pool. It fails if the text can be read in two ways,
 * and succeeds with no form if the file is not a dump. Returns a tl_status. */
int tl_dump_read(tl_dump *dump, tl_file *file, tl_pool *pool, tl_error *error);

#endif
