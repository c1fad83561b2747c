#include "support/file.h"

#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_HEAD = 4 << 20 };

static int open_descriptor(tl_file *file, const char *path, int flags)
{
    *file = (tl_file){.path = path};
    file->descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | flags)
                                         : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status))
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    file->is_stream = !S_ISREG(status.st_mode);
    file->size = (uint64_t)status.st_size;
    return 0;
}

static ptrdiff_t read_fully(tl_file *file, uint64_t position, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = file->is_stream ? read(file->descriptor, bytes + done, size - done)
                                      : pread(file->descriptor, bytes + done, size - done,
                                              (off_t)(position + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -errno;
        done += got < 0 ? 0 : (size_t)got;
    }
    if (file->is_stream)
        file->stream_position += done;
    return (ptrdiff_t)done;
}

int tl_file_open(tl_file *file, const char *path)
{
    int problem = open_descriptor(file, path, 0);
    if (problem || !file->is_stream)
        return problem;
    file->head = malloc(STREAM_HEAD);
    ptrdiff_t got = file->head ? read_fully(file, 0, file->head, STREAM_HEAD) : -ENOMEM;
    if (got < 0)
        return (int)-got;
    file->head_size = (size_t)got;
    file->size = got < STREAM_HEAD ? file->head_size : UINT64_MAX;
    return 0;
}

tl_file tl_file_borrow(const char *name, const void *bytes, size_t size)
{
    return (tl_file){name, -1, size, size ? bytes : NULL, .is_borrowed = true};
}

int tl_file_view(tl_file *file)
{
    if (file->is_borrowed)
        return 0;
    if (file->size > SIZE_MAX / 2)
        return EFBIG;
    void *bytes = file->size
                      ? mmap(NULL, (size_t)file->size, PROT_READ, MAP_PRIVATE, file->descriptor, 0)
                      : NULL;
    if (bytes == MAP_FAILED)
        return errno;
    file->bytes = bytes;
    return 0;
}

int tl_file_map(tl_file *file, const char *path)
{
    /* A capture can name any path, and opening a pipe would wait for a writer. */
    int problem = open_descriptor(file, path, O_NONBLOCK);
    if (!problem && file->is_stream)
        problem = ENODEV;
    problem = problem ? problem : tl_file_view(file);
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    return problem;
}

int tl_file_open_scratch(tl_file *file, const char *name)
{
    *file = (tl_file){.path = name, .descriptor = tl_open_scratch()};
    return file->descriptor < 0 ? errno : 0;
}

int tl_file_append(tl_file *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file->descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += count < 0 ? 0 : (size_t)count;
    }
    file->size += size;
    return 0;
}

void tl_file_close(tl_file *file)
{
    if (file->bytes && !file->is_borrowed)
        munmap((void *)file->bytes, (size_t)file->size);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->head);
    *file = (tl_file){.path = file->path, .descriptor = -1};
}

ptrdiff_t tl_file_read(tl_file *file, uint64_t position, void *bytes, size_t size)
{
    if (position >= file->size)
        return 0;
    if (file->is_borrowed) {
        size = file->size - position < size ? (size_t)(file->size - position) : size;
        memcpy(bytes, file->bytes + position, size);
        return (ptrdiff_t)size;
    }
    size_t kept = 0;
    if (position < file->head_size) {
        kept = file->head_size - position < size ? (size_t)(file->head_size - position) : size;
        memcpy(bytes, file->head + position, kept);
    }
    if (kept == size || position + kept == file->size)
        return (ptrdiff_t)kept;
    if (file->is_stream && position + kept != file->stream_position)
        return -ESPIPE;
    ptrdiff_t got = read_fully(file, position + kept, (uint8_t *)bytes + kept, size - kept);
    return got < 0 ? got : got + (ptrdiff_t)kept;
}
