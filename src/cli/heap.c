#define _DEFAULT_SOURCE /* NOLINT: the name is libc's, for madvise() */
#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The heap only reserves addresses. LARGEST_BLOCK is the most that glibc lets it hand out. */
enum { HEAP_SIZE = 128 << 20, LARGEST_BLOCK = 32 << 20, USUAL_PAD = 128 << 10 };

void cli_heap_use_huge_pages(void)
{
#ifdef M_ARENA_MAX
    /* Every thread and every size then uses the one heap, which keeps what is freed. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);
    mallopt(M_TOP_PAD, HEAP_SIZE);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *heap = malloc(LARGEST_BLOCK / 2);
    if (heap)
        madvise(heap - (uintptr_t)heap % page, HEAP_SIZE, MADV_HUGEPAGE);
    free(heap);
    mallopt(M_TOP_PAD, USUAL_PAD);
#endif
}
