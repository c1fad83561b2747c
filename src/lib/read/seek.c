#include "read/seek.h"

#include "error.h"
#include "read/probe.h"

/* A smaller capture is decoded in a moment, so nothing need be assumed about its time. */
enum { LEAST_CAPTURE = 8 << 20 };
/* Call stacks are followed from the start if no more than this precedes the window. */
enum { MOST_HISTORY = 32 << 20 };
enum { SAMPLES = 128, SAMPLE_BYTES_PER_SOURCE = 32 << 10 };
/* Bisection ends this near. It is also the margin, which holds the timestamps and cycle counts that
 * are shared out over the window's first and last instructions. */
enum { NEAR = 32 << 10 };

static const tl_part whole = {0, UINT64_MAX};

/* Other protocols carry state past their sync points. */
static bool can_seek(const tl_source_entry *source)
{
    return source->decodes && source->options.protocol->fingerprint &&
           tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS);
}

static bool is_plain(const tl_capture *capture)
{
    return capture->options.decode_flags & TL_DECODE_PLAIN;
}

static bool is_large(const tl_capture *capture)
{
    uint64_t length = 0;
    for (size_t i = 0; i < capture->buffers.count && length <= LEAST_CAPTURE; i++)
        length += capture->buffers.items[i]->buffer.length;
    return length > LEAST_CAPTURE;
}

static tl_time_index *times_at(const tl_prober *prober, size_t place)
{
    return &prober->buffer->sources.items[place]->times;
}

static void keep_marks(const tl_prober *prober)
{
    for (size_t i = 0; i < prober->results.count; i++)
        if (prober->results.items[i].is_found)
            tl_vector_add(&times_at(prober, i)->marks, prober->results.items[i].mark);
}

static int take_samples(tl_prober *prober)
{
    uint64_t length = prober->buffer->buffer.length;
    uint64_t size = prober->results.count * SAMPLE_BYTES_PER_SOURCE;
    uint64_t stride = TL_MAX(length / SAMPLES, 2 * size);
    int status = TL_OK;
    for (uint64_t i = 1; (i + 1) * stride <= length && status == TL_OK; i++) {
        /* Even steps could keep pace with trace that repeats, which would then seem to rise. */
        uint64_t start =
            i * stride + (i * i * UINT64_C(0x9e3779b97f4a7c15) >> 20) % (stride - size);
        status = tl_probe(prober, (tl_part){start, start + size}, TL_PROBE_FIRST_TIME);
        keep_marks(prober);
    }
    return status;
}

/* Looks ever further back from the end. A source stays wanted if its last time is not found. */
static int find_last_times(tl_prober *prober)
{
    uint64_t length = prober->buffer->buffer.length;
    int status = TL_OK;
    for (uint64_t size = NEAR, start = length; start && status == TL_OK; size *= 4) {
        start = length - TL_MIN(size, length);
        status = tl_probe(prober, (tl_part){start, UINT64_MAX}, TL_PROBE_LAST_TIME);
        keep_marks(prober);
        for (size_t i = 0; i < prober->results.count; i++)
            prober->results.items[i].is_wanted &= !prober->results.items[i].is_found;
    }
    return status;
}

static int by_offset(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_time_mark *)one)->offset, ((const tl_time_mark *)other)->offset);
}

/* In a buffer that has wrapped, the older trace follows the seam and ends before the first time. */
static bool rises(const tl_time_mark *marks, size_t count, uint64_t seam)
{
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        if (marks[i].time >= marks[i - 1].time)
            continue;
        if (marks[i - 1].offset >= seam || marks[i].offset < seam)
            return false;
        falls++;
    }
    return seam ? falls && marks[count - 1].time <= marks->time : true;
}

