/* A module's functions and lines, by the addresses that it was linked at. */
#ifndef TRACELOOM_SYMBOLS_SYMBOLS_H
#define TRACELOOM_SYMBOLS_SYMBOLS_H

#include "code/binary.h"

#include <elfutils/libdwfl.h>

typedef struct tl_symbol {
    uint64_t start;
    uint64_t end;
    const char *name; /* as linked */
    const char *_Atomic shown;
    unsigned rank; /* among those at one address, the lowest names it */
} tl_symbol;

/* From its address up to the next one's. A row with no file is a hole. */
typedef struct tl_row {
    uint64_t start;
    const char *file;
    uint32_t line;
    uint32_t order;
} tl_row;

typedef struct tl_inlined {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end so far */
    const char *name;
    unsigned depth;
} tl_inlined;

/* Arm's mapping symbols say whether A32, T32, A64 or data follows: 'a', 't', 'x' or 'd'. */
typedef struct tl_marker {
    uint64_t start;
    char kind;
} tl_marker;

typedef struct tl_symbols {
    tl_pool pool;
    Dwfl_Callbacks callbacks;
    char *debug_path;
    Dwfl *session;
    Dwfl_Module *debug;
    tl_symbol *functions; /* in order, and not overlapping */
    size_t function_count;
    tl_marker *markers;
    size_t marker_count;

    _Atomic bool has_read_lines;
    tl_row *rows;
    size_t row_count;
    tl_inlined *inlined;
    size_t inlined_count;
} tl_symbols;

/* These read on first use, on any thread. Where reading fails, the tables are empty. */
const tl_symbols *tl_symbols_of(tl_module *module);
const tl_symbols *tl_lines_of(tl_module *module);

/* The function at an address, or NULL. Either way `span` gets the addresses with that answer. */
const tl_symbol *tl_symbol_at(const tl_symbols *symbols, uint64_t address, uint64_t span[2]);

/* Demangled. */
const char *tl_symbol_name(tl_module *module, const tl_symbol *symbol);

/* NULL if the address has no line. */
const tl_row *tl_row_at(const tl_symbols *symbols, uint64_t address);

/* The size of the instruction at an address. */
size_t tl_instruction_size(const tl_module *module, unsigned isa, uint64_t address);

#endif
