/* What a worker keeps of a stretch: the few elements that bear on who ran. A call that returns with
 * no other clue in between leaves none. */
#ifndef TRACELOOM_SCHEDULE_CLUES_H
#define TRACELOOM_SCHEDULE_CLUES_H

#include "model/origin.h"

/* The comment says what `value` holds. */
typedef enum tl_clue_kind {
    TL_CLUE_CODE,      /* its address; it is the first after any clue but a call or a sleep */
    TL_CLUE_CALL,      /* the address that it returns to */
    TL_CLUE_RETURN,    /* nothing */
    TL_CLUE_EXCEPTION, /* the address that it returns to, or 0 */
    TL_CLUE_EXIT,      /* nothing; a handler has ended */
    TL_CLUE_RESUME,    /* nothing; the handler with this number runs again */
    TL_CLUE_SLEEP,     /* nothing */
    TL_CLUE_UNREAD,    /* the address of code that is missing, or 0 */
    TL_CLUE_TRACE_ON,  /* where the last range ended, or 0 if the stretch has none yet */
    TL_CLUE_LOSS,      /* nothing */
    TL_CLUE_CONTEXT,   /* the context ID */
    TL_CLUE_WATCH,     /* the data, and `number` is the comparator */
} tl_clue_kind;

/* A timestamp, and how many instructions came before it. */
typedef struct tl_stamp {
    uint64_t ticks;
    uint64_t position;
    bool is_known;
} tl_stamp;

typedef struct tl_clue {
    uint8_t kind; /* a tl_clue_kind */
    uint8_t exception;
    uint16_t number;
    uint64_t value;
    uint64_t offset;
    uint64_t position; /* This counts the stretch's instructions before it. */
    tl_stamp stamp;    /* This is the stretch's latest. In an ITM's trace it is the clue's own. */
} tl_clue;

/* It starts zeroed. */
typedef struct tl_clues {
    TL_VECTOR(tl_clue) list;
    uint64_t instructions;
    uint64_t last_end;
    tl_stamp stamp;
    bool has_cycles;
    bool is_running;   /* The next range needs no clue to say where it is. */
    bool is_returning; /* The last range ended in a return, which is not listed yet. */
    struct tl_clue_memos *memos;
} tl_clues;

/* These two return false without memory. The second follows the last batch. */
bool tl_clues_add(tl_clues *clues, const tl_origin *origin, const tl_element *elements,
                  size_t count);
bool tl_clues_finish(tl_clues *clues);
void tl_clues_release(tl_clues *clues);

#endif
