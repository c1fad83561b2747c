/* The binaries, functions and runs of all captures. A binary that several captures ran is one. */
#ifndef TRACELOOM_FLOW_CATALOG_H
#define TRACELOOM_FLOW_CATALOG_H

#include "code/build.h"
#include "code/symbols.h"
#include "flow/runs.h"
#include "model/capture.h"

#include <traceloom/analysis.h>

typedef struct tl_binary_entry {
    tl_binary *binary; /* This is the first that was loaded, or NULL for code that is not known. */
    const char *path;  /* Where the captures differ, this and the name are first in the alphabet. */
    const char *name;
    size_t index;
    TL_VECTOR(struct tl_run_total *) runs;
    struct tl_function_entry *latest; /* This was looked up last, and has the span's addresses. */
    uint64_t latest_span[2];
    struct tl_function_entry *outside; /* This stands for the code that lies in no function. */
    uint64_t shown_base;               /* Where the captures differ, this is the lowest. */
    tl_build build;
    struct tl_binary_entry *alike; /* This is another whose build differs only in its content. */
} tl_binary_entry;

typedef enum tl_function_role {
    TL_ROLE_PLAIN,
    TL_ROLE_SETS_JUMP,      /* A longjmp may come back to where it was called. */
    TL_ROLE_RESUMES_UNWIND, /* Its caller has cleaned up, and passes a C++ exception on. */
    TL_ROLE_PROCESS,        /* It is no function, but the root of a process's stacks. */
} tl_function_role;

typedef struct tl_function_entry {
    tl_function function;
    tl_binary_entry *binary;
    const tl_symbol *symbol; /* This may be NULL. */
    uint64_t family;         /* A function has the same number as its cold part. */
    uint8_t role;            /* a tl_function_role */
    uint8_t match;           /* This says whether it has the name that is sought, or is 0. */
    uint32_t index;          /* This is set when the catalog is sorted. */
    uint32_t timeline_name;
    uint32_t marks; /* This counts its frames on the way to the tree's marked node. */
    TL_VECTOR(uint64_t) events;
} tl_function_entry;

/* The part of a run that lies in one function. Its addresses are as linked. */
typedef struct tl_run_part {
    tl_function_entry *function;
    uint64_t start;
    uint64_t last; /* This is the address of its last instruction. */
    uint64_t instructions;
} tl_run_part;

typedef struct tl_run_total {
    uint64_t count;
    uint64_t arrivals; /* This counts by the filters at `next`, and `count` by those at the run. */
    uint64_t end;
    uint64_t next;
    tl_function_entry *next_function; /* This is NULL if it is not known where the run led. */
    uint8_t isa;
    uint8_t flags; /* Those that change the stack are set only if it branches. */
    uint8_t waypoint;
    bool branches;
    bool knows_lines; /* The next field has been filled in, which only an observer of parts does. */
    bool has_lines;
    size_t part_count;
    tl_run_part parts[];
} tl_run_total;

/* A call into the middle of a function is not one of that function's. */
static inline bool tl_run_total_calls(const tl_run_total *run)
{
    const tl_function_entry *callee = run->next_function;
    return run->flags & TL_INSTRUCTION_CALL && callee &&
           (!callee->symbol || callee->symbol->start == run->next);
}

/* Returns whether it is an ELF file of which some code ran and passed the filters. */
static inline bool tl_binary_entry_has_profile(const tl_binary_entry *entry)
{
    for (size_t i = 0; entry->binary && entry->binary->elf && i < entry->runs.count; i++)
        if (entry->runs.items[i]->count)
            return true;
    return false;
}

/* A tl_function that an analysis gives out is the start of its entry. */
static inline const tl_function_entry *tl_function_entry_of(const tl_function *function)
{
    return (const tl_function_entry *)function;
}

typedef TL_VECTOR(tl_function_entry *) tl_function_entries;

/* It starts zeroed. Without memory the pool is marked as failed. */
typedef struct tl_catalog {
    tl_pool pool;
    TL_VECTOR(tl_binary_entry *) binaries;
    tl_function_entries functions;
    TL_VECTOR(const tl_capture *) captures;
    tl_table entries; /* This has the binaries, functions and roots. */
    tl_table runs;
    const tl_binary *latest_binary; /* This was looked up last, and has the entry that follows. */
    tl_binary_entry *latest_entry;
    tl_table naming_binaries; /* Only adding a capture changes this. */
} tl_catalog;

void tl_catalog_release(tl_catalog *catalog);

/* Returns whether memory ran out, here or while symbols were being read. */
bool tl_catalog_failed(const tl_catalog *catalog);

/* Takes a capture's binaries in the order of loading, which does not depend on the threads. It does
 * nothing if it has the capture already. */
void tl_catalog_add_capture(tl_catalog *catalog, const tl_capture *capture);

/* Returns the binary whose symbols name an address, or NULL. Any thread may call it, once the
 * address's capture has been added. */
tl_binary *tl_catalog_naming_binary(const tl_catalog *catalog, tl_code_address at);

/* Returns the entry of a build, which has no binary and no names if it is new; or NULL without
 * memory. The build's strings must last. */
tl_binary_entry *tl_catalog_build(tl_catalog *catalog, tl_build build);

/* Offers an entry what one of its binaries is called. `path` may be NULL. */
void tl_binary_entry_name(tl_binary_entry *entry, const char *path, const char *name,
                          uint64_t shown_base);

/* Returns NULL if the catalog has not met the binary. */
tl_binary_entry *tl_catalog_known_binary(const tl_catalog *catalog, const tl_binary *binary);

/* The symbol may be NULL. */
tl_function_role tl_symbol_role(const tl_symbol *symbol);

static inline uint64_t tl_code_address_linked(tl_code_address at)
{
    return at.placement ? tl_placement_linked(at.placement, at.address) : at.address;
}

/* `placement` may be NULL. */
uint64_t tl_instruction_size_at(const tl_placement *placement, unsigned isa, uint64_t address);

/* These return NULL without memory. */
tl_function_entry *tl_catalog_function(tl_catalog *catalog, tl_code_address at);
tl_function_entry *tl_catalog_binary_function(tl_catalog *catalog, tl_binary *binary,
                                              uint64_t linked);
tl_function_entry *tl_catalog_linked_function(tl_catalog *catalog, tl_binary_entry *binary,
                                              uint64_t address, uint64_t span[2]);
tl_function_entry *tl_catalog_process_root(tl_catalog *catalog, const char *name);
tl_function_entry *tl_catalog_outside(tl_catalog *catalog, tl_binary_entry *binary);
/* This is for what stands in a function's place, such as "[asleep]". The name must last. */
tl_function_entry *tl_catalog_label(tl_catalog *catalog, const char *name);
tl_function_entry *tl_catalog_sleep(tl_catalog *catalog);
tl_function_entry *tl_catalog_unknown_callers(tl_catalog *catalog);
tl_run_total *tl_catalog_run(tl_catalog *catalog, const tl_run *run);

/* A run gets its total at its first use, since one that only a dropped trial met must not show. */
static inline bool tl_catalog_give_total(tl_catalog *catalog, tl_run *run)
{
    return run->total || (run->total = tl_catalog_run(catalog, run));
}

/* Returns the function that a recording's signal handlers return to, or one that stands for it. */
tl_function_entry *tl_catalog_signal_return(tl_catalog *catalog, const tl_capture *capture,
                                            bool is_64_bit);

/* Puts binaries and functions in order, since that in which they were met depends on the threads.
 */
void tl_catalog_sort(tl_catalog *catalog);

#endif
