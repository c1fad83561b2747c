#include "analysis/reports.h"

#include "notes.h"

enum { LONGEST_LINE = 200, MOST_ROWS = 64 };

typedef struct open_span {
    uint64_t key;
    uint64_t time;
    uint32_t track;
    uint8_t sort; /* TL_NOTE_TASK, TL_NOTE_INTERRUPT or 0 */
    uint32_t row; /* spans that overlap get tracks of their own */
    tl_span_total *total;
} open_span;

void tl_reporter_release(tl_reporter *self)
{
    tl_text_release(&self->open_spans);
    tl_text_release(&self->line);
}

static tl_pool *pool_of(const tl_reporter *self)
{
    return &self->shared->totals->pool;
}

static void mark(tl_reporter *self, const char *track, tl_mark_kind kind, const char *name,
                 double value)
{
    tl_timeline *timeline = self->shared->timeline;
    if (timeline)
        tl_timeline_add(timeline, tl_timeline_track(timeline, self->lane, track, false), kind,
                        self->time, tl_timeline_name(timeline, name), value);
}

static void mark_span(tl_reporter *self, const open_span *span, tl_mark_kind kind)
{
    char track[48];
    snprintf(track, sizeof track, span->row ? "%s %u.%u" : "%s %u",
             span->sort == TL_NOTE_TASK ? "tasks"
             : span->sort               ? "interrupts"
                                        : "spans",
             span->track, span->row);
    mark(self, track, kind, span->total->name, 0);
}

static tl_span_total *total_of(tl_reporter *self, const char *name, bool in_ticks)
{
    tl_reports *shared = self->shared;
    uint64_t key = tl_hash(tl_hash_text(name), 1 + (uint64_t)in_ticks);
    tl_span_total *total = tl_table_get(&shared->index, key);
    if (total || !(total = tl_list_add_new(&shared->spans, pool_of(self), sizeof *total)))
        return total;
    *total = (tl_span_total){tl_pool_format(pool_of(self), "%s", name), .least = UINT64_MAX,
                             .in_ticks = in_ticks};
    pool_of(self)->failed |= !tl_table_put(&shared->index, key, total);
    return total;
}

static void end_span(tl_reporter *self, uint64_t key, bool counts)
{
    open_span *spans = (open_span *)self->open_spans.bytes;
    size_t count = self->open_spans.size / sizeof *spans;
    size_t i = count;
    while (i && spans[i - 1].key != key)
        i--;
    if (!i--)
        return;
    tl_span_total *total = spans[i].total;
    int64_t start = tl_source_time(self->source, spans[i].time);
    int64_t end = tl_source_time(self->source, self->time);
    if (counts && self->has_time && end >= start) {
        uint64_t length = (uint64_t)end - (uint64_t)start;
        total->count++;
        total->total += length;
        total->least = length < total->least ? length : total->least;
        total->most = length > total->most ? length : total->most;
    }
    mark_span(self, &spans[i], TL_MARK_END);
    memmove(&spans[i], &spans[i + 1], (count - i - 1) * sizeof *spans);
    self->open_spans.size -= sizeof *spans;
}

static void begin_span(tl_reporter *self, uint64_t key, uint32_t track, unsigned flags,
                       const char *name)
{
    if (self->open_spans.size == TL_MOST_OPEN_SPANS * sizeof(open_span))
        end_span(self, ((open_span *)self->open_spans.bytes)->key, false);
    open_span span = {key,   self->time,
                      track, flags & (TL_NOTE_TASK | TL_NOTE_INTERRUPT),
                      0,     total_of(self, name, !self->source->clock->hertz)};
    uint64_t taken = 0;
    for (size_t at = 0; at < self->open_spans.size; at += sizeof span) {
        const open_span *other = (const open_span *)(self->open_spans.bytes + at);
        taken |= (uint64_t)(other->track == track && other->sort == span.sort) << other->row;
    }
    span.row = (uint32_t)__builtin_ctzll(~taken | UINT64_C(1) << (MOST_ROWS - 1));
    if (!span.total)
        return;
    tl_text_add_bytes(&self->open_spans, &span, sizeof span);
    pool_of(self)->failed |= self->open_spans.failed;
    mark_span(self, &span, TL_MARK_BEGIN);
}

/* A span whose end may have been lost would take the end of a later one. */
static void abandon_spans(tl_reporter *self, const tl_gap *gap)
{
    for (size_t i = self->open_spans.size / sizeof(open_span); i-- > 0;) {
        const open_span *span = (const open_span *)self->open_spans.bytes + i;
        if (!gap || gap->reason != TL_GAP_LOST_RECORDS || gap->track == span->track)
            end_span(self, span->key, false);
    }
}

