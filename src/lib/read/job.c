#include "read/job.h"

#include "array.h"
#include "error.h"

#include <string.h>

enum {
    FINGERPRINT_SIZE = 2048,
    SETTLING_STEP = 128,     /* bytes between looks at a cold decoder */
    TRIAL_BUDGET = 24 << 20, /* for all the states that a job holds */
};

typedef struct tl_trial {
    const tl_source_entry *source;
    tl_source_decoder *decoder; /* NULL if there was no trial */
    bool is_settled;            /* This and the next do not change once it has settled. */
    tl_feed start;              /* where the fingerprint was taken */
    tl_feed end;
    tl_visited *stretches;
    tl_head next_head;
    size_t fingerprint_size;
    uint8_t fingerprint[FINGERPRINT_SIZE];
} trial;

static bool has_bytes(const tl_chunk *chunk, const tl_source_entry *source)
{
    for (tl_feed feed = {0}; tl_feed_advance(&feed, chunk, source->source.id);)
        if (feed.input.left)
            return true;
    return false;
}

static tl_source_decoder *take_spare(tl_visit *visit, const tl_source_entry *source)
{
    tl_decoder_pool *pool = &visit->pools.items[source->source.index];
    pthread_mutex_lock(&visit->spares_lock);
    tl_source_decoder *decoder = pool->spares;
    if (decoder)
        pool->spares = decoder->spare;
    pthread_mutex_unlock(&visit->spares_lock);
    if (!decoder)
        return tl_source_decoder_new(source, visit->decode_flags);
    tl_source_decoder_reset(decoder);
    return decoder;
}

static void put_spare(tl_visit *visit, tl_source_decoder *decoder)
{
    if (!decoder)
        return;
    tl_decoder_pool *pool = &visit->pools.items[decoder->source->source.index];
    pthread_mutex_lock(&visit->spares_lock);
    decoder->spare = pool->spares;
    pool->spares = decoder;
    pthread_mutex_unlock(&visit->spares_lock);
}

/* Runs a cold decoder until one step after it has found sync, by when the packets that follow a
 * sync point have restored its time and context. Returns whether it got there. */
static bool settle(tl_feeder *self, trial *result)
{
    bool synced = false;
    while (tl_feeder_next_piece(self)) {
        while (self->feed.input.left > SETTLING_STEP) {
            if (tl_feeder_take_piece(self, self->feed.input.left - SETTLING_STEP, false))
                return false;
            result->fingerprint_size = tl_source_decoder_fingerprint(
                self->decoder, result->fingerprint, sizeof result->fingerprint);
            if (synced && result->fingerprint_size)
                return true;
            synced = result->fingerprint_size;
        }
        if (tl_feeder_take_piece(self, 0, false))
            return false;
    }
    return false;
}

static void drop_trial(tl_visit *visit, trial *dropped)
{
    tl_visited_free(&visit->visitor, dropped->stretches);
    tl_visited_free(&visit->visitor, dropped->next_head.stretches);
    put_spare(visit, dropped->decoder);
    dropped->stretches = NULL;
    dropped->next_head = (tl_head){0};
    dropped->decoder = NULL;
}

static bool is_wanted(const tl_visit *visit, const tl_feeder *self)
{
    return self->source->decodes &&
           (!visit->is_limited || tl_chunk_is_in_reach(self->chunk, self->source)) &&
           (!(visit->decode_flags & TL_DECODE_OUTLINE) ||
            tl_source_has_trait(&self->source->source, TL_PROTOCOL_INSTRUCTIONS));
}

static void settle_source(tl_visit *visit, tl_feeder *self, trial *result)
{
    const tl_source_entry *source = self->source;
    if (!is_wanted(visit, self) || !source->options.protocol->fingerprint ||
        (!(visit->decode_flags & TL_DECODE_OUTLINE) &&
         tl_filter_counts(&source->capture->filter)) ||
        !has_bytes(self->chunk, source))
        return;
    self->decoder = result->decoder = take_spare(visit, source);
    if (!self->decoder)
        return;
    tl_source_decoder_enter(self->decoder, self->chunk->extent);
    result->is_settled = settle(self, result);
    result->start = self->feed;
    tl_source_decoder_report(self->decoder, NULL);
    if (!result->is_settled)
        drop_trial(visit, result);
}

void tl_job_settle(tl_job *job, tl_visit *visit, tl_code_cache *cache)
{
    const tl_sources *sources = &job->chunk.buffer->sources;
    if (!tl_vector_reserve(&job->trials, sources->count))
        return;
    job->trials.count = sources->count;
    job->budget = TRIAL_BUDGET;
    for (size_t i = 0; i < sources->count; i++) {
        trial *each = &job->trials.items[i];
        memset(each, 0, offsetof(trial, fingerprint));
        each->source = sources->items[i];
        settle_source(
            visit, &(tl_feeder){&visit->visitor, &job->chunk, each->source, .cache = cache}, each);
    }
}

void tl_job_try(tl_job *job, tl_visit *visit, tl_code_cache *cache)
{
    for (size_t i = 0; i < job->trials.count; i++) {
        trial *each = &job->trials.items[i];
        tl_feeder self = {&visit->visitor,
                          &job->chunk,
                          each->source,
                          cache,
                          each->decoder,
                          each->start,
                          .kept = &each->stretches,
                          .budget = &job->budget};
        if (each->decoder && tl_feeder_run(&self, NULL))
            drop_trial(visit, each);
        each->end = self.feed;
    }
}

