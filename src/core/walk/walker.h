/* The walker follows a program as a trace directs it. It holds where execution is, and the stack
 * that mirrors the trace unit's return stack. Every protocol that traces instructions has one. */
#ifndef TRACELOOM_WALK_WALKER_H
#define TRACELOOM_WALK_WALKER_H

#include "stream/batch.h"
#include "stream/saved.h"
#include "walk/code_cache.h"

#include <traceloom/decoder.h>

enum {
    TL_RETURN_SLOTS = 2 * TL_RETURN_DEPTH, /* The slots above the top may be written to. */
    TL_WALKER_ROOM = 2,                    /* the most elements that one call adds */
};

/* The entries are those after `floor`, up to and including `top`, both modulo the slots. */
typedef struct tl_return_stack {
    uint64_t pcs[TL_RETURN_SLOTS];
    int64_t top;
    int64_t floor;
    bool held;       /* the trace unit neither pushes nor pops for now */
    bool incomplete; /* calls may have gone unseen */
} tl_return_stack;

typedef struct tl_walker_settings {
    uint8_t waypoints;
    bool follows_it;
    bool return_stack;
    bool reports_exception_returns; /* a taken ERET is followed by an element that says so */
} tl_walker_settings;

typedef struct tl_walker {
    tl_code code;
    tl_code_cache *cache; /* This is its own, or one that it shares. */
    tl_code_cache *own_cache;
    size_t cache_bytes;
    tl_walker_settings settings;
    bool gives_segments; /* TL_DECODE_SEGMENTS */

    uint64_t generation;   /* of the image */
    uint64_t pause_offset; /* This is the `until` of the selected version. */
    tl_link at;            /* Between reads, this names no block. */
    tl_position position; /* of TL_LINK_POSITION; while `at` is not known, it still tells the ISA */
    tl_return_stack returns;
} tl_walker;

void tl_walker_init(tl_walker *walker, const tl_decoder_options *options,
                    tl_walker_settings settings);
void tl_walker_release(tl_walker *walker);

/* Forgets the position and the return stack, as if it were new. */
void tl_walker_restart(tl_walker *walker);

/* Adds all that decides how it goes on, in a form that does not depend on the graph. */
void tl_walker_save(const tl_walker *walker, tl_saved *saved);

/* Each read lies between these two. The first notices changes to the image, and returns false
 * without memory. */
bool tl_walker_start_read(tl_walker *walker);
void tl_walker_end_read(tl_walker *walker);

void tl_walker_set_context(tl_walker *walker, const tl_context *context);

/* Goes on in the code of this version. Call it between reads. */
void tl_walker_select(tl_walker *walker, tl_code_version version);

static inline void tl_walker_jump(tl_walker *walker, uint64_t pc)
{
    walker->at = TL_LINK_POSITION;
    walker->position = (tl_position){pc, 0};
}

static inline bool tl_walker_knows_position(const tl_walker *walker)
{
    return (walker->at & TL_LINK_KIND) <= TL_LINK_POSITION;
}

/* Where execution is, or else was last known to be. */
tl_position tl_walker_position(const tl_walker *walker);

/* Whether the code has led somewhere other than `pc`. */
static inline bool tl_walker_is_elsewhere(const tl_walker *walker, uint64_t pc)
{
    const tl_code *code = &walker->code;
    return tl_walker_knows_position(walker) &&
           tl_code_address(code, tl_walker_position(walker).pc) != tl_code_address(code, pc);
}

/* The position is not known until the next jump. */
void tl_walker_forget_position(tl_walker *walker);

/* The same, and code has run unseen, so the return stack no longer matches the trace unit's. */
void tl_walker_lose_track(tl_walker *walker);

/* The trace unit has emptied its own. */
void tl_walker_empty_return_stack(tl_walker *walker);

/* Takes the latest entry from the stack, and returns whether there is one. */
bool tl_walker_pop_return(tl_walker *walker, uint64_t *pc);

/* An atom comes next, so no address will say where a pending return has led. This takes it from the
 * stack, if that has one. */
static inline void tl_walker_take_return(tl_walker *walker)
{
    uint64_t pc;
    if (walker->at == TL_LINK_RETURN && tl_walker_pop_return(walker, &pc))
        tl_walker_jump(walker, pc);
}

/* Takes a pending return from the stack. It returns false if the stack is empty for no good reason,
 * which shows that the trace is not what it seems. */
bool tl_walker_resolve_return(tl_walker *walker, tl_batch *batch, uint64_t offset);

/* Adds the range up to the next waypoint and moves on. An unknown position uses up the atom. */
void tl_walker_atom(tl_walker *walker, bool taken, tl_batch *batch, uint64_t offset);

/* Makes a known position a block, and links the edge that led to it. */
void tl_walker_enter_block(tl_walker *walker);

/* The range that the next atom would give. The position must be known. */
const tl_range *tl_walker_next_range(tl_walker *walker, bool taken);

/* Adds a span's range, marked taken, and then its fault. Returns true if it has none. */
bool tl_walker_add_span(tl_walker *walker, const tl_span *span, tl_batch *batch, uint64_t offset);

/* Adds a span and moves on, as if its last instruction had an E atom. */
void tl_walker_take_span(tl_walker *walker, const tl_span *span, tl_batch *batch, uint64_t offset);

/* Adds a gap for missing or wrong code, and loses track. */
void tl_walker_add_fault(tl_walker *walker, unsigned reason, uint64_t address, tl_batch *batch,
                         uint64_t offset);

#endif