static void add_sample(tl_reporter *self, tl_spot spot, const char *event, uint64_t period)
{
    tl_reports *shared = self->shared;
    tl_routine *routine = tl_totals_routine(shared->totals, spot);
    if (!routine)
        return;
    routine->function.samples++;
    shared->samples++;
    mark(self, "samples", TL_MARK_INSTANT, routine->function.name, 0);
    if (!event)
        return;
    size_t index = 0;
    while (index < shared->events.count && strcmp(shared->events.items[index], event) != 0)
        index++;
    if (index == TL_MOST_EVENTS ||
        (index == shared->events.count &&
         !tl_list_add(&shared->events, pool_of(self),
                      (void *)tl_pool_format(pool_of(self), "%s", event))))
        return;
    if (!routine->events)
        routine->events = tl_pool_new(pool_of(self), TL_MOST_EVENTS * sizeof *routine->events);
    if (routine->events)
        routine->events[index] += period;
    mark(self, "counters", TL_MARK_COUNTER, event, (double)period);
}

static void end_line(tl_reporter *self)
{
    if (self->line.size)
        mark(self, "text", TL_MARK_INSTANT, tl_text_string(&self->line), 0);
    pool_of(self)->failed |= self->line.failed;
    self->line.size = 0;
}

static void add_write(tl_reporter *self, const tl_write *write)
{
    uint32_t channel = (uint32_t)write->master << 16 | write->channel;
    if (channel != self->line_channel)
        end_line(self);
    self->line_channel = channel;
    for (unsigned shift = 0; shift < write->bits; shift += 8) {
        char letter = (char)(write->value >> shift);
        if (letter == '\n' || self->line.size == LONGEST_LINE)
            end_line(self);
        if ((uint8_t)letter >= ' ')
            tl_text_add_bytes(&self->line, &letter, 1);
    }
    if (write->flags & TL_WRITE_MARKED)
        end_line(self);
}

static void add_exception(tl_reporter *self, const tl_exception *exception)
{
    char name[32];
    snprintf(name, sizeof name, exception->type == TL_EXCEPTION_INTERRUPT ? "%s %u" : "%s",
             tl_exception_type_name(exception->type), exception->interrupt);
    end_span(self, exception->number, exception->kind == TL_ELEMENT_EXCEPTION_EXIT);
    if (exception->kind == TL_ELEMENT_EXCEPTION)
        begin_span(self, exception->number, 0, TL_NOTE_INTERRUPT, name);
}

static void keep_time(tl_reporter *self, const tl_element *element)
{
    /* An ITM can have two clocks, and its local one is the finer. */
    bool timed = !(self->has_local_time && element->kind == TL_ELEMENT_TIMESTAMP) &&
                 tl_element_time(element, &self->time);
    self->has_local_time |= element->kind == TL_ELEMENT_LOCAL_TIME;
    self->has_time |= timed;
    self->time += !self->has_time && element->kind != TL_ELEMENT_CONTEXT;
    if (self->lane && timed && (!self->lane->has_time || self->time < self->lane->first_ticks)) {
        self->lane->first_ticks = self->time;
        self->lane->has_time = true;
    }
}

void tl_reporter_add(tl_reporter *self, const tl_notice *notices, size_t count)
{
    tl_element elements[TL_NOTE_ROOM];
    char text[TL_TEXT_MOST + 1];
    size_t size = 0;
    do
        elements[size] = notices[size].element;
    while (++size < count && size < TL_NOTE_ROOM && notices[size].element.kind == TL_ELEMENT_TEXT);
    tl_element_text(elements, size, text);
    keep_time(self, elements);

    switch (elements->kind) {
    case TL_ELEMENT_PC_SAMPLE:
        if (elements->pc_sample.has_address)
            add_sample(self, (tl_spot){elements->pc_sample.address, notices->mapping}, NULL, 0);
        break;
    case TL_ELEMENT_SAMPLE:
        add_sample(self, (tl_spot){elements->sample.address, notices->mapping}, text,
                   elements->sample.period);
        break;
    case TL_ELEMENT_SPAN_BEGIN:
        begin_span(self, elements->note.key, elements->note.track, elements->note.flags, text);
        break;
    case TL_ELEMENT_SPAN_END:
        end_span(self, elements->note.key, true);
        break;
    case TL_ELEMENT_GAP:
        /* Logs count the records that damage costs, or else never use a key twice. */
        if (elements->gap.reason != TL_GAP_BAD_PACKET ||
            self->source->options->protocol->id_register)
            abandon_spans(self, &elements->gap);
        break;
    case TL_ELEMENT_MESSAGE:
        mark(self, "text", TL_MARK_INSTANT, text, 0);
        break;
    case TL_ELEMENT_COUNTER:
        mark(self, "counters", TL_MARK_COUNTER, text, elements->note.value);
        break;
    case TL_ELEMENT_WRITE:
        add_write(self, &elements->write);
        break;
    case TL_ELEMENT_EXCEPTION:
    case TL_ELEMENT_EXCEPTION_EXIT:
        /* Only the DWT says when a handler ends. */
        if (!strcmp(self->source->options->protocol->name, "itm"))
            add_exception(self, &elements->exception);
        break;
    default:
        break;
    }
}

void tl_reporter_end(tl_reporter *self)
{
    end_line(self);
    abandon_spans(self, NULL);
}
