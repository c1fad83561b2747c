/* Reading a pipe or a device by position. Its first megabytes can be read again, until a read
 * starts beyond them. After that, no read can start before the one before it. */
#ifndef TRACELOOM_SUPPORT_PIPE_H
#define TRACELOOM_SUPPORT_PIPE_H

#include <stddef.h>
#include <stdint.h>

typedef struct tl_pipe tl_pipe;

/* Gives up to `size` bytes, as read() does, and waits for ever if `wait_ms` is negative. Returns
 * how many, 0 at the end, or a negated errno value, which is ETIMEDOUT if none came in time. */
typedef ptrdiff_t tl_pipe_source(void *user, void *bytes, size_t size, int wait_ms);

/* Returns NULL without memory. */
tl_pipe *tl_pipe_new(tl_pipe_source *source, void *user);
void tl_pipe_free(tl_pipe *pipe);

/* This is UINT64_MAX until the end has been seen. */
uint64_t tl_pipe_size(const tl_pipe *pipe);

/* These are as tl_file_await() and tl_file_read(). */
size_t tl_pipe_await(tl_pipe *pipe, uint64_t position, size_t least, size_t most, uint64_t wait_ms);
ptrdiff_t tl_pipe_read(tl_pipe *pipe, uint64_t position, void *bytes, size_t size);

#endif
