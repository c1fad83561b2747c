/* Ranges and elements as rows. */
#include "elements.h"
#include "options.h"
#include "rows/code_numbers.h"
#include "text.h"

#include <traceloom/rows.h>

enum {
    BATCH = 256,          /* The elements stay in the first cache until they are rows. */
    ROWS_AHEAD = 64,      /* Rows are fetched for writing so far ahead. */
    MOST_TEXT = 64 << 20, /* A batch of rows ends once it has this much. */
};

struct tl_row_reader {
    tl_row_options options;
    TL_VECTOR(tl_capture *) captures;
    size_t finished;     /* So many captures have been read. */
    size_t first_source; /* The present capture's numbers start at these two. */
    size_t first_code_file;
    TL_VECTOR(int64_t) times; /* This has each source's latest. */

    const tl_origin *origin;
    tl_row_origin row_origin; /* Its code file is not kept up to date. */
    uint64_t view_key;
    tl_code_span span; /* This is the latest that was found in that view. */
    tl_code_numbers numbers;

    tl_text text;
    const tl_element *next;
    const tl_element *end;
    _Alignas(64) tl_element batch[BATCH];
};

static void add_capture(tl_row_reader *self, tl_capture *capture)
{
    capture->has_row_reader = tl_vector_add(&self->captures, capture);
    for (size_t i = 0; i < capture->sources.count; i++)
        capture->sources.items[i]->has_passed_time = false;
}

tl_row_reader *tl_row_reader_new(tl_capture *const *captures, size_t count,
                                 const tl_row_options *given, tl_error *error)
{
    tl_row_options options;
    if (tl_options_copy(&options, sizeof options, given, "tl_row_options", error) != TL_OK)
        return NULL;
    tl_row_reader *self = aligned_alloc(_Alignof(tl_row_reader), sizeof *self);
    if (self) {
        *self = (tl_row_reader){.options = options};
        self->options.kinds = options.kinds ? options.kinds : UINT64_MAX;
        self->options.kinds &= ~(UINT64_C(1) << TL_ELEMENT_TEXT);
        for (size_t i = 0; i < count; i++)
            add_capture(self, captures[i]);
    }
    if (self && !self->captures.failed)
        return self;
    tl_row_reader_free(self);
    tl_fail_memory(error);
    return NULL;
}

void tl_row_reader_free(tl_row_reader *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->captures.count; i++)
        self->captures.items[i]->has_row_reader = false;
    tl_vector_release(&self->captures);
    tl_vector_release(&self->times);
    tl_table_release(&self->numbers.known);
    tl_text_release(&self->text);
    free(self);
}

static bool enter_batch(tl_row_reader *self, size_t count)
{
    const tl_origin *origin = self->origin;
    size_t source = self->first_source + origin->source->index;
    if (!tl_vector_extend(&self->times, source + 1))
        return false;
    tl_source_entry *entry = tl_source_entry_of(origin->source);
    if (entry->has_passed_time)
        self->times.items[source] = (int64_t)tl_source_moment(origin->source, entry->passed_ticks);
    entry->has_passed_time = false;
    uint64_t view_key = tl_origin_detail_of(origin).view_key;
    if (view_key != self->view_key || source != self->row_origin.source)
        self->span.length = 0;
    self->view_key = view_key;
    self->row_origin = (tl_row_origin){self->times.items[source], TL_NO_CODE_FILE, (uint32_t)source,
                                       origin->thread, origin->process};
    self->next = self->batch;
    self->end = self->batch + count;
    return true;
}

/* Returns 1 if there are elements to take, 0 at the end, or a negative tl_status. */
static int refill(tl_row_reader *self, tl_error *error)
{
    while (self->next == self->end && self->finished < self->captures.count) {
        tl_capture *capture = self->captures.items[self->finished];
        ptrdiff_t count = (self->options.is_by_time ? tl_capture_read_by_time : tl_capture_read)(
            capture, self->batch, BATCH, &self->origin);
        if (count < 0)
            return tl_pass_on(error, &capture->error);
        if (count && !enter_batch(self, (size_t)count))
            return tl_fail_memory(error);
        if (!count) {
            self->first_source += capture->sources.count;
            self->first_code_file += capture->code_files.count;
            self->finished++;
        }
    }
    return self->next != self->end;
}

