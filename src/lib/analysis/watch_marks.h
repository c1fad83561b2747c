/* Watched variables, as counters on the timeline. A comparator is judged by all its accesses, so
 * these wait in the timeline's file until the end. */
#ifndef TRACELOOM_ANALYSIS_WATCH_MARKS_H
#define TRACELOOM_ANALYSIS_WATCH_MARKS_H

#include "analysis/pen.h"
#include "watch/comparators.h"

/* One source's. It starts zeroed. */
typedef struct tl_watch_marks {
    tl_comparators *comparators;
    TL_VECTOR(tl_mark_block) blocks;
    TL_VECTOR(struct tl_timed_watch) waiting; /* These come after the blocks. */
} tl_watch_marks;

/* Takes any element. One that the filters leave out is only evidence. The pen has a timeline. */
void tl_watch_marks_add(tl_watch_marks *marks, const tl_pen *pen, const tl_element *element,
                        bool is_selected);
void tl_watch_marks_end(tl_watch_marks *marks, tl_pen pen);
void tl_watch_marks_release(tl_watch_marks *marks);

#endif
