#include "support/file.h"

#include "array.h"
#include "scratch.h"
#include "support/blocks.h"
#include "table.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_SIZE = 4096, PAGE = 4096, CACHED_PAGES = 16 };

/* A page's number chooses its slot. Pages are numbered from 1, so that 0 marks an empty slot. */
typedef struct tl_page_cache {
    uint64_t numbers[CACHED_PAGES];
    uint8_t pages[CACHED_PAGES][PAGE];
} tl_page_cache;

static int64_t time_modified(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status->st_mtim.tv_nsec);
}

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
    file->size = file->is_stream ? UINT64_MAX : (uint64_t)status.st_size;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->modified = time_modified(&status);
    return 0;
}

/* A new descriptor has the lowest free number, so its number tells how many are in use. */
static bool is_scarce(int descriptor)
{
    struct rlimit limit;
    return descriptor >= 0 && !getrlimit(RLIMIT_NOFILE, &limit) &&
           (rlim_t)descriptor >= limit.rlim_cur / 2;
}

static void close_descriptor(tl_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

static ptrdiff_t read_at(int descriptor, uint64_t position, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(descriptor, bytes + done, size - done, (off_t)(position + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -errno;
        done += got < 0 ? 0 : (size_t)got;
    }
    return (ptrdiff_t)done;
}

static uint64_t hash_ends(int descriptor, uint64_t size)
{
    uint64_t words[END_SIZE / sizeof(uint64_t)] = {0};
    size_t length = size < END_SIZE ? (size_t)size : END_SIZE;
    uint64_t hash = 0;
    for (int end = 0; end < 2; end++) {
        read_at(descriptor, end ? size - length : 0, (uint8_t *)words, length);
        for (size_t i = 0; i < TL_COUNT(words); i++)
            hash = tl_hash(hash, words[i]);
    }
    return hash;
}

static void spare_descriptor(tl_file *file)
{
    const char *path = file->path;
    if (is_scarce(file->descriptor) && strcmp(path, "-") != 0 &&
        (file->real_path = *path == '/' ? strdup(path) : realpath(path, NULL)))
        close_descriptor(file);
}

/* Whoever shares the descriptor may have made it non-blocking, so the wait is in poll(). */
static ptrdiff_t read_stream(void *user, void *bytes, size_t size, int wait_ms)
{
    const tl_file *file = user;
    int ready = poll(&(struct pollfd){file->descriptor, POLLIN, 0}, 1, wait_ms);
    if (!ready)
        return -ETIMEDOUT;
    ssize_t got = ready < 0 ? -1 : read(file->descriptor, bytes, size);
    return got < 0 ? -errno : got;
}

int tl_file_open_source(tl_file *file, const char *name, tl_pipe_source *source, void *user)
{
    *file = (tl_file){name, -1, UINT64_MAX, .is_stream = true, .pipe = tl_pipe_new(source, user)};
    return file->pipe ? 0 : ENOMEM;
}

int tl_file_open(tl_file *file, const char *path)
{
    int problem = open_descriptor(file, path, 0);
    if (problem)
        return problem;
    if (file->is_stream)
        return (file->pipe = tl_pipe_new(read_stream, file)) ? 0 : ENOMEM;
    file->may_grow = true;
    file->ends = hash_ends(file->descriptor, file->size);
    spare_descriptor(file);
    return 0;
}

int tl_file_open_plain(tl_file *file, const char *path)
{
    /* A capture can name any path, and opening a pipe would wait for a writer. */
    int problem = open_descriptor(file, path, O_NONBLOCK);
    if (problem || file->is_stream)
        return problem ? problem : ENODEV;
    spare_descriptor(file);
    return 0;
}

tl_file tl_file_borrow(const char *name, const void *bytes, size_t size)
{
    return (tl_file){name, -1, size, size ? bytes : NULL, .is_borrowed = true};
}

static int map_descriptor(tl_file *file)
{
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
    int problem = tl_file_open_plain(file, path);
    if (problem)
        return problem;
    return !file->size || (file->blocks = tl_blocks_new(file->size, &file->bytes)) ? 0 : ENOMEM;
}

int tl_file_open_scratch(tl_file *file, const char *name)
{
    *file = (tl_file){.path = name, .descriptor = tl_open_scratch(), .is_scratch = true};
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

void tl_file_seal(tl_file *file)
{
    /* A scratch file cannot be opened again, but neither can anyone cut it short under a mapping.
     */
    if (file->is_scratch && is_scarce(file->descriptor) && !map_descriptor(file))
        close_descriptor(file);
}

void tl_file_close(tl_file *file)
{
    if (file->blocks)
        tl_blocks_free(file->blocks);
    else if (file->bytes && !file->is_borrowed)
        munmap((void *)file->bytes, (size_t)file->size);
    close_descriptor(file);
    tl_pipe_free(file->pipe);
    free(file->real_path);
    free(file->cache);
    *file = (tl_file){.path = file->path, .descriptor = -1};
}

bool tl_file_is_unchanged(const tl_file *file, int descriptor)
{
    struct stat now;
    if (fstat(descriptor, &now) || now.st_dev != file->device || now.st_ino != file->inode)
        return false;
    if ((uint64_t)now.st_size == file->size)
        return time_modified(&now) == file->modified;
    return file->may_grow && (uint64_t)now.st_size > file->size &&
           hash_ends(descriptor, file->size) == file->ends;
}

static int open_again(const tl_file *file)
{
    return open(file->real_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int tl_file_reopen(const tl_file *file)
{
    int descriptor =
        file->real_path ? open_again(file) : fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0 || tl_file_is_unchanged(file, descriptor))
        return descriptor;
    close(descriptor);
    errno = ESTALE;
    return -1;
}

/* A write marks the file before it changes any byte, so a check after the read is enough. */
static ptrdiff_t read_checked(tl_file *file, uint64_t position, void *bytes, size_t size)
{
    int descriptor = file->real_path ? open_again(file) : file->descriptor;
    ptrdiff_t got = descriptor < 0 ? -errno : read_at(descriptor, position, bytes, size);
    if (descriptor >= 0 && !tl_file_is_unchanged(file, descriptor))
        got = -ESTALE;
    if (descriptor >= 0 && file->real_path)
        close(descriptor);
    if (got < 0)
        file->problem = (int)-got;
    return got;
}

static int read_block(void *user, uint64_t position, void *bytes, size_t size)
{
    ptrdiff_t got = read_checked(user, position, bytes, size);
    return got < 0 ? (int)-got : (size_t)got < size ? ESTALE : 0;
}

bool tl_file_load(tl_file *file, uint64_t offset, uint64_t size)
{
    int problem = file->blocks ? tl_blocks_load(file->blocks, offset, size, read_block, file) : 0;
    if (problem)
        file->problem = problem;
    return !problem;
}

bool tl_file_cache_pages(tl_file *file)
{
    return file->is_borrowed || file->cache || (file->cache = calloc(1, sizeof *file->cache));
}

static ptrdiff_t read_cached(tl_file *file, uint64_t position, void *bytes, size_t size)
{
    tl_page_cache *cache = file->cache;
    uint64_t number = position / PAGE + 1;
    size_t slot = number % CACHED_PAGES;
    size_t skipped = position % PAGE;
    if (!cache || size > PAGE - skipped)
        return read_checked(file, position, bytes, size);
    if (cache->numbers[slot] != number) {
        cache->numbers[slot] = 0;
        ptrdiff_t got = read_checked(file, position - skipped, cache->pages[slot], PAGE);
        if (got < (ptrdiff_t)TL_MIN(PAGE, file->size - (position - skipped)))
            return got < 0 ? got : -ESTALE;
        cache->numbers[slot] = number;
    }
    memcpy(bytes, cache->pages[slot] + skipped, size);
    return (ptrdiff_t)size;
}

size_t tl_file_await(tl_file *file, uint64_t position, size_t least, size_t most, uint64_t wait_ms)
{
    if (!file->pipe || !wait_ms)
        return most;
    size_t ready = tl_pipe_await(file->pipe, position, least, most, wait_ms);
    file->size = tl_pipe_size(file->pipe);
    return ready;
}

ptrdiff_t tl_file_read(tl_file *file, uint64_t position, void *bytes, size_t size)
{
    if (position >= file->size)
        return 0;
    if (file->pipe) {
        ptrdiff_t got = tl_pipe_read(file->pipe, position, bytes, size);
        file->size = tl_pipe_size(file->pipe);
        return got;
    }
    size = file->size - position < size ? (size_t)(file->size - position) : size;
    if (file->is_scratch && file->descriptor >= 0)
        return read_at(file->descriptor, position, bytes, size);
    if (!file->is_scratch && !file->is_borrowed)
        return read_cached(file, position, bytes, size);
    memcpy(bytes, file->bytes + position, size);
    return (ptrdiff_t)size;
}
