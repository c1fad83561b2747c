#include "support/pipe.h"

#include "support/milliseconds.h"
#include "vector.h"

#include <errno.h>
#include <limits.h>

enum { KEPT_HEAD = 4 << 20, MOST_AT_ONCE = 1 << 20, FOREVER = -1 };

struct tl_pipe {
    tl_pipe_source *source;
    void *user;
    TL_VECTOR(uint8_t) window;
    uint64_t start; /* This is the position of the window. */
    bool has_ended;
    int problem; /* This is an errno value. */
};

tl_pipe *tl_pipe_new(tl_pipe_source *source, void *user)
{
    tl_pipe *self = calloc(1, sizeof *self);
    if (self)
        *self = (tl_pipe){source, .user = user};
    return self;
}

void tl_pipe_free(tl_pipe *self)
{
    if (self)
        tl_vector_release(&self->window);
    free(self);
}

static uint64_t window_end(const tl_pipe *self)
{
    return self->start + self->window.count;
}

uint64_t tl_pipe_size(const tl_pipe *self)
{
    return self->has_ended ? window_end(self) : UINT64_MAX;
}

static void forget_before(tl_pipe *self, uint64_t position)
{
    if (position <= KEPT_HEAD || position <= self->start)
        return;
    size_t stale = (size_t)TL_MIN(position - self->start, self->window.count);
    tl_vector_remove(&self->window, 0, stale);
    self->start += stale;
}

/* Reads once, towards `end`. Returns false if nothing came in time, or nothing more will. */
static bool read_more(tl_pipe *self, uint64_t end, int wait_ms)
{
    if (self->has_ended || self->problem)
        return false;
    size_t size = (size_t)TL_MIN(end - window_end(self), MOST_AT_ONCE);
    if (!tl_vector_reserve(&self->window, size)) {
        self->problem = ENOMEM;
        return false;
    }
    ptrdiff_t got =
        self->source(self->user, self->window.items + self->window.count, size, wait_ms);
    if (got == -ETIMEDOUT && wait_ms != FOREVER)
        return false;
    if (got < 0 && got != -EINTR && got != -EAGAIN)
        self->problem = (int)-got;
    self->has_ended = !got;
    self->window.count += got < 0 ? 0 : (size_t)got;
    return true;
}

static void wait_for(tl_pipe *self, uint64_t position, size_t least, size_t most)
{
    do
        forget_before(self, position);
    while (window_end(self) < position + least && read_more(self, position + most, FOREVER));
}

size_t tl_pipe_await(tl_pipe *self, uint64_t position, size_t least, size_t most, uint64_t wait_ms)
{
    wait_for(self, position, TL_MIN(least, most), most);
    int64_t deadline = tl_milliseconds() + (int64_t)TL_MIN(wait_ms, INT_MAX);
    while (window_end(self) < position + most) {
        int64_t left = deadline - tl_milliseconds();
        if (!read_more(self, position + most, (int)TL_MAX(left, 0)))
            break;
    }
    return self->has_ended || self->problem ? most
                                            : (size_t)TL_MIN(window_end(self) - position, most);
}

ptrdiff_t tl_pipe_read(tl_pipe *self, uint64_t position, void *bytes, size_t size)
{
    if (position < self->start)
        return -ESPIPE;
    wait_for(self, position, size, size);
    size_t ready = (size_t)TL_MIN(window_end(self) - TL_MIN(position, window_end(self)), size);
    if (ready < size && self->problem)
        return -self->problem;
    if (ready)
        memcpy(bytes, self->window.items + (position - self->start), ready);
    return (ptrdiff_t)ready;
}
