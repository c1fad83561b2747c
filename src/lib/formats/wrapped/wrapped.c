/* Trace in ORBFLOW, or with a listener's marks. It is unwrapped, and then loaded as raw trace. */
#include "error.h"
#include "formats/format.h"
#include "formats/wrapped/marks.h"
#include "formats/wrapped/unwrapper.h"

#include <errno.h>

enum { PIECE = 64 << 10, TAIL = TL_MARK_PERIOD + 2 * TL_MARK_SIZE };

typedef struct filter {
    tl_file *wrapped;
    uint64_t position;
    bool has_ended;
    tl_unwrapper unwrapper;
    size_t given; /* This counts bytes of the unwrapper's trace. */
    uint8_t piece[PIECE];
} filter;

static bool has_mark(tl_bytes bytes)
{
    return tl_bytes_find(bytes, (tl_bytes){(const uint8_t *)TL_MARK_START, TL_MARK_SIZE - 1}) <
           bytes.size;
}

static bool ends_with_marks(tl_file *file)
{
    uint8_t tail[TAIL];
    ptrdiff_t size = tl_file_read(file, file->size - TL_MIN(file->size, sizeof tail), tail, TAIL);
    return size > 0 && has_mark((tl_bytes){tail, (size_t)size});
}

static bool recognise(const tl_opening *opening)
{
    return tl_orbflow_recognise(opening->head) ||
           (opening->file->is_stream ? has_mark(opening->head) : ends_with_marks(opening->file));
}

/* Returns 0, or a negated errno value. */
static int refill(filter *self, int wait_ms)
{
    tl_unwrapper_take(&self->unwrapper);
    self->given = 0;
    size_t ready = tl_file_await(self->wrapped, self->position, wait_ms < 0, PIECE,
                                 (uint64_t)TL_MAX(wait_ms, 1));
    ptrdiff_t size =
        ready ? tl_file_read(self->wrapped, self->position, self->piece, ready) : -ETIMEDOUT;
    if (size < 0)
        return (int)size;
    self->position += (size_t)size;
    tl_unwrapper_add(&self->unwrapper, (tl_bytes){self->piece, (size_t)size});
    if ((self->has_ended = !size))
        tl_unwrapper_finish(&self->unwrapper);
    return tl_unwrapper_failed(&self->unwrapper) ? -ENOMEM : 0;
}

static ptrdiff_t give_trace(void *user, void *bytes, size_t size, int wait_ms)
{
    filter *self = user;
    const tl_text *trace = &self->unwrapper.trace;
    while (self->given == trace->size) {
        int problem = self->has_ended ? 0 : refill(self, wait_ms);
        if (problem || (self->has_ended && self->given == trace->size))
            return problem;
    }
    size = TL_MIN(size, trace->size - self->given);
    memcpy(bytes, trace->bytes + self->given, size);
    self->given += size;
    return (ptrdiff_t)size;
}

static void release(void *given)
{
    filter *self = given;
    tl_unwrapper_release(&self->unwrapper);
}

static int convert(tl_capture *capture, tl_opening *opening, tl_error *error)
{
    filter *self = tl_pool_new(&capture->pool, sizeof *self);
    tl_file *file = self ? tl_pool_add_new(&capture->pool, &capture->files) : NULL;
    if (!file || tl_file_open_source(file, opening->file->path, give_trace, self) ||
        !tl_capture_own(capture, self, release))
        return tl_fail_memory(error);
    self->wrapped = opening->file;
    self->unwrapper.is_orbflow = tl_orbflow_recognise(opening->head);
    file->holes = &self->unwrapper.holes;
    if (self->unwrapper.is_orbflow)
        tl_opening_set_made_frames(opening);
    bool is_followed = self->wrapped->size == UINT64_MAX && capture->options.pipe_wait_ms;
    opening->file = is_followed ? file : tl_capture_make_seekable(capture, file, error);
    return opening->file ? TL_OK : TL_ERROR_IO;
}

const tl_capture_kind tl_wrapped_capture = {
    .recognise = recognise, .convert = convert, .head_size = TL_HEAD_BYTES};
