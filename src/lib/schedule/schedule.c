#include "schedule/schedule.h"

#include "error.h"
#include "read/probe.h"
#include "read/scheduler.h"
#include "schedule/firmware.h"
#include "schedule/reports.h"
#include "schedule/tasks.h"

/* A core has instruction trace, an ITM or both. The one that it lacks has no source. */
typedef struct core {
    tl_roster roster;
    tl_slicer slicer;
    tl_report_reader reports;
} core;

typedef struct draft_source {
    core *core; /* This is NULL if the source is not firmware. */
    bool is_limited;
    tl_part reach;
} draft_source;

typedef struct draft {
    tl_capture *capture;
    tl_pool pool;
    TL_VECTOR(core *) cores;
    draft_source *sources; /* A source that appears meanwhile has none. */
    size_t source_count;
} draft;

static bool has_code(const tl_source_entry *source)
{
    return tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS);
}

/* Only on M profile does no turn start within segments. */
static bool needs_offsets(const tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        if (has_code(source) && source->options.core.profile != TL_PROFILE_M)
            return true;
    }
    return false;
}

static core *core_of(const draft *self, const tl_source *source)
{
    return source->index < self->source_count ? self->sources[source->index].core : NULL;
}

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    return !core_of(user, origin->source) || tl_clues_add(state, origin, elements, count)
               ? 0
               : TL_ERROR_MEMORY;
}

static int finish(void *user, void *state, const tl_source *source)
{
    (void)user, (void)source;
    return tl_clues_finish(state) ? 0 : TL_ERROR_MEMORY;
}

static int merge(void *user, void *state, const tl_source *source)
{
    core *own = core_of(user, source);
    bool is_taken =
        !own || (has_code(tl_source_entry_of(source)) ? tl_slicer_add(&own->slicer, state)
                                                      : tl_report_reader_add(&own->reports, state));
    return is_taken ? 0 : TL_ERROR_MEMORY;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_clues_release(state);
}

/* No capture says which core an ITM belongs to, so it has one only where there is no choice. */
static core *only_core(const draft *self)
{
    size_t counts[2] = {0};
    for (size_t i = 0; i < self->source_count; i++) {
        const tl_source_entry *source = self->capture->sources.items[i];
        counts[0] += has_code(source) && source->options.core.profile == TL_PROFILE_M;
        counts[1] += tl_source_has_trait(&source->source, TL_PROTOCOL_HANDLERS);
    }
    for (size_t i = 0; counts[0] == 1 && counts[1] == 1 && i < self->cores.count; i++)
        if (self->cores.items[i]->slicer.source->options.core.profile == TL_PROFILE_M)
            return self->cores.items[i];
    return NULL;
}

static int add_source(draft *self, const tl_source_entry *source)
{
    int is_firmware = tl_source_is_firmware(source);
    if (is_firmware <= 0)
        return is_firmware;
    core *own = has_code(source) ? NULL : only_core(self);
    if (!own && (own = tl_pool_add_new(&self->pool, &self->cores)))
        tl_roster_init(&own->roster, &self->pool, source);
    if (!own || self->pool.failed)
        return tl_fail_memory(&self->capture->error);
    if (has_code(source))
        own->slicer = (tl_slicer){&own->roster, .source = source};
    else
        own->reports = (tl_report_reader){&own->roster, .source = source};
    self->sources[source->source.index].core = own;
    return TL_OK;
}

/* Decodes the firmware's sources, and no others. Returns a tl_status. */
static int gather(draft *self, bool is_whole)
{
    tl_capture *capture = self->capture;
    for (size_t i = 0; i < self->source_count; i++) {
        tl_source_entry *source = capture->sources.items[i];
        draft_source *own = &self->sources[i];
        *own = (draft_source){own->core, source->is_limited, source->reach};
        source->is_limited = !own->core || (source->is_limited && !is_whole);
        source->reach = own->core ? source->reach : (tl_part){0, 0};
        capture->schedule_is_partial |= own->core && source->is_limited;
    }
    tl_visitor visitor = {sizeof visitor, self,  sizeof(tl_clues), 0,
                          visit,          merge, release,          .finish = finish};
    int status = tl_scheduler_run(
        capture, &visitor, TL_DECODE_SEGMENTS | (needs_offsets(capture) ? 0U : TL_DECODE_TOTALS));
    for (size_t i = 0; i < self->source_count; i++) {
        capture->sources.items[i]->is_limited = self->sources[i].is_limited;
        capture->sources.items[i]->reach = self->sources[i].reach;
    }
    return status;
}

/* An A-profile core's exceptions are part of its threads, unless it turns out to have tasks that
 * only the flow tells apart. */
static bool shows_threads(const tl_slicer *slicer)
{
    if (!slicer->source || !slicer->has_code)
        return false;
    if (slicer->source->options.core.profile == TL_PROFILE_A)
        return slicer->has_switched && !slicer->has_contexts;
    return true;
}

