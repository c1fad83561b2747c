/* Turning what lies in a window into boxes, of which a row gets at most two for each pixel. */
#ifndef TRACELOOM_VIEWER_PAINTER_H
#define TRACELOOM_VIEWER_PAINTER_H

#include "viewer/answer.h"

/* The latest box of a row. */
typedef struct tl_painted {
    size_t box;     /* This is 1 more than its index, or 0. */
    double longest; /* This is the length of the thing that named it. */
} tl_painted;

typedef TL_VECTOR(tl_painted) tl_painted_rows;

typedef struct tl_painter {
    tl_draft_answer *draft;
    double from;
    double to;
    double pixel;
    TL_VECTOR(tl_painted_rows) tracks;
} tl_painter;

enum {
    TL_PAINT_CONTINUES = 1 << 0,  /* It is more of the row's latest box, if that has its name. */
    TL_PAINT_COPIES = 1 << 1,     /* Its name does not last. */
    TL_PAINT_UNFINISHED = 1 << 2, /* It is a span that lacks an end, or a time. */
};

static inline tl_painter tl_painter_start(tl_draft_answer *draft, double from, double to,
                                          uint32_t width)
{
    return (tl_painter){draft, from, to, .pixel = (to - from) / width};
}

/* A row's boxes should come in order. `how` has TL_PAINT_ bits. */
void tl_paint(tl_painter *painter, const tl_box *box, unsigned how);
void tl_painter_release(tl_painter *painter);

#endif
