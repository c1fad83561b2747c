/* Runs, and a dictionary that numbers them.
 *
 * A run is code that executed straight through, from a branch's target to the next taken branch.
 * Runs and where each led give every instruction's count, every branch's, and the calls. */
#ifndef TRACELOOM_FLOW_RUNS_H
#define TRACELOOM_FLOW_RUNS_H

#include "code/placement.h"
#include "flow/transition_table.h"
#include "table.h"

enum {
    TL_STACK_FLAGS = TL_INSTRUCTION_CALL | TL_INSTRUCTION_RETURN | TL_INSTRUCTION_EXCEPTION_RETURN
};

/* An address as it ran. The address 0 stands for one that is not known. */
typedef struct tl_code_address {
    uint64_t address;
    const tl_placement *placement; /* If this is not NULL, it has a binary. */
    bool is_selected;              /* What ran there passed the filters. */
    bool is_put_off;               /* An exception came first. */
} tl_code_address;

typedef struct tl_run {
    tl_code_address start;
    tl_code_address next;
    uint64_t end;
    uint64_t instructions; /* This is 0 if there is no run. */
    uint8_t isa;
    uint8_t flags; /* This and the waypoint are those of its last range. */
    uint8_t waypoint;
    struct tl_run_total *total; /* The merge fills this in. */
} tl_run;

static inline bool tl_run_branches(unsigned flags, unsigned waypoint)
{
    _Static_assert(TL_RANGE_TAKEN == 1, "the flag is masked with a truth value");
    bool is_branch = waypoint - TL_WAYPOINT_DIRECT <= TL_WAYPOINT_INDIRECT - TL_WAYPOINT_DIRECT;
    return flags & is_branch;
}

/* Returns whether an exception stopped the run in a straight line. The next instruction may then
 * never run, as after a system call that ends its function. */
static inline bool tl_run_is_cut(const tl_run *run)
{
    return run->next.is_put_off && !tl_run_branches(run->flags, run->waypoint);
}

/* Returns whether `later` is more of the same run. If so, it is added. */
bool tl_run_extend(tl_run *run, const tl_run *later);

/* What a stretch gathers: how often each run ran, the runs that may change the stack, or both. */
typedef enum tl_detail { TL_DETAIL_COUNTS = 1, TL_DETAIL_CHANGES, TL_DETAIL_BOTH } tl_detail;

typedef struct tl_run_slot {
    uint64_t start;
    uint64_t next;
    uint64_t tag; /* This is as from tl_run_tag(), or 0 in an empty slot. */
    uint32_t run;
    union {
        struct {
            uint32_t may_change_stack : 1;
            uint32_t instructions : 31;
        } counted;
        /* For TL_DETAIL_CHANGES, at least so many halfwords around `next` are in its function. */
        struct {
            uint16_t before;
            uint16_t after;
        } around;
    };
} tl_run_slot;

/* Addresses that are known to lie in one function. */
typedef struct tl_function_span {
    uint64_t low;
    uint64_t high;
} tl_function_span;

/* For TL_DETAIL_CHANGES, this is of the function that the run leads to. */
static inline tl_function_span tl_run_slot_function(const tl_run_slot *slot)
{
    return (tl_function_span){slot->next - 2 * (uint64_t)slot->around.before,
                              slot->next + 2 * (uint64_t)slot->around.after};
}

/* Returns whether a range that starts in a function leads back into it, and leaves the stack. */
static inline bool tl_range_stays_in(tl_function_span function, const tl_range *range,
                                     uint64_t next)
{
    return !(range->flags & TL_STACK_FLAGS) && next - function.low < function.high - function.low &&
           range->end <= function.high;
}

/* The decoder's output passes through this table, so it is not a tl_table: a slot is half a cache
 * line, and a search is inlined. */
typedef struct tl_run_slots {
    tl_run_slot *slots;
    unsigned bits;
    uint32_t count;
} tl_run_slots;

/* The runs that one thread has looked up, which stay in its core's cache and need no lock. */
typedef struct tl_run_index {
    tl_run_slots known;
    tl_transition_table transitions[2]; /* The second is for what passes the filters. */
    tl_counts counts; /* These are of the stretch that is being gathered, by the run's number. */
    bool is_counting;
    /* The merge only hands the counts back, so that they are summed side by side. */
    tl_stretch_counts *_Atomic merged;
    tl_count_totals totals; /* These go by the run's number. */
    tl_table view_tags;
    size_t most_changes;
    struct tl_dictionary *dictionary;
    pthread_t thread;
    struct tl_run_index *next;
} tl_run_index;

