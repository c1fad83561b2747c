/* Finding a Micro Trace Buffer in a dump, and its oldest packet. It has no sync packet, but the
 * core runs on in sequence from each packet's destination to the next one's source. */
#ifndef TRACELOOM_DETECT_MTB_H
#define TRACELOOM_DETECT_MTB_H

#include "detect/sample.h"
#include "support/holes.h"

#include <traceloom/decoder.h>

/* Places in a dump count packets. */
typedef struct tl_mtb_dump {
    const uint8_t *bytes;
    size_t count;
    const tl_image *image;
    tl_decoder *decoder;   /* This checks runs against that image. Both are NULL without code. */
    const tl_holes *holes; /* These are a text dump's missing lines, or NULL. */
} tl_mtb_dump;

/* The part of a dump that is most like a buffer's packets. */
typedef struct tl_mtb_span {
    size_t first;
    size_t end;
    bool is_likely;
    bool is_proven; /* The code bears it out. */
} tl_mtb_span;

tl_mtb_span tl_mtb_find(const tl_mtb_dump *dump);

typedef enum tl_mtb_order {
    TL_MTB_IN_ORDER,
    TL_MTB_WRAPPED,     /* The packet at the seam is the oldest. */
    TL_MTB_NOT_WRAPPED, /* The packets from the seam on are left from an earlier run. */
    TL_MTB_ORDER_UNKNOWN,
} tl_mtb_order;

tl_mtb_order tl_mtb_find_seam(const tl_mtb_dump *dump, tl_mtb_span span, size_t *seam);

/* Returns the size of the smallest buffer that holds so many packets. */
static inline uint64_t tl_mtb_size_for(uint64_t count)
{
    uint64_t size = 1;
    while (size < count)
        size *= 2;
    return size;
}

#endif
