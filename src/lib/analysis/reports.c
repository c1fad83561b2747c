#include "analysis/reports.h"

#include "notes.h"

void tl_reports_init(tl_reports *self, tl_flow *flow, tl_timeline *timeline)
{
    tl_pool *pool = &flow->catalog.pool;
    *self = (tl_reports){timeline, {.flow = flow}, {.pool = pool}, {.pool = pool}};
}

void tl_reports_finish(tl_reports *self)
{
    tl_span_totals_rank(&self->spans);
    tl_counter_totals_sort(&self->counters);
}

void tl_reports_release(tl_reports *self)
{
    tl_table_release(&self->samples.event_numbers);
    tl_table_release(&self->spans.index);
    tl_table_release(&self->counters.index);
}

void tl_reporter_init(tl_reporter *self, tl_reports *shared, tl_core_state *core, tl_lane *lane)
{
    *self = (tl_reporter){shared,
                          core,
                          {shared->timeline, .lane = lane},
                          .spans = {&shared->spans, core->source, .pen = &self->pen}};
    tl_hardware_init(&self->hardware, core->source);
}

void tl_reporter_release(tl_reporter *self)
{
    tl_spans_release(&self->spans);
    tl_writes_release(&self->writes);
    tl_watch_marks_release(&self->watches);
}

/* Returns whether the element has a time of its own. */
static bool keep_time(tl_reporter *self, const tl_element *element)
{
    tl_pen *pen = &self->pen;
    tl_lane *lane = pen->lane;
    bool is_timed = tl_element_time(element, &pen->time);
    self->has_time |= is_timed;
    pen->time += !self->has_time;
    if (lane && is_timed && (!lane->has_time || pen->time < lane->first_ticks)) {
        lane->first_ticks = pen->time;
        lane->has_time = true;
    }
    return is_timed;
}

static void add_note(tl_reporter *self, const tl_side_element *sides, size_t count)
{
    tl_element elements[TL_NOTE_ROOM];
    char text[TL_TEXT_MOST + 1];
    size_t size = 0;
    do
        elements[size] = sides[size].element;
    while (++size < count && size < TL_NOTE_ROOM && sides[size].element.kind == TL_ELEMENT_TEXT);
    tl_element_text(elements, size, text);

    const tl_note *note = &elements->note;
    if (note->kind == TL_ELEMENT_SAMPLE)
        tl_samples_add(&self->shared->samples, self->core, &self->pen, sides, count, text);
    else if (note->kind == TL_ELEMENT_SPAN_BEGIN)
        tl_spans_begin(&self->spans, (tl_span_start){note->key, note->track, note->flags, text,
                                                     text, self->has_time});
    else if (note->kind == TL_ELEMENT_COUNTER)
        tl_pen_add_count(&self->pen, text, note->value);
    else
        tl_pen_add_text(&self->pen, "text", text);
}

static void add_gap(tl_reporter *self, const tl_element *element)
{
    tl_writes_add(&self->writes, &self->pen, element, true);
    /* Logs count the records that damage costs, or else never use a key twice. */
    if (element->gap.reason != TL_GAP_BAD_PACKET ||
        !tl_source_has_trait(self->core->source, TL_PROTOCOL_RECORDS))
        tl_spans_abandon(&self->spans, &element->gap);
}

void tl_reporter_add(tl_reporter *self, const tl_side_element *sides, size_t count)
{
    const tl_element *element = &sides->element;
    bool is_timed = keep_time(self, element);
    if (element->kind == TL_ELEMENT_WRITE)
        tl_writes_add(&self->writes, &self->pen, element, sides->is_selected);
    else if (self->pen.timeline)
        tl_watch_marks_add(&self->watches, &self->pen, element, sides->is_selected);
    if (!sides->is_selected)
        return;

    switch (element->kind) {
    case TL_ELEMENT_PC_SAMPLE:
        if (element->pc_sample.has_address || element->pc_sample.asleep)
            tl_samples_add(&self->shared->samples, self->core, &self->pen, sides, count, NULL);
        break;
    case TL_ELEMENT_SAMPLE:
    case TL_ELEMENT_SPAN_BEGIN:
    case TL_ELEMENT_MESSAGE:
    case TL_ELEMENT_COUNTER:
        add_note(self, sides, count);
        break;
    case TL_ELEMENT_SPAN_END:
        tl_spans_end(&self->spans, element->note.key, self->has_time);
        break;
    case TL_ELEMENT_GAP:
        add_gap(self, element);
        break;
    case TL_ELEMENT_EXCEPTION:
    case TL_ELEMENT_EXCEPTION_EXIT:
        if (tl_source_has_trait(self->core->source, TL_PROTOCOL_HANDLERS))
            tl_hardware_add_exception(&self->hardware, &self->spans, &element->exception, is_timed);
        break;
    case TL_ELEMENT_COUNTER_WRAP:
        tl_hardware_add_wrap(&self->hardware, &self->shared->counters, &self->pen,
                             &element->counter_wrap);
        break;
    default:
        break;
    }
}

void tl_reporter_end(tl_reporter *self)
{
    tl_writes_end(&self->writes, self->pen);
    tl_watch_marks_end(&self->watches, self->pen);
    tl_spans_abandon(&self->spans, NULL);
}
