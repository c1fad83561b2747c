/* Finding where a circular buffer's newest trace meets its oldest.
 *
 * Seen as a circle, any buffer is broken in one place. That is the *join* of its end and its start
 * if it is in order, and the *seam* if it has wrapped. Damage breaks it too, so a seam needs both
 * signs of its own and a join that holds. */
#ifndef TRACELOOM_READ_SEAM_H
#define TRACELOOM_READ_SEAM_H

#include "model/capture.h"

typedef enum tl_seam_kind {
    TL_SEAM_NONE,
    TL_SEAM_WRAP,
    TL_SEAM_STALE,   /* It has not wrapped, and what follows was in the memory before. */
    TL_SEAM_RESTART, /* The time goes back, and yet it has not wrapped. */
    TL_SEAM_UNKNOWN, /* It may have wrapped. */
} tl_seam_kind;

typedef struct tl_seam {
    tl_seam_kind kind;
    tl_part place;    /* It lies at one of these two offsets, or between them. */
    bool is_exact;    /* The sink has marked it. */
    bool starts_anew; /* Tracing began at the buffer's first byte, so it has not wrapped. */
} tl_seam;

/* The buffer is in frames or has no framing, and its offsets start at 0. Lack of memory is noted in
 * the capture's pool. */
tl_seam tl_seam_find(tl_capture *capture, tl_buffer_entry *buffer);

#endif
