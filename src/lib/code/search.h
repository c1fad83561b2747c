/* Finding files by build ID: in perf's caches, and anywhere under the folder that stands for the
 * recording's machine. Any thread may search. */
#ifndef TRACELOOM_CODE_SEARCH_H
#define TRACELOOM_CODE_SEARCH_H

#include "code/binary.h"
#include "table.h"
#include "text.h"

enum { TL_CACHES = 2 };

typedef struct tl_search {
    const char *symfs;             /* This and each cache may be NULL. */
    const char *caches[TL_CACHES]; /* These are perf's build-ID caches. */
    char *debug_folders;           /* libdw looks in these for a debug link's file. */

    pthread_mutex_t lock; /* This guards the rest. */
    bool has_index;
    tl_pool pool;
    tl_table index;
} tl_search;

/* The search keeps its strings in `pool`. Either folder may be NULL. */
void tl_search_init(tl_search *search, tl_pool *pool, const char *symfs, const char *cache);
void tl_search_release(tl_search *search);

/* Makes the path of a file in a cache's entry, such as "/elf". Returns false if there is no such
 * cache, or no build ID. */
bool tl_search_cache_path(const tl_search *search, size_t cache, const char *build_id,
                          const char *ending, tl_text *path);

/* Returns the path of a file under symfs that has this build ID and its code, or NULL. The first
 * search reads the header of every file there. */
const char *tl_search_code(tl_search *search, const char *build_id);

/* Opens the file that has a build's symbols and lines. Returns its descriptor and gives its path to
 * free(), or returns -1. */
int tl_search_debug_file(tl_search *search, const char *build_id, char **path);

#endif
