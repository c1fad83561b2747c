/* The public questions about a capture's time: its unit, its span, its resolution, and windows. */
#include "error.h"
#include "model/counts.h"
#include "model/time_text.h"
#include "options.h"
#include "read/merger.h"
#include "read/probe.h"
#include "read/reader.h"
#include "read/seek.h"

#include <traceloom/segments.h>

int tl_capture_time_unit(tl_capture *capture)
{
    int status = tl_probe_first_times(capture);
    if (status != TL_OK)
        return status;
    /* What a pipe will bring is not known, so it is taken to have time. */
    bool is_open = !capture->has_first_times;
    tl_time_unit unit = !is_open                 ? TL_TIME_INSTRUCTIONS
                        : capture->options.hertz ? TL_TIME_NANOSECONDS
                                                 : TL_TIME_TICKS;
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        if (is_open || source->times.has_first)
            unit = TL_MIN(unit, tl_source_unit(&source->source));
    }
    return (int)unit;
}

static void widen(tl_time_spans *spans, tl_time_unit unit, uint64_t first, uint64_t last)
{
    spans->first[unit] = spans->has[unit] ? TL_MIN(spans->first[unit], first) : first;
    spans->last[unit] = TL_MAX(spans->last[unit], last);
    spans->has[unit] = true;
}

/* What a stretch, or a source, has of time. */
typedef struct measure {
    bool has_ticks;
    uint64_t least_ticks;
    uint64_t most_ticks;
    uint64_t cycles;
    uint64_t instructions;
} measure;

typedef TL_VECTOR(measure) measures;

static void add_ticks(measure *self, uint64_t ticks)
{
    self->least_ticks = self->has_ticks ? TL_MIN(self->least_ticks, ticks) : ticks;
    self->most_ticks = TL_MAX(self->most_ticks, ticks);
    self->has_ticks = true;
}

static void add_elements(measure *self, const tl_element *elements, size_t count)
{
    uint64_t ticks;
    for (const tl_element *at = elements; at < elements + count; at++) {
        if (at->kind == TL_ELEMENT_RANGE)
            self->instructions += at->range.instructions;
        else if (at->kind == TL_ELEMENT_CYCLES)
            self->cycles += at->cycles.count;
        else if (tl_element_time(at, &ticks))
            add_ticks(self, ticks);
    }
}

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    measure *self = state;
    (void)user;
    (void)origin;
    add_elements(self, elements, count);
    if (elements[count - 1].kind == TL_ELEMENT_SEGMENTS) {
        const tl_segments *segments = elements[count - 1].segments.list;
        uint64_t digest = 0;
        self->instructions += tl_segments_add_up(segments, &digest);
        add_elements(self, segments->times, segments->time_count);
    }
    return 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    measures *all = user;
    const measure *own = state;
    if (!tl_vector_extend(all, source->index + 1))
        return TL_ERROR_MEMORY;
    measure *sum = &all->items[source->index];
    sum->cycles += own->cycles;
    sum->instructions += own->instructions;
    if (own->has_ticks) {
        add_ticks(sum, own->least_ticks);
        add_ticks(sum, own->most_ticks);
    }
    return 0;
}

static int measure_spans(tl_capture *capture)
{
    measures all = {0};
    tl_visitor visitor = {sizeof visitor,
                          &all,
                          sizeof(measure),
                          0,
                          visit,
                          merge,
                          .flags = TL_VISIT_UNSELECTED | TL_VISIT_SEGMENTS};
    bool has_times = capture->filter.has_times;
    capture->filter.has_times = false;
    int status = tl_capture_visit(capture, &visitor);
    capture->filter.has_times = has_times;
    for (size_t i = 0; i < all.count && status == TL_OK; i++) {
        const tl_source *source = &capture->sources.items[i]->source;
        const measure *own = &all.items[i];
        uint64_t first = tl_source_moment(source, own->least_ticks);
        uint64_t last = tl_source_moment(source, own->most_ticks);
        /* A shift can put the first times below zero, where no window reaches. */
        if (own->has_ticks)
            widen(&capture->spans, tl_source_unit(source), first > last ? 0 : first, last);
        if (own->cycles)
            widen(&capture->spans, TL_TIME_CYCLES, 0, own->cycles);
        if (own->instructions)
            widen(&capture->spans, TL_TIME_INSTRUCTIONS, 0, own->instructions);
    }
    capture->spans.is_known = status == TL_OK;
    tl_vector_release(&all);
    return status;
}

/* Returns whether the marks show the span of every source that has time. */
static bool span_marks(const tl_capture *capture, tl_time_spans *spans)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        const tl_time_mark *last = tl_vector_last(&source->times.marks);
        if (source->times.has_first && (!last || source->buffer->restart))
            return false;
        if (last)
            widen(spans, tl_source_unit(&source->source), source->times.first.time, last->time);
    }
    return true;
}

