/* The files of a capture. Trace is read piece by piece; code is mapped. */
#ifndef TRACELOOM_SUPPORT_FILE_H
#define TRACELOOM_SUPPORT_FILE_H

#include <traceloom/base.h>

typedef struct tl_file {
    const char *path;
    int descriptor; /* -1 once it is mapped */
    uint64_t size;
    const uint8_t *bytes; /* of a mapped file that is not empty */
    bool is_borrowed;     /* `bytes` are the caller's, and there is no file. */
    bool is_stream;       /* a pipe or device: it has no size, and is read once, in order */
    /* The start of a stream, which is kept so that it can be read again. */
    uint8_t *head;
    size_t head_size;
    uint64_t stream_position;
} tl_file;

/* These return 0 or an errno value. The path "-" is standard input. Close the file either way. */
int tl_file_open(tl_file *file, const char *path);
int tl_file_map(tl_file *file, const char *path);
void tl_file_close(tl_file *file);

/* Makes a file of bytes that outlive it. */
tl_file tl_file_borrow(const char *name, const void *bytes, size_t size);

/* Maps an open file that is not a stream, and keeps it open. */
int tl_file_view(tl_file *file);

/* The same for a file that starts empty, has no name, and is gone once it is closed. */
int tl_file_open_scratch(tl_file *file, const char *name);
int tl_file_append(tl_file *file, const void *bytes, size_t size);

/* Returns how many bytes it read, fewer than `size` only at the end; or a negated errno value. */
ptrdiff_t tl_file_read(tl_file *file, uint64_t position, void *bytes, size_t size);

#endif
