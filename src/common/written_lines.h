/* What software wrote, as the lines of a listing. */
#ifndef TRACELOOM_COMMON_WRITTEN_LINES_H
#define TRACELOOM_COMMON_WRITTEN_LINES_H

#include "line.h"
#include "lines.h"

/* It starts zeroed, but for `line` and `port`. */
typedef struct tl_written_lines {
    tl_line line;
    int port; /* if not -1, this channel's bytes go out as they are, or with JSON only its lines */
    uint64_t writes;
    tl_lines lines;
} tl_written_lines;

static inline void tl_written_lines_print(void *user, const void *source, const tl_element *element,
                                          const char *text, size_t size)
{
    tl_line line = ((const tl_written_lines *)user)->line;
    const tl_write *write = &element->write;
    tl_line_start(line, ((const tl_source *)source)->id, element->offset, false, "kind", "write");
    if (write->flags & TL_WRITE_HAS_MASTER)
        tl_line_number(line, "master", write->master);
    tl_line_number(line, "channel", write->channel);
    if (write->flags & TL_WRITE_HAS_TIMESTAMP)
        tl_line_number(line, "timestamp", write->timestamp);
    if (text)
        tl_line_words(line, text, size);
    else
        tl_line_hex(line, "value", write->value);
    tl_line_end(line);
}

static inline bool tl_written_lines_want(const tl_written_lines *self, const tl_element *element)
{
    return element->kind == TL_ELEMENT_WRITE &&
           (self->port < 0 || element->write.channel == self->port);
}

/* Optional: takes all of a source's writes ahead, so that each port is judged by its whole use. */
static inline void tl_written_lines_survey(tl_written_lines *self, const tl_source *source,
                                           const tl_element *element)
{
    if (tl_written_lines_want(self, element))
        tl_lines_survey(&self->lines, source, element);
}

static inline void tl_text_add_write(tl_text *text, const tl_write *write)
{
    uint8_t bytes[sizeof write->value];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(write->value >> 8 * i);
    tl_text_add_bytes(text, bytes, TL_MIN((write->bits + 7U) / 8, sizeof bytes));
}

/* Takes any element, and passes over those that are not writes. */
static inline void tl_written_lines_add(tl_written_lines *self, const tl_source *source,
                                        const tl_element *element)
{
    bool is_write = tl_written_lines_want(self, element);
    self->writes += is_write;
    self->lines.take = tl_written_lines_print;
    self->lines.user = self;
    if (is_write && self->port >= 0 && !self->line.json)
        tl_text_add_write(self->line.text, &element->write);
    else if (is_write || element->kind == TL_ELEMENT_GAP)
        tl_lines_add(&self->lines, source, element);
    self->line.text->failed |= self->lines.failed;
}

/* Gives the lines that have no end yet. */
static inline void tl_written_lines_flush(tl_written_lines *self)
{
    tl_lines_flush(&self->lines, NULL);
    self->line.text->failed |= self->lines.failed;
}

static inline void tl_written_lines_release(tl_written_lines *self)
{
    tl_lines_release(&self->lines);
}

#endif
