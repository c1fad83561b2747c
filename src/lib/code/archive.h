/* Android runs a library straight from its APK, where it is stored without compression. */
#ifndef TRACELOOM_CODE_ARCHIVE_H
#define TRACELOOM_CODE_ARCHIVE_H

#include "support/pool.h"

typedef struct tl_archive_entry {
    const char *name;
    uint64_t offset; /* This is where its bytes start in the archive. */
    uint64_t size;
} tl_archive_entry;

typedef TL_VECTOR(tl_archive_entry) tl_archive_entries;

bool tl_archive_recognise(const uint8_t *bytes, uint64_t size);

/* Lists the stored entries that are large enough to be libraries and lie within `size` bytes. The
 * list lives in the pool. */
tl_archive_entries tl_archive_list(tl_pool *pool, const char *path, uint64_t size);

#endif
