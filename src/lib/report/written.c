/* The listing of what software wrote. */
#include "line_order.h"
#include "model/capture.h"
#include "note_line.h"
#include "options.h"
#include "source_times.h"
#include "written_lines.h"

#include <traceloom/report.h>

enum { BATCH = 512, WORTH_A_WRITE = 64 << 10 };

typedef struct lister {
    tl_written_options options;
    tl_error *error;
    tl_text out;
    tl_written_lines written;
    tl_source_times times;
    bool is_merged;
    tl_line_order order;
    int status; /* This is the first failure to write. */
} lister;

static bool write_all(lister *self)
{
    if (!self->status && self->out.failed)
        self->status = tl_fail_memory(self->error);
    if (!self->status && self->out.size &&
        self->options.write(self->options.user, self->out.bytes, self->out.size))
        self->status = tl_fail(self->error, TL_ERROR_INTERRUPTED, "the listing was ended");
    self->out.size = 0;
    return !self->status;
}

static bool write_when_full(void *user)
{
    lister *self = user;
    return (self->out.size < WORTH_A_WRITE && !self->out.failed) || write_all(self);
}

static void take(lister *self, const tl_source *source, const tl_element *elements, size_t count)
{
    tl_latest_time *time = tl_source_times_of(&self->times, source);
    self->out.failed |= !time;
    for (const tl_element *at = elements, *end = at + count; time && at < end; at++) {
        time->is_known |= tl_element_time(at, &time->ticks);
        tl_written_lines_add(&self->written, source, at);
        if (at->kind == TL_ELEMENT_MESSAGE && !self->options.port) {
            tl_line_note(self->written.line, source, at, end);
            self->written.writes++;
        }
        if (self->is_merged && self->out.size)
            tl_line_order_add(&self->order, source, *time, &self->out);
    }
}

static int list(lister *self, tl_capture *capture)
{
    tl_element batch[BATCH];
    const tl_origin *origin;
    ptrdiff_t count;
    while ((count = (self->options.is_by_time ? tl_capture_read_by_time : tl_capture_read)(
                capture, batch, BATCH, &origin)) > 0) {
        take(self, origin->source, batch, (size_t)count);
        /* Someone may be waiting for the lines of a pipe. */
        if (!(capture->options.pipe_wait_ms ? write_all(self) : write_when_full(self)))
            return self->status;
    }
    return count < 0 ? tl_pass_on(self->error, &capture->error) : TL_OK;
}

typedef TL_VECTOR(tl_element) writes;

static int gather(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                  size_t count)
{
    writes *found = state;
    (void)user;
    (void)origin;
    for (size_t i = 0; i < count; i++)
        if (elements[i].kind == TL_ELEMENT_WRITE && !tl_vector_add(found, elements[i]))
            return TL_ERROR_MEMORY;
    return 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    const writes *found = state;
    for (size_t i = 0; i < found->count; i++)
        tl_written_lines_survey(user, source, &found->items[i]);
    return 0;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_vector_release((writes *)state);
}

/* A pipe can be read only once. */
static bool can_be_surveyed(const tl_capture *capture)
{
    const unsigned has_no_writes =
        TL_PROTOCOL_INSTRUCTIONS | TL_PROTOCOL_RECORDS | TL_PROTOCOL_SAMPLES;
    bool has_writes = false;
    const tl_source *source;
    for (size_t i = 0; (source = tl_capture_source(capture, i)); i++) {
        if (source->buffer->length == UINT64_MAX)
            return false;
        has_writes |= !(source->options->protocol->traits & has_no_writes);
    }
    return has_writes;
}

/* Reads a capture once ahead, to see how each port is used. */
static int survey(lister *self, tl_capture *capture)
{
    tl_visitor visitor = {.size = sizeof visitor,
                          .user = &self->written,
                          .state_size = sizeof(writes),
                          .element_cost = sizeof(tl_element),
                          .visit = gather,
                          .merge = merge,
                          .release = release,
                          .flags = TL_VISIT_UNSELECTED};
    return can_be_surveyed(capture) && tl_capture_visit(capture, &visitor) != TL_OK
               ? tl_pass_on(self->error, &capture->error)
               : TL_OK;
}

static int read_each(lister *self, tl_capture *const *captures, size_t count,
                     int (*read_one)(lister *self, tl_capture *capture))
{
    int status = TL_OK;
    for (size_t i = 0; i < count && status == TL_OK; i++) {
        bool ignored_code = captures[i]->options.ignores_code;
        captures[i]->options.ignores_code = true;
        status = read_one(self, captures[i]);
        captures[i]->options.ignores_code = ignored_code;
    }
    return status;
}

static void write_in_order(lister *self, size_t capture_count)
{
    tl_warning doubt = tl_line_order_align(&self->order, capture_count);
    if (doubt.message && self->options.warn)
        self->options.warn(self->options.user, &doubt);
    int status = tl_line_order_drain(&self->order, &self->out, write_when_full, self, self->error);
    self->status = self->status ? self->status : status;
}

ptrdiff_t tl_report_written(tl_capture *const *captures, size_t count,
                            const tl_written_options *given, tl_error *error)
{
    lister self = {.error = error};
    const tl_written_options *options = &self.options;
    int status =
        tl_options_copy(&self.options, sizeof *options, given, "tl_written_options", error);
    if (status != TL_OK)
        return status;
    if (!options->write || !count)
        return tl_fail(error, TL_ERROR_ARGUMENT, "a listing needs a capture, and a way to write");
    self.written = (tl_written_lines){{&self.out, !options->as_text},
                                      .port = options->port ? *options->port : -1};
    self.is_merged = !options->port && tl_line_order_is_needed(*captures, count);

    bool is_raw = options->port && options->as_text;
    status = is_raw ? TL_OK : read_each(&self, captures, count, survey);
    status = status ? status : read_each(&self, captures, count, list);
    /* What came before a failure is still listed, and the failure is the one to report. */
    self.error = status ? NULL : error;
    if (self.is_merged)
        write_in_order(&self, count);
    tl_written_lines_flush(&self.written);
    write_all(&self);
    status = status ? status : self.status;

    tl_source_times_release(&self.times);
    tl_written_lines_release(&self.written);
    tl_text_release(&self.out);
    return status ? status : (ptrdiff_t)self.written.writes;
}