static void follow_time(tl_row_reader *self, const tl_element *element)
{
    uint64_t ticks;
    if (tl_element_time(element, &ticks))
        self->row_origin.time = self->times.items[self->row_origin.source] =
            (int64_t)tl_source_moment(self->origin->source, ticks);
}

static int32_t code_file_at(tl_row_reader *self, uint64_t address)
{
    if (address - self->span.first >= self->span.length)
        self->span =
            tl_code_numbers_find(&self->numbers, self->origin, address, self->first_code_file);
    return self->span.number;
}

/* Stores set the pace, and assigning the two members would take four. */
static void write_range(tl_range_row *row, const tl_range *range, const tl_row_origin *origin)
{
    typedef uint64_t pair __attribute__((vector_size(16)));
    _Static_assert(sizeof *row == 3 * sizeof(pair), "a row is three pairs of words");
    pair middle = {range->end, (uint64_t)origin->time};
    char *to = (char *)row;
    __builtin_prefetch(row + ROWS_AHEAD, 1);
    memcpy(to, range, sizeof(pair));
    memcpy(to + offsetof(tl_range_row, range.end), &middle, sizeof(pair));
    memcpy(to + offsetof(tl_range_row, origin.code_file),
           (const char *)origin + offsetof(tl_row_origin, code_file), sizeof(pair));
}

/* Takes the next element, which is a range, and those after it that differ only in the range. */
static size_t take_ranges(tl_row_reader *self, tl_range_row *restrict rows, size_t capacity)
{
    const tl_element *next = self->next;
    tl_row_origin origin = self->row_origin;
    origin.code_file = code_file_at(self, next->range.start);
    const tl_code_span span = self->span;
    const tl_element *end = next + TL_MIN(capacity, (size_t)(self->end - next));
    do {
        write_range(rows++, &next->range, &origin);
    } while (++next < end && next->kind == TL_ELEMENT_RANGE &&
             next->range.start - span.first < span.length);
    size_t count = (size_t)(next - self->next);
    self->next = next;
    return count;
}

static ptrdiff_t end_batch(const tl_row_reader *self, int status, size_t count, tl_error *error)
{
    if (status < 0)
        return status;
    return self->numbers.failed || self->text.failed ? tl_fail_memory(error) : (ptrdiff_t)count;
}

static int check_room(const void *rows, size_t capacity, tl_error *error)
{
    if (rows && capacity)
        return TL_OK;
    tl_fail(error, TL_ERROR_ARGUMENT, "a batch needs room for one row");
    return TL_ERROR_ARGUMENT;
}

ptrdiff_t tl_row_reader_ranges(tl_row_reader *self, tl_range_row *rows, size_t capacity,
                               tl_error *error)
{
    size_t count = 0;
    int status = check_room(rows, capacity, error);
    while (status >= 0 && count < capacity && (status = refill(self, error)) > 0) {
        if (self->next->kind == TL_ELEMENT_RANGE)
            count += take_ranges(self, rows + count, capacity - count);
        else
            follow_time(self, self->next++);
    }
    return end_batch(self, status, count, error);
}

static tl_element_row make_row(tl_row_reader *self, const tl_element *element)
{
    tl_element_row row = {*element, self->row_origin, .text_start = (uint32_t)self->text.size};
    const uint64_t *address = tl_element_address(element);
    if (address)
        row.origin.code_file = code_file_at(self, *address);
    char *text = tl_element_has_text(element) ? tl_text_room(&self->text, TL_TEXT_MOST) : NULL;
    if (text)
        row.text_size = (uint32_t)tl_element_text(element, (size_t)(self->end - element), text);
    self->text.size += row.text_size;
    return row;
}

ptrdiff_t tl_row_reader_elements(tl_row_reader *self, tl_element_row *rows, size_t capacity,
                                 tl_error *error)
{
    size_t count = 0;
    int status = check_room(rows, capacity, error);
    self->text.size = 0;
    while (status >= 0 && count < capacity && self->text.size < MOST_TEXT &&
           (status = refill(self, error)) > 0) {
        const tl_element *element = self->next++;
        follow_time(self, element);
        if (self->options.kinds >> element->kind & 1)
            rows[count++] = make_row(self, element);
    }
    return end_batch(self, status, count, error);
}

const char *tl_row_reader_text(const tl_row_reader *self)
{
    return self->text.bytes ? self->text.bytes : "";
}
