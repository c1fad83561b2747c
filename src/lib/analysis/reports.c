#include "analysis/reports.h"

#include "notes.h"
#include "writes.h"

enum { LONGEST_LINE = 200, MOST_ROWS = 64, MOST_UNDATED = 256 };

void tl_reporter_release(tl_reporter *self)
{
    tl_vector_release(&self->open_spans);
    for (size_t i = 0; i < self->lines.count; i++)
        tl_text_release(&self->lines.items[i]);
    tl_vector_release(&self->lines);
    tl_table_release(&self->line_numbers);
    tl_vector_release(&self->undated);
}

static tl_pool *pool_of(const tl_reporter *self)
{
    return &self->shared->flow->catalog.pool;
}

static void mark(tl_reporter *self, const char *track, tl_mark_kind kind, const char *name,
                 double value)
{
    tl_timeline *timeline = self->shared->timeline;
    if (timeline)
        tl_timeline_add(timeline, tl_timeline_named_track(timeline, self->lane, track),
                        (tl_mark){self->time, value, tl_timeline_name(timeline, name), kind});
}

static void mark_span(tl_reporter *self, const tl_open_span *span, tl_mark_kind kind)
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
    tl_key key = TL_TEXT_KEY(name, in_ticks);
    tl_span_total *total = tl_table_get(&shared->span_index, key);
    if (total || !(total = tl_pool_add_new(pool_of(self), &shared->spans)))
        return total;
    *total = (tl_span_total){tl_pool_format(pool_of(self), "%s", name), .least = UINT64_MAX,
                             .in_ticks = in_ticks};
    pool_of(self)->failed |= !tl_table_put(&shared->span_index, key, total);
    return total;
}

static void end_span(tl_reporter *self, uint64_t key, bool counts)
{
    const tl_open_span *spans = self->open_spans.items;
    size_t i = self->open_spans.count;
    while (i && spans[i - 1].key != key)
        i--;
    if (!i--)
        return;
    tl_span_total *total = spans[i].total;
    int64_t start = tl_source_time(self->core->source, spans[i].time);
    int64_t end = tl_source_time(self->core->source, self->time);
    if (counts && self->has_time && end >= start) {
        uint64_t length = (uint64_t)end - (uint64_t)start;
        total->count++;
        total->total += length;
        total->least = length < total->least ? length : total->least;
        total->most = length > total->most ? length : total->most;
    }
    mark_span(self, &spans[i], TL_MARK_END);
    tl_vector_remove(&self->open_spans, i, 1);
}

static void begin_span(tl_reporter *self, uint64_t key, uint32_t track, unsigned flags,
                       const char *name)
{
    if (self->open_spans.count == TL_MOST_OPEN_SPANS)
        end_span(self, self->open_spans.items->key, false);
    tl_open_span span = {key,   self->time,
                         track, flags & (TL_NOTE_TASK | TL_NOTE_INTERRUPT),
                         0,     total_of(self, name, !self->core->source->clock->hertz)};
    uint64_t taken = 0;
    for (size_t i = 0; i < self->open_spans.count; i++) {
        const tl_open_span *other = &self->open_spans.items[i];
        taken |= (uint64_t)(other->track == track && other->sort == span.sort) << other->row;
    }
    span.row = (uint32_t)__builtin_ctzll(~taken | UINT64_C(1) << (MOST_ROWS - 1));
    if (!span.total)
        return;
    pool_of(self)->failed |= !tl_vector_add(&self->open_spans, span);
    mark_span(self, &span, TL_MARK_BEGIN);
}

/* A span whose end may have been lost would take the end of a later one. */
static void abandon_spans(tl_reporter *self, const tl_gap *gap)
{
    for (size_t i = self->open_spans.count; i-- > 0;) {
        const tl_open_span *span = &self->open_spans.items[i];
        if (!gap || gap->reason != TL_GAP_LOST_RECORDS || gap->track == span->track)
            end_span(self, span->key, false);
    }
}

