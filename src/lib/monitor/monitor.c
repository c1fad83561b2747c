/* The monitor keeps the values and the lines itself. */
#include "error.h"
#include "lines.h"
#include "monitor/functions.h"
#include "monitor/handlers.h"
#include "watch/typed_value.h"

#include <traceloom/watches.h>

/* The first words of the keys in `value_index`. */
enum { OF_ANY_SOURCE, OF_SOURCE, UNNAMED };

typedef struct live_value {
    tl_monitor_value shown;
    uint64_t count;
    bool is_hidden;
    tl_text texts[2]; /* These are the one that is shown, and the latest. */
} live_value;

typedef struct live_line {
    tl_monitor_line line;
    tl_text text;
} live_line;

struct tl_monitor {
    tl_pool pool;
    tl_monitor_table table;
    tl_live_functions functions;
    tl_live_handlers handlers;
    tl_watches *watches;
    TL_VECTOR(live_value *) values;
    tl_table value_index;
    tl_lines ports;
    live_line latest[TL_MONITOR_LINES]; /* This is a ring, by number. */
    live_line shown[TL_MONITOR_LINES];
    uint64_t line_count;
    uint64_t elements;
    uint64_t gaps;
    uint64_t missing_code;
};

static const char *set_text(tl_monitor *self, tl_text *text, const char *bytes, size_t size)
{
    text->size = 0;
    tl_text_add_bytes(text, bytes, size);
    const char *string = tl_text_string(text);
    self->pool.failed |= text->failed;
    return string;
}

static void add_line(tl_monitor *self, const tl_source *source, const char *text, size_t size)
{
    live_line *own = &self->latest[self->line_count++ % TL_MONITOR_LINES];
    own->line = (tl_monitor_line){source, set_text(self, &own->text, text, size), self->line_count};
}

/* Sources may have values of the same name, so any but the first has its trace ID too. */
static live_value *add_row(tl_monitor *self, const tl_source *source, const char *name)
{
    self->table.lacks_values |= self->values.count == TL_MONITOR_VALUES;
    live_value *row = self->table.lacks_values ? NULL : tl_pool_add_new(&self->pool, &self->values);
    if (!row)
        return NULL;
    row->shown.name = tl_table_get(&self->value_index, TL_TEXT_KEY(name, OF_ANY_SOURCE))
                          ? tl_pool_format(&self->pool, "%s (ID 0x%x)", name, source->id)
                          : tl_pool_format(&self->pool, "%s", name);
    self->pool.failed |=
        !tl_table_put(&self->value_index, TL_TEXT_KEY(name, OF_ANY_SOURCE), row) ||
        !tl_table_put(&self->value_index, TL_TEXT_KEY(name, OF_SOURCE, source->id), row);
    return row;
}

/* Returns its row, or NULL. */
static live_value *add_value(tl_monitor *self, const tl_source *source, const char *name,
                             const char *text)
{
    live_value *row = tl_table_get(&self->value_index, TL_TEXT_KEY(name, OF_SOURCE, source->id));
    if (!row && !(row = add_row(self, source, name)))
        return NULL;
    row->count++;
    row->is_hidden = false;
    set_text(self, &row->texts[1], text, strlen(text));
    return row;
}

/* A comparator's first values may come before its variable is known. Their row then goes. */
static void add_watched(tl_monitor *self, const tl_source *source, const tl_value *value)
{
    live_value *row = add_value(self, source, value->name, value->text);
    tl_key key = TL_KEY(UNNAMED, source->id, value->comparator);
    live_value *unnamed = tl_table_get(&self->value_index, key);
    if (value->has_address && unnamed)
        unnamed->is_hidden = true;
    else if (!value->has_address && !unnamed)
        self->pool.failed |= !tl_table_put(&self->value_index, key, row);
}

static void take_written(void *user, const void *source, const tl_element *element,
                         const char *text, size_t size)
{
    char name[TL_CHANNEL_NAME_SIZE];
    char digits[TL_VALUE_TEXT_SIZE];
    if (text) {
        add_line(user, source, text, size);
        return;
    }
    tl_channel_name(&element->write, name);
    *tl_put_decimal(digits, element->write.value) = '\0';
    add_value(user, source, name, digits);
}

tl_monitor *tl_monitor_new(tl_error *error)
{
    tl_monitor *self = calloc(1, sizeof *self);
    if (!self || !(self->watches = tl_watches_new(error))) {
        free(self);
        tl_fail_memory(error);
        return NULL;
    }
    self->functions.pool = self->handlers.pool = &self->pool;
    self->ports = (tl_lines){take_written, .user = self};
    self->table.is_sampled = true;
    return self;
}

void tl_monitor_free(tl_monitor *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < TL_MONITOR_LINES; i++) {
        tl_text_release(&self->latest[i].text);
        tl_text_release(&self->shown[i].text);
    }
    for (size_t i = 0; i < self->values.count; i++) {
        tl_text_release(&self->values.items[i]->texts[0]);
        tl_text_release(&self->values.items[i]->texts[1]);
    }
    tl_table_release(&self->functions.by_name);
    tl_table_release(&self->handlers.index);
    tl_table_release(&self->value_index);
    tl_lines_release(&self->ports);
    tl_watches_free(self->watches);
    tl_pool_release(&self->pool);
    free(self);
}

