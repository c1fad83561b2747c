/* The segment cache: what came of following a word from a position.
 *
 * A word is up to four atom packets of one byte each, as they lie in the trace:
 *
 *     63           32 31            5 4     0
 *     | the packets  | the view      | skip  |
 *
 * The first packet is the lowest, and `skip` of its atoms have been taken already. The cache knows
 * a word by its key, which is the same bits stirred. */
#ifndef TRACELOOM_WALK_SEGMENT_CACHE_H
#define TRACELOOM_WALK_SEGMENT_CACHE_H

#include "walk/graph.h"

#include <traceloom/segments.h>

enum {
    TL_WORD_PACKETS = 4, /* Longer words repeat too seldom. */
    TL_WORD_PACKETS_SHIFT = 32,
    TL_WORD_VIEW_SHIFT = 5,
    TL_RETURN_DEPTH = 16,
    TL_SEGMENT_PUSHES = 2,
    TL_MOST_DISPLACED = 32,
};

/* A step is the index of a range in the graph, shifted by TL_STEP_SHIFT, plus the place of its
 * packet. In the cache, the last packet of the word has the place TL_WORD_PACKETS - 1. */
enum {
    TL_STEP_SHIFT = 13,
    TL_STEPS_AT_ONCE = 16, /* So many may be read from a segment's first step, whatever it has. */
};

/* No pc has 2 in its two low bits, so these can stand for where an indirect branch has led. */
enum { TL_PC_UNKNOWN = 2, TL_PC_RETURN = 6 };

static inline bool tl_pc_is_known(uint64_t pc)
{
    return pc % 4 != TL_PC_UNKNOWN;
}

/* The ranges of a segment whose first atom has to be taken by itself. No list has room for it. */
enum { TL_SEGMENT_STUCK = UINT8_MAX };

/* What a header of a protocol stands for. */
typedef struct tl_atoms {
    uint32_t bits : 24; /* Bit 0 is the oldest, and 1 is E. */
    uint32_t count : 8;
} tl_atoms;

/* These make up what a segment does to the return stack. */
enum {
    TL_SEGMENT_PUSH_COUNT = 3,
    TL_SEGMENT_RETURNS = 1 << 2, /* It ends in an indirect branch, which the stack may explain. */
    TL_SEGMENT_PEAK_SHIFT = 3,   /* The stack rises by this much on the way. */
};

/* It fills one cache line. A segment may end before its word does: at a return to a call that lies
 * before it, before a block that is not ordinary, or where more calls would stay open than fit. */
typedef struct tl_cached_segment {
    /* Its number is the index of its first step. After a return to a call of its own, its end is
     * where that leads. */
    tl_segment given;
    uint64_t key;
    uint64_t rest; /* This is the key of what is left of its word, or 0. */
    uint64_t pushes[TL_SEGMENT_PUSHES];
} tl_cached_segment;

/* A look-up waits for memory, so the segments lie in the hash table itself. */
typedef struct tl_segment_cache {
    const tl_atoms *headers;  /* The protocol sets this. It has a row for each byte. */
    tl_pages pages;           /* The next two lie in these. */
    tl_cached_segment *slots; /* An empty one has the key 0. */
    uint32_t *steps;
    uint32_t count;
    uint32_t capacity;
    uint32_t most; /* the capacity that the budget allows */
    uint32_t step_count;
    uint64_t graph_epoch; /* of the graph that the steps lie in */
    uint64_t epoch;
    /* These were found away from their home slots, and will be moved there. */
    tl_cached_segment *displaced[TL_MOST_DISPLACED];
    unsigned displaced_count;
    uint64_t uses;        /* Its users add their look-ups to this. */
    uint64_t trial_start; /* It had so many when the present trial began. */
    size_t made;          /* So many segments have been made in that trial. */
    size_t rest;          /* So many words should be followed without it. Its users count down. */
    size_t last_rest;
    size_t detours; /* So many look-ups have had to search, since the table last grew. */
} tl_segment_cache;

/* It allocates nothing yet. */
void tl_segment_cache_init(tl_segment_cache *cache, size_t budget);
void tl_segment_cache_release(tl_segment_cache *cache);

/* Grows or empties a cache that is full or out of date. Segments move only here. Returns false if
 * there is no memory for any. */
bool tl_segment_cache_prepare(tl_segment_cache *cache, const tl_graph *graph);

/* Whether so few of the latest segments were used again that it should be left alone for now. */
bool tl_segment_cache_rests(tl_segment_cache *cache);

/* What a look-up needs of the cache, for a loop to keep in registers. */
typedef struct tl_segment_probe {
    const tl_cached_segment *slots;
    uint64_t mask; /* of a slot's offset in 64-bit numbers, which a load scales for free */
} tl_segment_probe;

static inline tl_segment_probe tl_segment_probe_of(const tl_segment_cache *cache)
{
    const uint64_t per_slot = sizeof *cache->slots / sizeof(uint64_t);
    return (tl_segment_probe){cache->slots, (cache->capacity - 1) * per_slot};
}

/* A look-up may have to wait for its pc, so little is done to that. Its low bits vary enough, and
 * so do the high bits of a key. */
static inline const tl_cached_segment *tl_segment_home(tl_segment_probe probe, uint64_t pc,
                                                       uint64_t key)
{
    uint64_t offset = pc * 4 + (key >> 41);
    return (const void *)((const uint64_t *)probe.slots + (offset & probe.mask));
}

static inline bool tl_segment_is(const tl_cached_segment *segment, uint64_t pc, uint64_t key)
{
    return segment->given.start == pc && segment->key == key;
}

/* This has the number of its ranges, or for one that is stuck, more than any list has room for. */
static inline size_t tl_segment_room(const tl_cached_segment *segment)
{
    return (size_t)(int8_t)segment->given.ranges;
}

/* The two factors are each other's inverse. */
static inline uint64_t tl_word_key(uint64_t word)
{
    return word * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t tl_key_word(uint64_t key)
{
    return key * UINT64_C(0xf1de83e19937733d);
}

static inline unsigned tl_word_packets(uint64_t word)
{
    return (64 - TL_WORD_PACKETS_SHIFT + 7 - (unsigned)__builtin_clzll(word)) / 8;
}

static inline unsigned tl_word_skip(uint64_t word)
{
    return word % (1 << TL_WORD_VIEW_SHIFT);
}

/* Once the end of its word has been added to a step, this is the index of its packet. */
static inline size_t tl_step_packet(uint32_t step)
{
    return (size_t)(step % (1 << TL_STEP_SHIFT)) - TL_WORD_PACKETS;
}

static inline const tl_range *tl_step_range(const tl_graph *graph, uint32_t step)
{
    return &graph->ranges[step >> TL_STEP_SHIFT].range;
}

/* Finds or makes the segment, whose word has the graph's view. If the pc is not known, or there is
 * no room for the segment or for its blocks, it gives one that is stuck. */
const tl_cached_segment *tl_segment_find(tl_segment_cache *cache, tl_graph *graph, uint64_t pc,
                                         uint64_t key);

#endif
