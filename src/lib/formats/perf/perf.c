#include "array.h"
#include "code/build.h"
#include "error.h"
#include "formats/format.h"
#include "formats/perf/erratum.h"
#include "formats/perf/rings.h"
#include "formats/perf/samples.h"
#include "formats/perf/scan.h"
#include "formats/perf/sideband.h"
#include "model/tasks.h"
#include "paths.h"

#include <inttypes.h>

enum { MAGIC_SIZE = 8, MONOTONIC = 1 };

/* This bit of a record's misc marks samples that the user's own filter left out. */
enum { DROPPED_BY_FILTER = 1 << 15 };

/* Each switch has two records, so a gap of fewer bytes than this cannot hide one. */
enum { TWO_SWITCHES = 2 * 40 };

typedef struct loader {
    tl_capture *capture;
    tl_perf_reader reader;
    tl_perf_events events;
    tl_sideband sideband;
    tl_perf_rings rings;
    tl_perf_samples samples;
    uint64_t records;
    uint64_t latest_time;
    uint64_t lost;
    uint64_t lost_samples; /* perf writes these totals at its end, and they include `lost`. */
    int64_t unix_offset;
} loader;

static bool recognise(const tl_opening *opening)
{
    const uint8_t *head = opening->head.start;
    return opening->head.size >= MAGIC_SIZE &&
           (!memcmp(head, "PERFILE2", MAGIC_SIZE) || !memcmp(head, "2ELIFREP", MAGIC_SIZE));
}

static void refuse(loader *self, unsigned most, const char *things)
{
    self->reader.status =
        tl_fail(self->reader.error, TL_ERROR_FORMAT, "%s: it has more than the limit of %u %s",
                self->capture->path, most, things);
}

static void take_record(void *user, const tl_perf_record *record)
{
    loader *self = user;
    tl_fields body = record->body;
    tl_perf_stamp stamp =
        record->type < TL_PERF_ATTR ? tl_perf_stamp_of(&self->events, record) : (tl_perf_stamp){0};
    self->latest_time = stamp.time > self->latest_time ? stamp.time : self->latest_time;
    uint64_t time = self->events.untimed ? ++self->records
                    : stamp.has_time     ? stamp.time
                                         : self->latest_time;

    if (record->type == TL_PERF_ATTR && self->events.all.count == TL_PERF_MOST_EVENTS)
        refuse(self, TL_PERF_MOST_EVENTS, "events");
    else if (record->type == TL_PERF_ATTR)
        tl_perf_events_add(&self->events, record);
    else if (record->type == TL_PERF_EVENT_IDS)
        tl_perf_events_add_ids(&self->events, body);
    else if (record->type == TL_PERF_EVENT_UPDATE)
        tl_perf_events_update(&self->events, body);
    else if (record->type == TL_PERF_SAMPLE)
        tl_perf_samples_add(&self->samples, &self->events, record, &stamp, time);
    if (record->type == TL_PERF_LOST) {
        tl_take64(&body);
        self->lost += tl_take64(&body);
    } else if (record->type == TL_PERF_LOST_SAMPLES && !(record->misc & DROPPED_BY_FILTER)) {
        self->lost_samples += tl_take64(&body);
    }
    tl_sideband_add(&self->sideband, record, &stamp, time);
    tl_perf_rings_add(&self->rings, record, &stamp, time);
    if (self->rings.units.all.count > TL_PERF_MOST_CPUS)
        refuse(self, TL_PERF_MOST_CPUS, "CPUs with trace");
}

/* The entries are records in all but their type. */
static void take_build_ids(loader *self, tl_fields content)
{
    while (content.left) {
        tl_perf_record record = {0};
        uint64_t size = tl_perf_read_header(&content, &record);
        record.type = TL_PERF_BUILD_ID;
        record.body = tl_take(&content, size - TL_PERF_RECORD_HEADER);
        if (content.ran_out)
            tl_capture_lose(self->capture, "bad_header",
                            "%s: its list of build IDs is damaged, so some files cannot be checked",
                            self->capture->path);
        else
            take_record(self, &record);
    }
}

static void take_feature(void *user, unsigned number, tl_fields content)
{
    loader *self = user;
    if (number == TL_PERF_FEATURE_BUILD_IDS)
        take_build_ids(self, content);
    if (number == TL_PERF_FEATURE_CPUID)
        self->sideband.binaries.lacks_erratum = tl_erratum_is_ruled_out(content);
    if (number == TL_PERF_FEATURE_META_INFO)
        tl_perf_events_name(&self->events, content);
    if (number == TL_PERF_FEATURE_EVENT_DESC)
        tl_perf_events_describe(&self->events, content);
    if (number == TL_PERF_FEATURE_CLOCK_DATA) {
        tl_take(&content, 8);
        uint64_t unix_time = tl_take64(&content);
        self->unix_offset = (int64_t)(unix_time - tl_take64(&content));
    }
}