void tl_job_try_heads(tl_job *job, const tl_job *next, tl_visit *visit, tl_code_cache *cache)
{
    /* A source that appears late would move the pieces of the next chunk. */
    const tl_buffer_entry *buffer = job->chunk.buffer;
    if (next->chunk.buffer != buffer || buffer->find_source)
        return;
    /* Where the budget is spent, a trial may not have reached the end of its own chunk. */
    for (size_t i = 0; i < TL_MIN(job->trials.count, next->trials.count) && job->budget; i++) {
        trial *each = &job->trials.items[i];
        const trial *later = &next->trials.items[i];
        if (!each->decoder || !later->is_settled)
            continue;
        tl_feeder self = {&visit->visitor,       &next->chunk,
                          each->source,          cache,
                          each->decoder,         .kept = &each->next_head.stretches,
                          .budget = &job->budget};
        tl_source_decoder_enter(self.decoder, next->chunk.extent);
        each->next_head.is_decoded = true;
        if (tl_feeder_run(&self, &later->start))
            drop_trial(visit, each);
        each->next_head.end = self.feed;
    }
}

static int adopt_trial(tl_feeder *self, tl_decoder_pool *pool, trial *tried)
{
    uint8_t fingerprint[FINGERPRINT_SIZE];
    int status = tl_feeder_run(self, &tried->start);
    size_t size = tl_source_decoder_fingerprint(self->decoder, fingerprint, sizeof fingerprint);
    if (status || size != tried->fingerprint_size ||
        memcmp(fingerprint, tried->fingerprint, size) != 0)
        return status;

    tl_source_decoder *old = self->decoder;
    tl_source_decoder_report(old, (tl_source_entry *)self->source);
    pool->current = self->decoder = tried->decoder;
    pool->head = tried->next_head;
    tried->next_head = (tl_head){0};
    self->feed = tried->end;
    tried->decoder = old;
    tl_visited *stretches = tried->stretches;
    tried->stretches = NULL;
    return tl_feeder_merge(self, stretches);
}

static int join_source(tl_visit *visit, tl_feeder *self, trial *tried)
{
    tl_decoder_pool *pool = &visit->pools.items[self->source->source.index];
    if (!is_wanted(visit, self) || (!pool->current && !has_bytes(self->chunk, self->source)))
        return 0;
    if (!pool->current &&
        !(pool->current = tl_source_decoder_new(self->source, visit->decode_flags)))
        return TL_ERROR_MEMORY;
    self->decoder = pool->current;
    tl_source_decoder_enter(self->decoder, self->chunk->extent);
    tl_head head = pool->head;
    pool->head = (tl_head){0};
    self->feed = head.end;
    int status = tl_feeder_merge(self, head.stretches);
    if (!status && tried && tried->decoder)
        status = adopt_trial(self, pool, tried);
    if (!status && !pool->head.is_decoded)
        status = tl_feeder_run(self, NULL);
    tl_source_decoder_report(self->decoder, (tl_source_entry *)self->source);
    return status;
}

static void drop_trials(tl_job *job, tl_visit *visit)
{
    for (size_t i = 0; i < job->trials.count; i++)
        drop_trial(visit, &job->trials.items[i]);
    job->trials.count = 0;
}

int tl_job_add_sources(tl_job *job, tl_visit *visit)
{
    tl_chunk *chunk = &job->chunk;
    tl_late *late = &chunk->cursor->late;
    if (tl_late_judge(late, chunk->buffer, &chunk->split.pieces, chunk->is_final))
        drop_trials(job, visit);
    return tl_vector_extend(&visit->pools, visit->capture->sources.count) && !late->failed
               ? TL_OK
               : TL_ERROR_MEMORY;
}

int tl_job_join(tl_job *job, tl_visit *visit, tl_code_cache *cache)
{
    const tl_sources *sources = &job->chunk.buffer->sources;
    int status = 0;
    for (size_t i = 0, next = 0; i < sources->count && !status; i++) {
        tl_feeder self = {&visit->visitor, &job->chunk, sources->items[i], .cache = cache};
        /* A source that was added since the trial has none. */
        bool is_tried = next < job->trials.count && job->trials.items[next].source == self.source;
        status = join_source(visit, &self, is_tried ? &job->trials.items[next++] : NULL);
    }
    drop_trials(job, visit);
    return status;
}

void tl_job_release(tl_job *job, tl_visit *visit)
{
    drop_trials(job, visit);
    tl_vector_release(&job->trials);
    tl_chunk_release(&job->chunk);
}

void tl_visit_release(tl_visit *visit)
{
    for (size_t i = 0; i < visit->pools.count; i++) {
        tl_decoder_pool *pool = &visit->pools.items[i];
        tl_visited_free(&visit->visitor, pool->head.stretches);
        tl_source_decoder_free(pool->current);
        for (tl_source_decoder *spare; (spare = pool->spares); tl_source_decoder_free(spare))
            pool->spares = spare->spare;
    }
    tl_vector_release(&visit->pools);
    pthread_mutex_destroy(&visit->spares_lock);
}
