/* The scheduler. Workers take chunks in order and try them side by side. Whichever worker finds the
 * oldest job ready joins it, so no thread waits while there is a free job. */
#include "read/scheduler.h"

#include "error.h"
#include "read/job.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 256, MOST_SLOTS = 2 * MOST_THREADS, WORKER_STACK = 1 << 20 };

typedef struct slot {
    tl_job job;
    const void *owner; /* This worker filled it last. */
    bool is_busy;
    bool is_settled;
    bool ready;
    int status;
    tl_error error;
} slot;

typedef struct scheduler {
    tl_visit visit;
    bool parallel;
    slot *slots;
    size_t slot_count;
    tl_chunk_iterator iterator;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    slot *in_order[MOST_SLOTS]; /* Job n is at n % slot_count. */
    uint64_t taken;
    uint64_t identified; /* jobs that have inherited from those before them */
    uint64_t joined;
    uint64_t bytes_joined;
    uint64_t bytes_in_all; /* This is UINT64_MAX if a stream has no known length. */
    size_t trying;
    bool adds_sources; /* No trial may start. */
    bool handing_out;
    bool joining;
    bool exhausted;
    int status;
} scheduler;

typedef struct worker {
    scheduler *shared;
    tl_code_cache *cache;
    pthread_t thread;
} worker;

/* This is called without the lock. Those after it are called with it, and drop it while they work.
 */
