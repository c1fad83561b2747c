/* Runs, and a dictionary that numbers them.
 *
 * A run is code that executed straight through, from a branch's target to the next taken branch.
 * Runs and where each led give every instruction's count, every branch's, and the calls. */
#ifndef TRACELOOM_ANALYSIS_RUNS_H
#define TRACELOOM_ANALYSIS_RUNS_H

#include "model/view.h"
#include "text.h"

enum {
    TL_STACK_FLAGS = TL_INSTRUCTION_CALL | TL_INSTRUCTION_RETURN | TL_INSTRUCTION_EXCEPTION_RETURN
};

/* An address as it ran. 0 stands for one that is not known. */
typedef struct tl_spot {
    uint64_t address;
    const tl_mapping *mapping;
} tl_spot;

typedef struct tl_run {
    tl_spot start;
    tl_spot next;
    uint64_t end;
    uint64_t instructions; /* 0 if there is no run */
    uint8_t isa;
    uint8_t flags;              /* of its last range */
    uint8_t waypoint;           /* the same */
    struct tl_run_total *total; /* for the merge */
} tl_run;

static inline bool tl_run_branches(unsigned flags, unsigned waypoint)
{
    return flags & TL_RANGE_TAKEN &
           (waypoint - TL_WAYPOINT_DIRECT <= TL_WAYPOINT_INDIRECT - TL_WAYPOINT_DIRECT);
}

/* Whether `later` is more of the same run. If so, it is added. */
bool tl_run_extend(tl_run *run, const tl_run *later);

/* What a stretch gathers. Turns are the runs that may change the call stack, in order. */
typedef enum tl_detail { TL_DETAIL_COUNTS = 1, TL_DETAIL_TURNS, TL_DETAIL_BOTH } tl_detail;

typedef struct tl_run_slot {
    uint64_t start;
    uint64_t next;
    uint64_t tag; /* the view and the length; 0 in an empty slot */
    uint32_t run;
    union {
        uint32_t weight; /* twice the instructions, and 1 if it may change the call stack */
        /* For TL_DETAIL_TURNS: at least so many halfwords around `next` are in its function. */
        struct {
            uint16_t before;
            uint16_t after;
        } around;
    };
} tl_run_slot;

/* A hash table. */
typedef struct tl_run_slots {
    tl_run_slot *slots;
    unsigned bits;
    uint32_t count;
} tl_run_slots;

/* The runs that one thread has looked up, which stay in its core's cache and need no lock. */
typedef struct tl_run_index {
    tl_run_slots known;
    uint64_t view; /* the part of a tag that stands for the code which the latest view sees */
    uint64_t view_key;
    size_t longest_turns;
    struct tl_dictionary *dictionary;
    pthread_t thread;
    struct tl_run_index *next;
} tl_run_index;

/* Threads share it. The tl_text members are growing arrays, by the run's number. */
typedef struct tl_dictionary {
    tl_detail detail;
    pthread_mutex_t lock;
    tl_run_slots known;
    tl_table views;
    tl_text fresh; /* of tl_run: those that the merge has not yet taken */
    tl_run_index *_Atomic indexes;
    _Atomic size_t size;
    _Atomic size_t users;
    /* Only the merge uses these. */
    tl_text runs;
    tl_text steps;
} tl_dictionary;

/* Keeps the dictionary that new stretches use, and starts another when that has grown large. */
typedef struct tl_shelf {
    pthread_mutex_t lock;
    tl_dictionary *latest[TL_DETAIL_BOTH + 1];
} tl_shelf;

/* NULL without memory. Any thread may call these two. */
tl_dictionary *tl_shelf_borrow(tl_shelf *shelf, tl_detail detail);
void tl_dictionary_return(tl_dictionary *dictionary);

void tl_shelf_release(tl_shelf *shelf);

/* The calling thread's index, set to a view; or NULL without memory. */
tl_run_index *tl_dictionary_enter(tl_dictionary *dictionary, const tl_view *view);

/* The run's slot, which is made if it is new; NULL without memory. Others may then have moved. */
const tl_run_slot *tl_run_index_intern(tl_run_index *index, const tl_run *run);

/* Brings `runs` up to date. Returns false without memory. */
bool tl_dictionary_collect(tl_dictionary *dictionary);

static inline bool tl_run_slot_is(const tl_run_slot *slot, uint64_t start, uint64_t next,
                                  uint64_t tag)
{
    return slot->start == start && slot->next == next && slot->tag == tag;
}

/* The slot with these keys, or the empty one where it belongs. A slot that is found moves to where
 * the search began, so others may have moved too. */
static inline tl_run_slot *tl_run_slot_find(tl_run_slots in, uint64_t start, uint64_t next,
                                            uint64_t tag)
{
    size_t at =
        (size_t)((start + (next << 20) + tag) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - in.bits));
    tl_run_slot *home = &in.slots[at];
    if (__builtin_expect(tl_run_slot_is(home, start, next, tag), 1))
        return home;
    while (in.slots[at].tag && !tl_run_slot_is(&in.slots[at], start, next, tag))
        at = (at + 1) & (((size_t)1 << in.bits) - 1);
    if (!in.slots[at].tag)
        return &in.slots[at];
    tl_run_slot found = in.slots[at];
    in.slots[at] = *home;
    *home = found;
    return home;
}

#endif
