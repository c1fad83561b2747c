/* Judging how far the trace after a sync point is unbroken.
 *
 * Where other trace has been joined to it, it often disagrees with the code only some way on. So
 * there are also *proofs*: a return that goes back to its call, and an exception at the place that
 * the code has led to. The break lies between the last proof and the first fault. */
#ifndef TRACELOOM_READ_INSPECTION_H
#define TRACELOOM_READ_INSPECTION_H

#include <traceloom/element.h>

#define TL_NOWHERE UINT64_MAX

/* Offsets past a buffer's length are those of a second lap through it. */
typedef struct tl_sync_period {
    uint64_t from;
    uint64_t to;         /* This is the next sync point, or TL_NOWHERE if none was seen. */
    size_t bytes;        /* This counts the source's own. */
    uint64_t sure;       /* This is the last proof's offset. */
    uint64_t fault;      /* This is the first fault's, or TL_NOWHERE. */
    unsigned lap_proofs; /* So many proofs are on the second lap. */
    bool has_code;
    bool leaves_code;     /* The fault is in its path, and not in its packets or its time. */
    bool ends_in_restart; /* Tracing is switched on at the next sync point. */
    bool has_time;        /* The next two are of its first timestamp, which has all its bits. */
    uint64_t time;
    uint64_t time_offset;
} tl_sync_period;

enum { TL_INSPECTED_CALLS = 16 };

typedef struct tl_inspection {
    tl_sync_period period;
    uint64_t lap;
    uint64_t calls[TL_INSPECTED_CALLS];
    size_t depth;
    tl_element range; /* This is the latest, unless something has come between. */
    bool is_astray;   /* The path has been lost, so later proofs may be of other trace. */
    bool is_halted;
    tl_element stamp; /* This is the latest timestamp. */
} tl_inspection;

static inline tl_inspection tl_inspection_start(uint64_t from, uint64_t to, uint64_t lap)
{
    return (tl_inspection){{from, to, .sure = from, .fault = TL_NOWHERE}, .lap = lap};
}

/* Takes the period's elements, and then the first of the next. Returns whether it wants more. */
bool tl_inspect(tl_inspection *inspection, const tl_element *element);

#endif