int tl_monitor_survey(tl_monitor *self, tl_capture *capture)
{
    int status = tl_watches_survey(self->watches, capture);
    return status < 0 ? status : TL_OK;
}

static void add_note(tl_monitor *self, const tl_source *source, const tl_element *element,
                     size_t count)
{
    char text[TL_TEXT_MOST + 1];
    char digits[TL_VALUE_TEXT_SIZE];
    size_t size = tl_element_text(element, count, text);
    if (element->kind == TL_ELEMENT_MESSAGE)
        add_line(self, source, text, size);
    else
        add_value(self, source, text, tl_typed_text(NULL, element->note.value, digits));
}

static void add_report(tl_monitor *self, const tl_source *source, const tl_element *element,
                       size_t count)
{
    const tl_value *value;
    int status = tl_watches_read(self->watches, source, element, &value);
    self->pool.failed |= status < 0;
    if (status > 0)
        add_watched(self, source, value);
    if (element->kind == TL_ELEMENT_MESSAGE || element->kind == TL_ELEMENT_COUNTER)
        add_note(self, source, element, count);
    tl_lines_add(&self->ports, source, element);
    if (element->kind != TL_ELEMENT_GAP)
        return;
    unsigned reason = element->gap.reason;
    bool is_about_code = reason >= TL_GAP_MISSING_CODE && reason < TL_GAP_MASTER_OVERFLOW;
    self->missing_code += reason == TL_GAP_MISSING_CODE;
    self->gaps += reason != TL_GAP_UNSYNCED && (!is_about_code || reason == TL_GAP_WRONG_CODE);
}

static int status_of(const tl_monitor *self)
{
    return self->pool.failed || self->ports.failed ? TL_ERROR_MEMORY : TL_OK;
}

int tl_monitor_add(tl_monitor *self, const tl_origin *origin, const tl_element *elements,
                   size_t count)
{
    for (size_t i = 0; i < count; i++) {
        self->elements += elements[i].kind != TL_ELEMENT_GAP;
        tl_live_functions_add(&self->functions, origin, &elements[i]);
        tl_live_handlers_add(&self->handlers, origin->source, &elements[i]);
        if (elements[i].kind != TL_ELEMENT_RANGE)
            add_report(self, origin->source, &elements[i], count - i);
    }
    return status_of(self);
}

static int by_name(const void *one, const void *other)
{
    const live_value *a = *(live_value *const *)one;
    const live_value *b = *(live_value *const *)other;
    return a->is_hidden != b->is_hidden ? TL_COMPARE(a->is_hidden, b->is_hidden)
                                        : strcmp(a->shown.name, b->shown.name);
}

static void show_values(tl_monitor *self)
{
    self->table.value_count = 0;
    for (size_t i = 0; i < self->values.count; i++) {
        live_value *row = self->values.items[i];
        row->shown.text = set_text(self, row->texts, row->texts[1].bytes, row->texts[1].size);
        tl_count_end_period(&row->shown.count, row->count);
        self->table.value_count += !row->is_hidden;
    }
    tl_vector_sort(&self->values, by_name);
}

static void show_lines(tl_monitor *self)
{
    size_t count = self->table.line_count = (size_t)TL_MIN(self->line_count, TL_MONITOR_LINES);
    for (size_t i = 0; i < count; i++) {
        const live_line *from = &self->latest[(self->line_count - count + i) % TL_MONITOR_LINES];
        live_line *to = &self->shown[i];
        to->line = from->line;
        to->line.text = set_text(self, &to->text, from->text.bytes, from->text.size);
    }
    tl_count_end_period(&self->table.lines, self->line_count);
}

int tl_monitor_end_period(tl_monitor *self, bool is_last)
{
    if (is_last)
        tl_lines_flush(&self->ports, NULL);
    tl_live_functions_end_period(&self->functions, &self->table);
    self->table.handler_count = tl_live_handlers_end_period(&self->handlers);
    show_values(self);
    show_lines(self);
    tl_count_end_period(&self->table.elements, self->elements);
    tl_count_end_period(&self->table.gaps, self->gaps);
    self->table.missing_code = self->missing_code;
    return status_of(self);
}

const tl_monitor_table *tl_monitor_table_of(const tl_monitor *self)
{
    return &self->table;
}

const tl_monitor_function *tl_monitor_function_at(const tl_monitor *self, size_t index)
{
    return index < self->table.function_count ? &self->functions.rows.items[index]->shown : NULL;
}

const tl_monitor_handler *tl_monitor_handler_at(const tl_monitor *self, size_t index)
{
    return index < self->table.handler_count ? &self->handlers.rows.items[index]->shown : NULL;
}

const tl_monitor_value *tl_monitor_value_at(const tl_monitor *self, size_t index)
{
    return index < self->table.value_count ? &self->values.items[index]->shown : NULL;
}

const tl_monitor_line *tl_monitor_line_at(const tl_monitor *self, size_t index)
{
    return index < self->table.line_count ? &self->shown[index].line : NULL;
}
