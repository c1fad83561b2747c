/* The two lists of symbols that Linux keeps as text: kallsyms, and a JIT's perf map. */
#ifndef TRACELOOM_CODE_SYMBOL_LISTS_H
#define TRACELOOM_CODE_SYMBOL_LISTS_H

#include "code/binary.h"

typedef struct tl_kernel_symbol {
    uint64_t address;
    const char *name;
    const char *module; /* This is NULL for the kernel itself. */
    bool is_code;
    bool is_local;
} tl_kernel_symbol;

typedef TL_VECTOR(tl_kernel_symbol) tl_kallsyms;

/* These keep the names in the pool, and pass over lines that are not symbols. */
void tl_kallsyms_parse(tl_kallsyms *symbols, tl_pool *pool, const uint8_t *text, size_t size);

/* The symbols are in the order of the file. */
void tl_perf_map_parse(tl_symbol_vector *symbols, tl_pool *pool, const uint8_t *text, size_t size);

/* Returns the address of one of the kernel's own symbols, or 0. */
uint64_t tl_kallsyms_find(const tl_kallsyms *symbols, const char *name);

/* The next line of a writable text, without its line ending; or NULL. It advances `rest`. */
char *tl_next_line(char **rest);

/* Returns a writable copy of a text file without any byte-order mark, or NULL. */
char *tl_copy_lines(tl_pool *pool, const uint8_t *text, size_t size);

#endif