/* Returns the node of the stack that the sample's callers make up. */
static uint32_t find_callers(tl_reporter *self, const tl_side_element *sides, size_t count)
{
    tl_flow *flow = self->shared->flow;
    uint32_t node = tl_core_root(self->core);
    size_t end = 1;
    while (end < count && (sides[end].element.kind == TL_ELEMENT_TEXT ||
                           sides[end].element.kind == TL_ELEMENT_CALLER))
        end++;
    while (sides[--end].element.kind == TL_ELEMENT_CALLER) {
        tl_function_entry *caller = tl_catalog_function(&flow->catalog, sides[end].at);
        node = caller ? tl_tree_child(&flow->tree, node, caller) : node;
    }
    return node;
}

static void add_sample(tl_reporter *self, const tl_side_element *sides, size_t count,
                       const char *event)
{
    tl_reports *shared = self->shared;
    tl_flow *flow = shared->flow;
    bool is_asleep = sides->element.kind == TL_ELEMENT_PC_SAMPLE && sides->element.pc_sample.asleep;
    tl_function_entry *function = is_asleep ? tl_catalog_sleep(&flow->catalog)
                                            : tl_catalog_function(&flow->catalog, sides->at);
    tl_thread_total *thread = tl_threads_total(&flow->threads, self->core);
    if (!function || !thread)
        return;
    uint32_t node = tl_tree_child(&flow->tree, find_callers(self, sides, count), function);
    flow->tree.nodes.items[node].samples++;
    thread->group.samples++;
    shared->samples++;
    mark(self, "samples", TL_MARK_INSTANT, function->function.name, 0);
    if (!event)
        return;
    tl_table_slot *slot = tl_table_slot_for(&shared->event_numbers, TL_TEXT_KEY(event, 0));
    if (slot && !slot->number && tl_pool_add(pool_of(self), &shared->events, slot->key.text))
        slot->number = shared->events.count;
    if (!slot || !slot->number || !tl_vector_extend(&function->events, slot->number)) {
        pool_of(self)->failed = true;
        return;
    }
    uint64_t period = sides->element.sample.period;
    function->events.items[slot->number - 1] += period;
    mark(self, "counters", TL_MARK_COUNTER, event, (double)period);
}

static void end_line(tl_reporter *self, tl_text *line)
{
    if (line->size)
        mark(self, "text", TL_MARK_INSTANT, tl_text_string(line), 0);
    pool_of(self)->failed |= line->failed;
    line->size = 0;
}

/* Returns NULL without memory. */
static tl_text *line_of(tl_reporter *self, const tl_write *write)
{
    tl_table_slot *slot =
        tl_table_slot_for(&self->line_numbers, TL_KEY(write->master, write->channel));
    if (slot && !slot->number && tl_vector_add(&self->lines, (tl_text){0}))
        slot->number = self->lines.count;
    if (slot && slot->number && self->lines.items)
        return &self->lines.items[slot->number - 1];
    pool_of(self)->failed = true;
    return NULL;
}

static void add_number(tl_reporter *self, const tl_write *write)
{
    char name[48];
    if (write->flags & TL_WRITE_HAS_MASTER)
        snprintf(name, sizeof name, "master %u channel %u", write->master, write->channel);
    else
        snprintf(name, sizeof name, "channel %u", write->channel);
    mark(self, "counters", TL_MARK_COUNTER, name, (double)write->value);
}

static void add_write(tl_reporter *self, const tl_write *write)
{
    uint8_t bytes[sizeof write->value];
    size_t size = TL_MIN((write->bits + 7U) / 8, sizeof bytes);
    tl_text *line = self->shared->timeline ? line_of(self, write) : NULL;
    if (!line)
        return;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(write->value >> 8 * i);
    bool is_text = write->bits >= 8 && tl_write_is_text(bytes, size, line->size);
    bool ends_string = line->size && size == 1 && !write->value;
    for (size_t i = 0; is_text && i < size; i++) {
        if (bytes[i] == '\n' || line->size == LONGEST_LINE)
            end_line(self, line);
        if (bytes[i] >= ' ')
            tl_text_add_bytes(line, &bytes[i], 1);
    }
    if (!is_text || write->flags & TL_WRITE_MARKED)
        end_line(self, line);
    if (!is_text && size && !ends_string)
        add_number(self, write);
}