static tl_schedule *give_turns(const tl_source_entry *source, tl_scheduled_turns *turns,
                               const tl_roster *roster, const tl_firmware_thread *threads)
{
    tl_schedule *schedule = &source->capture->sources.items[source->source.index]->schedule;
    *schedule = (tl_schedule){*turns, threads, .thread_count = roster->entries.count};
    *turns = (tl_scheduled_turns){0};
    return schedule;
}

static void publish(core *self, const tl_firmware_thread *threads)
{
    tl_slicer *slicer = &self->slicer;
    tl_report_reader *reports = &self->reports;
    bool is_timed = shows_threads(slicer) && (slicer->has_cycles || slicer->stamp.is_known);
    /* Instruction trace says more of each handler, unless it has missed many. */
    bool prefers_code =
        shows_threads(slicer) &&
        reports->handlers <= (is_timed ? slicer->handlers + slicer->handlers / 8 : 0);
    if (shows_threads(slicer)) {
        tl_schedule *schedule = give_turns(slicer->source, &slicer->turns, &self->roster, threads);
        schedule->repeats_handlers = !prefers_code;
    }
    if (reports->source) {
        tl_schedule *schedule =
            give_turns(reports->source, &reports->turns, &self->roster, threads);
        schedule->shares_threads = shows_threads(slicer);
        schedule->repeats_handlers = prefers_code;
        schedule->repeats_time = shows_threads(slicer) && slicer->stamp.is_known;
        schedule->has_task_watch = reports->task_pointer;
        schedule->task_watch =
            (uint8_t)(reports->task_pointer ? reports->task_pointer - reports->pointers : 0);
    }
}

static void work_out(draft *self, unsigned index)
{
    core *own = self->cores.items[index];
    if (own->reports.source)
        tl_report_reader_finish(&own->reports);
    if (shows_threads(&own->slicer) && !self->pool.failed) {
        tl_slicer_finish(&own->slicer);
        tl_report_reader_label(&own->reports, &own->slicer);
        tl_slicer_find_tasks(&own->slicer);
    }
    const tl_firmware_thread *threads =
        self->pool.failed ? NULL : tl_roster_publish(&own->roster, index, self->cores.count == 1);
    self->pool.failed |= !threads;
    if (threads)
        publish(own, threads);
}

static int make_draft(draft *self, bool is_whole)
{
    tl_capture *capture = self->capture;
    int status = TL_OK;
    for (int codes = 1; codes >= 0; codes--)
        for (size_t i = 0; i < self->source_count && status == TL_OK; i++)
            if (has_code(capture->sources.items[i]) == codes)
                status = add_source(self, capture->sources.items[i]);
    if (status != TL_OK || !self->cores.count)
        return status;
    /* The trace is read twice, so a stream has to be kept. */
    status = tl_capture_keep_streams(capture);
    status = status ? status : gather(self, is_whole);
    for (unsigned i = 0; i < self->cores.count && status == TL_OK; i++)
        work_out(self, i);
    return status == TL_OK && self->pool.failed ? tl_fail_memory(&capture->error) : status;
}

static void forget(tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_vector_release(&capture->sources.items[i]->schedule.turns);
        capture->sources.items[i]->schedule = (tl_schedule){0};
    }
    capture->has_schedule = capture->schedule_is_partial = false;
}

static int make(tl_capture *capture)
{
    draft self = {capture, .source_count = capture->sources.count};
    forget(capture);
    self.sources = tl_pool_new(&self.pool, (self.source_count + 1) * sizeof *self.sources);
    /* A task's number comes from the start of the trace, and its name from the end. */
    bool is_whole = capture->filter.threads.count || capture->target;
    int status = self.sources ? make_draft(&self, is_whole) : tl_fail_memory(&capture->error);
    for (size_t i = 0; i < self.cores.count; i++) {
        tl_slicer_release(&self.cores.items[i]->slicer);
        tl_report_reader_release(&self.cores.items[i]->reports);
        tl_roster_release(&self.cores.items[i]->roster);
    }
    tl_pool_release(&self.pool);
    /* A draft lacks any source that appeared while it was made. */
    capture->has_schedule = status == TL_OK && self.source_count == capture->sources.count;
    return status;
}

int tl_schedule_prepare(tl_capture *capture, bool follows_stacks)
{
    if (!(follows_stacks || capture->filter.threads.count) || capture->tasks ||
        tl_capture_is_followed(capture))
        return TL_OK;
    int status = TL_OK;
    capture->has_schedule &= !capture->schedule_is_partial;
    while (status == TL_OK && !capture->has_schedule)
        status = make(capture);
    capture->follows_schedule = status == TL_OK;
    return status;
}