static int take_in(scheduler *self, tl_job *job)
{
    tl_chunk *chunk = &job->chunk;
    tl_late *late = &chunk->cursor->late;
    int status = tl_chunk_count(chunk, NULL);
    if (status || !tl_late_keep(late, chunk->buffer, &chunk->split.pieces, chunk->is_final))
        return late->failed ? TL_ERROR_MEMORY : status;
    pthread_mutex_lock(&self->lock);
    self->adds_sources = true;
    while (self->trying)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    status = tl_job_add_sources(job, &self->visit);
    pthread_mutex_lock(&self->lock);
    self->adds_sources = false;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static void join_next(scheduler *self, slot *next, tl_code_cache *cache)
{
    self->joining = true;
    pthread_mutex_unlock(&self->lock);
    int status = next->status;
    if (status)
        self->visit.capture->error = next->error;
    else if ((status = take_in(self, &next->job)) < 0 ||
             (status = tl_job_join(&next->job, &self->visit, cache)) < 0)
        tl_fail(&self->visit.capture->error, status, "%s", tl_status_text(status));
    const tl_capture_options *options = &self->visit.capture->options;
    self->bytes_joined += next->job.chunk.input.left;
    if (options->progress && !status)
        options->progress(options->user, TL_MIN(self->bytes_joined, self->bytes_in_all),
                          self->bytes_in_all);
    pthread_mutex_lock(&self->lock);
    next->ready = next->is_settled = next->is_busy = false;
    self->status = status;
    self->joining = false;
    self->joined++;
}

static bool hand_out(scheduler *self, slot *next)
{
    self->handing_out = true;
    pthread_mutex_unlock(&self->lock);
    int status = tl_chunk_iterator_next(&self->iterator, self->visit.capture, &next->job.chunk,
                                        &next->error);
    pthread_mutex_lock(&self->lock);
    self->handing_out = false;
    self->exhausted = status <= 0;
    self->taken += status != 0;
    next->status = status < 0 ? status : TL_OK;
    pthread_cond_broadcast(&self->changed);
    return status;
}

/* Memory that another core has used last is far slower to write, so a worker prefers its own. */
static slot *choose_slot(scheduler *self, const worker *own)
{
    slot *chosen = self->slots;
    for (slot *at = self->slots; at < self->slots + self->slot_count; at++)
        if (!at->is_busy &&
            (chosen->is_busy || (chosen->owner != own && (at->owner == own || !at->owner))))
            chosen = at;
    chosen->owner = own;
    chosen->is_busy = true;
    return chosen;
}

static void try_job(scheduler *self, uint64_t number, tl_code_cache *cache)
{
    slot *own = self->in_order[number % self->slot_count];
    while (self->adds_sources)
        pthread_cond_wait(&self->changed, &self->lock);
    self->trying++;
    pthread_mutex_unlock(&self->lock);
    tl_job_settle(&own->job, &self->visit, cache);
    pthread_mutex_lock(&self->lock);
    own->is_settled = true;
    pthread_mutex_unlock(&self->lock);
    tl_job_try(&own->job, &self->visit, cache);

    pthread_mutex_lock(&self->lock);
    const slot *next = self->in_order[(number + 1) % self->slot_count];
    if (number + 1 < self->taken && next->is_settled) {
        pthread_mutex_unlock(&self->lock);
        tl_job_try_heads(&own->job, &next->job, &self->visit, cache);
        pthread_mutex_lock(&self->lock);
    }
    self->trying--;
}

static void prepare_next(scheduler *self, const worker *own)
{
    uint64_t number = self->taken;
    slot *next = self->in_order[number % self->slot_count] = choose_slot(self, own);
    if (!hand_out(self, next))
        return;
    pthread_mutex_unlock(&self->lock);
    if (!next->status)
        next->status = tl_chunk_load(&next->job.chunk, &next->error);

    pthread_mutex_lock(&self->lock);
    while (self->identified != number)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    if (!next->status)
        next->status = tl_chunk_inherit(&next->job.chunk, &next->error);
    pthread_mutex_lock(&self->lock);
    self->identified++;
    pthread_cond_broadcast(&self->changed);

    if (self->parallel && !next->status)
        try_job(self, number, own->cache);
    next->ready = true;
}

static void *work(void *argument)
{
    const worker *own = argument;
    scheduler *self = own->shared;
    pthread_mutex_lock(&self->lock);
    while (!self->status && !(self->exhausted && self->joined == self->taken)) {
        slot *oldest = self->in_order[self->joined % self->slot_count];
        if (self->joined < self->taken && oldest->ready && !self->joining) {
            join_next(self, oldest, own->cache);
        } else if (!self->exhausted && !self->handing_out &&
                   self->taken - self->joined < self->slot_count) {
            prepare_next(self, own);
        } else {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static size_t thread_count(const tl_capture *capture)
{
    long wanted =
        capture->options.threads ? capture->options.threads : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t useful = 1;
    for (size_t i = 0; i < capture->buffers.count; i++)
        useful += capture->buffers.items[i]->buffer.length / TL_SMALL_BUFFER;
    if (useful > MOST_THREADS)
        useful = MOST_THREADS;
    return wanted < 1 ? 1 : (uint64_t)wanted < useful ? (size_t)wanted : (size_t)useful;
}

/* The caller's thread works too, so threads that cannot be started only cost time. */
static void run_workers(scheduler *self, size_t count)
{
    worker workers[MOST_THREADS];
    size_t ready = 0;
    while (ready < count && (workers[ready].cache = tl_code_cache_new(TL_SHARED_CACHE_BYTES)))
        workers[ready++].shared = self;
    if (!ready) {
        self->status = tl_fail_memory(&self->visit.capture->error);
        return;
    }
    pthread_attr_t attributes;
    size_t started = 1;
    if (ready > 1 && !pthread_attr_init(&attributes)) {
        pthread_attr_setstacksize(&attributes, WORKER_STACK);
        while (started < ready &&
               !pthread_create(&workers[started].thread, &attributes, work, &workers[started]))
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(workers);
    while (--started)
        pthread_join(workers[started].thread, NULL);
    while (ready)
        tl_code_cache_free(workers[--ready].cache);
}

static void release(scheduler *self)
{
    for (size_t i = 0; self->slots && i < self->slot_count; i++)
        tl_job_release(&self->slots[i].job, &self->visit);
    tl_visit_release(&self->visit);
    tl_chunk_iterator_release(&self->iterator);
    free(self->slots);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

static uint64_t length_to_read(const tl_buffer_entry *buffer, bool is_limited)
{
    tl_part part = is_limited ? tl_buffer_reach(buffer) : (tl_part){0, UINT64_MAX};
    uint64_t end = TL_MIN(part.to, buffer->buffer.length);
    return end - TL_MIN(part.from, end);
}

static uint64_t total_length(const tl_capture *capture, bool is_limited)
{
    uint64_t total = 0;
    for (size_t i = 0; i < capture->buffers.count; i++)
        if (__builtin_add_overflow(total, length_to_read(capture->buffers.items[i], is_limited),
                                   &total))
            return UINT64_MAX;
    return total;
}

int tl_scheduler_run(tl_capture *capture, const tl_visitor *visitor, unsigned decode_flags)
{
    bool is_limited = !(decode_flags & TL_DECODE_OUTLINE) || capture->outline_is_partial;
    size_t threads = thread_count(capture);
    scheduler self = {
        .visit = {capture, *visitor, decode_flags, is_limited,
                  .spares_lock = PTHREAD_MUTEX_INITIALIZER},
        .parallel = threads > 1,
        .slot_count = threads > 1 ? threads + (threads + 1) / 2 : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .bytes_in_all = total_length(capture, is_limited),
    };
    capture->visit_count++;
    self.slots = calloc(self.slot_count, sizeof *self.slots);
    bool started = tl_chunk_iterator_start(&self.iterator, capture);
    self.iterator.long_chunks = !visitor->element_cost;
    /* One buffer has no turns to take, and it alone can gain sources while chunks are handed out.
     */
    self.iterator.follows_ranks = visitor->flags & TL_VISIT_THREAD_ORDER && capture->has_outline &&
                                  capture->buffers.count > 1;
    if (started && is_limited)
        tl_chunk_iterator_limit(&self.iterator, capture);
    if (started && self.slots && tl_vector_extend(&self.visit.pools, capture->sources.count))
        run_workers(&self, threads);
    else
        self.status = tl_fail_memory(&capture->error);
    release(&self);
    return self.status;
}
