/* Judging a reading: what was lost, what disagrees with the code, and why a result is empty. */
#ifndef TRACELOOM_HEALTH_REVIEW_H
#define TRACELOOM_HEALTH_REVIEW_H

#include "health/tally.h"
#include "model/capture.h"

typedef struct tl_review {
    tl_pool pool; /* This holds what the latest reading has found. */
    tl_health health;
    size_t first_warning; /* These two say which of the capture's warnings it has added. */
    size_t warning_count;
    tl_warnings findings;
    bool is_finished;
    TL_VECTOR(tl_tally) tallies; /* These go by the source's index. */
} tl_review;

/* Drops the warnings of a reading that has ended, with those that an analysis of it has added. */
void tl_review_drop_warnings(tl_capture *capture);

/* Forgets what an earlier reading found. Returns a tl_status. */
int tl_review_start(tl_capture *capture, tl_error *error);
void tl_review_free(tl_review *review);

/* Turns the tallies into totals, warnings and health. Returns a tl_status. */
int tl_review_finish(tl_capture *capture);

/* The same after a reading of packets, which shows only what is wrong with the frames. */
int tl_review_finish_packets(tl_capture *capture);

/* Gives a tally to each source that has appeared since the start. Returns false without memory. */
bool tl_review_tally_all(tl_capture *capture);

/* Adds a warning that lasts until the next reading. */
__attribute__((format(printf, 3, 4))) void tl_review_warn(tl_capture *capture, tl_warning warning,
                                                          const char *format, ...);

/* Lists a buffer's trace IDs with their sizes: all of them, or only those that no source has. */
const char *tl_review_list_ids(tl_pool *pool, const tl_buffer_entry *buffer, bool all);

/* Counts the elements but for gaps, and if `substantial` also but for contexts and the like. */
uint64_t tl_tally_count(const tl_tally *tally, bool substantial);

#endif
