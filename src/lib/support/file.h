/* The files of a capture. Trace is read piece by piece, and code is loaded block by block. A file
 * that has been rewritten since it was opened can no longer be read. */
#ifndef TRACELOOM_SUPPORT_FILE_H
#define TRACELOOM_SUPPORT_FILE_H

#include "support/holes.h"
#include "support/pipe.h"

#include <traceloom/base.h>

typedef struct tl_file {
    const char *path;
    int descriptor;       /* This is -1 if it keeps none. */
    uint64_t size;        /* This is UINT64_MAX until a stream has ended. */
    const uint8_t *bytes; /* This is where a file that is not empty lies in memory, or NULL. */
    bool is_borrowed;     /* `bytes` are the caller's, and there is no file. */
    bool is_scratch;
    bool is_stream;       /* a pipe or device: it has no size, and is read once, in order */
    struct tl_pipe *pipe; /* This has a stream's bytes that have come and may still be asked for. */
    /* Where descriptors are scarce, a file gives its own up and is opened again for each read. */
    char *real_path;
    uint64_t device;
    uint64_t inode;
    int64_t modified; /* This is in nanoseconds. */
    /* Trace may still be being recorded. A hash of its two ends tells that from a new file. */
    bool may_grow;
    uint64_t ends;
    _Atomic int problem;      /* This says why a read failed. ESTALE is for a file that changed. */
    struct tl_blocks *blocks; /* This says which of `bytes` are loaded. */
    struct tl_page_cache *cache;
    tl_holes *holes; /* This is NULL unless it was made from a file that can lose bytes. */
} tl_file;

/* These return 0 or an errno value. The path "-" is standard input. Close the file either way. */
int tl_file_open(tl_file *file, const char *path);
void tl_file_close(tl_file *file);

/* The same, but for a pipe or device it returns ENODEV at once. */
int tl_file_open_plain(tl_file *file, const char *path);

/* The same, and it makes room for the file at `bytes`, which only tl_file_load() fills. */
int tl_file_map(tl_file *file, const char *path);

/* Returns whether some bytes of a mapped file are now in their place, where they stay as they are.
 * Any thread may call it. */
bool tl_file_load(tl_file *file, uint64_t offset, uint64_t size);

/* Makes small reads cheap, by keeping the pages that they fall in. From then on, only one thread at
 * a time may read the file. Returns false without memory. */
bool tl_file_cache_pages(tl_file *file);

/* Returns a new descriptor of a plain file that has not changed, or -1. */
int tl_file_reopen(const tl_file *file);

/* Returns whether a descriptor is of this file as it was when it was opened. */
bool tl_file_is_unchanged(const tl_file *file, int descriptor);

/* Makes a stream of what a source gives. Returns 0 or an errno value. */
int tl_file_open_source(tl_file *file, const char *name, tl_pipe_source *source, void *user);

/* Makes a file of bytes that outlive it. */
tl_file tl_file_borrow(const char *name, const void *bytes, size_t size);

/* A scratch file starts empty, has no name, and is gone once it is closed. These return 0 or an
 * errno value. */
int tl_file_open_scratch(tl_file *file, const char *name);
int tl_file_append(tl_file *file, const void *bytes, size_t size);

/* Says that nothing more will be appended, so that a scratch file can give up its descriptor. It
 * does nothing to other files. */
void tl_file_seal(tl_file *file);

/* Waits until a stream has `least` bytes from `position` on, and then up to `wait_ms` for the rest
 * of `most`. Returns how many of them can now be read without waiting. That is `most` if the file
 * is no stream, has ended or has failed, or if `wait_ms` is 0. */
size_t tl_file_await(tl_file *file, uint64_t position, size_t least, size_t most, uint64_t wait_ms);

/* Returns how many bytes it read, fewer than `size` only at the end; or a negated errno value. */
ptrdiff_t tl_file_read(tl_file *file, uint64_t position, void *bytes, size_t size);

#endif
