/* A stream that may break off and begin again. All of this runs on the saver's thread. */
#ifndef TRACELOOM_LIVE_LINK_H
#define TRACELOOM_LIVE_LINK_H

#include "live/saver.h"

/* It starts zeroed. */
typedef struct tl_link {
    bool is_down;
    int64_t down_since;
    bool is_broken; /* The next bytes do not continue those that have been saved. */
    bool has_marks;
    size_t unmarked; /* So many bytes have been saved since the last mark. */
} tl_link;

/* Saves the first of the saver's `bytes`. */
void tl_link_add(tl_link *link, tl_saver *saver, size_t size);

/* Says that the other side has gone, or is still gone. `problem` is an errno value if that may have
 * cost bytes, and otherwise `what` is told. The saver ends, or wakes the transport to try again. */
void tl_link_lose(tl_link *link, tl_saver *saver, const char *what, int problem);

/* Says that a try has not failed yet. A tunnel accepts and then closes while its server is down, so
 * a try counts only once bytes come, or once the transport is next woken and confirms it. */
void tl_link_try(tl_saver *saver);
void tl_link_confirm(tl_link *link, tl_saver *saver);

#endif
