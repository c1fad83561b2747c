/* A job: decoding one chunk for a visitor, in steps.
 *
 * The trial runs on any thread. For each source, a spare decoder starts cold, finds a sync point,
 * leaves its fingerprint a little after it, and visits the rest of the chunk.
 *
 * If the next chunk's trial has its fingerprint by then, the decoder goes on through that chunk's
 * *head*, which is what lies before the fingerprint. That spares the join the work.
 *
 * The join runs in order. The source's true decoder goes up to the same place. If it has the same
 * fingerprint, the trial's stretches are merged and its decoder becomes the true one; if not, the
 * true decoder carries on by itself. Either way the elements are those of one decoder.
 *
 * All steps use the cache of the thread that runs them, whichever decoder is at work.
 */
#ifndef TRACELOOM_READ_JOB_H
#define TRACELOOM_READ_JOB_H

#include "read/feeder.h"

#include <pthread.h>

/* What a decoder has made of the next chunk's head. */
typedef struct tl_head {
    bool is_decoded;
    tl_feed end;
    tl_visited *stretches;
} tl_head;

/* A source's decoders. */
typedef struct tl_decoder_pool {
    tl_source_decoder *current; /* Only the join uses these two. */
    tl_head head;
    tl_source_decoder *spares;
} tl_decoder_pool;

/* What the jobs of one visit share. */
typedef struct tl_visit {
    tl_capture *capture;
    tl_visitor visitor;
    unsigned decode_flags;
    bool is_limited;                  /* The sources' reaches apply. */
    TL_VECTOR(tl_decoder_pool) pools; /* by source */
    pthread_mutex_t spares_lock;
} tl_visit;

typedef struct tl_job {
    tl_chunk chunk;
    size_t budget;                     /* This is what its trials may still keep. */
    TL_VECTOR(struct tl_trial) trials; /* These go by the source's place in its buffer. */
} tl_job;

/* These three make the trial, and anything that goes wrong in them only leaves more to the join.
 * The first takes the fingerprints. `next` must have had that, and may be in the middle of its own
 * trial. */
void tl_job_settle(tl_job *job, tl_visit *visit, tl_code_cache *cache);
void tl_job_try(tl_job *job, tl_visit *visit, tl_code_cache *cache);
void tl_job_try_heads(tl_job *job, const tl_job *next, tl_visit *visit, tl_code_cache *cache);

/* Has the late sources judged before a join, while no trial runs. Returns a tl_status. */
int tl_job_add_sources(tl_job *job, tl_visit *visit);

/* Works with or without a trial. Returns 0, a negative tl_status, or what a callback returned. */
int tl_job_join(tl_job *job, tl_visit *visit, tl_code_cache *cache);

void tl_job_release(tl_job *job, tl_visit *visit);

/* Call it after all jobs have been released. */
void tl_visit_release(tl_visit *visit);

#endif
