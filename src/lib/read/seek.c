#include "read/seek.h"

#include "error.h"
#include "read/probe.h"

/* A smaller capture is decoded in a moment, so nothing need be assumed about its time. */
enum { LEAST_CAPTURE = 8 << 20 };
/* Call stacks are followed from the start if no more than this precedes the window. */
enum { MOST_HISTORY = 32 << 20 };
enum { SAMPLES = 128, SAMPLE_BYTES_PER_SOURCE = 32 << 10 };
/* Marks get this near to each other at the window's ends, in so many gaps on either side. */
enum { NEAR = 32 << 10, NEIGHBOURS = 2 };
/* It also holds the timestamps and cycle counts that are shared out over the window's first and
 * last instructions. */
enum { MARGIN = 2 * NEAR };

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

static uint64_t sample_size(const tl_prober *prober)
{
    return prober->results.count * SAMPLE_BYTES_PER_SOURCE;
}

static int take_samples(tl_prober *prober)
{
    uint64_t length = prober->buffer->buffer.length;
    uint64_t size = sample_size(prober);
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

/* Where a buffer has a restart, the trace that follows it ends before the first time. */
static bool rises(const tl_time_mark *marks, size_t count, uint64_t restart)
{
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        if (marks[i].time >= marks[i - 1].time)
            continue;
        if (marks[i - 1].offset >= restart || marks[i].offset < restart)
            return false;
        falls++;
    }
    return restart ? falls && marks[count - 1].time <= marks->time : true;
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
            !rises(times->marks.items, times->marks.count, buffer->restart))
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

/* Adds a mark between one and the next, if a probe finds one. Returns a tl_status. */
static int divide(tl_prober *prober, size_t place, size_t index)
{
    tl_time_index *times = times_at(prober, place);
    tl_time_mark *mark = &times->marks.items[index];
    uint64_t end = TL_MIN(mark->unsearched_to, mark[1].offset);
    uint64_t middle = mark->unsearched_to = mark->offset + (end - mark->offset) / 2;
    uint64_t size = TL_MAX(sample_size(prober), (end - middle) / 4);
    int status =
        tl_probe(prober, (tl_part){middle, TL_MIN(middle + size, end)}, TL_PROBE_FIRST_TIME);
    const tl_probe_result *result = &prober->results.items[place];
    if (status || !result->is_found || result->mark.offset <= mark->offset ||
        result->mark.offset >= mark[1].offset)
        return status;
    if (!tl_vector_add(&times->marks, result->mark))
        return tl_fail_memory(&prober->capture->error);
    mark = &times->marks.items[index + 1];
    memmove(mark + 1, mark, (times->marks.count - index - 2) * sizeof *mark);
    *mark = result->mark;
    return TL_OK;
}

static bool may_hold(const tl_time_mark *pair, const tl_filter *filter)
{
    bool has_start = pair[0].time <= filter->to;
    bool has_end = pair[1].time >= filter->from;
    return pair[0].time <= pair[1].time ? has_start && has_end : has_start || has_end;
}

/* The gaps between marks that may hold the window. Each goes by the index of the mark before it. */
typedef struct gaps {
    size_t first;
    size_t last;
} gaps;

/* If there are none, it gives the one at the nearer end. */
static gaps find_gaps(const tl_time_index *times, const tl_filter *filter)
{
    const tl_time_mark *marks = times->marks.items;
    gaps found = {0, times->marks.count - 2};
    while (found.first <= found.last && !may_hold(&marks[found.first], filter))
        found.first++;
    if (found.first > found.last)
        return filter->from > marks->time ? (gaps){found.last, found.last} : (gaps){0, 0};
    while (!may_hold(&marks[found.last], filter))
        found.last--;
    return found;
}

/* Halves the gaps around the window's ends until they are short. If time goes back by too little
 * for the marks to show, what it repeats lies in a gap close by. So those are halved as well, until
 * the step shows or is within the margin. Returns a tl_status. */