static int sample_buffer(tl_capture *capture, tl_buffer_entry *buffer)
{
    tl_prober prober;
    int status = tl_prober_init(&prober, capture, buffer);
    for (size_t i = 0; i < prober.results.count; i++) {
        tl_time_index *times = times_at(&prober, i);
        times->marks.count = 0;
        if ((prober.results.items[i].is_wanted =
                 times->has_first && can_seek(buffer->sources.items[i])))
            tl_vector_add(&times->marks, times->first);
    }
    if (status == TL_OK && prober.results.count)
        status = take_samples(&prober);
    status = status ? status : find_last_times(&prober);
    for (size_t i = 0; i < prober.results.count; i++) {
        tl_time_index *times = times_at(&prober, i);
        if (times->marks.failed)
            status = tl_fail_memory(&capture->error);
        tl_vector_sort(&times->marks, by_offset);
        if (status || prober.results.items[i].is_wanted ||
            !rises(times->marks.items, times->marks.count, buffer->seam))
            tl_vector_release(&times->marks);
    }
    tl_prober_release(&prober);
    return status;
}

int tl_seek_sample(tl_capture *capture)
{
    int status = tl_probe_first_times(capture);
    if (status || !capture->has_first_times || capture->has_time_marks || is_plain(capture) ||
        !is_large(capture))
        return status;
    for (size_t i = 0; i < capture->buffers.count && status == TL_OK; i++)
        status = sample_buffer(capture, capture->buffers.items[i]);
    capture->has_time_marks = status == TL_OK;
    return status;
}

/* A search in one source's trace. */
typedef struct search {
    tl_prober *prober;
    const tl_source_entry *source;
    const tl_probe_result *result;
    bool goes_back; /* A probe has shown that its time does not rise after all. */
    int status;
} search;

static bool probe(search *self, tl_part part, tl_probe_goal goal)
{
    self->status = self->status ? self->status : tl_probe(self->prober, part, goal);
    return !self->status && self->result->is_found;
}

/* Moves two marks together, the one staying below a time and the other at or above it. */
static void bisect(search *self, tl_time_mark *below, tl_time_mark *above, uint64_t time)
{
    uint64_t end = above->offset;
    while (below->offset + NEAR < end && !self->goes_back && !self->status) {
        uint64_t middle = below->offset + (end - below->offset) / 2;
        const tl_time_mark *found = &self->result->mark;
        if (!probe(self, (tl_part){middle, end}, TL_PROBE_FIRST_TIME) ||
            found->offset > above->offset) {
            end = middle;
        } else if (found->time < below->time || found->time > above->time ||
                   found->offset <= below->offset) {
            self->goes_back = true;
        } else if (found->time < time) {
            *below = *found;
        } else {
            *above = *found;
            end = middle;
        }
    }
}

/* A port's frames are held back for up to a block, so they may come in a later chunk. */
static uint64_t past(const tl_source_entry *source, uint64_t offset)
{
    unsigned framing = source->buffer->buffer.framing;
    bool is_port = framing == TL_FRAMING_TPIU || framing == TL_FRAMING_DSTREAM;
    uint64_t margin = NEAR + (is_port ? 2 * tl_grid_of(source->buffer).block : 0);
    return offset + TL_MIN(margin, UINT64_MAX - offset);
}

static bool may_hold(const tl_time_mark *pair, uint64_t from, uint64_t to)
{
    return pair[0].time <= pair[1].time ? pair[0].time <= to && pair[1].time >= from
                                        : pair[0].time <= to || pair[1].time >= from;
}

/* Also gives a time from which on all of the source's trace is read, unless it starts at 0. */
static tl_part find_times(search *self, uint64_t from, uint64_t to, uint64_t *start_time)
{
    const tl_time_mark *marks = self->source->times.marks.items;
    size_t count = self->source->times.marks.count;
    if (count < 2)
        return whole;
    size_t first = 0;
    size_t last = count - 2;
    while (first <= last && !may_hold(&marks[first], from, to))
        first++;
    /* A little is read all the same, so that the result can say why it is empty. */
    if (first > last)
        return (tl_part){0, past(self->source, marks->offset)};
    while (!may_hold(&marks[last], from, to))
        last--;

    tl_part part = whole;
    tl_time_mark below = marks[first];
    tl_time_mark above = marks[first + 1];
    if (below.time < from && below.time <= above.time)
        bisect(self, &below, &above, from);
    if (first || below.time < from)
        part.from = below.start - TL_MIN(below.start, NEAR);
    *start_time = TL_MIN(below.time, from);

    below = marks[last];
    above = marks[last + 1];
    if (above.time > to && below.time <= above.time)
        bisect(self, &below, &above, to + 1);
    if (last + 2 < count || above.time > to)
        part.to = past(self->source, above.offset);
    return self->goes_back ? whole : part;
}