static int find_spans(tl_capture *capture, tl_time_unit unit, tl_time_spans *spans)
{
    if (tl_capture_is_followed(capture))
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT,
                       "%s: a pipe that is followed has no known span of time", capture->path);
    *spans = (tl_time_spans){0};
    bool is_count = unit >= TL_TIME_CYCLES;
    int status = is_count ? tl_capture_keep_streams(capture) : tl_seek_sample(capture);
    if (status || (!is_count && !capture->spans.is_known && span_marks(capture, spans)))
        return status;
    status = capture->spans.is_known ? TL_OK : measure_spans(capture);
    *spans = capture->spans;
    return status;
}

static int fail_for_lack(tl_error *error, const tl_capture *capture, tl_time_unit unit)
{
    static const char *const names[] = {"times at a known rate", "times at an unknown rate",
                                        "cycle counts", "decoded instructions to count"};
    return tl_fail(error, TL_ERROR_ARGUMENT, "%s has no %s", capture->path, names[unit]);
}

int tl_capture_time_span(tl_capture *capture, tl_time_unit unit, uint64_t *first, uint64_t *last)
{
    if ((unsigned)unit > TL_TIME_INSTRUCTIONS)
        return tl_fail(&capture->error, TL_ERROR_ARGUMENT, "there is no such unit of time");
    tl_time_spans spans = {0};
    int status = find_spans(capture, unit, &spans);
    if (status != TL_OK)
        return status;
    *first = spans.first[unit];
    *last = spans.last[unit];
    return spans.has[unit] ? TL_OK : fail_for_lack(&capture->error, capture, unit);
}

/* Captures that share a timeline. */
typedef struct timeline {
    tl_capture *const *captures;
    size_t count;
    tl_error *error;
} timeline;

static int pass_on(const timeline *self, const tl_capture *capture, int status)
{
    return tl_fail(self->error, status, "%s", capture->error.text);
}

static int find_unit(const timeline *self)
{
    int least = TL_TIME_INSTRUCTIONS;
    for (size_t i = 0; i < self->count; i++) {
        int unit = tl_capture_time_unit(self->captures[i]);
        if (unit < 0)
            return pass_on(self, self->captures[i], unit);
        least = TL_MIN(least, unit);
    }
    return least;
}

static int find_span(const timeline *self, tl_time_unit unit, uint64_t *first, uint64_t *last)
{
    tl_time_spans all = {0};
    for (size_t i = 0; i < self->count; i++) {
        tl_time_spans own = {0};
        int status = find_spans(self->captures[i], unit, &own);
        if (status != TL_OK)
            return pass_on(self, self->captures[i], status);
        if (own.has[unit])
            widen(&all, unit, own.first[unit], own.last[unit]);
    }
    *first = all.first[unit];
    *last = all.last[unit];
    if (!all.has[unit] && unit == TL_TIME_INSTRUCTIONS && find_unit(self) == (int)unit)
        return tl_fail(self->error, TL_ERROR_ARGUMENT,
                       "%s has no timestamps, and no decoded instructions to count instead",
                       (*self->captures)->path);
    return all.has[unit] ? TL_OK : fail_for_lack(self->error, *self->captures, unit);
}

/* Turns ticks into nanoseconds, which needs all sources to agree on what they are. */
static int convert_ticks(const timeline *self, const char *text, tl_typed_time *typed)
{
    bool is_found = false;
    uint64_t ticks = typed->amount.value;
    for (size_t i = 0; i < self->count; i++) {
        for (size_t k = 0; k < self->captures[i]->sources.count; k++) {
            const tl_source_entry *entry = self->captures[i]->sources.items[k];
            const tl_source *source = &entry->source;
            if (!source->clock->hertz || (entry->times.is_sought && !entry->times.has_first))
                continue;
            uint64_t time = typed->origin ? tl_scale(ticks, TL_SECOND, source->clock->hertz)
                                          : tl_source_moment(source, ticks);
            if (is_found && time != typed->amount.value)
                return tl_fail(self->error, TL_ERROR_ARGUMENT,
                               "\"%.40s\" is a different time on each source's clock", text);
            typed->amount = (tl_time){time, TL_TIME_NANOSECONDS};
            is_found = true;
        }
    }
    return TL_OK;
}