static bool has_other_core(const tl_source *source)
{
    const tl_sources *all = &tl_source_entry_of(source)->capture->sources;
    for (size_t i = 0; i < all->count; i++)
        if (i != source->index && tl_source_has_trait(&all->items[i]->source, TL_PROTOCOL_HANDLERS))
            return true;
    return false;
}

static void add_exception(tl_reporter *self, const tl_exception *exception)
{
    const tl_source *source = self->core->source;
    tl_text name = {0};
    end_span(self, exception->number, exception->kind == TL_ELEMENT_EXCEPTION_EXIT);
    if (exception->kind != TL_ELEMENT_EXCEPTION)
        return;
    tl_text_add(&name, tl_exception_type_name(exception->type));
    if (exception->type == TL_EXCEPTION_INTERRUPT)
        tl_text_format(&name, " %u", exception->interrupt);
    /* Each core has handlers of its own. */
    if (has_other_core(source))
        tl_text_format(&name, " (ID 0x%x)", source->id);
    begin_span(self, exception->number, 0, TL_NOTE_INTERRUPT, tl_text_string(&name));
    pool_of(self)->failed |= name.failed;
    tl_text_release(&name);
}

static void keep_time(tl_reporter *self, const tl_element *element)
{
    /* An ITM can have two clocks, and its local one is the finer. */
    bool timed = !(self->has_local_time && element->kind == TL_ELEMENT_TIMESTAMP) &&
                 tl_element_time(element, &self->time);
    self->has_local_time |= element->kind == TL_ELEMENT_LOCAL_TIME;
    self->has_time |= timed;
    self->time += !self->has_time;
    if (self->lane && timed && (!self->lane->has_time || self->time < self->lane->first_ticks)) {
        self->lane->first_ticks = self->time;
        self->lane->has_time = true;
    }
}

static void take(tl_reporter *self, const tl_side_element *sides, size_t count)
{
    tl_element elements[TL_NOTE_ROOM];
    char text[TL_TEXT_MOST + 1];
    size_t size = 0;
    do
        elements[size] = sides[size].element;
    while (++size < count && size < TL_NOTE_ROOM && sides[size].element.kind == TL_ELEMENT_TEXT);
    tl_element_text(elements, size, text);
    keep_time(self, elements);
    if (!sides->is_selected)
        return;

    switch (elements->kind) {
    case TL_ELEMENT_PC_SAMPLE:
        if (elements->pc_sample.has_address || elements->pc_sample.asleep)
            add_sample(self, sides, count, NULL);
        break;
    case TL_ELEMENT_SAMPLE:
        add_sample(self, sides, count, text);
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
            !tl_source_has_trait(self->core->source, TL_PROTOCOL_RECORDS))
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
        if (tl_source_has_trait(self->core->source, TL_PROTOCOL_HANDLERS))
            add_exception(self, &elements->exception);
        break;
    default:
        break;
    }
}

static void take_undated(tl_reporter *self)
{
    for (size_t i = 0; i < self->undated.count; i++)
        take(self, &self->undated.items[i], 1);
    self->undated.count = 0;
}

void tl_reporter_add(tl_reporter *self, const tl_side_element *sides, size_t count)
{
    unsigned kind = sides->element.kind;
    if (!tl_source_has_trait(self->core->source, TL_PROTOCOL_HANDLERS)) {
        take(self, sides, count);
    } else if (kind == TL_ELEMENT_LOCAL_TIME) {
        take(self, sides, 1);
        take_undated(self);
    } else {
        pool_of(self)->failed |= !tl_vector_add(&self->undated, *sides);
        /* A timestamp that comes after a gap, or after so many packets, is not theirs. */
        if (kind == TL_ELEMENT_GAP || self->undated.count == MOST_UNDATED)
            take_undated(self);
    }
}

void tl_reporter_end(tl_reporter *self)
{
    take_undated(self);
    for (size_t i = 0; i < self->lines.count; i++)
        end_line(self, &self->lines.items[i]);
    abandon_spans(self, NULL);
}
