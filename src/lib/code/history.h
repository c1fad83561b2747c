/* A history: the layouts that an address space has had, in order of time.
 *
 * A new era begins only where code gives way to other code. Code that is added where there was
 * none joins the present era, since nothing can have run there before. So most processes have one
 * era for each program that they ran, and then need no exact time. */
#ifndef TRACELOOM_CODE_HISTORY_H
#define TRACELOOM_CODE_HISTORY_H

#include "code/layout.h"

typedef enum tl_change_cause {
    TL_CAUSE_UNKNOWN,
    TL_CAUSE_MAPPING, /* A system call of `thread` mapped the code. */
    TL_CAUSE_EXEC,    /* That thread started another program. */
} tl_change_cause;

/* A change happened at some time from `earliest` to `latest`, on the recording's clock. */
typedef struct tl_change {
    uint64_t earliest;
    uint64_t latest;
    uint32_t thread;
    uint8_t cause; /* a tl_change_cause */
} tl_change;

typedef struct tl_era {
    tl_code_layout layout;
    tl_change start;
    uint64_t first_edit; /* Its own edits come after this one. */
    uint32_t origin;     /* This is the latest era that did not grow out of the one before it. */
    const void *owner;   /* The caller says whose address space it is. */
} tl_era;

/* A history starts zeroed, and lives in the store's pool. */
typedef TL_VECTOR(tl_era) tl_history;

/* The eras from `first` to `last`, in any of which some code may have run. */
typedef struct tl_era_span {
    uint32_t first;
    uint32_t last;
} tl_era_span;

/* Stands for an address that holds different code in the eras of a span. */
extern const tl_placement tl_unsettled_code;

/* Begins an era with another layout altogether, as at a fork or an exec. */
void tl_history_restart(tl_history *history, tl_layout_store *store, tl_code_layout layout,
                        tl_change change, const void *owner);

/* Puts a placement, which may be NULL, at the addresses from `first` to `last`. */
void tl_history_put(tl_history *history, tl_layout_store *store, const tl_placement *placement,
                    uint64_t first, uint64_t last, tl_change change);

/* The same for all the addresses of the placement. */
void tl_history_put_whole(tl_history *history, tl_layout_store *store,
                          const tl_placement *placement, tl_change change);

/* These take NULL for a history that is empty. */
tl_era_span tl_history_span(const tl_history *history, uint64_t earliest, uint64_t latest);

/* Returns the first time after this one at which the span of a single moment changes. */
uint64_t tl_history_next_change(const tl_history *history, uint64_t time);

/* Returns the only placement that a span has at an address, NULL or tl_unsettled_code. It lowers
 * `last` to where that answer ends. */
const tl_placement *tl_history_find(const tl_history *history, tl_era_span span, uint64_t address,
                                    uint64_t *last);

#endif
