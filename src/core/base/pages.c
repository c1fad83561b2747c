#define _DEFAULT_SOURCE /* NOLINT: the name is libc's, for madvise() */
#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

enum { HUGE_PAGE = 2 << 20, MOST_FROM_HEAP = HUGE_PAGE / 2 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

tl_pages tl_pages_new(size_t size)
{
#if defined(__linux__)
    if (size > MOST_FROM_HEAP) {
        size = round_up(size, HUGE_PAGE);
        void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED)
            return (tl_pages){0};
        madvise(start, size, MADV_HUGEPAGE);
        return (tl_pages){start, size};
    }
#endif
    size = round_up(size, TL_CACHE_LINE);
    void *start = aligned_alloc(TL_CACHE_LINE, size);
    return (tl_pages){start ? memset(start, 0, size) : NULL, size};
}

void tl_pages_free(tl_pages pages)
{
#if defined(__linux__)
    if (pages.size > MOST_FROM_HEAP) {
        munmap(pages.start, pages.size);
        return;
    }
#endif
    free(pages.start);
}
