/* The line of a message, a span or a counter, and the time in any line. */
#ifndef TRACELOOM_COMMON_NOTE_LINE_H
#define TRACELOOM_COMMON_NOTE_LINE_H

#include "line.h"

static inline void tl_line_real_time(tl_line line, const tl_source *source, uint64_t ticks)
{
    const tl_clock *clock = source->clock;
    int64_t time = (int64_t)((uint64_t)tl_source_time(source, ticks) + (uint64_t)clock->shift);
    if (clock->hertz && time >= 0)
        tl_line_number(line, "time", (uint64_t)time);
    else if (clock->hertz)
        tl_text_format(line.text, line.json ? ",\"time\":%lld" : " time=%lld", (long long)time);
}

static inline void tl_line_time(tl_line line, const tl_source *source, uint64_t ticks)
{
    tl_line_number(line, "ticks", ticks);
    tl_line_real_time(line, source, ticks);
}

/* It ends the line, unless the text is a piece of a long message that goes on. */
static inline void tl_line_note_text(tl_line line, const tl_element *element, const tl_element *end)
{
    char text[TL_TEXT_MOST + 1];
    size_t size = tl_element_text(element, (size_t)(end - element), text);
    if (!(element->note.flags & TL_NOTE_CONTINUES))
        tl_text_add(line.text, line.json ? ",\"text\":\"" : ": ");
    if (line.json)
        tl_json_escape(line.text, text, size);
    else
        tl_text_add_escaped(line.text, text, size, "", "\\x");
    if (element->note.flags & TL_NOTE_UNFINISHED)
        return;
    tl_text_add(line.text, line.json ? "\"" : "");
    tl_line_end(line);
}

static inline void tl_line_note_fields(tl_line line, const tl_source *source, const tl_note *note)
{
    if (note->flags & TL_NOTE_HAS_TIME)
        tl_line_time(line, source, note->time);
    tl_line_number(line, "track", note->track);
    if (note->kind == TL_ELEMENT_MESSAGE)
        tl_line_number(line, "sequence", note->sequence);
    /* Most counters are whole numbers, which printf() is slow to print. */
    if (note->kind == TL_ELEMENT_COUNTER && note->value >= 0 && note->value <= UINT32_MAX &&
        note->value == (uint32_t)note->value)
        tl_line_number(line, "value", (uint32_t)note->value);
    else if (note->kind == TL_ELEMENT_COUNTER)
        tl_text_format(line.text, line.json ? ",\"value\":%.15g" : " value=%.15g",
                       isfinite(note->value) ? note->value : 0);
}

/* The note's text lies before `end`. */
static inline void tl_line_note(tl_line line, const tl_source *source, const tl_element *element,
                                const tl_element *end)
{
    if (!(element->note.flags & TL_NOTE_CONTINUES)) {
        tl_line_start(line, source->id, element->offset, false, "kind",
                      tl_element_kind_name(element->kind));
        tl_line_note_fields(line, source, &element->note);
    }
    tl_line_note_text(line, element, end);
}

#endif