static int check_unit(const timeline *self, const char *text, tl_time_unit typed, tl_time_unit own)
{
    const char *path = (*self->captures)->path;
    if (typed < TL_TIME_CYCLES && own == TL_TIME_INSTRUCTIONS)
        return tl_fail(self->error, TL_ERROR_ARGUMENT,
                       "%s has no timestamps, so \"%.40s\" is no moment of it; count its "
                       "instructions or cycles instead",
                       path, text);
    if (typed == TL_TIME_NANOSECONDS && own == TL_TIME_TICKS)
        return tl_suggest(self->error, "give_rate",
                          tl_fail(self->error, TL_ERROR_ARGUMENT,
                                  "the times of %s are in ticks, and \"%.40s\" needs their rate, "
                                  "which is not known",
                                  path, text));
    return TL_OK;
}

int tl_time_parse(tl_capture *const *captures, size_t count, const char *text, tl_time *moment,
                  tl_error *error)
{
    if (!count || !text)
        return tl_fail(error, TL_ERROR_ARGUMENT, "a time needs a capture and a text");
    timeline self = {captures, count, error};
    tl_typed_time typed;
    int status = tl_typed_time_read(text, &typed, error);
    int own = status ? status : find_unit(&self);
    if (own < 0)
        return own;
    tl_time_unit unit = typed.amount.unit = typed.has_unit ? typed.amount.unit : (tl_time_unit)own;
    status = check_unit(&self, text, unit, (tl_time_unit)own);
    if (!status && unit == TL_TIME_TICKS && own == TL_TIME_NANOSECONDS)
        status = convert_ticks(&self, text, &typed);
    *moment = typed.amount;
    bool may_be_offset =
        typed.has_unit && unit == TL_TIME_NANOSECONDS && !tl_capture_is_followed(*captures);
    if (status || (!typed.origin && !may_be_offset && unit != TL_TIME_CYCLES))
        return status;

    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t amount = moment->value;
    status = find_span(&self, moment->unit, &first, &last);
    /* Half of the last time lies midway between the length and the first. */
    if (typed.origin == TL_FROM_END)
        moment->value = last - TL_MIN(amount, last);
    else if (typed.origin == TL_FROM_START || (last - first < first && amount <= last / 2))
        moment->value = first + TL_MIN(amount, UINT64_MAX - first);
    return status;
}

tl_resolution tl_source_resolution(const tl_source *source)
{
    const tl_totals *totals = source->totals;
    uint64_t stamps = totals->elements[TL_ELEMENT_TIMESTAMP];
    if (!tl_source_has_trait(source, TL_PROTOCOL_INSTRUCTIONS) || stamps < 2 ||
        totals->last_ticks <= totals->first_ticks)
        return (tl_resolution){0};
    uint64_t span = (uint64_t)tl_source_time(source, totals->last_ticks) -
                    (uint64_t)tl_source_time(source, totals->first_ticks);
    /* Nothing is finer than one tick. */
    uint64_t tick = source->clock->hertz ? TL_MAX(TL_SECOND / source->clock->hertz, 1) : 1;
    uint64_t readings = stamps - 1 + totals->elements[TL_ELEMENT_CYCLES];
    return (tl_resolution){true,
                           {TL_MAX(span / (stamps - 1), tick), tl_source_unit(source)},
                           {TL_MAX(span / readings, tick), tl_source_unit(source)}};
}

tl_resolution tl_capture_resolution(const tl_capture *capture)
{
    tl_resolution coarsest = capture->counts ? capture->counts->resolution : (tl_resolution){0};
    for (size_t i = 0; i < capture->sources.count; i++) {
        tl_resolution own = tl_source_resolution(&capture->sources.items[i]->source);
        if (own.readings.value > coarsest.readings.value)
            coarsest = own;
    }
    return coarsest;
}

int tl_capture_set_window(tl_capture *capture, const tl_time_window *window)
{
    tl_time_window own;
    int status = tl_options_copy(&own, sizeof own, window, "tl_time_window", &capture->error);
    if (status != TL_OK)
        return status;
    if ((unsigned)own.unit > TL_TIME_INSTRUCTIONS ||
        own.flags & ~(unsigned)(TL_WINDOW_READS_ALL | TL_WINDOW_NO_HISTORY))
        return tl_fail(&capture->error, TL_ERROR_UNSUPPORTED,
                       "the window has a unit or a flag that version %s does not have", TL_VERSION);
    tl_filter *filter = &capture->filter;
    filter->has_times = window;
    filter->from = own.from;
    filter->to = own.to;
    filter->unit = own.unit;
    filter->window_flags = own.flags;
    filter->gives_all_unselected = false;

    tl_reader_free(capture->readers[true]);
    tl_merger_free(capture->merger);
    capture->readers[true] = NULL;
    capture->merger = NULL;
    capture->pulled = (tl_pulled){0};
    return TL_OK;
}