static tl_clock clock_of(const loader *self)
{
    static const char *const names[] = {
        "CLOCK_REALTIME", "CLOCK_MONOTONIC", NULL, NULL, "CLOCK_MONOTONIC_RAW", NULL, NULL,
        "CLOCK_BOOTTIME"};
    const tl_perf_event *event = tl_vector_at(&self->events.all, 0);
    const char *name = event && event->has_clock && (size_t)event->clock < TL_COUNT(names)
                           ? names[event->clock]
                           : NULL;
    return (tl_clock){
        name ? name
             : tl_pool_format(&self->capture->pool, "the perf clock of %s", self->capture->path),
        TL_SECOND, .unix_offset = self->unix_offset};
}

static void describe_tasks(loader *self, const char *path)
{
    tl_capture *capture = self->capture;
    const tl_perf_losses *losses = &self->reader.losses;
    const tl_perf_units *units = &self->rings.units;
    const tl_perf_event *first = tl_vector_at(&self->events.all, 0);
    bool is_timed = !self->events.untimed;
    tl_clock_entry ticks = {.anchors = &units->conversion, .anchor_count = 1};
    tl_jit_clocks clocks = {is_timed && units->conversion.count ? &ticks : NULL,
                            is_timed && first && first->has_clock && first->clock == MONOTONIC};
    for (size_t i = 0; i < self->events.all.count; i++)
        capture->tasks->traces_kernel |= !self->events.all.items[i]->excludes_kernel;
    self->sideband.binaries.needs_arm = self->rings.pieces.count;
    capture->tasks->may_lack_exits = is_timed && (self->lost || losses->longest_gap);
    self->sideband.trusts_switches = is_timed && !self->lost && losses->longest_gap < TWO_SWITCHES;
    tl_sideband_apply(&self->sideband, tl_pool_format(&capture->pool, "%.*s", TL_FOLDER_OF(path)),
                      &clocks);
    for (size_t i = 0; i < capture->binaries.count; i++)
        tl_binary_digest_listed(capture->binaries.items[i]);
}

static int build(loader *self, const char *path, tl_error *error)
{
    tl_capture *capture = self->capture;
    if (!self->rings.pieces.count && !self->samples.lanes.count)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s: the recording has no trace data and no samples%s", capture->path,
                       self->rings.cut ? " before the place where it is cut off or damaged"
                       : self->rings.stretches.count
                           ? "; its AUX records announce trace that was never saved"
                           : "");
    self->lost = TL_MAX(self->lost, self->lost_samples);
    if (self->lost)
        tl_capture_lose(capture, "lost_records",
                        "%s: the kernel lost %" PRIu64 " records or samples while recording",
                        capture->path, self->lost);
    self->rings.has_lost_records = self->lost || self->reader.losses.longest_gap;
    self->rings.untimed = self->events.untimed;
    tl_clock clock = clock_of(self);
    describe_tasks(self, path);
    tl_perf_rings_add_buffers(&self->rings, &clock);
    for (size_t i = 0; i < capture->buffers.count; i++)
        for (size_t k = 0; k < capture->buffers.items[i]->sources.count; k++)
            capture->buffers.items[i]->sources.items[k]->has_task_time &= !self->events.untimed;
    tl_perf_samples_add_buffers(&self->samples, &self->events, &clock);
    if (self->samples.problem)
        return tl_fail(error, TL_ERROR_IO, "%s: copying its samples to a temporary file: %s",
                       capture->path, strerror(self->samples.problem));
    return TL_OK;
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    tl_file *file = tl_capture_make_seekable(capture, opening->file, error);
    if (!file)
        return TL_ERROR_IO;
    if (!(capture->tasks = tl_pool_new(&capture->pool, sizeof *capture->tasks)))
        return tl_fail_memory(error);
    capture->tasks->store.pool = &capture->pool;

    loader self = {.capture = capture,
                   .events.pool = &capture->pool,
                   .sideband.binaries.capture = capture,
                   .rings.units.capture = capture,
                   .samples.capture = capture};
    tl_perf_client client = {&self, &self.events, take_record, take_feature};
    self.reader = (tl_perf_reader){capture, &client, .error = error};
    int status = tl_perf_scan(&self.reader, file);
    self.rings.cut = self.reader.losses.has_lost_end;
    if (status == TL_OK)
        status = build(&self, file->path, error);
    tl_table_release(&self.events.by_id);
    tl_sideband_release(&self.sideband);
    tl_perf_rings_release(&self.rings);
    tl_perf_samples_release(&self.samples);
    return status;
}

/* `perf record --kcore` and `--threads` write a folder around the file. */
const tl_capture_kind tl_perf_capture = {"perf", "data", recognise, load, .head_size = MAGIC_SIZE};
