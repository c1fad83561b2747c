/* A binary's functions and lines, by the addresses that it was linked at. */
#ifndef TRACELOOM_CODE_SYMBOLS_H
#define TRACELOOM_CODE_SYMBOLS_H

#include "code/binary.h"
#include "table.h"

/* A row holds from its address up to the next one's. One with no file is a hole. */
typedef struct tl_row {
    uint64_t start;
    const char *file;
    uint32_t line;
    uint32_t order;
} tl_row;

typedef struct tl_inlined {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* This is the highest end so far. */
    const char *name;
    const char *call_file; /* This is where it was inlined, or NULL. */
    uint32_t call_line;
    unsigned depth;
} tl_inlined;

/* Where a function that was inlined is declared. Its name is as linked. */
typedef struct tl_inline_source {
    const char *file;
    uint32_t line;
    const char *name;
} tl_inline_source;

/* Arm's mapping symbols say whether A32, T32, A64 or data follows: 'a', 't', 'x' or 'd'. */
typedef struct tl_marker {
    uint64_t start;
    char kind;
} tl_marker;

typedef struct tl_symbols {
    tl_pool pool;
    tl_symbol_vector functions;  /* These are in order, and do not overlap. */
    TL_VECTOR(uint32_t) buckets; /* So many functions start before each bucket of addresses. */
    unsigned bucket_shift;
    TL_VECTOR(tl_marker) markers;

    _Atomic bool has_read_lines;
    TL_VECTOR(tl_row) rows;
    TL_VECTOR(tl_inlined) inlined;
    TL_VECTOR(tl_row) declarations; /* Each says where the function at its start is declared. */
    TL_VECTOR(tl_inline_source) inline_sources; /* These are in order of file and line. */
    const char
        *lines_problem; /* This says why lines that the file has cannot be read, or is NULL. */
    tl_table paths;     /* Equal paths and names in these are the same pointer. */

    struct tl_variables *_Atomic variables; /* They live in the pool. */
} tl_symbols;

/* These read on first use, on any thread. Where reading fails, the tables are empty. */
const tl_symbols *tl_symbols_of(tl_binary *binary);
const tl_symbols *tl_lines_of(tl_binary *binary);

/* Returns the function at an address, or NULL. Either way `span` gets the addresses with that
 * answer. */
const tl_symbol *tl_symbol_at(const tl_symbols *symbols, uint64_t address, uint64_t span[2]);

/* Returns the demangled name. A function without one is called after its place, as in
 * "libc.so.6+0x27700". */
const char *tl_symbol_name(tl_binary *binary, const tl_symbol *symbol);

/* Returns NULL if the address has no line. */
const tl_row *tl_row_at(const tl_symbols *symbols, uint64_t address);

/* Returns whether any address from `start` up to `end` has a line. */
bool tl_has_lines(const tl_symbols *symbols, uint64_t start, uint64_t end);

/* Returns the inlined function at an address that lies next outside `inner`, or NULL. With NULL for
 * `inner` it is the innermost. */
const tl_inlined *tl_inlined_at(const tl_symbols *symbols, uint64_t address,
                                const tl_inlined *inner);

/* Returns where the function that starts at an address is declared, or else its first row. */
const tl_row *tl_declaration_at(const tl_symbols *symbols, uint64_t start);

/* Returns the last inlined function that one of the rows' files declares up to a line, or NULL. */
const tl_inline_source *tl_inline_source_before(const tl_symbols *symbols, const char *file,
                                                uint32_t line);

/* Returns the kind of the mapping symbol that applies at an address, or 0. */
char tl_marker_at(const tl_symbols *symbols, uint64_t address);

/* The parts of reading, for the files of this folder. The binary's lock is held. */
void tl_unwind_entries_add(tl_symbols *symbols, const tl_binary *binary);
void tl_stubs_add(tl_symbols *symbols, const tl_binary *binary);

#endif