enum { TL_RUNS_PER_PAGE = 1 << 11, TL_MOST_RUN_PAGES = 1 << 13 };

typedef struct tl_tagged_run {
    tl_run run;
    uint64_t tag; /* This is as in its slot. */
} tl_tagged_run;

/* A slot of the table that all threads search. */
typedef struct tl_shared_slot {
    uint32_t hash;
    uint32_t run; /* This is 1 more than its number, or 0. */
} tl_shared_slot;

/* The threads share it. */
typedef struct tl_dictionary {
    tl_detail detail;
    bool lists_all; /* With TL_DETAIL_BOTH, every run is listed as a change. */
    pthread_mutex_t lock;
    tl_shared_slot *slots;
    size_t slot_count;
    size_t view_count;
    tl_table view_tags;
    tl_run_index *_Atomic indexes;
    _Atomic uint32_t run_count;
    _Atomic size_t users;
    _Atomic bool is_large; /* New stretches should take another. */
    bool is_counted;       /* The merge knows that it has counts which the catalog lacks. */
    tl_tagged_run *pages[TL_MOST_RUN_PAGES]; /* Runs never move, so reading one needs no lock. */
} tl_dictionary;

/* Keeps the dictionary that new stretches use, and starts another when that has grown large. */
typedef struct tl_dictionary_cache {
    pthread_mutex_t lock;
    tl_dictionary *latest[TL_DETAIL_BOTH + 1];
    bool lists_all;
} tl_dictionary_cache;

/* Any thread may call these two. The first returns NULL without memory. */
tl_dictionary *tl_dictionary_borrow(tl_dictionary_cache *cache, tl_detail detail);
void tl_dictionary_return(tl_dictionary *dictionary);

void tl_dictionary_cache_release(tl_dictionary_cache *cache);

/* Returns the calling thread's index, or NULL without memory. */
tl_run_index *tl_dictionary_index(tl_dictionary *dictionary);

/* Takes the counts of a stretch that the index gathered. Any thread may call it. */
void tl_run_index_take_counts(tl_run_index *index, tl_stretch_counts *counts);

/* Adds those to the totals. Returns false without memory. */
bool tl_run_index_sum_counts(tl_run_index *index);

/* Returns the number that stands for a view in the tags of its runs, or 0 without memory. */
uint64_t tl_run_index_tag(tl_run_index *index, tl_key view);

/* Returns the run's slot, which is made if it is new; or NULL without memory. Other slots may then
 * have moved. */
const tl_run_slot *tl_run_index_intern(tl_run_index *index, const tl_run *run, uint64_t view_tag);

/* Returns a run that has been numbered. Only the merge may use its total. */
static inline tl_run *tl_dictionary_run(const tl_dictionary *dictionary, uint32_t number)
{
    return &dictionary->pages[number / TL_RUNS_PER_PAGE][number % TL_RUNS_PER_PAGE].run;
}

/* Runs with the same addresses can end differently: by a branch that was taken or not, for one. So
 * a tag has the view from bit 40, then the waypoint, the ISA and the flags, and below 27 the
 * length. */
static inline uint64_t tl_run_tag(uint64_t view_tag, uint64_t start, const tl_range *last)
{
    uint64_t ending = (uint64_t)(last->waypoint << 10 | last->isa << 8 | last->flags);
    return view_tag + (ending << 27) + (last->end - start);
}

static inline uint32_t tl_run_hash(uint64_t start, uint64_t next, uint64_t tag)
{
    return (uint32_t)((start + (next << 20) + tag) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline bool tl_run_slot_is(const tl_run_slot *slot, uint64_t start, uint64_t next,
                                  uint64_t tag)
{
    return slot->start == start && slot->next == next && slot->tag == tag;
}

/* Returns the slot with these keys, or the empty one where it belongs. A slot that is found moves
 * to where the search began, so others may have moved too. */
static inline tl_run_slot *tl_run_slot_find(tl_run_slots in, uint64_t start, uint64_t next,
                                            uint64_t tag)
{
    size_t at = tl_run_hash(start, next, tag) >> (32 - in.bits);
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
