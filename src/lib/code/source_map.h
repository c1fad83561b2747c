/* Where source files are now, if they were built elsewhere. */
#ifndef TRACELOOM_CODE_SOURCE_MAP_H
#define TRACELOOM_CODE_SOURCE_MAP_H

#include "support/pool.h"
#include "text.h"

#include <traceloom/base.h>

/* Neither path ends in a slash, so the root is "". */
typedef struct tl_source_move {
    const char *from;
    const char *to;
} tl_source_move;

/* It starts zeroed, and lives in a pool. */
typedef TL_VECTOR(tl_source_move) tl_source_map;

/* Takes a list of "OLD=NEW" that ends at a NULL, or is NULL. Returns a tl_status. */
int tl_source_map_read(tl_source_map *map, tl_pool *pool, const char *const *words,
                       tl_error *error);

/* Returns the path itself, or its new place, which is then in `room`. The longest OLD applies. */
const char *tl_source_map_apply(const tl_source_map *map, const char *path, tl_text *room);

#endif
