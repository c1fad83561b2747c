#define _DEFAULT_SOURCE /* NOLINT: the name is libc's, for MAP_ANONYMOUS */
#include "support/blocks.h"

#include "array.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* Writable room counts against the limits on memory even if it is never touched, so a large file's
 * is made writable block by block. Doing that for all would use up the process's mappings. */
enum { LARGE_FILE = 16 << 20, LARGE_BLOCK = 16 << 10, MOST_LARGE_BLOCKS = 1 << 12 };

/* This lies in the room, after the file's bytes. */
struct tl_blocks {
    uint8_t *bytes;
    size_t size;
    size_t room_size;
    size_t block_size;
    pthread_mutex_t lock; /* This is held while a block is read. */
    _Atomic bool is_loaded[];
};

tl_blocks *tl_blocks_new(uint64_t size, const uint8_t **bytes)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    bool is_large = size > LARGE_FILE;
    size_t block_size = (size_t)sysconf(_SC_PAGESIZE);
    while (is_large && (block_size < LARGE_BLOCK ||
                        (size / block_size > MOST_LARGE_BLOCKS && block_size < 4 * LARGE_BLOCK)))
        block_size *= 2;
    size_t alignment = is_large ? block_size : _Alignof(tl_blocks);
    size_t place = ((size_t)size / alignment + 1) * alignment;
    size_t room_size = place + sizeof(tl_blocks) + (size_t)size / block_size + 1;
    uint8_t *room = mmap(NULL, room_size, is_large ? PROT_READ : PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    if (is_large && mprotect(room + place, room_size - place, PROT_READ | PROT_WRITE)) {
        munmap(room, room_size);
        return NULL;
    }
    /* A huge page would make one block cost megabytes. */
    madvise(room, room_size, MADV_NOHUGEPAGE);
    tl_blocks *self = (void *)(room + place);
    *self = (tl_blocks){room, (size_t)size, room_size, block_size, PTHREAD_MUTEX_INITIALIZER};
    *bytes = room;
    return self;
}

void tl_blocks_free(tl_blocks *self)
{
    munmap(self->bytes, self->room_size);
}

/* Reads the blocks from `first` on, up to `last` or one that is there already. */
static int load_run(tl_blocks *self, size_t first, size_t last, tl_block_reader *read, void *user)
{
    size_t end = first;
    while (end <= last && !self->is_loaded[end])
        end++;
    if (end == first)
        return 0;
    size_t start = first * self->block_size;
    size_t size = TL_MIN(end * self->block_size, self->size) - start;
    if (self->size > LARGE_FILE && mprotect(self->bytes + start, size, PROT_READ | PROT_WRITE))
        return errno;
    int problem = read(user, start, self->bytes + start, size);
    while (!problem && first < end)
        self->is_loaded[first++] = true;
    return problem;
}

int tl_blocks_load(tl_blocks *self, uint64_t offset, uint64_t size, tl_block_reader *read,
                   void *user)
{
    if (offset >= self->size || !size)
        return 0;
    size_t last = (size_t)(offset + TL_MIN(size, self->size - offset) - 1) / self->block_size;
    int problem = 0;
    for (size_t block = (size_t)offset / self->block_size; block <= last && !problem; block++) {
        if (self->is_loaded[block])
            continue;
        pthread_mutex_lock(&self->lock);
        problem = load_run(self, block, last, read, user);
        pthread_mutex_unlock(&self->lock);
    }
    return problem;
}
