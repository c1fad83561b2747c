/* The binaries, functions and runs of all captures. A binary that several captures ran is one. */
#ifndef TRACELOOM_ANALYSIS_TOTALS_H
#define TRACELOOM_ANALYSIS_TOTALS_H

#include "analysis/stretch.h"
#include "code/symbols.h"

#include <traceloom/analysis.h>

enum { TL_MOST_EVENTS = 64 };

typedef struct tl_binary {
    tl_module *module; /* the first that was seen; one with no bytes stands for unknown code */
    const char *path;  /* of several, the first in the alphabet */
    size_t index;      /* once the totals are settled */
    tl_list runs;      /* of tl_run_total */
    struct tl_routine *outside; /* the code that no symbol covers */
} tl_binary;

typedef struct tl_routine {
    tl_function function;
    uint32_t index;
    uint32_t name_index; /* in the timeline, from 1 */
    tl_binary *binary;
    const tl_symbol *symbol; /* or NULL */
    uint64_t *events;
} tl_routine;

/* The part of a run that lies in one function. Addresses here are as linked. */
typedef struct tl_part {
    tl_routine *routine;
    uint64_t start;
    uint64_t last; /* the address of its last instruction */
    uint64_t instructions;
} tl_part;

typedef struct tl_run_total {
    uint64_t count;
    uint64_t end;
    uint64_t next;
    tl_routine *next_routine; /* or NULL if it is not known where the run led */
    uint8_t isa;
    uint8_t flags;
    uint8_t waypoint;
    bool branches;
    size_t part_count;
    tl_part parts[];
} tl_run_total;

/* A call into the middle of a function is not one of that function's. */
static inline bool tl_run_total_calls(const tl_run_total *run)
{
    const tl_routine *callee = run->next_routine;
    return run->branches && run->flags & TL_INSTRUCTION_CALL && callee &&
           (!callee->symbol || callee->symbol->start == run->next);
}

/* It starts zeroed. Without memory the pool is marked as failed. */
typedef struct tl_totals {
    tl_pool pool;
    tl_list binaries;
    tl_list routines;
    tl_table index; /* of all three kinds */
    tl_module nowhere;
} tl_totals;

void tl_totals_release(tl_totals *totals);

/* Whether memory ran out, here or while symbols were being read. */
bool tl_totals_failed(const tl_totals *totals);

/* These return NULL without memory. */
tl_routine *tl_totals_routine(tl_totals *totals, tl_spot spot);
tl_routine *tl_totals_linked_routine(tl_totals *totals, tl_binary *binary, uint64_t address,
                                     uint64_t span[2]);
tl_run_total *tl_totals_run(tl_totals *totals, const tl_run *run);

/* Puts binaries and functions in order. That in which they were met depends on the threads. */
void tl_totals_settle(tl_totals *totals);

/* Gives each function its own instructions and its calls, where no call tree does. */
void tl_totals_attribute(tl_totals *totals);

#endif
