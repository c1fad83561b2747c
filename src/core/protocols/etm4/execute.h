/* Turning committed items into elements, by following the program. */
#ifndef TRACELOOM_ETM4_EXECUTE_H
#define TRACELOOM_ETM4_EXECUTE_H

#include "protocols/etm4/queue.h"
#include "walk/walker.h"

enum { TL_ETM4_ITEM_ROOM = 2 * TL_WALKER_ROOM + 1 }; /* the most elements from one call */

/* The traced core, as far as the committed items tell. */
typedef struct tl_etm4_machine {
    tl_walker walker;
    bool knows_context;
    bool after_overflow;
    bool marks_timestamps;
    bool seen_marker;
    bool splits_source_address;
    bool gives_totals; /* TL_DECODE_TOTALS */
    bool outlines;     /* TL_DECODE_OUTLINE */
    bool is_untraced;  /* The latest element of the outline stands for instructions. */
    bool checks_path;  /* TL_DECODE_CHECK_PATH */
    bool needs_target; /* The check has met an indirect branch, and no address yet. */
} tl_etm4_machine;

typedef enum tl_etm4_outcome {
    TL_ITEM_DONE,
    TL_ITEM_AGAIN, /* it has more to give */
    TL_ITEM_EMPTY_RETURN_STACK,
} tl_etm4_outcome;

tl_etm4_outcome tl_etm4_execute(tl_etm4_machine *machine, tl_etm4_item *item, tl_batch *batch);

/* Says in an outline that instructions ran, unless the latest element already does. */
void tl_etm4_add_untraced(tl_etm4_machine *machine, tl_batch *batch, uint64_t offset);

#endif