static int refine(tl_prober *prober, size_t place)
{
    tl_time_index *times = times_at(prober, place);
    int status = TL_OK;
    for (bool has_divided = true; has_divided && times->marks.count > 1 && status == TL_OK;) {
        gaps around = find_gaps(times, &prober->capture->filter);
        has_divided = false;
        for (size_t i = TL_MIN(around.last + NEIGHBOURS + 1, times->marks.count - 1);
             i-- > 0 && i + NEIGHBOURS >= around.first && status == TL_OK;) {
            const tl_time_mark *mark = &times->marks.items[i];
            if ((i > around.first + NEIGHBOURS && i + NEIGHBOURS < around.last) ||
                TL_MIN(mark->unsearched_to, mark[1].offset) <= mark->offset + NEAR)
                continue;
            status = divide(prober, place, i);
            has_divided = true;
        }
        if (!rises(times->marks.items, times->marks.count, prober->buffer->restart))
            tl_vector_release(&times->marks);
    }
    return status;
}

static void set_reach(tl_source_entry *source)
{
    tl_capture *capture = source->capture;
    const tl_time_index *times = &source->times;
    source->is_limited = times->marks.count > 1 || (times->is_silent && capture->has_time_marks);
    source->reach = (tl_part){0, 0};
    if (times->marks.count < 2)
        return;
    gaps around = find_gaps(times, &capture->filter);
    const tl_time_mark *below = &times->marks.items[around.first];
    /* A decoder may hold elements back until its source sends more, however long that takes. So it
     * goes on to a further mark, which lies past another sync point unless it is the last. */
    size_t beyond = around.last + 2;
    unsigned framing = source->buffer->buffer.framing;
    bool is_port = framing == TL_FRAMING_TPIU || framing == TL_FRAMING_DSTREAM;
    uint64_t block = framing == TL_FRAMING_NONE ? 0 : tl_grid_of(source->buffer).block;
    /* It takes a block to find the frames, and only those after it are judged as in a whole
     * reading. A port's frames are held back, so they may come in a later chunk. */
    source->reach.from = below->start - TL_MIN(below->start, MARGIN + block);
    source->reach.to = beyond + 1 < times->marks.count
                           ? times->marks.items[beyond].offset + MARGIN + (is_port ? 2 * block : 0)
                           : UINT64_MAX;
    if (source->reach.to >= source->buffer->buffer.length)
        source->reach.to = UINT64_MAX;
    if (source->reach.from)
        capture->history_start =
            TL_MAX(capture->history_start, TL_MIN(below->time, capture->filter.from));
}

static int plan_buffer(tl_capture *capture, tl_buffer_entry *buffer)
{
    tl_prober prober;
    int status = tl_prober_init(&prober, capture, buffer);
    for (size_t i = 0; i < prober.results.count && status == TL_OK; i++) {
        prober.results.items[i].is_wanted = true;
        status = refine(&prober, i);
        prober.results.items[i].is_wanted = false;
        set_reach(buffer->sources.items[i]);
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
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_source_entry *source = capture->sources.items[i];
        source->reach.from = goes_to_start ? 0 : source->reach.from;
        source->is_limited &= source->reach.from || source->reach.to != UINT64_MAX;
    }
    capture->lacks_history = before && !goes_to_start;
}

int tl_seek_plan(tl_capture *capture, bool wants_history)
{
    const tl_filter *filter = &capture->filter;
    capture->lacks_history = false;
    capture->history_start = 0;
    for (size_t i = 0; i < capture->sources.count; i++)
        capture->sources.items[i]->is_limited = false;
    if (!filter->has_times || tl_filter_counts(filter) || tl_capture_is_followed(capture))
        return TL_OK;
    int status = tl_probe_first_times(capture);
    if (status || is_plain(capture) || filter->window_flags & TL_WINDOW_READS_ALL ||
        (wants_history && filter->gives_all_unselected))
        return status;
    status = tl_seek_sample(capture);
    for (size_t i = 0; i < capture->buffers.count && status == TL_OK; i++)
        status = plan_buffer(capture, capture->buffers.items[i]);
    settle_history(capture, wants_history);
    return status;
}
