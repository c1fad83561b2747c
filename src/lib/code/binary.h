/* A binary: a body of code that has one name and one set of symbols. It is usually a file, but the
 * kernel, a module or a process's JIT code may have its bytes in one file and its names in another.
 */
#ifndef TRACELOOM_CODE_BINARY_H
#define TRACELOOM_CODE_BINARY_H

#include "support/file.h"
#include "support/pool.h"

#include <gelf.h>
#include <pthread.h>
#include <traceloom/base.h>

enum { TL_BUILD_ID_SIZE = 20, TL_BUILD_ID_TEXT = 2 * TL_BUILD_ID_SIZE + 1 };

/* A loadable segment, as far as the file has its bytes. */
typedef struct tl_elf_segment {
    uint64_t address; /* as linked */
    uint64_t offset;
    uint64_t length;
    bool executable;
} tl_elf_segment;

/* Where several symbols start at one address, the first of these kinds decides where it ends. */
typedef enum tl_symbol_kind {
    TL_SYMBOL_SIZED,
    TL_SYMBOL_UNWIND_ENTRY, /* It has a size and no name. */
    TL_SYMBOL_UNSIZED,      /* It runs up to the next symbol, or at most to its `end`. */
    TL_SYMBOL_LABEL,        /* The same, but it does not divide an unsized function. */
} tl_symbol_kind;

typedef struct tl_symbol {
    uint64_t start;
    uint64_t end;
    const char *name; /* This is as linked, or NULL. */
    const char *_Atomic shown;
    uint8_t kind; /* a tl_symbol_kind */
    bool is_local;
} tl_symbol;

typedef TL_VECTOR(tl_symbol) tl_symbol_vector;

typedef struct tl_binary {
    const char *path;    /* This is its file's, or the recorded one if no file was found. */
    const char *name;    /* Profiles call it this. */
    const char *problem; /* This says why it has no bytes, or is NULL. */
    const char *remedy;
    const uint8_t *bytes; /* Only the first few are there before tl_binary_load() is called. */
    uint64_t size;
    tl_file *file;    /* This has the bytes, or is NULL if they are all in memory. */
    bool is_selected; /* It passes the capture's filter. */

    Elf *elf;                 /* If this is NULL, the rest of the group is zero. */
    tl_elf_segment *segments; /* A kernel module has one for each section of code. */
    size_t segment_count;
    unsigned type;    /* such as ET_DYN */
    unsigned machine; /* such as EM_ARM */
    uint64_t entry;
    bool is_cut;                     /* The file ends before its table of sections does. */
    char build_id[TL_BUILD_ID_TEXT]; /* This is in hexadecimal, or "". */

    /* Symbols that a loader has found elsewhere, as in kallsyms or a jitdump. */
    tl_symbol_vector listed;
    uint64_t listed_digest; /* See build.h. */
    bool ignores_elf_symbols;
    /* Without an ELF file, addresses count from a place that does not move between boots. Adding
     * this gives the address at which the code ran. */
    uint64_t shown_base;
    struct tl_search *search; /* This finds its debug file, or is NULL. */

    /* Any thread reads the symbols on first use, under the lock. */
    void *_Atomic symbols;
    void (*release_symbols)(void *symbols);
    _Atomic bool lacked_memory;
    bool has_sought_debug_file;
    tl_file *_Atomic debug_files[2]; /* These are its own and one that it shares, or NULL. */
    pthread_mutex_t lock;
} tl_binary;

/* The path and the bytes must outlive the binary. */
void tl_binary_init(tl_binary *binary, tl_pool *pool, const char *path, const uint8_t *bytes,
                    uint64_t size);
void tl_binary_release(tl_binary *binary);

/* Gives a binary that was made without bytes a part of a mapped file, or of another binary. */
void tl_binary_take_file(tl_binary *binary, tl_pool *pool, tl_file *file);
void tl_binary_take_part(tl_binary *binary, tl_pool *pool, const tl_binary *whole, uint64_t offset,
                         uint64_t size);

/* Returns whether some of its bytes are now there. If not, its file says why. */
bool tl_binary_load(const tl_binary *binary, uint64_t offset, uint64_t size);

/* Returns the address of an ELF file's first page, as linked. */
uint64_t tl_binary_link_base(const tl_binary *binary);

/* Returns the place in an ELF file of its first section that is loaded, or 0 if it lists none. */
uint64_t tl_binary_first_section(const tl_binary *binary);

/* Returns the address that a byte of the file was linked at; outside any segment, its offset. */
uint64_t tl_binary_address(const tl_binary *binary, uint64_t offset);

/* Returns the place of the ELF file's bytes at a linked address and how many there are, or NULL. It
 * does not load them. */
const uint8_t *tl_binary_code(const tl_binary *binary, uint64_t address, size_t *size);

/* Returns the name of the architecture that it was built for, for tl_core_find(); or NULL. */
const char *tl_binary_core(const tl_binary *binary);

typedef void tl_symbol_taker(void *user, const char *name, uint64_t address);
void tl_binary_symbols(const tl_binary *binary, tl_symbol_taker *take, void *user);

/* Returns the address of a symbol, or 0. */
uint64_t tl_binary_symbol(const tl_binary *binary, const char *name);

/* These two write a build ID as a binary has it. */
void tl_build_id_text(char *text, const uint8_t *bytes, size_t size);
void tl_build_id_read(char *text, Elf *elf);

/* A recording that does not give an ID's length pads it with zeros, which this allows for. */
bool tl_build_id_is(const char *own, const char *recorded);

/* These give the first section that matches, or NULL. `elf` may be NULL. */
Elf_Scn *tl_elf_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header);
Elf_Scn *tl_elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* Loads a section and the strings that it refers to, and returns its data or NULL. `section` may be
 * NULL. */
Elf_Data *tl_binary_section(const tl_binary *binary, Elf_Scn *section);
Elf_Data *tl_binary_section_of_type(const tl_binary *binary, unsigned type, GElf_Shdr *header);

#endif