static tl_part find_offsets(search *self, tl_part wanted)
{
    tl_part part = {0, past(self->source, wanted.to)};
    uint64_t end = TL_MIN(wanted.from, self->source->buffer->buffer.length);
    for (uint64_t size = NEAR; size < end && !self->status; size *= 4) {
        if (probe(self, (tl_part){end - size, end}, TL_PROBE_CONTEXT) &&
            self->result->mark.offset < wanted.from) {
            part.from = self->result->mark.start;
            break;
        }
    }
    return part;
}

static tl_part find_reach(search *self, uint64_t *start_time)
{
    const tl_source_entry *source = self->source;
    const tl_capture *capture = source->capture;
    const tl_filter *filter = &capture->filter;
    tl_part wanted = tl_filter_part(filter, &source->source);
    if (filter->has_parts ? wanted.from >= wanted.to : source->times.is_silent && is_large(capture))
        return (tl_part){0, 0};
    if (!can_seek(source))
        return whole;
    return filter->has_parts ? find_offsets(self, wanted)
                             : find_times(self, filter->from, filter->to, start_time);
}

static int plan_buffer(tl_capture *capture, tl_buffer_entry *buffer)
{
    tl_prober prober;
    int status = tl_prober_init(&prober, capture, buffer);
    for (size_t i = 0; i < prober.results.count && status == TL_OK; i++) {
        tl_source_entry *source = buffer->sources.items[i];
        search own = {&prober, source, .result = &prober.results.items[i]};
        uint64_t start_time = 0;
        prober.results.items[i].is_wanted = true;
        source->reach = find_reach(&own, &start_time);
        prober.results.items[i].is_wanted = false;
        source->is_limited = source->reach.from || source->reach.to != UINT64_MAX;
        if (source->reach.from)
            capture->history_start = TL_MAX(capture->history_start, start_time);
        status = own.status;
    }
    tl_prober_release(&prober);
    return status;
}

static void settle_history(tl_capture *capture, bool wants_history)
{
    uint64_t before = 0;
    for (size_t i = 0; i < capture->buffers.count; i++) {
        const tl_sources *sources = &capture->buffers.items[i]->sources;
        uint64_t most = 0;
        for (size_t k = 0; k < sources->count; k++)
            most = TL_MAX(most, sources->items[k]->reach.from);
        before += most;
    }
    bool goes_to_start = wants_history && before <= MOST_HISTORY &&
                         !(capture->filter.window_flags & TL_WINDOW_NO_HISTORY);
    for (size_t i = 0; goes_to_start && i < capture->sources.count; i++)
        capture->sources.items[i]->reach.from = 0;
    capture->lacks_history = before && !goes_to_start;
}

int tl_seek_plan(tl_capture *capture, bool wants_history)
{
    const tl_filter *filter = &capture->filter;
    capture->lacks_history = false;
    capture->history_start = 0;
    for (size_t i = 0; i < capture->sources.count; i++)
        capture->sources.items[i]->is_limited = false;
    bool is_timed = filter->has_times && !tl_filter_counts(filter);
    if ((!is_timed && !filter->has_parts) || tl_capture_is_followed(capture))
        return TL_OK;
    int status = is_timed ? tl_probe_first_times(capture) : tl_capture_keep_streams(capture);
    if (status || is_plain(capture) || filter->window_flags & TL_WINDOW_READS_ALL ||
        (wants_history && filter->gives_all_unselected))
        return status;
    status = is_timed ? tl_seek_sample(capture) : TL_OK;
    for (size_t i = 0; i < capture->buffers.count && status == TL_OK; i++)
        status = plan_buffer(capture, capture->buffers.items[i]);
    if (is_timed)
        settle_history(capture, wants_history);
    return status;
}
